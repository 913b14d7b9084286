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
SIZES = ["20", "100", "1000", "10000", "100000", "1000000"]


def timings(command, kind, sizes):
    """Microseconds and a check value for each operation and size."""
    output = subprocess.check_output([*shlex.split(command), OPERATIONS, kind, *sizes], text=True)
    rows = map(str.split, output.splitlines())
    return {(name, size): (float(micros), check) for name, size, micros, check in rows}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("interpreter", help="the command that runs puffadder")
    parser.add_argument("digits", nargs="*", default=SIZES, help="operand sizes, in decimal digits")
    parser.add_argument("--python", default=sys.executable, help="a CPython that has gmpy2 (default: this one)")
    options = parser.parse_args()

    ours, gmp = timings(options.interpreter, "int", options.digits), timings(options.python, "gmp", options.digits)
    if wrong := [cell for cell in gmp if ours[cell][1] != gmp[cell][1]]:
        sys.exit(f"wrong results: {wrong}")
    ratios = {cell: gmp[cell][0] / ours[cell][0] for cell in gmp}
    for operation in dict.fromkeys(name for name, _ in ratios):
        cells = (f"{size:>9}: {ratio:5.2f}" for (name, size), ratio in ratios.items() if name == operation)
        print(f"{operation:12}", *cells)
    print(f"geometric mean {geometric_mean(ratios.values()):.2f}, worst {min(ratios.values()):.2f}")


if __name__ == "__main__":
    main()
