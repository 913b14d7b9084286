"""The flags of `re`. They are apart because they need `enum`, which most uses of `re` do not."""

from enum import IntFlag


class RegexFlag(IntFlag):
    """Options for a regular expression."""

    __module__ = "re"

    NOFLAG = 0
    ASCII = A = 256
    IGNORECASE = I = 2  # noqa: E741
    LOCALE = L = 4
    UNICODE = U = 32
    MULTILINE = M = 8
    DOTALL = S = 16
    VERBOSE = X = 64
    DEBUG = 128

    @staticmethod
    def _numeric_repr_(bits: int) -> str:
        return hex(bits)

    def __repr__(self) -> str:
        names = (self._name_ or hex(self._value_)).split("|")
        return "|".join([name if name.startswith("0x") else f"re.{name}" for name in names])

    __str__ = __repr__
