#!/usr/bin/env python3
"""Finds the thresholds of src/bigint/thresholds.rs for this processor.

Each is moved down and up with PUFFADDER_THRESHOLDS, and an operation that it governs is timed at sizes around it. A row
gives each value's mean time over that of the best. Within 1.02, the choice does not matter.
"""

import argparse
import math
import os
import random
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean

TABLE = Path(__file__).resolve().parent.parent / "src/bigint/thresholds.rs"
COLUMNS = ["portable", "avx2", "avx512", "avx2-narrow"]
NEVER = str(2**32 - 1)
MOVES = [0.5, 0.7, 1, 1.4, 2]
SCALES = [0.55, 0.65, 0.8, 0.95, 1.1, 1.3, 1.55, 1.85]

# Each threshold's operation, and how many times longer than the threshold the operands should be.
GOVERNED = {
    "doubles_product": ("multiply", 1),
    "karatsuba": ("multiply", 1),
    "karatsuba_square": ("square", 1),
    "number_theoretic": ("multiply", 1),
    "fourier": ("multiply", 1),
    "whole_product": ("divmod", 2),
    "reduction_by_products": ("power", 1),
    "power_by_division": ("power", 1),
    "recursive_division": ("divmod", 2),
    "barrett_division": ("divmod", 1),
    "barrett_reused": ("str", 8),
    "recursive_root": ("isqrt", 4),
    "estimated_quotient": ("divide", 1),
    "estimated_root": ("isqrt", 2),
    "format_by_products": ("str", 1),
    "recursive_format": ("str", 2),
    "recursive_parse": ("parse", 2),
    "lehmer_gcd": ("gcd", 1),
    "recursive_half_gcd": ("gcd", 8),
    "half_gcd": ("gcd", 2),
    "threads": ("str", 0.25),
    "shared_halves": ("str", 8),
}


def operation(name: str, digits: int) -> Callable[[], object]:
    """An operation on numbers of this many 64-bit digits."""
    random.seed(digits)
    a, b, twice, exponent = (random.getrandbits(64 * size) | 1 for size in (digits, digits, 2 * digits, 2))
    text = str(a)
    return {
        "multiply": lambda: a * b,
        "square": lambda: a * a,
        "divide": lambda: twice // b,
        "divmod": lambda: divmod(twice, b),
        "power": lambda: pow(a, exponent, b),
        "isqrt": lambda: math.isqrt(a),
        "gcd": lambda: math.gcd(a, b),
        "str": lambda: str(a),
        "parse": lambda: int(text),
    }[name]


def best_seconds(work: Callable[[], object]) -> float:
    repeats, best, spent = 1, math.inf, 0.0
    while spent < 0.01:
        start = time.perf_counter()
        for _ in range(repeats):
            work()
        took = time.perf_counter() - start
        best, spent = min(best, took / repeats), spent + took
        if took < 0.0002:
            repeats *= 2
    return best


def mean_seconds(interpreter: str, tier: str, column: dict[str, str], threshold: str, value: int) -> float:
    name, factor = GOVERNED[threshold]
    sizes = [str(round(int(column[threshold]) * factor * scale)) for scale in SCALES]
    command = [*shlex.split(interpreter), __file__, "--report", name, *sizes]
    moves = ",".join(map("=".join, (column | {threshold: str(value)}).items()))
    variables = os.environ | {"PUFFADDER_CPU": tier, "PUFFADDER_THRESHOLDS": moves}
    runs = [map(float, subprocess.check_output(command, env=variables, text=True).split()) for _ in range(2)]
    return geometric_mean(map(min, *runs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("interpreter", help="the command that runs puffadder")
    parser.add_argument("column", choices=COLUMNS, help="of a tier that this processor has")
    parser.add_argument("thresholds", nargs="*", default=list(GOVERNED), help="which to try (default: all)")
    options = parser.parse_args()

    table = re.findall(r"^ +(\w+): +\[(.*)\],$", TABLE.read_text().replace("NEVER", NEVER), re.MULTILINE)
    column = {name: row.split(",")[COLUMNS.index(options.column)].strip() for name, row in table}
    tier = options.column.partition("-")[0]
    for threshold in options.thresholds:
        if column[threshold] != NEVER:
            values = [round(int(column[threshold]) * move) for move in MOVES]
            times = [mean_seconds(options.interpreter, tier, column, threshold, value) for value in values]
            cells = (f"{value:>6}: {took / min(times):4.2f}" for value, took in zip(values, times))
            print(f"{threshold:22}", *cells, flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--report"]:
        print(*(best_seconds(operation(sys.argv[2], int(size))) for size in sys.argv[3:]))
    else:
        main()
