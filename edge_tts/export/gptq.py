"""Weights packed into 4 bits, with each rounding error made up for by the weights not yet rounded.

The method is GPTQ (Frantar et al., 2022), in order of importance, on block scales chosen first.
An 8-bit layer is two 4-bit planes, since onnxruntime 1.20 has no 8-bit `MatMulNBits`.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from edge_tts.arrays import Floats
from edge_tts.export.net import Linear, Net

BLOCK = 32
KERNELS = {"float": 0, "int8": 4}
"""How `MatMulNBits` multiplies, and its `accuracy_level` for that."""

# A plane holds -8 to 7, and the upper of two counts 16 times.
_LEVELS = {4: (-8, 7), 8: (-136, 119)}
_SCALE_TRIALS = np.linspace(0.75, 1.1, 12, dtype=np.float32)
_DAMPING = 0.02
_RIDGE = 0.05
_BATCH = 64


@dataclass(frozen=True)
class Packed:
    levels: NDArray[np.int16]
    """[outputs, inputs]"""
    scales: Floats
    """[outputs, inputs / BLOCK]"""
    bias: Floats
    bits: int
    kernel: str = "float"

    def with_kernel(self, kernel: str) -> "Packed":
        return replace(self, kernel=kernel)

    def unpacked(self) -> Linear:
        return Linear(self.levels * np.repeat(self.scales, BLOCK, axis=1), self.bias)

    def apply(self, net: Net, rows: str) -> str:
        if self.bits == 4:
            total = self._plane(net, rows, self.levels, self.scales)
        else:
            upper = (self.levels + 8) // 16
            lower = self._plane(net, rows, self.levels - 16 * upper, self.scales)
            total = net.add("Add", self._plane(net, rows, upper, 16 * self.scales), lower)
        return net.add("Add", total, self.bias)

    def _plane(self, net: Net, rows: str, levels: NDArray[np.int16], scales: Floats) -> str:
        outputs, inputs = levels.shape
        nibbles = (levels + 8).astype(np.uint8).reshape(outputs, -1, BLOCK)
        return net.add(
            "MatMulNBits",
            rows,
            nibbles[..., 0::2] | nibbles[..., 1::2] << 4,
            scales.reshape(-1),
            domain="com.microsoft",
            K=inputs,
            N=outputs,
            bits=4,
            block_size=BLOCK,
            accuracy_level=KERNELS[self.kernel],
        )


def can_pack(linear: Linear) -> bool:
    return linear.weight.shape[1] % BLOCK == 0


def _block_scales(weight: Floats, importance: Floats, bits: int) -> Floats:
    """For each block, the scale that rounds with the least error where the inputs are large."""
    low, high = _LEVELS[bits]
    blocks = weight.reshape(len(weight), -1, BLOCK)
    # A scale may be negative, which gives the longer side of the range to the largest weight.
    peak = np.take_along_axis(blocks, np.abs(blocks).argmax(axis=2)[..., None], axis=2)
    full = np.where(np.abs(peak) < 1e-20, np.float32(1e-20), peak) / low
    errors = []
    for trial in _SCALE_TRIALS:
        error = np.clip(np.rint(blocks / (full * trial)), low, high) * (full * trial) - blocks
        errors.append(np.einsum("obi,bi->ob", error * error, importance.reshape(-1, BLOCK)))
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
    wanted, steps = weight.T[order], scales.T[order // BLOCK]
    errors, levels = np.zeros_like(wanted), np.empty(wanted.shape, np.int16)
    for first in range(0, len(wanted), _BATCH):
        batch = slice(first, first + _BATCH)
        targets = wanted[batch] + feedback[batch, :first] @ errors[:first]
        for row, target in enumerate(targets, first):
            target += feedback[row, first:row] @ errors[first:row]
            level = np.rint(target / steps[row]).clip(low, high)
            levels[order[row]], errors[row] = level, wanted[row] - level * steps[row]
    return np.ascontiguousarray(levels.T)


def pack(linear: Linear, rows: Floats, wanted: Floats, bits: int) -> Packed:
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
    scales = _block_scales(weight, np.diag(covariance), bits)
    packed = Packed(_round(weight, scales, covariance, bits), scales, linear.bias, bits)
    return replace(packed, bias=wanted.mean(axis=0) - packed.unpacked().weight @ mean)
