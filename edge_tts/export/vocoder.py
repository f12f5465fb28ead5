"""The vocoder: for onnxruntime in each form that may be the fastest, and in FP16 for TensorRT."""

import math
from typing import Any

import numpy as np
import onnx

from edge_tts.export.context import Cropper, ReceptiveField
from edge_tts.export.cuts import Cuts
from edge_tts.export.layouts import Image, Rows, is_regular
from edge_tts.export.lowering import ELEMENTWISE
from edge_tts.export.net import Net, Operand
from edge_tts.export.source import Source, attribute, unsupported

DIRECT = "direct"
_CONVOLUTIONS = ("Conv", "ConvTranspose")


def _steps(source: Source, cuts: Cuts) -> list[onnx.NodeProto]:
    return source.nodes_between([name for name in (cuts.latent, cuts.speaker) if name], cuts.audio)


def _vocoder(
    source: Source,
    cuts: Cuts,
    dtype: Any,
    field: ReceptiveField | None = None,
    rows_from: float = math.inf,
) -> onnx.ModelProto:
    """Tensors with at least `rows_from` channels are laid out as rows, the others as images."""
    net = Net()
    image, rows = Image(net), Rows(net)
    cropper = Cropper(net) if field else None
    done: dict[str, str] = {}

    def layout(name: str) -> Image | Rows:
        return rows if source.channels(name) >= rows_from else image

    def operand(name: str) -> Operand:
        return done.get(name) or source.constant(name).astype(dtype)

    def convolve(node: onnx.NodeProto) -> str:
        signal, weight = done[node.input[0]], source.constant(node.input[1]).astype(dtype)
        bias = [source.constant(name).astype(dtype) for name in node.input[2:]]
        if not field or not is_regular(node, weight.shape[-1]):
            return image.as_written(node, signal, weight, *bias)
        bias = bias or [np.zeros(source.channels(node.output[0]), dtype)]
        given, wanted = layout(node.input[0]), layout(node.output[0])
        form = given.convolution if node.op_type == "Conv" else given.upsampling
        tensor = form(node, signal, weight, *bias)
        return tensor if wanted is given else wanted.convert(tensor)

    for name, title, length in ((cuts.latent, "latent", "frames"), (cuts.speaker, "speaker", 1)):
        if name:
            given = net.input(title, [1, source.channels(name), length], dtype)
            given = net.add("Unsqueeze", given, [2])
            done[name] = given if layout(name) is image else rows.convert(given)

    for node in _steps(source, cuts):
        name = node.output[0]
        if node.op_type in _CONVOLUTIONS:
            tensor = convolve(node)
        elif node.op_type in ELEMENTWISE:
            attributes = {a.name: attribute(node, a.name) for a in node.attribute}
            tensor = net.add(node.op_type, *map(operand, node.input), **attributes)
        elif node.op_type in ("Unsqueeze", "Identity"):
            tensor = done[node.input[0]]
        else:
            raise unsupported(node, "a HiFi-GAN decoder has no such step")
        if field and cropper and name in field.crops:
            tensor = cropper.crop(tensor, field.crops[name], layout(name).time_axis)
        done[name] = tensor
    net.output("audio", net.add("Squeeze", done[cuts.audio], [2]), [1, 1, "samples"], dtype)
    return net.to_model()


def _winograd_widths(source: Source, cuts: Cuts) -> list[int]:
    """The channels of each upsampled stage; none unless every step can work on rows."""
    widths = set()
    for node in _steps(source, cuts):
        if node.op_type in _CONVOLUTIONS:
            if not is_regular(node, source.shape(node.input[1])[-1]):
                return []
            if node.op_type == "ConvTranspose":
                widths.add(source.channels(node.output[0]))
        elif node.op_type in ELEMENTWISE:
            shapes = (source.shape(name) for name in node.input)
            if any(shape and shape[1:2] != source.shape(node.output[0])[1:2] for shape in shapes):
                return []
    return sorted(widths - {1}, reverse=True)


def cpu_vocoders(source: Source, cuts: Cuts, field: ReceptiveField) -> dict[str, bytes]:
    """Winograd's form pays on wide layers. How wide they must be depends on the processor."""
    forms = {DIRECT: math.inf} | {f"winograd{n}": n for n in _winograd_widths(source, cuts)}
    return {
        name: _vocoder(source, cuts, np.float32, field, width).SerializeToString()
        for name, width in forms.items()
    }


def fp16_vocoder(source: Source, cuts: Cuts) -> onnx.ModelProto:
    """FP16 throughout, and without cropping, so that no shape depends on an input's value."""
    return _vocoder(source, cuts, np.float16)
