"""`edge-ttsd render`: speech to a WAV file or a pipe."""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

import numpy as np

from edge_tts.arrays import Floats
from edge_tts.audio.wavfile import HEADER, MAX_DATA_BYTES
from edge_tts.config import load_config
from edge_tts.errors import UsageError
from edge_tts.text.files import decode_text, read_text_file
from edge_tts.voice import MAX_SPEED, MIN_SPEED, Voice, open_bundle


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("text", nargs="?", metavar="TEXT", help="default: standard input")
    source.add_argument("-f", "--file", type=Path, help="read the text from a file")
    parser.add_argument("-o", "--output", required=True, metavar="OUT.wav", help="- streams it")
    parser.add_argument("--voice", help="a name or a bundle's folder; default: the configured one")
    parser.add_argument("--speaker", help="a name or an index, for a voice that has several")
    parser.add_argument("--speed", type=float, default=1.0, help=f"{MIN_SPEED} to {MAX_SPEED}")
    parser.add_argument("--seed", type=int, help="the same seed gives the same audio")


def _text(options: argparse.Namespace) -> str:
    if options.text is not None:
        return str(options.text)
    if options.file:
        return read_text_file(options.file)
    return decode_text(sys.stdin.buffer.read(), "standard input")


def _header(rate: int, size: int) -> bytes:
    riff = (b"RIFF", HEADER.size - 8 + size, b"WAVE")
    return HEADER.pack(*riff, b"fmt ", 16, 1, 1, rate, rate * 2, 2, 16, b"data", size)


def _write_wav(file: BinaryIO, audio: Iterable[Floats], rate: int) -> None:
    # A pipe's header cannot be corrected afterwards; readers take the largest size as "to the end".
    file.write(_header(rate, MAX_DATA_BYTES))
    size = 0
    try:
        for pcm in audio:
            size += file.write(np.rint(pcm * 32767).astype("<i2").tobytes())
            file.flush()
    finally:
        if file.seekable():
            file.seek(0)
            file.write(_header(rate, min(size, MAX_DATA_BYTES)))


def run(options: argparse.Namespace) -> int:
    if not MIN_SPEED <= options.speed <= MAX_SPEED:
        raise UsageError(f"--speed must be from {MIN_SPEED} to {MAX_SPEED}")
    if options.output == "-" and sys.stdout.isatty():
        raise UsageError("-o - writes sound to standard output: pipe it to a player, such as aplay")
    config = load_config(options.config)
    text = _text(options)
    voice = Voice(open_bundle(options.voice or config.voice, config.models_dir), config)
    audio = voice.stream(text, options.speed, options.seed, speaker=options.speaker)
    if options.output == "-":
        _write_wav(sys.stdout.buffer, audio, voice.sample_rate)
    else:
        with open(options.output, "wb") as file:
            _write_wav(file, audio, voice.sample_rate)
    return 0
