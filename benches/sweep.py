#!/usr/bin/env python3
"""Times the small operations of sweep.txt beside CPython 3.14, and prints them worst first.

A ratio is the other's processor time over ours, so above 1 means that we are faster.
"""

import argparse
import shlex
import subprocess
from pathlib import Path
from statistics import geometric_mean

HERE = Path(__file__).resolve().parent


def timings(command: list[str], words: list[str]) -> dict[str, float]:
    output = subprocess.check_output([*command, str(HERE / "sweep_ops.py"), *words], text=True)
    rows = (line.split(" ", 1) for line in output.splitlines())
    return {name: float(nanoseconds) for nanoseconds, name in rows}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("interpreter")
    parser.add_argument("words", nargs="*", help="only the operations with one of these in their names")
    parser.add_argument("--against", help="another command to compare with")
    parser.add_argument("--runs", type=int, default=2)
    args = parser.parse_intermixed_args()
    other = args.against or subprocess.check_output([HERE / "peers"], text=True).strip() + "/cpython314/bin/python"
    commands = [shlex.split(args.interpreter), shlex.split(other)]
    runs = [[timings(command, args.words) for command in commands] for _ in range(args.runs)]
    ours, theirs = ({name: min(run[side][name] for run in runs) for name in runs[0][side]} for side in (0, 1))
    ratios = {name: theirs[name] / ours[name] for name in ours}
    for name in sorted(ratios, key=ratios.__getitem__):
        print(f"{name:36}{ours[name]:12.1f} ns{theirs[name]:12.1f} ns{ratios[name]:8.2f}")
    print(f"{len(ratios)} operations, geometric mean {geometric_mean(ratios.values()):.2f}")


if __name__ == "__main__":
    main()
