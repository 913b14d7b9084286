"""Regular expressions. Each function compiles its pattern, or finds it in a cache, and calls the method of its name."""

import _re
from _re import Match, Pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FLAGS = "A ASCII DEBUG DOTALL I IGNORECASE L LOCALE M MULTILINE NOFLAG RegexFlag S U UNICODE VERBOSE X"
_FUNCTIONS = "compile escape findall finditer fullmatch match purge search split sub subn"
__all__ = ["Match", "Pattern", "PatternError", "error", *_FUNCTIONS.split(), *_FLAGS.split()]

__version__ = "2.2.1"

_LOCALE, _UNICODE, _VERBOSE, _ASCII = 4, 32, 64, 256
_MAXCACHE = 512
_cache: dict[Any, Pattern] = {}
_ESCAPES = {ord(special): "\\" + special for special in "\t\n\v\f\r #$&()*+-.?[\\]^{|}~"}


def __getattr__(name: str) -> Any:
    if name in _FLAGS.split():
        flag_class = __import__("re._flags")._flags.RegexFlag
        globals().update(flag_class.__members__, RegexFlag=flag_class)
    elif name in ("_casefix", "_constants", "_parser"):
        __import__(f"re.{name}")
    else:
        raise AttributeError(f"module 're' has no attribute {name!r}", name=name, obj=__import__("re"))
    return globals()[name]


def __dir__() -> list[str]:
    return [*{*globals(), *_FLAGS.split()}]


class PatternError(Exception):
    """A fault in a pattern or in a replacement, at index `pos` if that is known."""

    def __init__(self, msg: str, pattern: Any = None, pos: int | None = None) -> None:
        self.msg, self.pattern, self.pos = msg, pattern, pos
        self.lineno = self.colno = None
        if pattern is not None and pos is not None:
            text = pattern if isinstance(pattern, str) else pattern.decode("latin-1")
            lines = text[:pos].split("\n")
            self.lineno, self.colno = len(lines), len(lines[-1]) + 1
            msg += f" at position {pos}" + f" (line {self.lineno}, column {self.colno})" * ("\n" in text)
        super().__init__(msg)


error = PatternError


def compile(pattern: Any, flags: int = 0) -> Pattern:
    """Return the `Pattern` for a string or for bytes."""
    key = (pattern, flags) if flags else pattern
    found = _cache.get(key)
    if found is not None:
        return found
    if isinstance(pattern, Pattern):
        if flags:
            raise ValueError("cannot process flags argument with a compiled pattern")
        return pattern
    if len(_cache) >= _MAXCACHE:
        _cache.clear()
    return _cache.setdefault(key, _re.compile(pattern, flags))


_compile = compile  # Pickles name it so.


class Scanner:
    """Cuts a text into tokens. The `lexicon` pairs each pattern with a token, `None`, or a function that makes one."""

    def __init__(self, lexicon: Any, flags: int = 0) -> None:
        self.lexicon = lexicon
        flags |= 0 if flags & (_UNICODE | _LOCALE) else _ASCII
        closer = "\n)" if flags & _VERBOSE else ")"
        options, group = [], 1
        self._entries: dict[int | None, int] = {}
        for index, (phrase, _) in enumerate(lexicon):
            self._entries[group] = index
            group += 1 + _re.compile(phrase, flags).groups
            options.append("(" + (phrase if isinstance(phrase, str) else phrase.decode("latin-1")) + closer)
        source = "|".join(options)
        self.scanner = _re.compile(source.encode("latin-1") if options and isinstance(phrase, bytes) else source, flags)

    def scan(self, string: Any) -> tuple[list[Any], Any]:
        """Return the tokens, and the rest of the text from where none matches."""
        tokens, end = [], 0
        for found in iter(self.scanner.scanner(string).match, None):
            if found.end() == end:
                break
            token = self.lexicon[self._entries[found.lastindex]][1]
            if callable(token):
                self.match = found
                token = token(self, found.group())
            if token is not None:
                tokens.append(token)
            end = found.end()
        return tokens, string[end:]


def purge() -> None:
    """Empty the cache of patterns."""
    _cache.clear()


def search(pattern: Any, string: Any, flags: int = 0) -> Match | None:
    """Return the first match in `string`."""
    return compile(pattern, flags).search(string)


def match(pattern: Any, string: Any, flags: int = 0) -> Match | None:
    """Return the match at the start of `string`."""
    return compile(pattern, flags).match(string)


def fullmatch(pattern: Any, string: Any, flags: int = 0) -> Match | None:
    """Return the match of the whole of `string`."""
    return compile(pattern, flags).fullmatch(string)


def findall(pattern: Any, string: Any, flags: int = 0) -> list[Any]:
    """Return the text of each match; or of its one group, or a tuple of its several groups."""
    return compile(pattern, flags).findall(string)


def finditer(pattern: Any, string: Any, flags: int = 0) -> Any:
    """Iterate over the matches."""
    return compile(pattern, flags).finditer(string)


def split(pattern: Any, string: Any, maxsplit: int = 0, flags: int = 0) -> list[Any]:
    """Return the parts between the matches, with the groups of each match among them."""
    return compile(pattern, flags).split(string, maxsplit)


def sub(pattern: Any, repl: Any, string: Any, count: int = 0, flags: int = 0) -> Any:
    """Replace each match by a template, or by what a function makes of the match."""
    return compile(pattern, flags).sub(repl, string, count)


def subn(pattern: Any, repl: Any, string: Any, count: int = 0, flags: int = 0) -> tuple[Any, int]:
    """Do as `sub`, and also return the number of replacements."""
    return compile(pattern, flags).subn(repl, string, count)


def escape(pattern: Any) -> Any:
    """Return a pattern that matches just this text."""
    if isinstance(pattern, str):
        return pattern.translate(_ESCAPES)
    return escape(str(pattern, "latin-1")).encode("latin-1")
