import numpy as np
import pytest
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_tts.audio.resample import Resampler

RATES = st.sampled_from([8000, 16000, 22050, 44100, 48000, 96000])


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


@settings(derandomize=True, deadline=None, max_examples=60)
@given(RATES, RATES, st.lists(st.integers(0, 3000), min_size=1, max_size=8))
def test_any_cut_gives_the_samples_of_one_piece_and_little_is_held_back(source, target, sizes):
    noise = np.random.default_rng(0).uniform(-1, 1, sum(sizes)).astype(np.float32)
    resampler = Resampler(target)
    pieces = [resampler.convert(part, source) for part in np.split(noise, np.cumsum(sizes))]
    tail = resampler.flush()
    whole = soxr.resample(noise, source, target)
    np.testing.assert_allclose(np.concatenate([*pieces, tail]), whole, atol=1e-5)
    assert len(tail) / target < 130 / min(source, target)
