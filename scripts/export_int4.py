#!/usr/bin/env python3
"""Exports a Piper voice to an INT4 bundle; the same as `edge-ttsd voices add`."""

import sys

from edge_tts.cli import main

if __name__ == "__main__":
    sys.exit(main(["voices", "add", *sys.argv[1:]]))
