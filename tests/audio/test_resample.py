import numpy as np
import pytest

from edge_tts.audio.resample import Resampler


def tone(rate, seconds=0.5):
    return np.sin(2 * np.pi * 440 * np.arange(round(rate * seconds)) / rate).astype(np.float32)


@pytest.mark.parametrize("rate", [16000, 22050, 48000])
def test_pieces_join_into_the_same_tone(rate):
    resampler = Resampler(48000)
    pieces = [resampler.convert(piece, rate) for piece in np.split(tone(rate), [1, 1, 300, 5000])]
    pcm = np.concatenate([*pieces, resampler.flush()])
    assert len(pcm) == 24000
    np.testing.assert_allclose(pcm[500:-500], tone(48000)[500:-500], atol=1e-4)


def test_a_change_of_rate_loses_nothing():
    resampler = Resampler(22050)
    pieces = [resampler.convert(tone(rate), rate) for rate in (16000, 22050, 44100)]
    assert sum(map(len, [*pieces, resampler.flush()])) == 3 * 11025
