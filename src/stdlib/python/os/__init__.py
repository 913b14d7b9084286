"""Files, folders and the environment. The system calls themselves are in the native module `posix`."""

from posix import *  # noqa: F403
from posix import _exit, fspath, rename, unlink  # noqa: F401

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

del environ  # noqa: F821  The raw one. `__getattr__` supplies the mapping.

name = "posix"
sep, altsep, extsep, pathsep, linesep = "/", None, ".", ":", "\n"
curdir, pardir, devnull = ".", "..", "/dev/null"
SEEK_SET, SEEK_CUR, SEEK_END = range(3)
remove, replace = unlink, rename
error = OSError  # type: ignore[misc]

_HOMES = {
    "os._environment": "environ getenv",
    "os._folders": "DirEntry PathLike makedirs removedirs scandir walk",
}


def __getattr__(name: str) -> Any:
    if name == "path":
        return __import__("os.path").path
    if name == "__all__":
        return ["path", *" ".join(_HOMES.values()).split(), *[known for known in globals() if known[0] != "_"]]
    import _lazy

    return _lazy.parts(__name__, _HOMES)(name)


def __dir__() -> list[str]:
    return [*{*globals(), "path", *" ".join(_HOMES.values()).split()}]


def fsencode(filename: Any) -> bytes:
    """Return a path as the bytes that the system sees."""
    path = fspath(filename)
    return path.encode(errors="surrogateescape") if isinstance(path, str) else path


def fsdecode(filename: Any) -> str:
    """Return a path as text."""
    path = fspath(filename)
    return path if isinstance(path, str) else path.decode(errors="surrogateescape")


def fdopen(fd: int, *args: Any, **options: Any) -> Any:
    """Return a file object for a descriptor that is already open."""
    import builtins

    return builtins.open(fd, *args, **options)
