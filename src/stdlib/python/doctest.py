"""Runs the `>>>` examples in docstrings and text files, and reports those whose output differs."""

import re
import sys
from collections import namedtuple
from io import StringIO

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_OPTIONS = {
    "DONT_ACCEPT_TRUE_FOR_1": (DONT_ACCEPT_TRUE_FOR_1 := 1),
    "DONT_ACCEPT_BLANKLINE": (DONT_ACCEPT_BLANKLINE := 2),
    "NORMALIZE_WHITESPACE": (NORMALIZE_WHITESPACE := 4),
    "ELLIPSIS": (ELLIPSIS := 8),
    "SKIP": (SKIP := 16),
    "IGNORE_EXCEPTION_DETAIL": (IGNORE_EXCEPTION_DETAIL := 32),
    "REPORT_ONLY_FIRST_FAILURE": (REPORT_ONLY_FIRST_FAILURE := 512),
    "FAIL_FAST": (FAIL_FAST := 1024),
}
_RULE = "*" * 70
_TRACEBACK = "Traceback (most recent call last):\n"

TestResults = namedtuple("TestResults", "failed attempted")
_Example = namedtuple("_Example", "line source expected")


def _examples(text: str, name: str) -> Iterator[Any]:
    lines = [*text.expandtabs().split("\n"), ""]
    for first, line in enumerate(lines):
        margin = line[: len(line) - len(line.lstrip(" "))]
        if not line.startswith(margin + ">>>"):
            continue
        if line[len(margin) + 3 :][:1] not in " ":
            raise ValueError(f"line {first + 1} of the docstring for {name} lacks blank after >>>: {line.strip()!r}")
        output = next(at for at in range(first + 1, len(lines)) if not lines[at].startswith(margin + "..."))
        end = next(at for at in range(output, len(lines)) if lines[at].strip()[:3] in ("", ">>>"))
        source = "".join([each[len(margin) + 4 :] + "\n" for each in lines[first:output]])
        if not re.fullmatch(r"\s*(#.*)?\n", source):
            yield _Example(first, source, "".join([each.removeprefix(margin) + "\n" for each in lines[output:end]]))


def _with_directives(flags: int, source: str) -> int:
    for directives in re.findall(r"(?m)#\s*doctest:([^\n'\"]*)$", source):
        for word in directives.replace(",", " ").split():
            if word[0] not in "+-" or word[1:] not in _OPTIONS:
                raise ValueError(f"a doctest has an invalid option: {word!r}")
            flags = flags | _OPTIONS[word[1:]] if word[0] == "+" else flags & ~_OPTIONS[word[1:]]
    return flags


def _agrees(expected: str, got: str, flags: int) -> bool:
    if not flags & DONT_ACCEPT_TRUE_FOR_1 and (expected, got) in (("1\n", "True\n"), ("0\n", "False\n")):
        return True
    if expected != got and not flags & DONT_ACCEPT_BLANKLINE:
        expected, got = re.sub(r"(?m)^<BLANKLINE> *$", "", expected), re.sub(r"(?m)^[ \t]+$", "", got)
    if flags & NORMALIZE_WHITESPACE:
        expected, got = " ".join(expected.split()), " ".join(got.split())
    if flags & ELLIPSIS:
        return bool(re.fullmatch(".*".join(map(re.escape, expected.split("..."))), got, re.DOTALL))
    return expected == got


def _error_text(error: BaseException) -> str:
    """Return the last lines of the traceback for `error`."""
    kind, message = type(error), error.msg if isinstance(error, SyntaxError) else str(error)
    name = (
        kind.__qualname__ if kind.__module__ in ("builtins", "__main__") else f"{kind.__module__}.{kind.__qualname__}"
    )
    return "\n".join([f"{name}: {message}" if message else name, *getattr(error, "__notes__", ()), ""])


def _traceback_text(error: BaseException) -> str:
    lines, entry = [_TRACEBACK], error.__traceback__ and error.__traceback__.tb_next
    while entry:
        code = entry.tb_frame.f_code
        lines.append(f'  File "{code.co_filename}", line {entry.tb_lineno}, in {code.co_name}\n')
        entry = entry.tb_next
    return "".join(lines) + _error_text(error)


def _indented(text: str) -> str:
    return re.sub(r"(?m)^(?=.)", "    ", text)


