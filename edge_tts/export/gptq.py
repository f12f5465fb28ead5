"""Weights packed into 4 bits, with each rounding error made up for by the weights not yet rounded.

The method is GPTQ (Frantar et al., 2022), in order of importance, on block scales chosen first.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto

from edge_tts.arrays import Floats
from edge_tts.export.net import Linear, Net

ENCODER_BLOCK, FLOW_BLOCK = 16, 32
"""Weights that share a scale. Smaller blocks are closer, and the encoder's errors matter most."""
KERNELS = {"float": 0, "int8": 4}
"""How `MatMulNBits` multiplies, and its `accuracy_level` for that."""

_LEVELS = {4: (-8, 7), 8: (-128, 127)}
_SCALE_TRIALS = np.linspace(0.75, 1.1, 12, dtype=np.float32)
# Both are shares of the mean input power. With less, a layer learns the calibration text by heart.
_DAMPING = 0.1
_RIDGE = 1.0
_BATCH = 64


@dataclass(frozen=True)
class Packed:
    levels: NDArray[np.int16]
    """[outputs, inputs]"""
    scales: Floats
    """[outputs, blocks]; an 8-bit layer has one block."""
    bias: Floats
    bits: int
    kernel: str = "float"

    def with_kernel(self, kernel: str) -> "Packed":
        return replace(self, kernel=kernel)

    @property
    def block(self) -> int:
        return int(self.levels.shape[1] // self.scales.shape[1])

    def unpacked(self) -> Linear:
        return Linear(
            np.repeat(self.scales, self.block, axis=1) * self.levels.astype(np.float32), self.bias
        )

    def apply(self, net: Net, rows: str) -> str:
        return self._four_bit(net, rows) if self.bits == 4 else self._eight_bit(net, rows)

    def _four_bit(self, net: Net, rows: str) -> str:
        outputs, inputs = self.levels.shape
        nibbles = (self.levels + 8).astype(np.uint8).reshape(outputs, -1, self.block)
        product = net.add(
            "MatMulNBits",
            rows,
            nibbles[..., 0::2] | nibbles[..., 1::2] << 4,
            self.scales.reshape(-1),
            domain="com.microsoft",
            K=inputs,
            N=outputs,
            bits=4,
            block_size=self.block,
            accuracy_level=KERNELS[self.kernel],
        )
        return net.add("Add", product, self.bias)

    def _eight_bit(self, net: Net, rows: str) -> str:
        # onnxruntime 1.20 has no 8-bit MatMulNBits, and its other integer products round all
        # activations on one scale, which can be heard. So these are widened when they are loaded.
        floats = net.add("Cast", self.levels.astype(np.int8), to=TensorProto.FLOAT)
        return net.add("Gemm", rows, net.add("Mul", floats, self.scales), self.bias, transB=1)


def can_pack(linear: Linear, block: int) -> bool:
    return not linear.weight.shape[1] % block


def _block_scales(weight: Floats, importance: Floats, bits: int, block: int) -> Floats:
    """For each block, the scale that rounds with the least error where the inputs are large."""
    low, high = _LEVELS[bits]
    if bits == 8:
        steps: Floats = np.abs(weight).max(axis=1, keepdims=True, initial=1e-20) / high
        return steps
    blocks = weight.reshape(len(weight), -1, block)
    # A scale may be negative, which gives the longer side of the range to the largest weight.
    peak = np.take_along_axis(blocks, np.abs(blocks).argmax(axis=2)[..., None], axis=2)
    full = np.where(np.abs(peak) < 1e-20, np.float32(1e-20), peak) / low
    errors = []
    for trial in _SCALE_TRIALS:
        error = np.clip(np.rint(blocks / (full * trial)), low, high) * (full * trial) - blocks
        errors.append(np.einsum("obi,bi->ob", error * error, importance.reshape(-1, block)))
    scales: Floats = full[..., 0] * _SCALE_TRIALS[np.argmin(errors, axis=0)]
    # ARM's kernels shorten scales to bfloat16; with scales that already are, all boxes agree.
    return ((scales.view(np.uint32) + 0x8000) & 0xFFFF0000).view(np.float32)


def _round(weight: Floats, scales: Floats, covariance: Floats, bits: int) -> NDArray[np.int16]:
    low, high = _LEVELS[bits]
    order = np.argsort(-np.diag(covariance), kind="stable")
    # The covariance as U·Uᵀ with U upper triangular: column j of U then says how the errors of
    # the weights before j are best made up for at j, and no inverse is needed.
    reverse = order[::-1]
    factor = np.linalg.cholesky(covariance[np.ix_(reverse, reverse)].astype(np.float64))[::-1, ::-1]
    feedback = np.ascontiguousarray((factor / np.diag(factor)).T, np.float32)
    wanted, steps = weight.T[order], scales.T[order * scales.shape[1] // len(order)]
    errors, levels = np.zeros_like(wanted), np.empty(wanted.shape, np.int16)
    for first in range(0, len(wanted), _BATCH):
        batch = slice(first, first + _BATCH)
        targets = wanted[batch] + feedback[batch, :first] @ errors[:first]
        for row, target in enumerate(targets, first):
            target += feedback[row, first:row] @ errors[first:row]
            level = np.rint(target / steps[row]).clip(low, high)
            levels[order[row]], errors[row] = level, wanted[row] - level * steps[row]
    return np.ascontiguousarray(levels.T)


def plainly_rounded(weight: Floats) -> Floats:
    """`weight` at 4 bits with no calibration: a quick guide to how much a layer will suffer."""
    low, high = _LEVELS[4]
    blocks = weight.reshape(-1, ENCODER_BLOCK)
    steps = np.abs(blocks).max(axis=1, keepdims=True, initial=1e-20) * 2 / (high - low)
    rounded: Floats = np.rint(blocks / steps) * steps
    return rounded.reshape(weight.shape)


def pack(linear: Linear, rows: Floats, wanted: Floats, bits: int, block: int) -> Packed:
    """Weights that come closest to `wanted` on `rows`, which carry earlier layers' errors."""
    mean = rows.mean(axis=0)
    rows = rows - mean
    covariance = rows.T @ rows
    level = np.diag(covariance).mean() + 1e-6
    identity = np.eye(len(covariance), dtype=np.float32)
    # First undo as much of the earlier layers' errors as a linear layer can.
    shortfall = rows.T @ (wanted - wanted.mean(axis=0) - rows @ linear.weight.T)
    weight = linear.weight + np.linalg.solve(covariance + _RIDGE * level * identity, shortfall).T
    covariance += _DAMPING * level * identity
    scales = _block_scales(weight, np.diag(covariance), bits, block)
    packed = Packed(_round(weight, scales, covariance, bits), scales, linear.bias, bits)
    return replace(packed, bias=wanted.mean(axis=0) - packed.unpacked().weight @ mean)
