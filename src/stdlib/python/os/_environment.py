"""The environment variables."""

import os
import posix
from collections.abc import MutableMapping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"str expected, not {type(value).__name__}")
    return value


class _Environ(MutableMapping):
    """The environment variables. Changes reach the programs that this one starts."""

    __module__ = "os"

    def __init__(self) -> None:
        self._variables = {os.fsdecode(key): os.fsdecode(value) for key, value in posix.environ.items()}

    def __getitem__(self, key: str) -> str:
        return self._variables[_text(key)]

    def __setitem__(self, key: str, value: str) -> None:
        posix.putenv(_text(key), _text(value))
        self._variables[key] = value

    def __delitem__(self, key: str) -> None:
        del self._variables[_text(key)]
        posix.unsetenv(key)

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._variables))

    def __len__(self) -> int:
        return len(self._variables)

    def __repr__(self) -> str:
        return f"environ({self._variables})"

    def copy(self) -> dict[str, str]:
        """Return the variables as a plain dict."""
        return dict(self._variables)

    def __or__(self, other: dict[str, str]) -> dict[str, str]:
        return {**self, **other}


environ = _Environ()


def getenv(key: str, default: str | None = None) -> str | None:
    """Return an environment variable, or `default` if it is not set."""
    return environ.get(key, default)
