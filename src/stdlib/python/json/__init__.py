"""Reads and writes JSON. The work is done in the native module `_json`."""

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

__all__ = ["JSONDecodeError", "JSONDecoder", "JSONEncoder", "dump", "dumps", "load", "loads"]

_native: Any = _json


class JSONDecodeError(ValueError):
    """A fault at index `pos` of the document `doc`."""

    __module__ = "json.decoder"

    def __init__(self, msg: str, doc: str, pos: int) -> None:
        self.msg, self.doc, self.pos = msg, doc, pos
        self.lineno, self.colno = 1 + doc.count("\n", 0, pos), pos - doc.rfind("\n", 0, pos)
        super().__init__(f"{msg}: line {self.lineno} column {self.colno} (char {pos})")

    def __reduce__(self) -> Any:
        return type(self), (self.msg, self.doc, self.pos)


class JSONEncoder:
    """Holds the options for writing JSON. A subclass may override `default` to write more types."""

    def __init__(
        self, *, skipkeys: bool = False, ensure_ascii: bool = True, check_circular: bool = True,
        allow_nan: bool = True, sort_keys: bool = False, indent: int | str | None = None,
        separators: tuple[str, str] | None = None, default: Any = None,
    ) -> None:  # fmt: skip
        self.skipkeys, self.ensure_ascii, self.check_circular = skipkeys, ensure_ascii, check_circular
        self.allow_nan, self.sort_keys, self.indent = allow_nan, sort_keys, indent
        self.item_separator, self.key_separator = separators or (", " if indent is None else ",", ": ")
        if default is not None:
            self.default = default  # type: ignore[method-assign]

    def default(self, o: object) -> Any:
        """Return something to write in place of an object that JSON has no form for."""
        raise TypeError(f"Object of type {type(o).__name__} is not JSON serializable")

    def iterencode(self, o: object) -> Iterator[str]:
        """Yield the JSON for `o`, in one piece."""
        indent = " " * self.indent if isinstance(self.indent, int) else self.indent
        layout = indent, self.item_separator, self.key_separator
        yield _native.encode(o, self.default, *layout, self.skipkeys, self.ensure_ascii, self.allow_nan, self.sort_keys)

    def encode(self, o: object) -> str:
        """Return the JSON for `o`."""
        return "".join(self.iterencode(o))


class JSONDecoder:
    """Holds the options for reading JSON: functions that make objects from dicts, pairs and the text of numbers."""

    def __init__(
        self, *, object_hook: Any = None, parse_float: Any = None, parse_int: Any = None, parse_constant: Any = None,
        strict: bool = True, object_pairs_hook: Any = None,
    ) -> None:  # fmt: skip
        self.object_hook, self.object_pairs_hook, self.strict = object_hook, object_pairs_hook, strict
        self.parse_float, self.parse_int, self.parse_constant = parse_float, parse_int, parse_constant

    def raw_decode(self, s: str, idx: int = 0) -> tuple[Any, int]:
        """Return the value that starts at `idx`, and the index after it."""
        parsers = self.parse_float, self.parse_int, self.parse_constant
        return _native.decode(s, idx, JSONDecodeError, self.strict, self.object_hook, self.object_pairs_hook, *parsers)

    def decode(self, s: str) -> Any:
        """Return the value that a whole document holds."""
        value, end = self.raw_decode(s, len(s) - len(s.lstrip(" \t\n\r")))
        if extra := s[end:].lstrip(" \t\n\r"):
            raise JSONDecodeError("Extra data", s, len(s) - len(extra))
        return value


_plain_encoder, _plain_decoder = JSONEncoder(), JSONDecoder()


def __getattr__(name: str) -> Any:
    if name != "decoder":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return __import__("json.decoder").decoder


def dumps(obj: object, *, cls: Any = None, **options: Any) -> str:
    """Return the JSON for `obj`. The options are those of `JSONEncoder`, or of the subclass `cls`."""
    return ((cls or JSONEncoder)(**options) if cls or options else _plain_encoder).encode(obj)


def dump(obj: object, fp: Any, **options: Any) -> None:
    """Write the JSON for `obj` to a file, with the options of `dumps`."""
    fp.write(dumps(obj, **options))


def _encoding_of(document: bytes | bytearray) -> str:
    """JSON starts with an ASCII character, so where the zero bytes are tells the encoding."""
    if document.startswith((b"\xff\xfe\0\0", b"\0\0\xfe\xff")):
        return "utf-32"
    if document.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "utf-16"
    if 0 not in document[:2]:
        return "utf-8-sig"
    return f"utf-{32 if document[:4].count(0) == 3 else 16}-{'le' if document[0] else 'be'}"


def loads(s: str | bytes | bytearray, *, cls: Any = None, **options: Any) -> Any:
    """Return the value that a document holds. The options are those of `JSONDecoder`, or of the subclass `cls`."""
    if isinstance(s, (bytes, bytearray)):
        s = s.decode(_encoding_of(s), "surrogatepass")
    elif not isinstance(s, str):
        raise TypeError(f"the JSON object must be str, bytes or bytearray, not {type(s).__name__}")
    elif s.startswith("\ufeff"):
        raise JSONDecodeError("Unexpected UTF-8 BOM (decode using utf-8-sig)", s, 0)
    return ((cls or JSONDecoder)(**options) if cls or options else _plain_decoder).decode(s)


def load(fp: Any, **options: Any) -> Any:
    """Return the value that a file holds, with the options of `loads`."""
    return loads(fp.read(), **options)
