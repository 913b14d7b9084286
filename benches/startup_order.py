#!/usr/bin/env python3
"""Usage: startup_order.py target/release/puffadder > startup.ld

Lists the functions that a one-line script runs, for the linker to put side by side. Start-up then
maps a few pages of the binary, and not some from all over it. A stale list costs only that. Needs valgrind.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

SCRIPT = "def double(n):\n    return [2 * k for k in range(n)]\nprint(double(3), 1.5, f'{1} a'.upper())\n"
# What a Rust symbol has that changes from build to build.
HASH = re.compile(r"17h[0-9a-f]{16}E.*|\.llvm\..*|'\d+$")


def functions_run(command: list[str], folder: Path) -> set[str]:
    profile = folder / "profile"
    options = ["--tool=callgrind", "--demangle=no", "--compress-strings=no", f"--callgrind-out-file={profile}"]
    subprocess.run(["valgrind", "--quiet", *options, *command], check=True, stdout=subprocess.DEVNULL)
    return {HASH.sub("", name) for name in re.findall(r"^fn=(_[ZR].*)", profile.read_text(), re.MULTILINE)}


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        script = Path(scratch, "script.py")
        script.write_text(SCRIPT)
        commands = [[sys.argv[1], "-c", "print(1)"], [sys.argv[1], str(script)]]
        names = set().union(*(functions_run(command, Path(scratch)) for command in commands))
    print("/* The functions that start-up runs, side by side. Written by benches/startup_order.py. */")
    print("SECTIONS {\n  .text.startup : {")
    for name in sorted(names):
        ending = "17h*" if name.startswith("_ZN") else "*"
        print(f"    *(.text*.{name}{ending})")
    print("  }\n} INSERT BEFORE .text;")


if __name__ == "__main__":
    main()
