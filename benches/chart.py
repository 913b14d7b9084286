#!/usr/bin/env python3
"""Usage: chart.py RACE.json > speed.svg. Draws the rows that `race.py --json` wrote, on a logarithmic scale."""

import json
import math
import sys

LEFT, ROW, TOP, PER_DOUBLING = 190, 22, 56, 70
PEERS = [("cpython", "the fastest CPython", "#2f6db3"), ("pypy", "PyPy", "#d9822b")]
TICKS = [0.5, 1, 2, 4, 8, 16, 32]


def x_of(ratio: float) -> float:
    return LEFT + PER_DOUBLING * math.log2(ratio / TICKS[0])


def text(x: float, y: float, words: str, anchor: str = "start", colour: str = "#222") -> str:
    return f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}" fill="{colour}">{words}</text>'


def main() -> None:
    with open(sys.argv[1]) as race:
        rows = json.load(race)["rows"]
    width, height = round(x_of(TICKS[-1])) + 110, TOP + ROW * len(rows) + 10
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif"')
    print('font-size="12"><rect width="100%" height="100%" fill="white"/>')
    print(text(LEFT - 8, 18, "Times as fast as", "end"))
    for place, (_, label, colour) in enumerate(PEERS):
        print(text(LEFT + 150 * place, 18, f"■ {label}", colour=colour))
    for tick in TICKS:
        print(f'<path d="M{x_of(tick):.0f} {TOP - 6}V{height}" stroke="{"#222" if tick == 1 else "#ddd"}"/>')
        print(text(x_of(tick), TOP - 12, str(tick), "middle"))
    for index, (name, row) in enumerate(rows.items()):
        y = TOP + ROW * index
        print(text(LEFT - 8, y + 12, name, "end"))
        for place, (peer, _, colour) in enumerate(PEERS):
            start, end = sorted([x_of(1), x_of(row[peer])])
            print(f'<rect x="{start:.0f}" y="{y + 8 * place}" width="{end - start:.0f}" height="7" fill="{colour}"/>')
    print("</svg>")


if __name__ == "__main__":
    main()
