"""Counts and times every call. Nothing is compiled meanwhile; `puffadder --profile` samples at full speed."""

import marshal
import sys
import time
from profile import _Utils  # type: ignore[attr-defined]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, FrameType
    from typing import Any, Self

__all__ = ["Profile", "run", "runctx"]


def label(code: CodeType | str) -> tuple[str, int, str]:
    """How `pstats` names a function."""
    return ("~", 0, code) if isinstance(code, str) else (code.co_filename, code.co_firstlineno, code.co_name)


def _builtin_name(function: Any) -> str:
    if function.__module__:
        return f"<built-in method {function.__module__}.{function.__name__}>"
    return f"<method '{function.__name__}' of '{function.__qualname__.partition('.')[0]}' objects>"


class _Tally:
    """The calls of a function, from anywhere or from one caller."""

    def __init__(self) -> None:
        self.calls = self.outermost_calls = self.depth = 0
        self.own_time = self.total_time = 0.0
        self.callers: dict[CodeType | str, _Tally] = {}

    def leave(self, own_time: float, total_time: float) -> None:
        self.depth -= 1
        self.calls += 1
        self.own_time += own_time
        if self.depth == 0:
            self.outermost_calls += 1
            self.total_time += total_time


class _Call:
    def __init__(self, code: CodeType | str, tallies: list[_Tally], start: float) -> None:
        self.code, self.tallies, self.start, self.time_in_callees = code, tallies, start, 0.0


class Profile:
    """Gathers what `pstats.Stats` shows, from the thread that enables it."""

    def __init__(
        self,
        timer: Callable[[], float] | None = None,
        timeunit: float = 0.0,
        subcalls: bool = True,
        builtins: bool = True,
    ) -> None:
        self._timer, self._unit = timer or time.perf_counter, timeunit or 1.0
        self._subcalls, self._builtins = subcalls, builtins
        self.clear()

    def clear(self) -> None:
        self._tallies: dict[CodeType | str, _Tally] = {}
        self._running: list[_Call] = []
        self._overhead = 0.0

    def enable(self, subcalls: bool | None = None, builtins: bool | None = None) -> None:
        self._subcalls = self._subcalls if subcalls is None else subcalls
        self._builtins = self._builtins if builtins is None else builtins
        sys.setprofile(self._on_event)

    def disable(self) -> None:
        if sys.getprofile() == self._on_event:
            sys.setprofile(None)
        now = self._timer() - self._overhead
        while self._running:
            self._leave(now)

    def _on_event(self, frame: FrameType, event: str, argument: Any) -> None:
        start = self._timer()
        is_native = event.startswith("c_")
        if frame.f_globals is globals() or (is_native and not self._builtins):
            return
        if event.endswith("call"):
            self._enter(_builtin_name(argument) if is_native else frame.f_code, start - self._overhead)
        elif self._running:
            self._leave(start - self._overhead)
        self._overhead += self._timer() - start

    def _enter(self, code: CodeType | str, now: float) -> None:
        tallies = [self._tallies.get(code) or self._tallies.setdefault(code, _Tally())]
        if self._running and self._subcalls:
            callers, caller = tallies[0].callers, self._running[-1].code
            tallies.append(callers.get(caller) or callers.setdefault(caller, _Tally()))
        for tally in tallies:
            tally.depth += 1
        self._running.append(_Call(code, tallies, now))

    def _leave(self, now: float) -> None:
        call = self._running.pop()
        elapsed = (now - call.start) * self._unit
        for tally in call.tallies:
            tally.leave(elapsed - call.time_in_callees, elapsed)
        if self._running:
            self._running[-1].time_in_callees += elapsed

    def create_stats(self) -> None:
        self.disable()
        self.snapshot_stats()

    def snapshot_stats(self) -> None:
        self.stats = {
            label(code): (
                tally.outermost_calls,
                tally.calls,
                tally.own_time,
                tally.total_time,
                {
                    label(key): (it.calls, it.outermost_calls, it.own_time, it.total_time)
                    for key, it in tally.callers.items()
                },
            )
            for code, tally in list(self._tallies.items())
        }

    def print_stats(self, sort: Any = -1) -> None:
        import pstats

        keys = sort if isinstance(sort, tuple) else (sort,)
        pstats.Stats(self).strip_dirs().sort_stats(*keys).print_stats()  # type: ignore[arg-type]

    def dump_stats(self, file: str) -> None:
        self.create_stats()
        with open(file, "wb") as out:
            marshal.dump(self.stats, out)

    def run(self, cmd: str | CodeType) -> Self:
        variables = vars(sys.modules["__main__"])
        return self.runctx(cmd, variables, variables)

    def runctx(self, cmd: str | CodeType, globals: dict[str, Any], locals: dict[str, Any] | None) -> Self:
        self.runcall(exec, cmd, globals, locals)
        return self

    def runcall(self, func: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        with self:
            return func(*args, **kwargs)

    def __enter__(self) -> Self:
        self.enable()
        return self

    def __exit__(self, *exception: object) -> None:
        self.disable()


run, runctx = _Utils(Profile).run, _Utils(Profile).runctx

if __name__ == "__main__":
    import profile

    # The command line is that of `profile`, which runs the program through its `runctx`.
    profile.runctx = runctx
    profile.main()  # type: ignore[attr-defined]
