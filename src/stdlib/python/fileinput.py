"""Reads the lines of the files on the command line, or of standard input if there are none."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = [
    "FileInput", "close", "filelineno", "filename", "fileno", "hook_encoded", "input", "isfirstline", "isstdin",
    "lineno", "nextfile",
]  # fmt: skip


class FileInput:
    """The lines of several files, one after another. The name `-` means standard input.

    With `inplace`, what the script prints replaces each file, and `backup` is the extension under which to keep
    the original.
    """

    def __init__(
        self, files: Any = None, inplace: bool = False, backup: str = "", *, mode: str = "r", openhook: Any = None,
        encoding: str | None = None, errors: str | None = None,
    ) -> None:  # fmt: skip
        self._file: Any = None
        self._displaced_stdout: Any = None
        if mode not in ("r", "rb"):
            raise ValueError("FileInput opening mode must be 'r' or 'rb'")
        if inplace and openhook:
            raise ValueError("FileInput cannot use an opening hook in inplace mode")
        names = [files] if isinstance(files, str) or hasattr(files, "__fspath__") else files
        self._waiting = list(sys.argv[1:] if names is None else names) or ["-"]
        self._open = openhook or hook_encoded(encoding, errors)
        self._mode, self._inplace, self._backup = mode, inplace, backup
        self._name: Any = None
        self._lines = self._lines_before_file = 0
        self._is_stdin = False

    def __iter__(self) -> FileInput:
        return self

    def __next__(self) -> Any:
        while self._file is None or not (line := self._file.readline()):
            self.nextfile()
            if not self._waiting:
                raise StopIteration
            self._start(self._waiting.pop(0))
        self._lines += 1
        return line

    def readline(self) -> Any:
        """Return the next line, or an empty one at the end of the last file."""
        return next(self, b"" if "b" in self._mode else "")

    def _start(self, name: Any) -> None:
        self._is_stdin, self._lines_before_file = name == "-", self._lines
        self._name = "<stdin>" if self._is_stdin else name
        if self._is_stdin:
            self._file = sys.stdin.buffer if "b" in self._mode else sys.stdin
        elif self._inplace:
            self._original = os.fspath(name) + (self._backup or ".bak")
            os.rename(name, self._original)
            self._file = self._open(self._original, self._mode)
            self._displaced_stdout, sys.stdout = sys.stdout, self._open(name, self._mode.replace("r", "w"))
            os.chmod(name, os.stat(self._original).st_mode)
        else:
            self._file = self._open(name, self._mode)

    def nextfile(self) -> None:
        """Skip the rest of the current file."""
        if self._file is not None and not self._is_stdin:
            self._file.close()
        self._file = None
        if self._displaced_stdout is not None:
            rewritten, sys.stdout, self._displaced_stdout = sys.stdout, self._displaced_stdout, None
            rewritten.close()
            if not self._backup:
                os.unlink(self._original)

    def close(self, *failure: object) -> None:
        """Skip all that is left."""
        self._waiting = []
        self.nextfile()

    __enter__, __exit__, __del__ = __iter__, close, close

    def filename(self) -> Any:
        """Return the name of the file that the last line came from."""
        return self._name

    def fileno(self) -> int:
        """Return the descriptor of the open file, or -1."""
        return -1 if self._file is None else self._file.fileno()

    def lineno(self) -> int:
        """Return how many lines have been read in all."""
        return self._lines

    def filelineno(self) -> int:
        """Return how many lines have been read from the current file."""
        return self._lines - self._lines_before_file

    def isfirstline(self) -> bool:
        """Tell whether the last line was the first of its file."""
        return self.filelineno() == 1

    def isstdin(self) -> bool:
        """Tell whether the last line came from standard input."""
        return self._is_stdin


def hook_encoded(encoding: str | None, errors: str | None = None) -> Any:
    """Return an `openhook` that opens files in an encoding."""
    return lambda filename, mode: open(filename, mode, encoding=encoding, errors=errors)


_active: FileInput | None = None


def input(*args: Any, **options: Any) -> FileInput:
    """Make a `FileInput`, and let the functions of this module refer to it."""
    global _active
    if _active is not None and _active._file is not None:
        raise RuntimeError("input() already active")
    _active = FileInput(*args, **options)
    return _active


def close() -> None:
    """Close what `input` made."""
    global _active
    if _active is not None:
        _active.close()
    _active = None


def _of_active(method: Any) -> Any:
    def ask() -> Any:
        if _active is None:
            raise RuntimeError("no active input()")
        return method(_active)

    ask.__name__, ask.__qualname__, ask.__doc__ = method.__name__, method.__name__, method.__doc__
    return ask


filename, fileno, nextfile = map(_of_active, (FileInput.filename, FileInput.fileno, FileInput.nextfile))
lineno, filelineno = map(_of_active, (FileInput.lineno, FileInput.filelineno))
isfirstline, isstdin = map(_of_active, (FileInput.isfirstline, FileInput.isstdin))
