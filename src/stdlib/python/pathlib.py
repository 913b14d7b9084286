"""Paths as objects."""

import os
import os.path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

__all__ = ["Path", "PosixPath", "PurePath", "PurePosixPath"]


def _wildcard(pattern: str) -> Any:
    """Return a test of one name against a pattern with `*`, `?` and `[...]`."""
    import re

    def translate(found: re.Match[str]) -> str:
        if found[2]:
            return "[" + "^" * bool(found[1]) + re.escape(found[2]).replace("\\-", "-") + "]"
        return {"*": ".*", "?": "."}.get(found[0][0]) or re.escape(found[0])

    return re.compile(re.sub(r"(?s)\[(!?)(.[^]]*)\]|\*+|.", translate, pattern), re.DOTALL).fullmatch


def _ordering(compare: Any) -> Any:
    def method(self: PurePath, other: object) -> Any:
        return compare(str(self).split("/"), str(other).split("/")) if isinstance(other, PurePath) else NotImplemented

    return method


class PurePath:
    """A path that can be taken apart and joined with `/`, but never looks at a file."""

    drive = ""

    def __new__(cls, *args: Any, **options: Any) -> Any:
        return object.__new__({PurePath: PurePosixPath, Path: PosixPath}.get(cls, cls))

    def __init__(self, *segments: Any) -> None:
        for segment in segments:
            if not isinstance(segment, str) and not hasattr(segment, "__fspath__"):
                raise TypeError(
                    "argument should be a str or an os.PathLike object where __fspath__ returns a str, "
                    f"not {type(segment).__name__!r}"
                )
        _, self.root, rest = os.path.splitroot(os.path.join("", *segments))
        self._names = [name for name in rest.split("/") if name not in ("", ".")]

    def with_segments(self, *segments: Any) -> Any:
        """Make a path of the same class. Every derived path comes from here."""
        return type(self)(*segments)

    def __str__(self) -> str:
        return self.root + "/".join(self._names) or "."

    __fspath__ = as_posix = __str__

    def __bytes__(self) -> bytes:
        return os.fsencode(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"

    def __reduce__(self) -> Any:
        return type(self), (str(self),)

    def __hash__(self) -> int:
        return hash(str(self))

    __eq__, __lt__, __le__, __gt__, __ge__ = map(
        _ordering, (list.__eq__, list.__lt__, list.__le__, list.__gt__, list.__ge__)
    )

    def joinpath(self, *segments: Any) -> Any:
        """Return the path with more names at its end."""
        return self.with_segments(self, *segments)

    def __truediv__(self, other: Any) -> Any:
        return self.joinpath(other) if isinstance(other, str) or hasattr(other, "__fspath__") else NotImplemented

    def __rtruediv__(self, other: Any) -> Any:
        return self.with_segments(other, self) if isinstance(other, str) else NotImplemented

    @property
    def anchor(self) -> str:
        return self.root

    @property
    def parts(self) -> tuple[str, ...]:
        return (self.root, *self._names) if self.root else tuple(self._names)

    @property
    def parent(self) -> Any:
        return self.with_segments(self.root, *self._names[:-1])

    @property
    def parents(self) -> tuple[Any, ...]:
        return tuple(self.with_segments(self.root, *self._names[:count]) for count in range(len(self._names)))[::-1]

    @property
    def name(self) -> str:
        return self._names[-1] if self._names else ""

    @property
    def stem(self) -> str:
        return os.path.splitext(self.name)[0]

    @property
    def suffix(self) -> str:
        return os.path.splitext(self.name)[1]

    @property
    def suffixes(self) -> list[str]:
        return ["." + extension for extension in self.name.lstrip(".").split(".")[1:]]

    def with_name(self, name: str) -> Any:
        """Return the path with another last name."""
        if name in ("", ".") or "/" in name:
            raise ValueError(f"Invalid name {name!r}")
        if not self.name:
            raise ValueError(f"{self!r} has an empty name")
        return self.parent / name

    def with_stem(self, stem: str) -> Any:
        """Return the path with another last name and the same extension."""
        return self.with_name(stem + self.suffix)

    def with_suffix(self, suffix: str) -> Any:
        """Return the path with another extension, or with none."""
        if suffix[:1] not in ".":
            raise ValueError(f"Invalid suffix {suffix!r}")
        return self.with_name(self.stem + suffix)

    def is_absolute(self) -> bool:
        return bool(self.root)

    def is_relative_to(self, other: Any) -> bool:
        """Tell whether this path is `other` or lies below it."""
        return self.with_segments(other) in (self, *self.parents)

    def relative_to(self, other: Any, *, walk_up: bool = False) -> Any:
        """Return the way from `other` to here. It may go through `..` only with `walk_up`."""
        start = self.with_segments(other)
        shared = len(os.path.commonprefix([self._names, start._names]))
        if start.root != self.root or shared < len(start._names) and not walk_up:
            raise ValueError(f"{str(self)!r} is not in the subpath of {str(start)!r}")
        return self.with_segments(*[".."] * (len(start._names) - shared), *self._names[shared:])

    def match(self, path_pattern: Any) -> bool:
        """Tell whether the path ends in names that fit a pattern of wildcards."""
        wanted = PurePath(path_pattern).parts
        if not wanted:
            raise ValueError("empty pattern")
        tail = self.parts[-len(wanted) :]
        return len(tail) == len(wanted) and all(_wildcard(pattern)(name) for pattern, name in zip(wanted, tail))


class Path(PurePath):
    """A path that can also read, write and list what it leads to."""

    @classmethod
    def cwd(cls) -> Any:
        """Return the working directory."""
        return cls(os.getcwd())

    @classmethod
    def home(cls) -> Any:
        """Return the user's home folder."""
        return cls("~").expanduser()

    def absolute(self) -> Any:
        return self.with_segments(os.getcwd(), self)

    def resolve(self, strict: bool = False) -> Any:
        """Return the absolute path with every symbolic link followed."""
        return self.with_segments(os.path.realpath(self, strict=strict))

    def expanduser(self) -> Any:
        return self.with_segments(os.path.expanduser(self))

    def readlink(self) -> Any:
        return self.with_segments(os.readlink(self))

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        return os.stat(self) if follow_symlinks else os.lstat(self)

    def lstat(self) -> os.stat_result:
        return os.lstat(self)

    def exists(self, *, follow_symlinks: bool = True) -> bool:
        return os.path.exists(self) if follow_symlinks else os.path.lexists(self)

    def is_dir(self) -> bool:
        return os.path.isdir(self)

    def is_file(self) -> bool:
        return os.path.isfile(self)

    def is_symlink(self) -> bool:
        return os.path.islink(self)

    def samefile(self, other_path: Any) -> bool:
        return os.path.samefile(self, other_path)

    def open(self, mode: str = "r", *args: Any, **options: Any) -> Any:
        """Open the file as the built-in `open` does."""
        return open(str(self), mode, *args, **options)

    def read_text(self, encoding: str | None = None, errors: str | None = None, newline: str | None = None) -> str:
        with self.open("r", -1, encoding, errors, newline) as file:
            return file.read()

    def read_bytes(self) -> bytes:
        with self.open("rb") as file:
            return file.read()

    def write_text(
        self, data: str, encoding: str | None = None, errors: str | None = None, newline: str | None = None
    ) -> int:
        if not isinstance(data, str):  # Found out before the file is emptied.
            raise TypeError(f"data must be str, not {type(data).__name__}")
        with self.open("w", -1, encoding, errors, newline) as file:
            return file.write(data)

    def write_bytes(self, data: bytes) -> int:
        if not isinstance(data, (bytes, bytearray)):
            raise TypeError(f"a bytes-like object is required, not {type(data).__name__!r}")
        with self.open("wb") as file:
            return file.write(data)

    def touch(self, mode: int = 0o666, exist_ok: bool = True) -> None:
        """Make an empty file, or mark an existing one as changed now."""
        if exist_ok and self.exists():
            os.utime(self)
        else:
            os.close(os.open(self, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode))

    def mkdir(self, mode: int = 0o777, parents: bool = False, exist_ok: bool = False) -> None:
        if parents:
            os.makedirs(self, mode, exist_ok)
        elif not (exist_ok and self.is_dir()):
            os.mkdir(self, mode)

    def rmdir(self) -> None:
        os.rmdir(self)

    def unlink(self, missing_ok: bool = False) -> None:
        if not missing_ok or os.path.lexists(self):
            os.unlink(self)

    def rename(self, target: Any) -> Any:
        """Move the file, replacing any that is at `target`, and return its new path."""
        os.rename(self, target)
        return self.with_segments(target)

    replace = rename

    def chmod(self, mode: int) -> None:
        os.chmod(self, mode)

    def symlink_to(self, target: Any, target_is_directory: bool = False) -> None:
        os.symlink(target, self)

    def iterdir(self) -> Iterator[Any]:
        """Iterate over the paths in this folder."""
        return map(self.joinpath, os.listdir(self))

    def walk(self, top_down: bool = True, on_error: Any = None, follow_symlinks: bool = False) -> Iterator[Any]:
        """Do as `os.walk`, with each folder as a path."""
        for folder, subfolders, files in os.walk(self, top_down, on_error, follow_symlinks):
            # Unlike there, a link that is not followed counts as a file.
            links = {name for name in subfolders if not follow_symlinks and os.path.islink(os.path.join(folder, name))}
            files += [name for name in subfolders if name in links]
            subfolders[:] = [name for name in subfolders if name not in links]
            yield self.with_segments(folder), subfolders, files

    def glob(self, pattern: Any) -> Iterator[Any]:
        """Iterate over the paths below this one that fit a pattern. `**` stands for any number of folders."""
        wanted = PurePath(pattern)
        if wanted.root:
            raise NotImplementedError("Non-relative patterns are unsupported")
        if not wanted.parts:
            raise ValueError(f"Unacceptable pattern: {pattern!r}")
        found = [self]
        for index, step in enumerate(wanted.parts, 1):
            found = [each for folder in filter(Path.is_dir, found) for each in folder._step(step)]
            if step == "**" and index == len(wanted.parts):
                found += [each for folder in found for each in folder.iterdir() if not each.is_dir()]
        return filter(Path.is_dir, found) if str(pattern).endswith("/") else iter(dict.fromkeys(found))

    def _step(self, pattern: str) -> list[Any]:
        if pattern == "**":
            return [folder for folder, _, _ in self.walk()]
        if not set(pattern) & set("*?["):
            return [self / pattern] * os.path.lexists(self / pattern)
        try:
            return [self / name for name in filter(_wildcard(pattern), os.listdir(self))]
        except PermissionError:
            return []

    def rglob(self, pattern: Any) -> Iterator[Any]:
        """Do `glob` in this folder and in all below it."""
        return self.glob(f"**/{pattern}")


class PurePosixPath(PurePath):
    """What `PurePath()` makes."""


class PosixPath(Path, PurePosixPath):
    """What `Path()` makes."""
