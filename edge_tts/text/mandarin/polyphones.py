"""Characters with two readings, where espeak-ng may choose the wrong one. It reads pinyin too."""

import re

from edge_tts.text.tables import rows

_PATTERNS, _PINYIN = zip(*rows(__file__, "polyphones.tsv"), strict=True)
_POLYPHONE = re.compile("|".join(f"({pattern})" for pattern in _PATTERNS))


def with_pinyin(text: str) -> str:
    return _POLYPHONE.sub(lambda found: f" {_PINYIN[(found.lastindex or 1) - 1]} ", text)
