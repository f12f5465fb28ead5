"""How fast each stage runs on this box, and how much audio must be in hand to never run dry."""

import heapq
import threading
from collections.abc import Sequence
from dataclasses import dataclass

MAX_LEAD_S = 30.0
ENCODE_AHEAD_WINDOWS = 3
"""The next chunk is encoded once this few windows of the one before are left to start."""


class StageSpeed:
    """Seconds for a run of some size, from the recent runs."""

    _MEMORY = 0.85

    def __init__(self, overhead: float) -> None:
        """A run costs as much as `overhead` more units (ids or frames) than it has."""
        self._overhead = overhead
        self._lock = threading.Lock()
        self._seconds = 0.0
        self._units = 0.0
        self.total_s = 0.0

    def record(self, size: int, seconds: float) -> None:
        with self._lock:
            self.total_s += seconds
            self._seconds = self._seconds * self._MEMORY + seconds
            self._units = self._units * self._MEMORY + size + self._overhead

    def forget(self) -> None:
        with self._lock:
            self._seconds = self._units = 0.0

    def estimate(self, size: float) -> float:
        with self._lock:
            return (size + self._overhead) * self._seconds / self._units if self._units else 0.0


@dataclass(frozen=True)
class Outlook:
    """What is left to do for one inference."""

    encode_s: float
    windows: Sequence[tuple[float, float]]
    """Seconds of work, and the seconds of audio that they give."""


def lead_needed(outlooks: Sequence[Outlook], workers: int) -> float:
    """The most by which any window will be late, if playback started now with nothing in hand."""
    free_at = [0.0] * workers

    def finish(work_s: float, ready_at: float = 0.0) -> float:
        if work_s <= 0:
            return ready_at
        end = max(free_at[0], ready_at) + work_s
        heapq.heapreplace(free_at, end)
        return end

    encoded_at: dict[int, float] = {}

    def encode(index: int) -> float:
        if index not in encoded_at:
            encoded_at[index] = finish(outlooks[index].encode_s)
        return encoded_at[index]

    lead = due_at = 0.0
    for index, outlook in enumerate(outlooks):
        ready_at = encode(index)
        following = (i for i in range(index + 1, len(outlooks)) if outlooks[i].encode_s)
        next_to_encode = next(following, index)
        for position, (work_s, audio_s) in enumerate(outlook.windows):
            if len(outlook.windows) - position <= ENCODE_AHEAD_WINDOWS:
                encode(next_to_encode)
            lead = max(lead, finish(work_s, ready_at) - due_at)
            due_at += audio_s
    return lead
