#!/usr/bin/env python3
"""Times the small operations of sweep.txt beside CPython 3.14, and prints them worst first.

A ratio is the other's processor time over ours, so above 1 means that we are faster.
"""

import argparse
import re
import shlex
import subprocess
from pathlib import Path
from statistics import geometric_mean

HERE = Path(__file__).resolve().parent
SWEEP = HERE / "sweep.txt"
# These run about as long as the other operations do.
REPEATS = 5_000_000
TOP_LEVEL = """exec(open({sweep!r}).read().partition("\\n---\\n")[0])
import time
start = time.process_time()
for _ in range({repeats}): {statement}

print((time.process_time() - start) * 1e9 / {repeats})
"""


def top_level_timings(command: list[str], words: list[str]) -> dict[str, float]:
    """The operations named `-c` or `prompt`, each in a process of its own."""
    times = {}
    for name, place, statement in re.findall(r"^((-c|prompt) .*?): (.*)", SWEEP.read_text(), re.MULTILINE):
        if not words or any(word in name for word in words):
            code = TOP_LEVEL.format(sweep=str(SWEEP), repeats=REPEATS, statement=statement)
            options = ["-c", code] if place == "-c" else ["-i"]
            done = subprocess.run([*command, *options], input=code, capture_output=True, text=True, check=True)
            times[name] = float(re.findall(r"\d+\.\d+", done.stdout)[-1])
    return times


def timings(command: list[str], words: list[str]) -> dict[str, float]:
    output = subprocess.check_output([*command, str(HERE / "sweep_ops.py"), *words], text=True)
    rows = (line.split(" ", 1) for line in output.splitlines())
    return {name: float(nanoseconds) for nanoseconds, name in rows} | top_level_timings(command, words)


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
