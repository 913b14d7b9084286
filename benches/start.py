#!/usr/bin/env python3
"""Usage: start.py INTERPRETER

Times start-up beside MicroPython and CPython, imports with a warm cache, and reading a million ints
with input(). Needs hyperfine.
"""

import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
IMPORTS = [
    "sys, math, itertools, heapq, bisect", "collections, functools", "re, random", "typing, dataclasses, enum",
    "pathlib, json, os", "argparse", "csv, datetime, decimal", "logging, subprocess", "unittest", "asyncio",
]  # fmt: skip
READER = "print(sum(int(input()) for _ in range(int(input()))))"


def median_milliseconds(commands: list[str], *options: str) -> list[float]:
    with tempfile.NamedTemporaryFile() as report:
        hyperfine = ["hyperfine", "--style", "none", "--export-json", report.name, *options, *commands]
        subprocess.run(hyperfine, check=True, stderr=subprocess.DEVNULL)
        return [result["median"] * 1000 for result in json.load(report)["results"]]


def main() -> None:
    ours, peers = sys.argv[1], subprocess.check_output([HERE / "peers"], text=True).strip()
    cpython, micropython = f"{peers}/cpython314/bin/python", f"{peers}/micropython/bin/micropython"
    commands = [f"{command} -c print(1)" for command in (ours, micropython, cpython)]
    start, micro, reference = median_milliseconds(commands, "-N", "--warmup", "50", "--runs", "500")
    print(f"print(1): {start:.2f} ms; MicroPython {micro:.2f} ms ({start / micro:.2f}); CPython {reference:.2f} ms")

    for modules in IMPORTS:
        commands = [f"{command} -c 'import {modules}'" for command in (ours, cpython)]
        took, reference = median_milliseconds(commands, "-N", "--warmup", "5", "--runs", "40")
        print(f"import {modules}: {took:.1f} ms; CPython {reference:.1f} ms ({reference / took:.1f} times)")

    with tempfile.NamedTemporaryFile("w") as numbers:
        print(10**6, *(n * 7919 % 1000003 for n in range(10**6)), sep="\n", file=numbers, flush=True)
        commands = [f"{command} -c {shlex.quote(READER)} < {numbers.name}" for command in (ours, cpython)]
        took, reference = median_milliseconds(commands, "--runs", "5")
    print(f"a million ints by input(): {took:.0f} ms; CPython {reference:.0f} ms ({reference / took:.1f} times)")


if __name__ == "__main__":
    main()
