"""Generates a Piper voice with VITS's shape and random weights. It says noise, very fast.

Nodes and tensors are only numbered, as in the oldest published voices.
"""

import json

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from piper.phoneme_ids import DEFAULT_PHONEME_ID_MAP

CHANNELS = 64
SPEAKER_CHANNELS = 32


class Builder:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.nodes, self.weights = [], []

    def constant(self, value):
        value = np.asarray(value)
        value = value.astype(np.float32) if value.dtype == np.float64 else value
        self.weights.append(numpy_helper.from_array(value, f"w{len(self.weights)}"))
        return self.weights[-1].name

    def __call__(self, op, *inputs, outputs=1, **attributes):
        inputs = [x if isinstance(x, str) else self.constant(x) for x in inputs]
        names = [f"{len(self.nodes)}.{index}" for index in range(outputs)]
        name = f"{op}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, inputs, names, name=name, **attributes))
        return names[0] if outputs == 1 else names

    def conv(self, x, inputs, outputs, taps=1, dilation=1, gain=1.0, bias=0.0):
        weight = self.random.normal(0, gain / np.sqrt(inputs * taps), (outputs, inputs, taps))
        pad = (taps - 1) * dilation // 2
        return self("Conv", x, weight, np.full(outputs, bias), pads=[pad] * 2, dilations=[dilation])

    def upsample(self, x, inputs, outputs, rate):
        weight = self.random.normal(0, 1 / np.sqrt(2 * inputs), (inputs, outputs, 2 * rate))
        bias = self.random.normal(0, 0.01, outputs)
        return self("ConvTranspose", x, weight, bias, strides=[rate], pads=[rate // 2] * 2)

    def mask(self, length):
        positions = self("Range", 0, self("Squeeze", length), 1)
        inside = self("Cast", self("Less", positions, length), to=TensorProto.FLOAT)
        return self("Unsqueeze", inside, [0, 1]), positions


def _graph(b, speakers, tamper):
    c = CHANNELS
    noise_scale, length_scale, duration_noise = (b("Gather", "scales", i) for i in range(3))
    if speakers:
        table = b.random.normal(size=(len(speakers), SPEAKER_CHANNELS))
        speaker = b("Unsqueeze", b("Gather", table, "sid"), [-1])

    def conditioned(x, channels, gain=0.3):
        return (
            b("Add", x, b.conv(speaker, SPEAKER_CHANNELS, channels, gain=gain)) if speakers else x
        )

    x_mask, _ = b.mask("input_lengths")
    x = b("Transpose", b("Gather", b.random.normal(size=(256, c)), "input"), perm=[0, 2, 1])
    x = b("Add", x, b.conv(b("Relu", b.conv(b("Mul", x, x_mask), c, 2 * c, 3)), 2 * c, c, 3))
    stats = b("Mul", b.conv(x, c, 2 * c, gain=0.4), x_mask)
    mean, log_scale = b("Split", stats, [c, c], axis=1, outputs=2)

    log_frames = conditioned(b.conv(x, c, 1, gain=0.1, bias=0.7), 1, gain=0.2)
    jitter = b("Mul", b("Mul", b("RandomNormalLike", x_mask), duration_noise), 0.2)
    frames = b("Ceil", b("Mul", b("Exp", b("Add", log_frames, jitter)), length_scale))
    y_mask, positions = b.mask(b("Cast", b("ReduceSum", frames, keepdims=0), to=TensorProto.INT64))
    times = b("Cast", b("Unsqueeze", positions, [0, 2]), to=TensorProto.FLOAT)
    ends = b("CumSum", frames, -1)
    path = b("And", b("Less", times, ends), b("GreaterOrEqual", times, b("Sub", ends, frames)))
    path = b("Cast", path, to=TensorProto.FLOAT)
    mean, log_scale = (
        b("Transpose", b("MatMul", path, b("Transpose", part, perm=[0, 2, 1])), perm=[0, 2, 1])
        for part in (mean, log_scale)
    )
    spread = b("Mul", b("RandomNormalLike", mean), b("Exp", log_scale))
    z = b("Add", mean, b("Mul", spread, noise_scale))

    for dilation in (1, 2):
        z = b("Slice", z, [-1], [-(2**62)], [1], [-1])
        kept, changed = b("Split", z, [c // 2] * 2, axis=1, outputs=2)
        h = b.conv(b("Mul", b.conv(kept, c // 2, c), y_mask), c, 2 * c, 5, dilation)
        h = conditioned(h, 2 * c)
        signal, gate = (b("Slice", h, [start], [start + c], [1]) for start in (0, c))
        shift = b.conv(b("Mul", b("Tanh", signal), b("Sigmoid", gate)), c, c // 2)
        z = b("Concat", kept, b("Sub", changed, shift), axis=1)
    z = tamper(b, z) if tamper else z

    channels = 32
    y = conditioned(b.conv(b("Mul", z, y_mask), c, channels, 7), channels)
    for rate in (8, 8, 4):
        y = b.upsample(b("LeakyRelu", y, alpha=0.1), channels, channels // 2, rate)
        channels //= 2
        y = b("Add", y, b.conv(b("LeakyRelu", y, alpha=0.1), channels, channels, 5, 3, gain=0.5))
    return b("Unsqueeze", b("Tanh", b.conv(y, channels, 1, 7, gain=0.3)), [1])


def write_piper_voice(folder, name, language="en_US", sample_rate=22050, speakers=(), tamper=None):
    """Returns the .onnx file. `tamper(builder, latent)` may put a step after the flow."""
    builder = Builder(seed=len(speakers))
    audio = _graph(builder, speakers, tamper)
    builder.nodes.append(helper.make_node("Identity", [audio], ["output"]))
    value = helper.make_tensor_value_info
    inputs = [
        value("input", TensorProto.INT64, [1, "phonemes"]),
        value("input_lengths", TensorProto.INT64, [1]),
        value("scales", TensorProto.FLOAT, [3]),
        *([value("sid", TensorProto.INT64, [1])] if speakers else []),
    ]
    outputs = [value("output", TensorProto.FLOAT, [1, 1, 1, "samples"])]
    graph = helper.make_graph(builder.nodes, name, inputs, outputs, builder.weights)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 15)], ir_version=8)
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}.onnx"
    onnx.save(model, path)
    config = {
        "audio": {"sample_rate": sample_rate},
        "espeak": {"voice": language.lower().replace("_", "-").replace("en-gb", "en")},
        "language": {"code": language},
        "inference": {"noise_scale": 0.667, "length_scale": 1, "noise_w": 0.8},
        "phoneme_type": "espeak",
        "phoneme_id_map": DEFAULT_PHONEME_ID_MAP,
        "num_symbols": 256,
        "num_speakers": max(len(speakers), 1),
        "speaker_id_map": {speaker: index for index, speaker in enumerate(speakers)},
    }
    path.with_suffix(".onnx.json").write_text(json.dumps(config), encoding="utf-8")
    return path
