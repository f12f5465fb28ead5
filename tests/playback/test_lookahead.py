import numpy as np
import pytest

from edge_tts.audio.ring import Ring
from edge_tts.playback.lookahead import LookAhead
from edge_tts.synthesis.speech import Piece
from edge_tts.synthesis.synthesiser import Need

RATE = 1000


def piece(seconds, lead_s=0.0, starts=False):
    return Piece(np.ones(round(seconds * RATE), np.float32), RATE, 0, starts, starts, lead_s, "")


def taken_s(buffer):
    return sum(len(segment.pcm) for segment in iter(buffer.take, None)) / RATE


@pytest.fixture
def buffer():
    return LookAhead(play=0, is_current=True, on_change=lambda: None)


def test_a_chunk_waits_for_its_lead_and_is_then_never_held_again(buffer):
    buffer.write(piece(0.5, lead_s=2, starts=True))
    buffer.write(piece(0.5, lead_s=1.5))
    assert taken_s(buffer) == 0
    buffer.write(piece(0.5, lead_s=1.4))
    assert taken_s(buffer) == 1.5
    buffer.write(piece(0.5, lead_s=9))
    assert taken_s(buffer) == 0.5


def test_waiting_makes_up_for_what_is_missing_from_the_lead(buffer, monkeypatch):
    monkeypatch.setattr("time.monotonic", lambda: 100.0)
    buffer.write(piece(0.5, lead_s=2, starts=True))
    assert (taken_s(buffer), buffer.hold_s()) == (0, 1.5)
    monkeypatch.setattr("time.monotonic", lambda: 101.5)
    assert (taken_s(buffer), buffer.hold_s()) == (0.5, None)


def test_audio_in_the_ring_counts_toward_the_lead(buffer):
    buffer.ring = Ring(RATE, 10)
    buffer.ring.write(np.ones(RATE, np.float32))
    buffer.write(piece(0.5, lead_s=1.4, starts=True))
    assert taken_s(buffer) == 0.5


@pytest.mark.parametrize("no_more", [LookAhead.starve, lambda buffer: buffer.end(None)])
def test_nothing_is_held_for_audio_that_is_not_coming(buffer, no_more):
    buffer.write(piece(0.5, lead_s=2, starts=True))
    no_more(buffer)
    assert taken_s(buffer) == 0.5


def test_the_speaker_comes_first_until_it_is_safe_and_the_buffer_is_bounded(buffer):
    needs = []
    for _ in range(5):
        buffer.write(piece(4, lead_s=6))
        needs.append(buffer.need())
    assert needs == [Need.SPEAKER, Need.SPEAKER, Need.LOOK_AHEAD, None, None]
