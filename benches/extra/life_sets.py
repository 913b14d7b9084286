"""Run Conway's Life on a set of live cells."""

from collections import Counter

AROUND = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]


def step(cells):
    counts = Counter((x + dx, y + dy) for x, y in cells for dx, dy in AROUND)
    return {cell for cell, count in counts.items() if count == 3 or count == 2 and cell in cells}


cells = {(1, 0), (3, 1), (0, 2), (1, 2), (4, 2), (5, 2), (6, 2)}
for generation in range(1300):
    cells = step(cells)
print(len(cells), min(cells), max(cells))
