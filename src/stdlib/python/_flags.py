"""The enumerations whose members combine as bits."""

from enum import Enum, ReprEnum, StrEnum, auto

import _lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class FlagBoundary(StrEnum):
    """What a flag does with bits that have no name: refuse them, drop them, become an int, or keep them."""

    STRICT = auto()
    CONFORM = auto()
    EJECT = auto()
    KEEP = auto()


STRICT, CONFORM, EJECT, KEEP = FlagBoundary


def _named_bits(cls: Any) -> int:
    bits = 0
    for each in cls._member_map_.values():
        bits |= max(each._value_, 0)
    return bits


def _bitwise(operator: Any) -> Any:
    def combine(self: Any, other: Any) -> Any:
        cls = type(self)
        if isinstance(other, cls):
            other = other._value_
        elif not (isinstance(self, int) and isinstance(other, int)):
            return NotImplemented
        return cls(operator(self._value_, other))

    return combine


class Flag(Enum, boundary=STRICT):
    """An enumeration whose members can be combined with `|`, `&`, `^` and `~`."""

    @staticmethod
    def _numeric_repr_(bits: int) -> str:
        return repr(bits)

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[Any]) -> Any:
        return 1 << max(last_values).bit_length() if last_values else start

    def _is_listed(self) -> bool:
        return self._value_ > 0 and self._value_.bit_count() == 1

    @classmethod
    def _missing_(cls: Any, value: object) -> Any:
        """Make the member for a combination of bits, the first time that it is asked for."""
        if not isinstance(value, int):
            return None
        known = _named_bits(cls)
        bits = value if value >= 0 else value + (1 << max(known.bit_length(), (~value).bit_length()))
        if bits & ~known:
            if cls._boundary_ is STRICT:
                width = max(bits, known).bit_length()
                raise ValueError(
                    f"{cls!r} invalid value {value}\n    given 0b0 {bits:0{width}b}\n  allowed 0b0 {known:0{width}b}"
                )
            if cls._boundary_ is EJECT:
                return value
            if cls._boundary_ is CONFORM:
                bits &= known
        made: Any = int.__new__(cls, bits) if issubclass(cls, int) else object.__new__(cls)
        made._value_ = bits
        names, unnamed = [each._name_ for each in made], bits - sum(each._value_ for each in made)
        made._name_ = "|".join(names + [cls._numeric_repr_(unnamed)] * bool(unnamed)) if names else None
        return cls._value2member_map_.setdefault(bits, made)

    def __iter__(self) -> Any:
        return (each for each in type(self) if each._value_ & self._value_)

    def __len__(self) -> int:
        return self._value_.bit_count()

    def __bool__(self) -> bool:
        return self._value_ != 0

    def __contains__(self, other: object) -> bool:
        if not isinstance(other, type(self)):
            kinds = f"{type(other).__qualname__!r} and {type(self).__qualname__!r}"
            raise TypeError(f"unsupported operand type(s) for 'in': {kinds}")
        return not other._value_ & ~self._value_

    def __invert__(self) -> Any:
        cls: Any = type(self)
        return cls(~self._value_ if cls._boundary_ in (KEEP, EJECT) else _named_bits(cls) & ~self._value_)

    __or__ = __ror__ = _bitwise(int.__or__)
    __and__ = __rand__ = _bitwise(int.__and__)
    __xor__ = __rxor__ = _bitwise(int.__xor__)

    def __repr__(self) -> str:
        return Enum.__repr__(self) if self._name_ else f"<{type(self).__name__}: {self._value_!r}>"

    def __str__(self) -> str:
        return super().__str__() if self._name_ else f"{type(self).__name__}({self._value_!r})"


class IntFlag(int, ReprEnum, Flag, boundary=KEEP):
    """A flag whose members are also ints."""

    __or__ = __ror__ = _bitwise(int.__or__)
    __and__ = __rand__ = _bitwise(int.__and__)
    __xor__ = __rxor__ = _bitwise(int.__xor__)
    __invert__ = Flag.__invert__
    __repr__ = Flag.__repr__


_lazy.claim("enum", Flag, FlagBoundary, IntFlag)
