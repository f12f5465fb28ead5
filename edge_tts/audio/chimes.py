"""Chimes: a few made here, and the sound files of one folder."""

import functools
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edge_tts.arrays import Floats
from edge_tts.errors import EdgeTtsError

SAMPLE_RATE = 22050
PEAK = 0.5
MAX_FILE_S = 15
MAX_FILE_SAMPLES = MAX_FILE_S * 48000 * 2
SUFFIXES = (".wav", ".flac", ".ogg", ".mp3")

# Each note is (start in seconds, pitch in Hz, length in seconds).
BUILT_IN = {
    "ding": ((0.0, 880.0, 0.7),),
    "ding-dong": ((0.0, 659.3, 0.7), (0.35, 523.3, 0.8)),
    "rising": ((0.0, 523.3, 0.6), (0.22, 659.3, 0.6), (0.44, 784.0, 0.8)),
    "alert": tuple((0.16 * beat, (988.0, 740.0)[beat % 2], 0.18) for beat in range(6)),
}


class ChimeError(EdgeTtsError):
    """There is no such chime, or its file cannot be played."""


@dataclass(frozen=True)
class Chime:
    pcm: Floats
    sample_rate: int


def find_chime(name: str, folder: Path | None = None) -> Chime:
    """A file takes the place of a built-in chime of the same name."""
    # The name is compared with a listing, and never becomes part of a path.
    files = _sound_files(folder)
    if name in files:
        try:
            return _read(files[name], files[name].stat().st_mtime_ns)
        except (OSError, RuntimeError) as error:
            raise ChimeError(f"cannot read the chime {name!r}: {error}") from error
    if name in BUILT_IN:
        return _strike(name)
    known = ", ".join(sorted({*BUILT_IN, *files}))
    raise ChimeError(f"there is no chime {name[:80]!r}; there are: {known}")


def _sound_files(folder: Path | None) -> dict[str, Path]:
    try:
        paths = sorted(folder.iterdir()) if folder else []
    except OSError:
        return {}
    return {path.stem: path for path in paths if path.suffix.lower() in SUFFIXES}


@functools.cache
def _strike(name: str) -> Chime:
    notes = BUILT_IN[name]
    length_s = max(start_s + duration_s for start_s, _, duration_s in notes)
    pcm = np.zeros(int(length_s * SAMPLE_RATE) + 2, np.float32)
    for start_s, pitch_hz, duration_s in notes:
        time = np.arange(int(duration_s * SAMPLE_RATE)) / SAMPLE_RATE
        envelope = np.minimum(time / 0.004, 1) * (1 - time / duration_s) ** 3
        phase = 2 * np.pi * pitch_hz * time
        first = int(start_s * SAMPLE_RATE)
        pcm[first : first + len(time)] += envelope * (np.sin(phase) + 0.25 * np.sin(2 * phase))
    pcm *= PEAK / np.abs(pcm).max()
    return Chime(pcm, SAMPLE_RATE)


@functools.lru_cache(maxsize=4)
def _read(path: Path, modified_ns: int) -> Chime:
    import soundfile

    with soundfile.SoundFile(path) as file:
        if file.frames > min(MAX_FILE_S * file.samplerate, MAX_FILE_SAMPLES // file.channels):
            raise ChimeError(
                f"the chime {path.stem!r} is larger than {MAX_FILE_S} s of 48 kHz stereo"
            )
        pcm = np.nan_to_num(file.read(dtype="float32", always_2d=True).mean(axis=1))
        # A file mastered at full scale would be far louder than the speech after it.
        pcm *= PEAK / max(PEAK, np.abs(pcm).max(initial=0))
        return Chime(pcm, file.samplerate)
