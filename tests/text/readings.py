"""The model-labelled readings in cases/, and how a reading is compared with them."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

CASES = Path(__file__).with_name("cases")


def letters(text: str) -> str:
    """Without case, accents, punctuation or spaces; digits and symbols still count."""
    decomposed = unicodedata.normalize("NFD", text.lower())
    return "".join(c for c in decomposed if unicodedata.category(c)[0] in "LNS" or c in "%&#*@/\\")


@dataclass(frozen=True)
class Case:
    lang: str
    kind: str
    text: str
    spoken: str
    """`{a|b}` gives a choice. Empty where the text must come through unchanged."""

    def accepts(self, reading: str) -> bool:
        parts = re.split(r"([{|}])", self.spoken or self.text)
        syntax = {"{": "(?:", "|": "|", "}": ")"}
        pattern = "".join(syntax.get(part) or re.escape(letters(part)) for part in parts)
        return re.fullmatch(pattern, letters(reading)) is not None


def load(path: Path) -> list[Case]:
    """Lines of `text<TAB>spoken` under `[lang kind]`; a text alone must come through unchanged."""
    cases = []
    for line in path.read_text(encoding="utf-8").splitlines():
        if heading := re.fullmatch(r"\[(\w+) (\w+)\]", line):
            lang, kind = heading.groups()
        elif line and not line.startswith("// "):
            text, _, spoken = line.partition("\t")
            cases.append(Case(lang, kind, text.replace("\\n", "\n"), spoken))
    return cases
