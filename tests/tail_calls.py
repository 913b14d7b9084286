#!/usr/bin/env python3
"""Usage: tail_calls.py BINARY

Checks that every handler in an x86-64 build goes on to the next by a jump. Rust does not promise
that, and a handler that calls instead is correct but slow.
"""

import platform
import re
import subprocess
import sys

HANDLER = re.compile(r"[0-9a-f]+ <(puffadder::vm::(?:fast|ops)::[\w:]+)>:")
JUMP = re.compile(r"\tjmp\s+\*")
CALL_THEN_RETURN = re.compile(r"\tcall\s+\*(?!.*%rip).*\n(?:.*\t(?:pop|add\s.*%rsp).*\n)*.*\tret")


def main() -> None:
    if platform.machine() != "x86_64":
        return
    command = ["objdump", "--disassemble", "--demangle", "--no-show-raw-insn", sys.argv[1]]
    listing = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    jumps, callers = 0, set()
    for function in listing.split("\n\n"):
        name = HANDLER.match(function)
        if name and not name[1].endswith("::work"):
            jumps += len(JUMP.findall(function))
            if CALL_THEN_RETURN.search(function):
                callers.add(name[1])
    print(f"{jumps} jumps between handlers, {len(callers)} handlers that call")
    if callers or not jumps:
        sys.exit("\n".join(sorted(callers)) or "no handlers were found")


if __name__ == "__main__":
    main()
