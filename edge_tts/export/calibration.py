"""Packs a net layer by layer, running it in FP32 and as packed so far, side by side."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import onnx
from onnx import helper

from edge_tts.arrays import Floats
from edge_tts.export.gptq import Packed, can_pack, pack
from edge_tts.export.net import LINEAR, Net, make_model
from edge_tts.export.source import Array, plain_session

Tensors = dict[str, Array]
MIN_FOUR_BIT_SHARE = 0.75


def count_weights(nets: Sequence[Net]) -> int:
    linear = sum(
        layer.weight.size + layer.bias.size for net in nets for layer in net.linears.values()
    )
    constants = (value for net in nets for value in net.constants.values())
    return linear + sum(value.size for value in constants if value.dtype == np.float32)


def _feeding(net: Net, outputs: set[str]) -> set[str]:
    found = set(outputs)
    for node in reversed(net.nodes):
        if node.output[0] in found:
            found.update(node.input)
    return found


def choose_bits(encoder: Net, flow: Net, precision: str) -> tuple[dict[str, int], dict[str, int]]:
    """The bits for each linear layer of the two nets; those left out stay FP32."""
    if precision == "fp32":
        return {}, {}
    # The duration predictor is small, and its errors would move every later frame.
    shapes_sound = _feeding(encoder, {"mean", "log_scale"}), _feeding(flow, {"latent"})
    nets = encoder, flow
    layers = sorted(
        (layer.weight.size, index, name)
        for index, net in enumerate(nets)
        for name, layer in net.linears.items()
        if name in shapes_sound[index] and can_pack(layer)
    )
    spare = sum(size for size, _, _ in layers) - (MIN_FOUR_BIT_SHARE + 0.01) * count_weights(nets)
    bits: tuple[dict[str, int], dict[str, int]] = {}, {}
    # The smallest layers, the 1×1 convolutions, lose the most per byte saved.
    for size, index, name in layers:
        spare -= size
        bits[index][name] = 8 if precision == "int8" or spare >= 0 else 4
    return bits


def _run_nodes(
    net: Net, nodes: Sequence[onnx.NodeProto], keep: set[str], runs: list[Tensors]
) -> None:
    """Runs `nodes` on each of `runs`, which then hold only the tensors in `keep`."""
    needs = sorted({name for node in nodes for name in node.input} & runs[0].keys())
    gives = [node.output[0] for node in nodes if node.output[0] in keep]
    if gives:
        inputs = [
            helper.make_tensor_value_info(
                n, helper.np_dtype_to_tensor_dtype(runs[0][n].dtype), None
            )
            for n in needs
        ]
        outputs = [onnx.ValueInfoProto(name=name) for name in gives]
        session = plain_session(make_model(nodes, net.constants, inputs, outputs))
    for tensors in runs:
        if gives:
            values = session.run(gives, {name: tensors[name] for name in needs})
            tensors.update(zip(gives, values, strict=True))
        for name in tensors.keys() - keep:
            del tensors[name]


def _store(name: str, stacked: Floats, like: str, runs: list[Tensors]) -> None:
    ends = np.cumsum([len(tensors[like]) for tensors in runs])
    for tensors, part in zip(runs, np.split(stacked, ends[:-1]), strict=True):
        tensors[name] = part


def calibrate(
    net: Net,
    bits: Mapping[str, int],
    exact: list[Tensors],
    rounded: list[Tensors],
    speakers: Floats | None,
    advance: Callable[[], object],
) -> dict[str, Packed]:
    """`exact` and `rounded` hold each sentence's inputs, and end up holding its outputs."""
    packed: dict[str, Packed] = {}
    outputs = {value.name for value in net.outputs}
    first = 0
    for index, node in enumerate(net.nodes):
        if node.op_type != LINEAR:
            continue
        keep = outputs.union(*(later.input for later in net.nodes[index:]))
        _run_nodes(net, net.nodes[first:index], keep, exact + rounded)
        first = index + 1
        [given], [name] = node.input, node.output
        layer = net.linears[name]
        wanted = layer(np.concatenate([tensors[given] for tensors in exact]))
        rows = np.concatenate([tensors[given] for tensors in rounded])
        if name in bits:
            # A layer that reads the speaker is fitted to all of them, not just the few heard here.
            every = speakers if given == "speaker" else None
            samples = (rows, wanted) if every is None else (every, layer(every))
            packed[name] = pack(layer, *samples, bits[name])
            advance()
            layer = packed[name].unpacked()
        _store(name, wanted, given, exact)
        _store(name, layer(rows), given, rounded)
    _run_nodes(net, net.nodes[first:], outputs, exact + rounded)
    return packed
