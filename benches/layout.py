#!/usr/bin/env python3
"""Usage: layout.py target/release/puffadder

Rewrites layout.ld, which has the linker put side by side the functions that run together. The system maps a binary
in stretches of 64 KB or more, so a process then holds a few of those, and not most of the file. A stale list costs
only memory. Needs Linux on x86-64, and readelf.
"""

import ctypes
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import groupby
from pathlib import Path

HERE = Path(__file__).resolve().parent
SCRIPT = "def double(n):\n    return [2 * k for k in range(n)]\nprint(double(3), 1.5, f'{1} a'.upper())\n"
# What a Rust symbol has that changes from build to build.
SUFFIX = re.compile(r"\.llvm\..*|\.\d+$")
# A pattern may take along this many bytes that do not belong, and this share of those that do.
STRAY_BYTES, STRAY_SHARE = 200, 0.05
LINKER_SCRIPT = """\
/* Written by benches/layout.py. A pattern takes functions (.text) with their jump tables (.rodata). */
SECTIONS {
.init : { KEEP(*(.init)) }
.fini : { KEEP(*(.fini)) }
.text.hot : SUBALIGN(64) {
*crt*.o(.text)
%s
}
} INSERT BEFORE .text;
"""

TRACE_ME, PEEK_USER, POKE_USER, CONTINUE = 0, 3, 6, 7
INSTRUCTION_POINTER, BREAKPOINT = 128, 0xCC
ptrace = ctypes.CDLL(None).ptrace
ptrace.argtypes, ptrace.restype = [ctypes.c_long] * 4, ctypes.c_long


def read_functions(binary: str) -> tuple[dict[int, str], Counter[str]]:
    """The name at each address, and the bytes under each name."""
    names, sizes = {}, Counter[str]()
    listing = subprocess.check_output(["readelf", "--symbols", "--wide", binary], text=True)
    for address, size, symbol in re.findall(r": (\w+) +(\w+) FUNC .* \d+ (\S+)\n", listing):
        if int(address, 16) not in names:
            name = names[int(address, 16)] = SUFFIX.sub("", symbol)
            sizes[name] += int(size, 0)
    return names, sizes


def functions_run(command: list[str | Path], names: dict[int, str]) -> set[str]:
    """Run a command with a breakpoint on each function, which goes when it is first hit."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, preexec_fn=lambda: ptrace(TRACE_ME, 0, 0, 0))
    child = process.pid
    os.waitpid(child, 0)
    with open(f"/proc/{child}/mem", "r+b", buffering=0) as file:
        memory, seen = file.fileno(), set()
        first_bytes = {address: os.pread(memory, 1, address) for address in names}
        for address in names:
            os.pwrite(memory, bytes([BREAKPOINT]), address)
        while ptrace(CONTINUE, child, 0, 0) == 0 and os.WIFSTOPPED(os.waitpid(child, 0)[1]):
            address = ptrace(PEEK_USER, child, INSTRUCTION_POINTER, 0) - 1
            seen.add(names[address])
            os.pwrite(memory, first_bytes[address], address)
            ptrace(POKE_USER, child, INSTRUCTION_POINTER, address)
    return seen


def prefixes(names: list[str], wanted: set[str], sizes: Counter[str], length: int = 3) -> list[str]:
    """Short beginnings that pick the wanted names out of `names`, which are sorted. Most name a module or a type."""
    found = []
    for prefix, members in groupby(names, key=lambda name: name[:length]):
        group = list(members)
        if useful := sum(sizes[name] for name in group if name in wanted):
            is_close = sum(sizes[name] for name in group) - useful <= STRAY_BYTES + useful * STRAY_SHARE
            found += [prefix] if is_close or len(prefix) < length else prefixes(group, wanted, sizes, length + 1)
    return found


def at_least(times: int, counts: Counter[str]) -> set[str]:
    return {name for name, count in counts.items() if count >= times}


def find_groups(binary: str, names: dict[int, str]) -> dict[str, set[str]]:
    def run(*arguments: str | Path) -> set[str]:
        return functions_run([binary, *arguments], names)

    with tempfile.NamedTemporaryFile("w") as script:
        print(SCRIPT, file=script, flush=True)
        start = run("-c", "print(1)") | run(script.name)
    programs = [*HERE.glob("workloads/*/*.py"), *HERE.glob("extra/*.py")]
    interpreted = Counter(name for program in programs for name in run("-X", "jit=off", program))
    compiled = Counter(name for program in programs for name in run(program) if name not in interpreted)
    swept = run("-X", "jit=off", HERE / "sweep_ops.py") | run(HERE / "sweep_ops.py")
    patterns = {name for name in swept | set(interpreted) if re.search("regex|aho_corasick|stdlib(2|..)re[.0-9]", name)}
    return {
        "Start-up": start,
        "What many programs run": at_least(8, interpreted),
        "The JIT": set(compiled),
        "What some programs run": at_least(3, interpreted),
        "What a few programs run": at_least(1, interpreted) - patterns,
        "The other operations of the sweep": swept - patterns,
        "Regular expressions": patterns,
    }


def main() -> None:
    names, sizes = read_functions(sys.argv[1])
    lines, left = [], sorted(sizes)
    for title, wanted in find_groups(sys.argv[1], names).items():
        chosen = tuple(prefixes(left, wanted, sizes))
        size = sum(sizes[name] for name in left if name.startswith(chosen))
        left = [name for name in left if not name.startswith(chosen)]
        print(f"{title}: {size >> 10} KB in {len(chosen)} patterns")
        lines += [f"/* {title} */", "*(", *(f".[tr][eo]*.{prefix}*" for prefix in chosen), ")"]
    (HERE.parent / "layout.ld").write_text(LINKER_SCRIPT % "\n".join(lines))


if __name__ == "__main__":
    main()
