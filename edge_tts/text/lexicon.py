"""The user's own pronunciations."""

from pathlib import Path

from edge_tts.text.files import read_text_file


class Lexicon:
    """Immutable: to reload, load another."""


def load_lexicon(path: Path | None) -> Lexicon:
    if path is not None:
        read_text_file(path)
    return Lexicon()