def _section(title: str, text: str) -> str:
    return f"{title}:\n{_indented(text)}" if text else f"{title} nothing\n"


def _complaint(example: Any, label: str, names: dict[str, Any], flags: int) -> str | None:
    """Run one example, and say what is wrong with its result."""
    error, terminal, captured = None, sys.stdout, StringIO()
    hook, sys.displayhook, sys.stdout = sys.displayhook, sys.__displayhook__, captured
    try:
        exec(compile(example.source, f"<doctest {label}>", "single"), names)
    except (Exception, SystemExit) as raised:
        error = raised
    finally:
        sys.displayhook, sys.stdout = hook, terminal
    got = captured.getvalue()
    got += "\n" * (got[-1:] not in "\n")
    if error is None:
        passed = _agrees(example.expected, got, flags)
    elif wanted := re.match(r"(?ms)Traceback \(most recent call last\):.*?^(\w.*)", example.expected):
        passed = _agrees(wanted[1], _error_text(error), flags)
        if flags & IGNORE_EXCEPTION_DETAIL:
            passed = re.split(r"[:\n]", wanted[1])[0].rpartition(".")[2] == type(error).__name__
        got += _traceback_text(error)
    else:
        return _section("Exception raised", _traceback_text(error))
    return (
        None
        if passed
        else _section("Expected", example.expected) + _section("Got", re.sub(r"(?m)^ *\n", "<BLANKLINE>\n", got))
    )


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


class _Run:
    """Runs the texts of one file, and keeps the score of each."""

    def __init__(self, path: str, verbose: bool | None, flags: int) -> None:
        self.path, self.flags = path, flags
        self.verbose = "-v" in sys.argv if verbose is None else verbose
        self.scores: dict[str, Any] = {}

    def line_of(self, text: str, example: Any) -> int | str:
        """Find an example in the file, by the lines that lead up to it."""
        try:
            with open(self.path) as file:
                written = [line.strip() for line in file]
        except OSError, ValueError:
            return "?"
        lead = [line.strip() for line in text.split("\n")[: example.line + 1]]
        for wanted in lead, lead[-1:]:  # An escape in the docstring makes its text differ from its source.
            for start in range(len(written) - len(wanted) + 1):
                if all(part in written[start + offset] for offset, part in enumerate(wanted)):
                    return start + len(wanted)
        return "?"

    def check(self, name: str, text: str, names: dict[str, Any]) -> None:
        failed = attempted = 0
        for index, example in enumerate(_examples(text, name)):
            flags = _with_directives(self.flags, example.source)
            attempted += 1
            if flags & SKIP:
                continue
            quiet = failed and flags & REPORT_ONLY_FIRST_FAILURE
            if self.verbose and not quiet:
                print(_section("Trying", example.source) + _section("Expecting", example.expected), end="")
            complaint = _complaint(example, f"{name}[{index}]", names, flags)
            if complaint and not quiet:
                print(f'{_RULE}\nFile "{self.path}", line {self.line_of(text, example)}, in {name}')
                print(_section("Failed example", example.source) + complaint, end="")
            elif self.verbose and not quiet:
                print("ok")
            failed += bool(complaint)
            if failed and flags & FAIL_FAST:
                break
        self.scores[name] = TestResults(failed, attempted)

    def summary(self) -> Iterator[str]:
        scores = sorted(self.scores.items())
        empty = [f"    {name}" for name, (_, tried) in scores if not tried]
        clean = [f" {tried:3} test{'s' * (tried != 1)} in {name}" for name, (bad, tried) in scores if tried and not bad]
        faulty = [f" {bad:3} of {tried:3} in {name}" for name, (bad, tried) in scores if bad]
        failed, attempted = self.total()
        if self.verbose and empty:
            yield from (f"{_count(len(empty), 'item')} had no tests:", *empty)
        if self.verbose and clean:
            yield from (f"{_count(len(clean), 'item')} passed all tests:", *clean)
        if faulty:
            yield from (_RULE, f"{_count(len(faulty), 'item')} had failures:", *faulty)
        if self.verbose:
            yield f"{_count(attempted, 'test')} in {_count(len(scores), 'item')}."
            yield f"{attempted - failed} passed" + (f" and {failed} failed." if failed else ".")
        if failed or self.verbose:
            yield f"***Test Failed*** {_count(failed, 'failure')}." if failed else "Test passed."

    def total(self) -> TestResults:
        return TestResults(*(sum(score[column] for score in self.scores.values()) for column in (0, 1)))

    def finish(self, report: bool) -> TestResults:
        for line in self.summary() if report else ():
            print(line)
        return self.total()


