#!/usr/bin/env python3
"""Draws the figures that `programs.py --trained --json` wrote as an SVG bar chart, on standard output."""

import argparse
import json
from html import escape
from pathlib import Path

COLUMNS = {  # label and colour
    "hotspot": ("HotSpot", "#b8bcc2"),
    "hotspot-tuned": ("HotSpot, trained and tuned", "#6e757d"),
    "vm-first": ("Carafe, first run", "#e3a0b0"),
    "vm-warm": ("Carafe, warm", "#9c1f43"),
}
WIDTH, LEFT, RIGHT, TOP, BAR, GAP = 760, 120, 60, 60, 10, 10


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{attributes}>{escape(words)}</text>'


def bar(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.1f}" height="{BAR - 1}" fill="{colour}"/>'


def draw(seconds: dict[str, dict[str, float]]) -> list[str]:
    scale = (WIDTH - LEFT - RIGHT) / max(max(times.values()) for times in seconds.values())
    parts = [text(LEFT, 20, "Seconds to finish; shorter is better", ' font-weight="bold"')]
    x = LEFT
    for label, colour in COLUMNS.values():
        parts += [bar(x, 33, BAR, colour), text(x + BAR + 4, 42, label)]
        x += 7 * len(label) + 30
    y = TOP
    for name, times in seconds.items():
        parts.append(text(LEFT - 8, y + 2 * BAR + 4, name, ' text-anchor="end"'))
        for column, (_, colour) in COLUMNS.items():
            width = times[column] * scale
            parts += [
                bar(LEFT, y, width, colour),
                text(LEFT + width + 4, y + BAR - 2, f"{times[column]:.3f}", ' font-size="9"'),
            ]
            y += BAR
        y += GAP
    size = f'width="{WIDTH}" height="{y}"'
    return [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">',
        f'<rect {size} fill="white"/>',
        *parts,
        "</svg>",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", metavar="JSON", type=Path)
    cases = json.loads(parser.parse_args().figures.read_text())["cases"]
    seconds = {
        name: {column: case["medians"][column]["wall_s"] for column in COLUMNS}
        for name, case in cases.items()
    }
    print("\n".join(draw(seconds)))


if __name__ == "__main__":
    main()
