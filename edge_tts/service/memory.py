"""Keeps the garbage collector out of the sound's way, and resident memory flat."""

import ctypes
import gc
import time

TRIM_EVERY_S = 10.0


class Housekeeper:
    def __init__(self) -> None:
        """Make it once everything is loaded."""
        # A full collection over every module's objects keeps the GIL for several device blocks.
        gc.freeze()
        # glibc keeps freed memory for each thread; other C libraries have no such function.
        self._malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", lambda _: 0)
        self._has_worked = True
        self._trimmed_at = time.monotonic()

    def note_work(self, *_: object) -> None:
        self._has_worked = True

    def tidy(self, is_idle: bool) -> None:
        """Call it every second or so."""
        if is_idle and self._has_worked:
            self._has_worked = False
            gc.collect()
        elif time.monotonic() - self._trimmed_at < TRIM_EVERY_S:
            return
        self._malloc_trim(0)
        self._trimmed_at = time.monotonic()
