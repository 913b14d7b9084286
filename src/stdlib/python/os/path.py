"""Taking paths apart, putting them together, and asking what they lead to. Paths are text or path objects."""

import os
from os import altsep, curdir, devnull, extsep, fspath, pardir, pathsep, sep  # noqa: F401

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

_MOST_LINKS = 40


def join(a: Any, *p: Any) -> str:
    """Join the parts with slashes, starting over at each one that is absolute."""
    joined = fspath(a)
    for part in map(fspath, p):
        joined = part if isabs(part) else joined + "/" * (joined[-1:] not in "/") + part
    return joined


def split(p: Any) -> tuple[str, str]:
    """Return the folder and the last name."""
    folder, slash, name = fspath(p).rpartition("/")
    return folder.rstrip("/") or folder + slash, name


def dirname(p: Any) -> str:
    """Return all but the last name."""
    return split(p)[0]


def basename(p: Any) -> str:
    """Return the last name."""
    return split(p)[1]


def splitext(p: Any) -> tuple[str, str]:
    """Return the path without its extension, and the extension. A leading dot starts none."""
    text = fspath(p)
    dot = text.rindex(".") if "." in basename(text).lstrip(".") else len(text)
    return text[:dot], text[dot:]


def splitdrive(p: Any) -> tuple[str, str]:
    """Return an empty drive and the path."""
    return "", fspath(p)


def splitroot(p: Any) -> tuple[str, str, str]:
    """Return an empty drive, the root and the rest. POSIX lets exactly two slashes be a root of their own."""
    text = fspath(p)
    root = "//" if text[:2] == "//" and text[2:3] != "/" else "/" * isabs(text)
    return "", root, text[len(root) :]


def isabs(s: Any) -> bool:
    """Tell whether the path starts at the root."""
    return fspath(s).startswith("/")


normcase = fspath


def _names(path: Any) -> list[str]:
    return [name for name in fspath(path).split("/") if name not in ("", ".")]


def normpath(path: Any) -> str:
    """Remove doubled slashes, `.` and `name/..`, without looking at any file."""
    root = splitroot(path)[1]
    kept: list[str] = []
    for name in _names(path):
        if name == ".." and kept and kept[-1] != "..":
            kept.pop()
        elif name != ".." or not root:
            kept.append(name)
    return root + "/".join(kept) or "."


def abspath(path: Any) -> str:
    """Return the normal form of the path, from the root."""
    return normpath(path if isabs(path) else join(os.getcwd(), path))


def realpath(filename: Any, *, strict: bool = False) -> str:
    """Return the absolute path with every symbolic link followed. With `strict`, it must exist."""
    if strict:
        os.stat(filename)
    reached, ahead, links = "/" if isabs(filename) else os.getcwd(), _names(filename), 0
    while ahead:
        step = normpath(join(reached, ahead.pop(0)))
        if links < _MOST_LINKS and islink(step):
            target, links = os.readlink(step), links + 1
            reached, ahead = "/" if isabs(target) else reached, _names(target) + ahead
        else:
            reached = step
    return reached


def commonprefix(m: Any) -> Any:
    """Return the longest start that all of the sequences share."""
    if not m:
        return ""
    low, high = min(m), max(m)
    return low[: next((index for index, item in enumerate(low) if item != high[index]), len(low))]


def commonpath(paths: Iterable[Any]) -> str:
    """Return the deepest folder that holds all of the paths."""
    paths = list(paths)
    if not paths:
        raise ValueError("commonpath() arg is an empty sequence")
    if len(set(map(isabs, paths))) > 1:
        raise ValueError("Can't mix absolute and relative paths")
    return "/" * isabs(paths[0]) + "/".join(commonprefix(list(map(_names, paths))))


def relpath(path: Any, start: Any = None) -> str:
    """Return the way from `start`, or the working directory, to `path`."""
    if not fspath(path):
        raise ValueError("no path specified")
    origin, target = _names(abspath(start or ".")), _names(abspath(path))
    shared = len(commonprefix([origin, target]))
    return "/".join([".."] * (len(origin) - shared) + target[shared:]) or "."


def expanduser(path: Any) -> str:
    """Replace a leading `~` by `$HOME`."""
    text = fspath(path)
    if text.partition("/")[0] != "~" or "HOME" not in os.environ:
        return text
    return os.environ["HOME"].rstrip("/") + text[1:] or "/"


def expandvars(path: Any) -> str:
    """Replace `$name` and `${name}` by the environment variable, where it is set."""
    import re

    return re.sub(r"(?a)\$(\w+)|\$\{([^}]*)\}", lambda found: os.getenv(found[1] or found[2], found[0]), fspath(path))


def _kind(path: Any, inspect: Any) -> int | None:
    """Return the bits of the mode that tell a file from a folder or a link, or `None` if nothing is there."""
    try:
        return inspect(path).st_mode >> 12
    except OSError, ValueError:
        return None


def exists(path: Any) -> bool:
    """Tell whether the path leads to something."""
    return _kind(path, os.stat) is not None


def lexists(path: Any) -> bool:
    """Tell whether the path names something, even a broken link."""
    return _kind(path, os.lstat) is not None


def isdir(s: Any) -> bool:
    """Tell whether the path leads to a folder."""
    return _kind(s, os.stat) == 0o04


def isfile(path: Any) -> bool:
    """Tell whether the path leads to a regular file."""
    return _kind(path, os.stat) == 0o10


def islink(path: Any) -> bool:
    """Tell whether the path names a symbolic link."""
    return _kind(path, os.lstat) == 0o12


def samefile(f1: Any, f2: Any) -> bool:
    """Tell whether two paths lead to one file."""
    first, second = os.stat(f1), os.stat(f2)
    return (first.st_dev, first.st_ino) == (second.st_dev, second.st_ino)


def getsize(filename: Any) -> int:
    """Return the size of a file in bytes."""
    return os.stat(filename).st_size


def getmtime(filename: Any) -> float:
    """Return when a file was last written."""
    return os.stat(filename).st_mtime


def getatime(filename: Any) -> float:
    """Return when a file was last read."""
    return os.stat(filename).st_atime


def getctime(filename: Any) -> float:
    """Return when the status of a file last changed."""
    return os.stat(filename).st_ctime
