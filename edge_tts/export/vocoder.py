"""The vocoder, once for onnxruntime and once in FP16 for TensorRT.

Its 1-D convolutions become 2-D ones of height 1: the samples are the same, and both runtimes
keep their fast kernels for images.
"""

from typing import Any

import numpy as np
import onnx

from edge_tts.export.context import Cropper, ReceptiveField
from edge_tts.export.cuts import Cuts
from edge_tts.export.lowering import ELEMENTWISE
from edge_tts.export.net import END, Net, Operand
from edge_tts.export.source import Source, attribute, unsupported


def _convolution(net: Net, node: onnx.NodeProto, operands: list[Any]) -> str:
    signal, weight, *bias = operands
    left, right = attribute(node, "pads", [0, 0])
    return net.add(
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


def _upsampling(net: Net, node: onnx.NodeProto, operands: list[Any]) -> str:
    """A ConvTranspose as a Conv with a channel for each phase, which onnxruntime runs faster."""
    signal, weight, *bias = operands
    inputs, outputs, taps = weight.shape
    [stride], (left, right) = attribute(node, "strides", [1]), attribute(node, "pads", [0, 0])
    if (
        taps % stride
        or attribute(node, "group", 1) != 1
        or attribute(node, "dilations", [1]) != [1]
    ):
        return _convolution(net, node, operands)
    taps //= stride
    by_phase = weight.reshape(inputs, outputs, taps, stride)[:, :, ::-1].transpose(1, 3, 0, 2)
    phases = net.add(
        "Conv",
        signal,
        by_phase.reshape(outputs * stride, inputs, 1, taps),
        *(np.repeat(values, stride) for values in bias),
        kernel_shape=[1, taps],
        pads=[0, taps - 1, 0, taps - 1],
    )
    phases = net.add("Reshape", phases, [1, outputs, stride, -1])
    steps = net.add("Reshape", net.add("Transpose", phases, perm=[0, 1, 3, 2]), [1, outputs, 1, -1])
    return net.slice(steps, left, -right or END, axis=3)


def _mixdown(net: Net, node: onnx.NodeProto, operands: list[Any]) -> str:
    """A Conv to one channel, which would waste most of a vector register, in two cheaper steps."""
    signal, weight, *bias = operands
    by_tap = net.add("Conv", signal, weight[0].T[:, :, None, None], kernel_shape=[1, 1])
    shifts = np.eye(weight.shape[-1], dtype=weight.dtype)[None]
    return _convolution(net, node, [by_tap, shifts, *bias])


def _vocoder(
    source: Source, cuts: Cuts, dtype: Any, field: ReceptiveField | None
) -> onnx.ModelProto:
    net = Net()
    inputs = {cuts.latent: net.input("latent", [1, source.channels(cuts.latent), "frames"], dtype)}
    if cuts.speaker:
        inputs[cuts.speaker] = net.input("speaker", [1, source.channels(cuts.speaker), 1], dtype)
    done = {name: net.add("Unsqueeze", tensor, [2]) for name, tensor in inputs.items()}
    cropper = Cropper(net, axis=3) if field else None

    def operand(name: str) -> Operand:
        return done.get(name) or source.constant(name).astype(dtype)

    for node in source.nodes_between(inputs, cuts.audio):
        if node.op_type == "ConvTranspose" and field:
            tensor = _upsampling(net, node, [operand(name) for name in node.input])
        elif node.op_type == "Conv" and field and source.channels(node.output[0]) == 1:
            tensor = _mixdown(net, node, [operand(name) for name in node.input])
        elif node.op_type in ("Conv", "ConvTranspose"):
            tensor = _convolution(net, node, [operand(name) for name in node.input])
        elif node.op_type in ELEMENTWISE:
            attributes = {a.name: attribute(node, a.name) for a in node.attribute}
            tensor = net.add(node.op_type, *map(operand, node.input), **attributes)
        elif node.op_type in ("Unsqueeze", "Identity"):
            tensor = done[node.input[0]]
        else:
            raise unsupported(node, "a HiFi-GAN decoder has no such step")
        if field and cropper and node.output[0] in field.crops:
            tensor = cropper.crop(tensor, field.crops[node.output[0]])
        done[node.output[0]] = tensor
    net.output("audio", net.add("Squeeze", done[cuts.audio], [2]), [1, 1, "samples"], dtype)
    return net.to_model()


def cpu_vocoder(source: Source, cuts: Cuts, field: ReceptiveField) -> onnx.ModelProto:
    return _vocoder(source, cuts, np.float32, field)


def fp16_vocoder(source: Source, cuts: Cuts) -> onnx.ModelProto:
    """FP16 throughout, and without cropping, so that no shape depends on an input's value."""
    return _vocoder(source, cuts, np.float16, None)
