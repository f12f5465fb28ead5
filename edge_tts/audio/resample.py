"""Conversion of a stream of mono audio, whose rate may change, to one rate."""

import math

import numpy as np

from edge_tts.arrays import Floats

NO_SAMPLES: Floats = np.zeros(0, np.float32)
# How far soxr's filter reaches to each side, in samples at the lower of the two rates.
FILTER_REACH = 128


class Resampler:
    """Resamples each piece together with the end of the one before, so they join exactly.

    soxr's own stream holds back up to 60 ms, which is most of a first window; this holds back
    only the filter's reach, about 6 ms.
    """

    def __init__(self, target_rate: int) -> None:
        self._target_rate = target_rate
        self._source_rate = target_rate
        self._recent = NO_SAMPLES
        self._given = 0
        """How much of the output of `_recent` has been returned."""

    def convert(self, pcm: Floats, sample_rate: int) -> Floats:
        tail = self.flush() if sample_rate != self._source_rate else NO_SAMPLES
        self._source_rate = sample_rate
        if sample_rate != self._target_rate:
            pcm = self._extend(pcm)
        return np.concatenate((tail, pcm)) if len(tail) else pcm

    def flush(self) -> Floats:
        """The last few milliseconds, which were waiting for what follows them."""
        tail = self._resampled()[self._given :] if len(self._recent) else NO_SAMPLES
        self._recent, self._given = NO_SAMPLES, 0
        return tail

    def _extend(self, pcm: Floats) -> Floats:
        source, target = self._source_rate, self._target_rate
        reach = math.ceil(FILTER_REACH * max(1, source / target))
        self._recent = np.concatenate((self._recent, pcm))
        settled = max(self._given, (len(self._recent) - reach) * target // source)
        output = self._resampled()[self._given : settled]
        # Only whole periods are dropped, so that the output's samples stay on the same instants.
        period = source // math.gcd(source, target)
        dropped = max(0, len(self._recent) - 2 * reach) // period * period
        self._recent = self._recent[dropped:]
        self._given = settled - dropped * target // source
        return output

    def _resampled(self) -> Floats:
        import soxr

        output: Floats = soxr.resample(self._recent, self._source_rate, self._target_rate)
        return output
