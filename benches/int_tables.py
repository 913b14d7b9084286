#!/usr/bin/env python3
"""Prints every table of docs/int.md's section on speed, in its order. It takes a few minutes on a quiet machine."""

import os
from pathlib import Path
from statistics import geometric_mean

from int_race import FRACTIONS, SIZES, parser, print_tables, ratios, timings

HUGE = "10000000"


def main() -> None:
    options = parser(__doc__).parse_args()
    avx2, best = (f"env PUFFADDER_CPU={tier} {options.interpreter}" for tier in ("avx2", "avx512"))
    gmp = timings(options.python, "gmp", [*SIZES, HUGE])
    runs = {
        f"`avx2`, {os.process_cpu_count()} threads": timings(avx2, "int", [*SIZES, HUGE]),
        "`avx2`, one thread": timings(f"{avx2} -X int_threads=1", "int", [*SIZES, HUGE]),
    }
    shared, alone = runs.values()
    if "avx512ifma" in (Path("/proc/cpuinfo").read_text() if os.path.exists("/proc/cpuinfo") else ""):
        runs[f"`avx512`, {os.process_cpu_count()} threads"] = timings(best, "int", [*SIZES, HUGE])

    print("| Tier | Geometric mean | Worst |\n|---|---|---|")
    for name, run in runs.items():
        cells = [ratio for (_, size), ratio in ratios(run, gmp).items() if size != HUGE]
        print(f"| {name} | {geometric_mean(cells):.2f} | {min(cells):.2f} |")
    print_tables(ratios(shared, gmp))
    gains = {cell: gain for cell, gain in ratios(shared, alone).items() if cell[1] in (SIZES[-1], HUGE)}
    print_tables({cell: gain for cell, gain in gains.items() if cell[0] in ("multiply", "str", "parse", "factorial")})
    sizes = ["30", "1000", "1000000"]
    print_tables(ratios(timings(avx2, "int", sizes, FRACTIONS), timings(options.python, "gmp", sizes, FRACTIONS)))


if __name__ == "__main__":
    main()
