"""Sets of ASCII characters, and two kinds of template."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = [  # noqa: F822
    "Formatter", "Template", "ascii_letters", "ascii_lowercase", "ascii_uppercase", "capwords", "digits", "hexdigits",
    "octdigits", "printable", "punctuation", "whitespace",
]  # fmt: skip

ascii_lowercase = "abcdefghijklmnopqrstuvwxyz"
ascii_uppercase = ascii_lowercase.upper()
ascii_letters = ascii_lowercase + ascii_uppercase
digits = "0123456789"
octdigits = digits[:8]
hexdigits = digits + "abcdefABCDEF"
punctuation = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
whitespace = " \t\n\r\v\f"
printable = digits + ascii_letters + punctuation + whitespace


def capwords(s: str, sep: str | None = None) -> str:
    """Capitalize each word. Without `sep`, every run of whitespace becomes one space."""
    return (sep or " ").join([word.capitalize() for word in s.split(sep)])


_LAZY = "Formatter Template"


def __getattr__(name: str) -> Any:
    import _lazy

    return _lazy.parts(__name__, {"_templates": _LAZY})(name)


def __dir__() -> list[str]:
    return [*{*globals(), *_LAZY.split()}]
