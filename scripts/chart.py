#!/usr/bin/env python3
"""Draws the ratios in a result of `edge-ttsd bench --json` as an SVG, on standard output."""

import json
import sys
from html import escape
from pathlib import Path

ROWS = {
    "First PCM, long sentence (ms)": "First PCM, long sentence",
    "First PCM, five words (ms)": "First PCM, five words",
    "RTF, paragraph": "Real-time factor",
    "CPU s per s of audio": "CPU time",
    "Peak RSS, whole daemon (MB)": "Peak memory",
    "Start to ready, whole daemon (s)": "Start-up",
}
LEFT, PEER_WIDTH, TOP, ROW_HEIGHT = 190, 400, 56, 30


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def chart(ratios: dict[str, float], title: str) -> str:
    rows = [(label, ratios[key]) for key, label in ROWS.items() if key in ratios]
    peer_x, bottom = LEFT + PEER_WIDTH, TOP + len(rows) * ROW_HEIGHT
    width = LEFT + PEER_WIDTH * max(1, *(ratio for _, ratio in rows)) + 70
    parts = ['<rect width="100%" height="100%" fill="#fff"/>', text(12, 24, title)]
    for index, (label, ratio) in enumerate(rows):
        y, length = TOP + index * ROW_HEIGHT, ratio * PEER_WIDTH
        parts.append(f'<rect x="{LEFT}" y="{y}" width="{length:.0f}" height="20" fill="#2a6fb0"/>')
        parts.append(text(LEFT - 8, y + 15, label, "end"))
        parts.append(text(LEFT + length + 6, y + 15, f"{ratio:.2f}"))
    parts.append(f'<path d="M{peer_x} {TOP - 6}V{bottom}" stroke="#555" stroke-dasharray="4"/>')
    parts.append(text(peer_x, TOP - 12, "the better peer", "middle"))
    size = f'width="{width:.0f}" height="{bottom + 10}"'
    style = 'font-family="sans-serif" font-size="13" fill="#222"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>', *parts, "</svg>"])


if __name__ == "__main__":
    results = json.loads(Path(sys.argv[1]).read_bytes())
    print(chart(results["ratios"], f"{results['voice']}: ratio to the peers; shorter is better"))
