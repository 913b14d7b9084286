#!/usr/bin/env python3
"""Times int operations, called from Python, beside gmpy2, and checks that the results agree.

A ratio is gmpy2's time over ours, so above 1 means that we are faster. Quote it as "against gmpy2's wheel", not
"against GMP": the wheel's GMP 6.3 does not recognise every recent processor, and one built for the chip is faster.
"""

import argparse
import shlex
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean

OPERATIONS = Path(__file__).resolve().with_name("int_ops.py")
FRACTIONS = OPERATIONS.with_name("int_fractions.py")
SIZES = ["20", "100", "1000", "10000", "100000", "1000000"]

type Cell = tuple[str, str]
type Timings = dict[Cell, tuple[float, str]]


def timings(command: str, kind: str, sizes: list[str], script: Path = OPERATIONS) -> Timings:
    """The time and a check value for each operation and size."""
    output = subprocess.check_output([*shlex.split(command), script, kind, *sizes], text=True)
    rows = map(str.split, output.splitlines())
    return {(name, size): (float(micros), check) for name, size, micros, check in rows}


def ratios(ours: Timings, peer: Timings) -> dict[Cell, float]:
    if wrong := [cell for cell in ours if ours[cell][1] != peer[cell][1]]:
        sys.exit(f"wrong results: {wrong}")
    return {cell: peer[cell][0] / ours[cell][0] for cell in ours}


def print_tables(cells: dict[Cell, float]) -> None:
    """In Markdown, with a new table wherever the sizes change."""
    heading = None
    for operation in dict.fromkeys(name for name, _ in cells):
        row = {f"{int(size):,}": ratio for (name, size), ratio in cells.items() if name == operation}
        if heading != list(row):
            heading = list(row)
            print("\n| Bits" if operation.endswith("-bits") else "\n| Decimal digits", *heading, sep=" | ", end=" |\n")
            print("|---" * (len(row) + 1) + "|")
        print("|", operation.removesuffix("-bits"), *(f"| {ratio:.2f}" for ratio in row.values()), "|")


def parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("interpreter", help="the command that runs puffadder")
    parser.add_argument("--python", default=sys.executable, help="a CPython that has gmpy2 (default: this one)")
    return parser


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("digits", nargs="*", default=SIZES, help="operand sizes, in decimal digits")
    arguments.add_argument("--fractions", action="store_true", help="time Decimal and Fraction instead")
    options = arguments.parse_args()

    script = FRACTIONS if options.fractions else OPERATIONS
    ours = timings(options.interpreter, "int", options.digits, script)
    cells = ratios(ours, timings(options.python, "gmp", options.digits, script))
    print_tables(cells)
    print(f"\ngeometric mean {geometric_mean(cells.values()):.2f}, worst {min(cells.values()):.2f}")


if __name__ == "__main__":
    main()
