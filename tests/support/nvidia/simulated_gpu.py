"""The device behind the stand-ins for `tensorrt` and `cuda.bindings` in this folder.

They compute through the addresses they are given, do a stream's work only when it is
synchronised, and raise `Misuse` where real hardware would corrupt memory or give noise.

The environment steers them, so that child processes obey too:
  STAND_IN_FAULTS    names of calls that fail; `name@3` fails from that call's third use on
  STAND_IN_VERSION   TensorRT's version
  STAND_IN_GPU       the GPU's name
  STAND_IN_GATE      a build waits until this file exists
"""

import ctypes
import itertools
import os
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import NoReturn

import numpy as np

ALIGNMENT = 256
NAN_BYTE = 0xFF


class Misuse(AssertionError):
    pass


@dataclass
class Allocation:
    space: str
    address: int
    size: int
    backing: ctypes.Array
    freed: bool = False


#: Also kept here, since the code under test may survive the exception.
misuses: list[str] = []
calls: Counter[str] = Counter()
#: Freed ones stay, so that an address is never valid twice.
allocations: list[Allocation] = []
streams: dict[int, list[Callable[[], None]]] = {}
_handles = itertools.count(0x5000)


def reset() -> None:
    for state in (misuses, calls, allocations, streams):
        state.clear()


def leaks() -> list[str]:
    return [a.space for a in allocations if not a.freed] + ["stream"] * len(streams)


def misuse(what: str) -> NoReturn:
    misuses.append(what)
    raise Misuse(what)


def fails(name: str) -> bool:
    calls[name] += 1
    faults = (fault.partition("@") for fault in os.environ.get("STAND_IN_FAULTS", "").split())
    return any(fault == name and calls[name] >= int(first or 1) for fault, _, first in faults)


def gpu_name() -> str:
    return os.environ.get("STAND_IN_GPU", "Orin")


def allocate(space: str, size: int) -> int:
    backing = ctypes.create_string_buffer(size + ALIGNMENT)
    address = -(-ctypes.addressof(backing) // ALIGNMENT) * ALIGNMENT
    ctypes.memset(address, NAN_BYTE, size)
    allocations.append(Allocation(space, address, size, backing))
    return address


def _find(space: str, address: int) -> Allocation:
    for allocation in allocations:
        if allocation.space == space and 0 <= address - allocation.address < allocation.size:
            if allocation.freed:
                misuse(f"use of freed {space} memory")
            return allocation
    misuse(f"{address:#x} is not {space} memory")


def memory(space: str, address: int, size: int) -> np.ndarray:
    allocation = _find(space, address)
    if address + size > allocation.address + allocation.size:
        misuse(f"overrun of {space} memory: {size} bytes in {allocation.size}")
    return np.frombuffer((ctypes.c_char * size).from_address(address), np.uint8)


def free(space: str, address: int) -> None:
    memory(space, address, _find(space, address).size)[:] = NAN_BYTE
    _find(space, address).freed = True


def new_stream() -> int:
    handle = next(_handles)
    streams[handle] = []
    return handle


def work_of(stream: int) -> list[Callable[[], None]]:
    if stream not in streams:
        misuse("the default stream, or a destroyed one")
    return streams[stream]
