"""Synthesis for a client that reads the audio itself."""

import dataclasses
import threading
from collections import deque

from edge_tts.audio.resample import Resampler
from edge_tts.errors import EdgeTtsError
from edge_tts.synthesis.narration import Narration
from edge_tts.synthesis.speech import Piece
from edge_tts.synthesis.synthesiser import Need, Synthesiser

MAX_UNREAD_S = 4.0


class ClientStream:
    """A sink on the synthesiser's side, and a blocking source on the client's."""

    def __init__(self, synthesiser: Synthesiser, narration: Narration) -> None:
        self.sample_rate = narration.bundle.sample_rate
        self._synthesiser = synthesiser
        self._reader = narration.reader
        self._resampler = Resampler(self.sample_rate)
        self._changed = threading.Condition()
        self._unread: deque[Piece] = deque()
        self._ended = False
        self._error: EdgeTtsError | None = None
        self._job = synthesiser.start(narration, self)

    def feed(self, text: str) -> None:
        self._reader.feed(text)
        self._synthesiser.wake()

    def end_text(self) -> None:
        self._reader.close()
        self._synthesiser.wake()

    def read(self) -> Piece | None:
        with self._changed:
            self._changed.wait_for(lambda: self._unread or self._ended)
            if self._job.cancelled:
                return None
            if not self._unread:
                if self._error:
                    raise self._error
                return None
            piece = self._unread.popleft()
        self._synthesiser.wake()
        # Markup can change to a voice of another rate, which a client's stream cannot follow.
        pcm = self._resampler.convert(piece.pcm, piece.sample_rate)
        return dataclasses.replace(piece, pcm=pcm, sample_rate=self.sample_rate)

    def cancel(self) -> None:
        self._synthesiser.cancel(self._job)
        self.end(None)

    def need(self) -> Need | None:
        with self._changed:
            unread_s = sum(len(piece.pcm) / piece.sample_rate for piece in self._unread)
        return Need.CLIENT if unread_s < MAX_UNREAD_S else None

    def write(self, piece: Piece) -> None:
        with self._changed:
            self._unread.append(piece)
            self._changed.notify_all()

    def starve(self) -> None:
        pass

    def end(self, error: EdgeTtsError | None) -> None:
        with self._changed:
            self._ended, self._error = True, error
            self._changed.notify_all()
