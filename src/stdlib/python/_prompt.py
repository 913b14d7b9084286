"""What the prompt asks of `asyncio`, `timeit` and `pdb`."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from asyncio import Runner
    from collections.abc import Coroutine
    from types import CodeType
    from typing import Any

_MAX_ROUNDS = 5
_SECONDS_OF_TIMING = 2.0

_runner: Runner | None = None


def run_coroutine(coroutine: Coroutine[Any, Any, object]) -> None:
    """All inputs share one event loop, so a task or a lock outlives the input that has made it."""
    global _runner
    if _runner is None:
        import asyncio
        import atexit

        _runner = asyncio.Runner()
        atexit.register(_runner.close)
    try:
        _runner.run(coroutine)
    except KeyboardInterrupt as interrupt:
        # The runner stops a waiting task by cancelling it, so only that exception knows where the input was.
        raise interrupt.with_traceback((interrupt.__context__ or interrupt).__traceback__) from None


def time_repeatedly(statements: str, code: CodeType, variables: dict[str, Any]) -> tuple[float, int, int]:
    """The best time for one run, the number of rounds, and the runs in each."""
    import timeit

    # `timeit` puts the statements in a function, where what they assign to would be local.
    setup = "\n".join(f"global {name}" for name in code.co_names if name.isidentifier())
    timer = timeit.Timer(statements, setup or "pass", globals=variables)
    runs, first = timer.autorange()
    times = [first, *timer.repeat(min(_MAX_ROUNDS - 1, int(_SECONDS_OF_TIMING / first)), runs)]
    return min(times) / runs, len(times), runs


def debug() -> bool:
    exception = getattr(sys, "last_exc", None)
    if getattr(exception, "__traceback__", None) is None:
        return False
    import pdb

    pdb.post_mortem(exception)
    return True
