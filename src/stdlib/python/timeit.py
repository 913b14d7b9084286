"""Times small pieces of code."""

import gc
import sys
from time import perf_counter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ["Timer", "default_timer", "repeat", "timeit"]

default_timer = perf_counter
default_number = 1_000_000
default_repeat = 5


def _block(code: Any, role: str, indent: str) -> str:
    """Return the lines that run `code`, which is source text or a function passed in as `_ROLE`."""
    if callable(code):
        return f"{indent}_{role}()"
    if not isinstance(code, str):
        raise ValueError(f"{role} is neither a string nor callable")
    compile(code, "<timeit-src>", "exec")  # Pasted into a function, a stray `return` or `break` would pass.
    return "\n".join([indent + line for line in [*code.split("\n"), "pass"]])


class Timer:
    """Times `stmt` after running `setup`. Each is source text or a function."""

    def __init__(
        self, stmt: Any = "pass", setup: Any = "pass", timer: Any = default_timer, globals: Any = None
    ) -> None:
        lines = [
            "def run(_number, _timer, _setup, _stmt):",
            _block(setup, "setup", " "),
            " _started = _timer()",
            " for _ in range(_number):",
            _block(stmt, "stmt", "  "),
            " return _timer() - _started",
        ]
        defined: dict[str, Any] = {}
        exec(compile("\n".join(lines), "<timeit-src>", "exec"), {} if globals is None else globals, defined)
        self.timer = timer
        self._run = lambda number: defined["run"](number, self.timer, setup, stmt)

    def timeit(self, number: int = default_number) -> float:
        """Return the seconds that `number` runs take, with the cycle collector paused."""
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return self._run(number)
        finally:
            if was_collecting:
                gc.enable()

    def repeat(self, repeat: int = default_repeat, number: int = default_number) -> list[float]:
        """Return the results of several calls of `timeit`."""
        return [self.timeit(number) for _ in range(repeat)]

    def autorange(self, callback: Any = None) -> tuple[int, float]:
        """Try 1, 2, 5, 10, 20 and so on runs until they take 0.2 seconds. Return that number and its time."""
        trial, seconds = 0, 0.0
        while seconds < 0.2:
            number, trial = (1, 2, 5)[trial % 3] * 10 ** (trial // 3), trial + 1
            seconds = self.timeit(number)
            if callback:
                callback(number, seconds)
        return number, seconds


def timeit(
    stmt: Any = "pass", setup: Any = "pass", timer: Any = default_timer, number: int = default_number,
    globals: Any = None,
) -> float:  # fmt: skip
    """Return the seconds that `number` runs of `stmt` take."""
    return Timer(stmt, setup, timer, globals).timeit(number)


def repeat(
    stmt: Any = "pass", setup: Any = "pass", timer: Any = default_timer, repeat: int = default_repeat,
    number: int = default_number, globals: Any = None,
) -> list[float]:  # fmt: skip
    """Return the results of several calls of `timeit`."""
    return Timer(stmt, setup, timer, globals).repeat(repeat, number)


def _main(args: list[str]) -> None:
    options: dict[str, list[str]] = {"-n": [], "-r": [str(default_repeat)], "-s": []}
    while args and args[0].startswith("-"):
        if args[0] not in options or len(args) < 2:
            sys.exit("usage: puffadder -m timeit [-n RUNS] [-r REPEATS] [-s SETUP]... [STATEMENT]...")
        options[args.pop(0)].append(args.pop(0))
    timer = Timer("\n".join(args), "\n".join(options["-s"]))
    number, repeats = int(options["-n"][-1]) if options["-n"] else timer.autorange()[0], int(options["-r"][-1])
    best, units = min(timer.repeat(repeats, number)) / number, ["sec", "msec", "usec", "nsec"]
    while best < 1 and len(units) > 1:
        best, units = best * 1000, units[1:]
    print(f"{number} loop{'s' * (number != 1)}, best of {repeats}: {best:.3g} {units[0]} per loop")


if __name__ == "__main__":
    _main(sys.argv[1:])
