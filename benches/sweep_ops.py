"""Usage: sweep_ops.py [WORD...]. Prints the nanoseconds that each operation of sweep.txt takes."""

import sys
import time

SECONDS = 0.03


def read_sweep():
    """The shared set-up, and the operations by name, but for those that need a process of their own."""
    with open(__file__.removesuffix("_ops.py") + ".txt") as file:
        setup, _, listing = file.read().partition("\n---\n")
    rows = [line.split(": ", 1) for line in listing.splitlines() if line and not line.startswith(("#", "-c", "prompt"))]
    return setup, {name: statement.replace(" ;; ", "\n") for name, statement in rows}


def make_loop(name, statement, shared):
    """A function that runs the statement so many times. Names that start with `module` run outside any function."""
    scope = dict(shared)
    body = "for _ in range(repeats):\n" + "".join(f"    {line}\n" for line in statement.splitlines())
    if name.startswith("module"):
        code = compile(body, name, "exec")
        return lambda repeats: scope.update(repeats=repeats) or exec(code, scope)
    exec("def loop(repeats, i=7, j=1234, x=1.5):\n" + "".join(f"    {line}\n" for line in body.splitlines()), scope)
    return scope["loop"]


def measure(loop):
    repeats, best, spent = 1, float("inf"), 0.0
    while spent < SECONDS:
        start = time.process_time()
        loop(repeats)
        took = time.process_time() - start
        spent += took
        if took < SECONDS / 8:
            repeats *= 2
        else:
            best = min(best, took / repeats)
    return best * 1e9


def main():
    setup, operations = read_sweep()
    shared = {"__name__": "sweep"}
    exec(setup, shared)
    for name, statement in operations.items():
        if not sys.argv[1:] or any(word in name for word in sys.argv[1:]):
            print(f"{measure(make_loop(name, statement, shared))} {name}")


main()
