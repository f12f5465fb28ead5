"""The tables that drive the rules."""

import re
from collections.abc import Iterable
from pathlib import Path


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def rows(module_file: str, name: str) -> list[list[str]]:
    """The rows of the tab-separated file `name` beside a module; `# ` starts a comment."""
    lines = Path(module_file).with_name(name).read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("# ")]


def any_of(options: Iterable[str]) -> str:
    """A pattern for the longest of `options` that fits."""
    ordered = sorted(options, key=lambda option: (-len(option), option))
    return "(?:" + "|".join(map(re.escape, ordered)) + ")"
