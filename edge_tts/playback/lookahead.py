"""An utterance's audio between the synthesiser and the ring, where it can still be dropped.

This is also where pacing happens: a chunk is held back until synthesis, at its measured speed,
will not be caught up with.
"""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from edge_tts.arrays import Floats
from edge_tts.audio.ring import Ring
from edge_tts.errors import EdgeTtsError
from edge_tts.synthesis.speech import Piece
from edge_tts.synthesis.synthesiser import Need

# Beyond the lead that pacing asks for: below the first the speaker comes before any other job,
# and at the second the buffer is full.
SAFE_S = 3.0
FULL_S = 8.0
# The player resamples a segment at a time, and must not be long away from its commands.
SEGMENT_S = 0.25
MAX_UNSPOKEN = 40


@dataclass(frozen=True)
class Position:
    """A place from which an utterance can be taken up again."""

    play: int = 0
    chunk: int = 0


@dataclass(frozen=True)
class Segment:
    pcm: Floats
    sample_rate: int
    starts_sentence: Position | None
    continues: bool
    """Silence before it would be inside a word."""


class LookAhead:
    """A Sink for the synthesiser's thread; the player's thread takes from it."""

    def __init__(self, play: int, is_current: bool, on_change: Callable[[], None]) -> None:
        self.play = play
        self.is_current = is_current
        self.ring: Ring | None = None
        self.starved = False
        self.ended = False
        self.error: EdgeTtsError | None = None
        self.unspoken = ""
        self._on_change = on_change
        self._lock = threading.Lock()
        self._ready: deque[Segment] = deque()
        self._held: list[Segment] = []
        self._held_until = 0.0
        self._buffered_s = 0.0
        self._lead_s = 0.0

    def add(self, pcm: Floats, sample_rate: int) -> None:
        """Audio that is not speech; only while no job is writing."""
        with self._lock:
            self._ready += self._cut(pcm, sample_rate, None, continues=False)

    def take(self) -> Segment | None:
        with self._lock:
            if self.hold_s() == 0:
                self._ready += self._held
                self._held = []
            if not self._ready:
                return None
            segment = self._ready.popleft()
            self._buffered_s -= len(segment.pcm) / segment.sample_rate
            return segment

    def hold_s(self) -> float | None:
        """How long the audio that is held back must still wait; None if there is none."""
        return max(self._held_until - time.monotonic(), 0.0) if self._held else None

    def need(self) -> Need | None:
        spare_s = self.unplayed_s() - self._lead_s
        if not self.is_current:
            return Need.LOOK_AHEAD if spare_s < SAFE_S else None
        if spare_s < SAFE_S:
            return Need.SPEAKER
        return Need.LOOK_AHEAD if spare_s < FULL_S else None

    def write(self, piece: Piece) -> None:
        if piece.unspoken:
            self.unspoken = "".join(dict.fromkeys(self.unspoken + piece.unspoken))[:MAX_UNSPOKEN]
        mark = Position(self.play, piece.chunk) if piece.starts_sentence else None
        continues, self.starved = not (piece.starts_chunk or self.starved), False
        with self._lock:
            self._lead_s = piece.lead_s
            segments = self._cut(piece.pcm, piece.sample_rate, mark, continues)
            if hold := (piece.starts_chunk or self._held) and self.unplayed_s() < piece.lead_s:
                self._held += segments
                # Waiting is as good as having more in hand, and the next piece may be far off.
                held_s = sum(len(held.pcm) / held.sample_rate for held in self._held)
                self._held_until = time.monotonic() + piece.lead_s - held_s
        if hold:
            self._on_change()
        else:
            self._release(segments)

    def starve(self) -> None:
        if not self.starved:
            self._release([])
            self.starved = True

    def end(self, error: EdgeTtsError | None) -> None:
        self._release([])
        self.error = error
        self.ended = True
        self._on_change()

    def _release(self, newest: list[Segment]) -> None:
        with self._lock:
            self._ready += self._held + newest
            self._held = []
        self._on_change()

    def unplayed_s(self) -> float:
        ring = self.ring
        return self._buffered_s + (ring.unplayed / ring.sample_rate if ring else 0.0)

    def _cut(
        self, pcm: Floats, sample_rate: int, mark: Position | None, continues: bool
    ) -> list[Segment]:
        self._buffered_s += len(pcm) / sample_rate
        step = round(SEGMENT_S * sample_rate)
        return [
            Segment(pcm[at : at + step], sample_rate, None if at else mark, continues or at > 0)
            for at in range(0, len(pcm), step)
        ]
