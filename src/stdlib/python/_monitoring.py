"""All that there is of `sys.monitoring`: the numbers of its events, which `bdb` reads when it is imported."""

from types import SimpleNamespace

_EVENTS = """PY_START PY_RESUME PY_RETURN PY_YIELD CALL LINE INSTRUCTION JUMP BRANCH_LEFT BRANCH_RIGHT STOP_ITERATION
RAISE EXCEPTION_HANDLED PY_UNWIND PY_THROW RERAISE C_RETURN C_RAISE BRANCH"""

events = SimpleNamespace({name: 1 << bit for bit, name in enumerate(_EVENTS.split())}, NO_EVENTS=0)


def __getattr__(name: str) -> object:
    raise AttributeError(f"sys.monitoring has no {name!r}: puffadder cannot trace running code")
