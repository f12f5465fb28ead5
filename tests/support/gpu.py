"""Puts the stand-in for TensorRT and CUDA in NVIDIA's place."""

import importlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

import pytest

STAND_IN = Path(__file__).with_name("nvidia")
CHECKOUT = Path(__file__).parents[2]


def stand_in_env(faults: str = "") -> dict[str, str]:
    """For a child process."""
    return {"PYTHONPATH": f"{STAND_IN}{os.pathsep}{CHECKOUT}", "STAND_IN_FAULTS": faults}


def _take_modules() -> dict[str, ModuleType]:
    names = [name for name in sys.modules if name.split(".")[0] in ("tensorrt", "cuda")]
    return {name: sys.modules.pop(name) for name in names}


@contextmanager
def stand_in() -> Iterator[ModuleType]:
    """For this process and its children. Fails on leaving if the device was misused or leaked."""
    real = _take_modules()
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(STAND_IN)
        for name, value in stand_in_env().items():
            patch.setenv(name, value)
        device = importlib.import_module("simulated_gpu")
        device.reset()
        try:
            yield device
        finally:
            _take_modules()
            sys.modules.update(real)
    assert not device.misuses, device.misuses
    assert not device.leaks(), device.leaks()
