"""The vocoder's convolutions in each of the two layouts that its tensors can have."""

from typing import Any

import numpy as np
from onnx import NodeProto

from edge_tts.arrays import Floats
from edge_tts.export.net import END, Linear, Net
from edge_tts.export.source import attribute
from edge_tts.export.winograd import winograd_convolution


def is_regular(node: NodeProto, taps: int) -> bool:
    """Whether a Conv or ConvTranspose is of HiFi-GAN's own kind, which has faster forms."""
    [stride], [dilation] = (attribute(node, name, [1]) for name in ("strides", "dilations"))
    if attribute(node, "group", 1) != 1:
        return False
    if node.op_type == "ConvTranspose":
        return bool(taps % stride == 0 and dilation == 1)
    return bool(stride == 1 and sum(attribute(node, "pads", [0])) == (taps - 1) * dilation)


def _by_phase(node: NodeProto, weight: Floats) -> Floats:
    """A ConvTranspose's weights as those of a Conv: [inputs, outputs, taps, phases]."""
    [stride] = attribute(node, "strides", [1])
    return weight.reshape(*weight.shape[:2], -1, stride)[:, :, ::-1]


class Image:
    """[1, channels, 1, time]: both runtimes keep their fast convolutions for images."""

    time_axis = 3

    def __init__(self, net: Net) -> None:
        self._net = net

    def as_written(self, node: NodeProto, signal: str, weight: Any, *bias: Any) -> str:
        left, right = attribute(node, "pads", [0, 0])
        return self._net.add(
            node.op_type,
            signal,
            weight[:, :, None, :],
            *bias,
            kernel_shape=[1, weight.shape[-1]],
            pads=[0, left, 0, right],
            strides=[1, *attribute(node, "strides", [1])],
            dilations=[1, *attribute(node, "dilations", [1])],
            group=attribute(node, "group", 1),
        )

    def convolution(self, node: NodeProto, signal: str, weight: Floats, bias: Floats) -> str:
        if len(weight) > 1:
            return self.as_written(node, signal, weight, bias)
        # One channel would waste most of a vector register, so it takes two cheaper steps.
        by_tap = self._net.add("Conv", signal, weight[0].T[:, :, None, None], kernel_shape=[1, 1])
        return self.as_written(node, by_tap, np.eye(weight.shape[-1], dtype=np.float32)[None], bias)

    def upsampling(self, node: NodeProto, signal: str, weight: Floats, bias: Floats) -> str:
        """As a Conv with a channel for each phase, which onnxruntime runs faster."""
        add, by_phase = self._net.add, _by_phase(node, weight)
        inputs, outputs, taps, stride = by_phase.shape
        phases = add(
            "Conv",
            signal,
            by_phase.transpose(1, 3, 0, 2).reshape(outputs * stride, inputs, 1, taps),
            np.repeat(bias, stride),
            kernel_shape=[1, taps],
            pads=[0, taps - 1, 0, taps - 1],
        )
        steps = add(
            "Transpose", add("Reshape", phases, [1, outputs, stride, -1]), perm=[0, 1, 3, 2]
        )
        left, right = attribute(node, "pads", [0, 0])
        return self._net.slice(add("Reshape", steps, [1, outputs, 1, -1]), left, -right or END, 3)

    def convert(self, rows: str) -> str:
        return self._net.add("Unsqueeze", self._net.add("Transpose", rows), [0, 2])


class Rows:
    """[time, channels], where convolutions are matrix products and can take Winograd's form."""

    time_axis = 0

    def __init__(self, net: Net) -> None:
        self._net = net

    def convolution(self, node: NodeProto, signal: str, weight: Floats, bias: Floats) -> str:
        outputs, inputs, taps = weight.shape
        [dilation] = attribute(node, "dilations", [1])
        left, right = attribute(node, "pads", [0, 0])
        # The others are the first layer, which has too few steps to gain, and the last.
        if outputs == inputs and taps > 1:
            return winograd_convolution(self._net, signal, weight, bias, dilation, left)
        rows = self._net.unfold(signal, taps, dilation, left, right)
        return Linear.of_convolution(weight, bias).apply(self._net, rows)

    def upsampling(self, node: NodeProto, signal: str, weight: Floats, bias: Floats) -> str:
        net, by_phase = self._net, _by_phase(node, weight)
        _, outputs, taps, stride = by_phase.shape
        matrix = by_phase.transpose(3, 1, 2, 0).reshape(stride * outputs, -1)
        rows = net.unfold(signal, taps, 1, taps - 1, taps - 1)
        phases = Linear(matrix, np.tile(bias, stride)).apply(net, rows)
        left, right = attribute(node, "pads", [0, 0])
        return net.slice(net.add("Reshape", phases, [-1, outputs]), left, -right or END, axis=0)

    def convert(self, image: str) -> str:
        return self._net.add("Transpose", self._net.add("Squeeze", image, [0, 2]))
