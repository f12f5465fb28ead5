"""Words to phonemes to model input. The only module that uses piper-tts and its espeak-ng."""

import functools
import re
import threading
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from piper.phonemize_espeak import EspeakPhonemizer

from edge_tts.errors import VoiceError

MAX_IDS = 600
_BEGIN, _PAD, _END = "^", "_", "$"
_INLINE_IPA = re.compile(r"\[\[([^\[\]]*)\]\]")

# espeak-ng keeps its voice and its buffers in globals.
_espeak_lock = threading.Lock()


@functools.cache
def _espeak() -> EspeakPhonemizer:
    return EspeakPhonemizer()


@dataclass(frozen=True)
class Encoded:
    ids: list[list[int]]
    """Model-ready runs of at most MAX_IDS; none if there is nothing to say."""
    unspoken: str
    """The characters that the voice cannot say, each once."""


class Phonemiser:
    def __init__(self, piper_config: Mapping[str, Any]) -> None:
        kind = piper_config.get("phoneme_type", "espeak")
        if kind != "espeak":
            raise VoiceError(f"its phoneme_type is {kind!r}, and only 'espeak' is supported")
        self._voice: str = piper_config["espeak"]["voice"]
        self._ids: Mapping[str, list[int]] = piper_config["phoneme_id_map"]

    def phonemes(self, text: str) -> list[str]:
        phonemes: list[str] = []
        for index, part in enumerate(_INLINE_IPA.split(text)):
            if index % 2:
                phonemes += unicodedata.normalize("NFD", f" {part} ")
                continue
            with _espeak_lock:
                for sentence in _espeak().phonemize(self._voice, part):
                    phonemes += sentence
        return phonemes

    def encode(self, text: str) -> Encoded:
        phonemes = self.phonemes(text)
        missing = dict.fromkeys(phoneme for phoneme in phonemes if phoneme not in self._ids)
        known = [phoneme for phoneme in phonemes if phoneme in self._ids]
        return Encoded([self._to_ids(run) for run in self._runs(known)], "".join(missing))

    def _runs(self, phonemes: list[str]) -> Iterator[list[str]]:
        room = (MAX_IDS - 3) // 2
        for start in range(0, len(phonemes), room):
            yield phonemes[start : start + room]

    def _to_ids(self, phonemes: list[str]) -> list[int]:
        ids = []
        for phoneme in (_BEGIN, *phonemes):
            ids += self._ids[phoneme] + self._ids[_PAD]
        return ids + self._ids[_END]
