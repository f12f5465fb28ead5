"""Audio that has been made before, by everything that decides how it sounds."""

import copy
import threading
from collections import OrderedDict
from collections.abc import Hashable, Sequence

from edge_tts.arrays import Floats

# Stands for an entry's key and bookkeeping, so that tiny phrases are not free.
_ENTRY_BYTES = 8192


def _size(windows: Sequence[Floats]) -> int:
    return _ENTRY_BYTES + sum(window.nbytes for window in windows)


class PhraseCache:
    """Drops the least recently used phrases to stay within `max_bytes`, but never pinned ones."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._lock = threading.Lock()
        self._phrases: OrderedDict[Hashable, Sequence[Floats]] = OrderedDict()
        self._sizes: dict[Hashable, int] = {}
        self._pins: set[Hashable] = set()
        self._pinning = False

    @property
    def size_bytes(self) -> int:
        with self._lock:
            return sum(self._sizes.values())

    def pinned(self) -> "PhraseCache":
        """A view of this cache that pins whatever it finds or stores."""
        view = copy.copy(self)
        view._pinning = True
        return view

    def unpin_all(self) -> None:
        with self._lock:
            self._pins.clear()

    def get(self, key: Hashable) -> Sequence[Floats] | None:
        with self._lock:
            if key not in self._phrases:
                return None
            self._phrases.move_to_end(key)
            if self._pinning:
                self._pins.add(key)
            return self._phrases[key]

    def put(self, key: Hashable, windows: Sequence[Floats]) -> None:
        size = _size(windows)
        with self._lock:
            room = self._max_bytes - sum(self._sizes[pin] for pin in self._pins)
            if key in self._phrases or size > room:
                return
            excess = sum(self._sizes.values()) + size - self._max_bytes
            for old in [old for old in self._phrases if old not in self._pins]:
                if excess <= 0:
                    break
                del self._phrases[old]
                excess -= self._sizes.pop(old)
            self._phrases[key], self._sizes[key] = windows, size
            if self._pinning:
                self._pins.add(key)
