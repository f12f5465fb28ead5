"""Winograd's convolution on [time, channels] tensors: about 40% of the multiplications.

The signal is cut into overlapping tiles. In a transformed basis, a tile takes one product of
channels for each of its points, instead of one for each tap of each of its outputs.
"""

import numpy as np

from edge_tts.arrays import Floats
from edge_tts.export.net import Net

# Reciprocal pairs near 1 keep the transforms' rounding errors smallest.
_POINTS = (0, 1, -1, 2, -2, 1 / 2, -1 / 2, 4 / 3, -3 / 4)
_MAX_TAPS = 7


def _transforms(outputs: int, taps: int) -> tuple[Floats, Floats, Floats]:
    """Toom-Cook's matrices for the signal, the weights and the result."""
    size = outputs + taps - 1

    def powers(count: int) -> Floats:
        finite = np.vander(np.array(_POINTS[: size - 1], np.float64), count, increasing=True)
        return np.vstack([finite, np.eye(count)[-1]])

    signal, weights, result = np.linalg.inv(powers(size)).T, powers(taps), powers(outputs).T
    return signal.astype(np.float32), weights.astype(np.float32), result.astype(np.float32)


def winograd_convolution(
    net: Net, rows: str, weight: Floats, bias: Floats, dilation: int, left: int
) -> str:
    """A Conv that keeps its input's length, with `left` of its padding before the input."""
    out_channels, in_channels, all_taps = weight.shape
    # A longer kernel would need points that round badly, so its parts pose as more channels.
    parts = -(-all_taps // _MAX_TAPS)
    taps = -(-all_taps // parts)
    outputs = max(4, 9 - taps)
    for_signal, for_weights, for_result = _transforms(outputs, taps)
    size, tile_steps = len(for_signal), outputs * dilation

    weight = np.pad(weight, ((0, 0), (0, 0), (0, parts * taps - all_taps)))
    by_tap = weight.reshape(out_channels, in_channels, parts, taps).transpose(3, 2, 1, 0)
    # onnxruntime works this out as it loads the graph, so the file does not grow.
    products = net.add("MatMul", for_weights, by_tap.reshape(taps, -1))
    products = net.add("Reshape", products, [size, -1, out_channels])

    # Axes: point, tile, phase of the dilation, part of the kernel.
    point, _, phase, part = np.ogrid[:size, :1, :dilation, :parts]
    offsets = ((point + part * taps) * dilation + phase).astype(np.int64)
    length = net.add("Shape", rows, end=1)
    starts = net.add("Range", np.array(0), net.add("Squeeze", length), np.array(tile_steps))
    steps = net.add("Add", net.add("Reshape", starts, [-1, 1, 1]), offsets)
    tiles = net.add("Gather", net.add("Pad", rows, [left, 0, int(offsets.max()) - left, 0]), steps)

    tiles = net.add("MatMul", for_signal, net.add("Reshape", tiles, [size, -1]))
    tiles = net.add("MatMul", net.add("Reshape", tiles, [size, -1, parts * in_channels]), products)
    tiles = net.add("MatMul", for_result, net.add("Reshape", tiles, [size, -1]))

    tiles = net.add("Reshape", tiles, [outputs, -1, dilation * out_channels])
    tiles = net.add("Transpose", tiles, perm=[1, 0, 2])
    # Broadcasting is slow over short rows, so the bias is added a whole tile at a time.
    tiles = net.add("Reshape", tiles, [-1, tile_steps * out_channels])
    tiles = net.add("Add", tiles, np.tile(bias, tile_steps))
    return net.add("Slice", net.add("Reshape", tiles, [-1, out_channels]), [0], length, [0])
