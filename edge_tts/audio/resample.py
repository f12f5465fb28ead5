"""Conversion of a stream of mono audio, whose rate may change, to one rate."""

from typing import Any

import numpy as np

from edge_tts.arrays import Floats

NO_SAMPLES: Floats = np.zeros(0, np.float32)


class Resampler:
    """Keeps its filter's state from one call to the next, so pieces join without a click."""

    def __init__(self, target_rate: int) -> None:
        self._target_rate = target_rate
        self._source_rate = target_rate
        self._stream: Any = None

    def convert(self, pcm: Floats, sample_rate: int) -> Floats:
        tail = NO_SAMPLES
        if sample_rate != self._source_rate:
            tail = self.flush()
            self._source_rate = sample_rate
            if sample_rate != self._target_rate:
                import soxr

                self._stream = soxr.ResampleStream(sample_rate, self._target_rate, 1)
        if self._stream is not None:
            pcm = self._stream.resample_chunk(np.ascontiguousarray(pcm))
        return np.concatenate((tail, pcm)) if len(tail) else pcm

    def flush(self) -> Floats:
        """The last few milliseconds, which the filter was holding back."""
        stream, self._stream = self._stream, None
        self._source_rate = self._target_rate
        if stream is None:
            return NO_SAMPLES
        tail: Floats = stream.resample_chunk(NO_SAMPLES, last=True)
        return tail
