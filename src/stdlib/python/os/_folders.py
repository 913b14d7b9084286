"""Making, listing and walking folders."""

import os
from abc import ABC, abstractmethod
from os import path

import _lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


class PathLike(ABC):
    """Things that stand for a path."""

    __slots__ = ()
    __class_getitem__: Any = classmethod(type(list[int]))

    @abstractmethod
    def __fspath__(self) -> str:
        raise NotImplementedError

    @classmethod
    def __subclasshook__(cls, other: type) -> Any:
        return True if cls is PathLike and getattr(other, "__fspath__", None) else NotImplemented


def makedirs(name: Any, mode: int = 0o777, exist_ok: bool = False) -> None:
    """Make a folder, and first any of its parents that are missing."""
    parent = path.dirname(os.fspath(name).rstrip("/"))
    if parent and not path.exists(parent):
        makedirs(parent, exist_ok=True)
    try:
        os.mkdir(name, mode)
    except FileExistsError:
        if not (exist_ok and path.isdir(name)):
            raise


def removedirs(name: Any) -> None:
    """Remove an empty folder, and then each parent that this leaves empty."""
    os.rmdir(name)
    if parent := path.dirname(os.fspath(name).rstrip("/")):
        try:
            removedirs(parent)
        except OSError:
            return


class DirEntry:
    """One name in a folder."""

    def __init__(self, folder: str, name: str) -> None:
        self.name, self.path = name, path.join(folder, name)

    def __fspath__(self) -> str:
        return self.path

    def __repr__(self) -> str:
        return f"<DirEntry {self.name!r}>"

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return path.isdir(self) and (follow_symlinks or not path.islink(self))

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return path.isfile(self) and (follow_symlinks or not path.islink(self))

    def is_symlink(self) -> bool:
        return path.islink(self)

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        return os.stat(self) if follow_symlinks else os.lstat(self)


class scandir:
    """Iterates over a folder as `DirEntry` objects. It also works in a `with` statement."""

    def __init__(self, path: Any = ".") -> None:
        self._entries = iter([DirEntry(path, name) for name in os.listdir(path)])

    def __iter__(self) -> scandir:
        return self

    def __next__(self) -> DirEntry:
        return next(self._entries)

    def close(self, *failure: object) -> None:
        self._entries = iter(())

    __enter__, __exit__ = __iter__, close


def walk(top: Any, topdown: bool = True, onerror: Any = None, followlinks: bool = False) -> Iterator[Any]:
    """Yield `(folder, subfolders, files)` for a tree. Going down, the caller may prune `subfolders`."""
    top = os.fspath(top)
    try:
        names = os.listdir(top)
    except OSError as error:
        if onerror:
            onerror(error)
        return
    folders: list[str] = []
    files: list[str] = []
    for name in names:
        (folders if path.isdir(path.join(top, name)) else files).append(name)
    if topdown:
        yield top, folders, files
    for below in [path.join(top, name) for name in folders]:
        if followlinks or not path.islink(below):
            yield from walk(below, topdown, onerror, followlinks)
    if not topdown:
        yield top, folders, files


_lazy.claim("os", DirEntry, PathLike, makedirs, removedirs, scandir, walk)