def _docstrings(owner: Any, name: str, module: str, seen: set[int]) -> Iterator[tuple[str, str]]:
    """Yield the docstring of `owner` and those of the functions and classes that `module` defines in it."""
    seen.add(id(owner))
    yield name, owner.__doc__ if isinstance(owner.__doc__, str) else ""
    for key, member in list(vars(owner).items()) if isinstance(owner, (type, type(sys))) else ():
        if isinstance(member, (staticmethod, classmethod)):
            member = member.__func__
        is_definition = isinstance(member, type) or hasattr(type(member), "__get__")
        is_ours = isinstance(member, property) or is_definition and getattr(member, "__module__", None) == module
        if is_ours and id(member) not in seen and not key.startswith("__annotate"):
            yield from _docstrings(member, f"{name}.{key}", module, seen)


def testmod(
    m: Any = None, name: str | None = None, globs: Any = None, verbose: bool | None = None, report: bool = True,
    optionflags: int = 0, extraglobs: Any = None,
) -> TestResults:  # fmt: skip
    """Run the examples in the docstrings of a module, by default the main one, and in its `__test__` dict."""
    module = sys.modules["__main__"] if m is None else m
    if not isinstance(module, type(sys)):
        raise TypeError(f"testmod: module required; {module!r}")
    name = name or module.__name__
    texts = dict(_docstrings(module, name, module.__name__, set()))
    for key, extra in getattr(module, "__test__", {}).items():
        texts[f"{name}.__test__.{key}"] = extra if isinstance(extra, str) else extra.__doc__ or ""
    run = _Run(getattr(module, "__file__", name), verbose, optionflags)
    for label, text in sorted(texts.items()):
        run.check(label, text, {**(vars(module) if globs is None else globs), **(extraglobs or {})})
    return run.finish(report)


def testfile(
    filename: str, module_relative: bool = True, name: str | None = None, *, globs: Any = None,
    verbose: bool | None = None, report: bool = True, optionflags: int = 0, extraglobs: Any = None,
    encoding: str | None = None,
) -> TestResults:  # fmt: skip
    """Run the examples in a text file. Its name starts from the caller's folder unless `module_relative` is off."""
    from os import path

    if module_relative:
        filename = path.join(path.dirname(sys._getframe(1).f_globals.get("__file__", "")), filename)
    with open(filename, encoding=encoding) as file:
        text = file.read()
    run = _Run(filename, verbose, optionflags)
    run.check(name or path.basename(filename), text, {"__name__": "__main__", **(globs or {}), **(extraglobs or {})})
    return run.finish(report)


def run_docstring_examples(
    f: Any, globs: dict[str, Any], verbose: bool = False, name: str = "NoName", *, optionflags: int = 0
) -> None:
    """Run the examples in one docstring, or in a string."""
    _Run(globs.get("__file__", name), verbose, optionflags).check(
        name, f if isinstance(f, str) else f.__doc__ or "", dict(globs)
    )


def _main(args: list[str]) -> int:
    from os import path

    flags, files, words = 0, [], iter(args)
    for word in words:
        if word in ("-o", "--option") and (word := next(words, "-o")) in _OPTIONS:
            flags |= _OPTIONS[word]
        elif word in ("-f", "--fail-fast"):
            flags |= FAIL_FAST
        elif word not in ("-v", "--verbose"):
            files.append(word)
    if not files or any(name.startswith("-") for name in files):
        sys.exit("usage: puffadder -m doctest [-v] [-f] [-o OPTION]... FILE...")
    verbose = "-v" in args or "--verbose" in args
    for name in files:
        if name.endswith(".py"):
            sys.path.insert(0, path.dirname(path.abspath(name)))
            result = testmod(__import__(path.basename(name)[:-3]), verbose=verbose, optionflags=flags)
        else:
            result = testfile(name, module_relative=False, verbose=verbose, optionflags=flags)
        if result.failed:
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(_main(sys.argv[1:]))
