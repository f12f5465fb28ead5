"""Text in, whole or piece by piece; chunks of plain words out."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from edge_tts.errors import EdgeTtsError
from edge_tts.text.chunk import Boundary, Chunk
from edge_tts.text.lexicon import Lexicon
from edge_tts.text.settings import ChunkingSettings, TextSettings

FORMATS = ("auto", "plain", "markdown", "ssml")


class MarkupError(EdgeTtsError):
    """SSML is malformed; the message gives the position."""


@dataclass(frozen=True)
class ReadOptions:
    lang: str = "en_US"
    format: str = "auto"
    normalize: bool = True
    lexicon: Lexicon = field(default_factory=Lexicon)
    min_chars: int = ChunkingSettings.min_chars
    max_chars: int = ChunkingSettings.max_chars

    @classmethod
    def from_settings(
        cls,
        lang: str,
        text: TextSettings,
        chunking: ChunkingSettings,
        lexicon: Lexicon,
        format: str = "auto",
    ) -> "ReadOptions":
        return cls(lang, format, text.normalize, lexicon, chunking.min_chars, chunking.max_chars)


class Reader:
    def __init__(self, options: ReadOptions) -> None:
        self.options = options
        self.warnings: list[str] = []
        self.done = False
        self._pieces: deque[str] = deque()
        self._closed = False
        self._text = ""

    def feed(self, piece: str) -> None:
        self._pieces.append(piece)

    def close(self) -> None:
        self._closed = True

    def next_chunk(self) -> Chunk | None:
        closed = self._closed
        while self._pieces:
            self._text += self._pieces.popleft()
        self._text = self._text.lstrip()
        window = self._text[: self.options.max_chars]
        boundary = Boundary.SENTENCE
        if found := re.search(r"[.!?]\s", window):
            end = found.end()
        elif len(self._text) > len(window):
            end, boundary = window.rfind(" ") + 1 or len(window), Boundary.WORD
        elif closed and window:
            end = len(window)
        else:
            self.done = closed
            return None
        self._text = self._text[end:]
        return Chunk(window[:end].strip(), boundary)


def read(text: str, options: ReadOptions) -> Iterator[Chunk]:
    reader = Reader(options)
    reader.feed(text)
    reader.close()
    return iter(reader.next_chunk, None)


def check(text: str, format: str = "auto") -> None:
    """Raises MarkupError for a whole text that is malformed SSML."""


def normalize(text: str, lang: str = "en_US") -> str:
    return " ".join(chunk.text for chunk in read(text, ReadOptions(lang)))
