"""The numeric tower as abstract classes: `Number`, `Complex`, `Real`, `Rational` and `Integral`."""

from abc import ABCMeta, abstractmethod, update_abstractmethods

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ["Complex", "Integral", "Number", "Rational", "Real"]


def _demands(*, operators: str = "", dunders: str = "", methods: str = "", properties: str = "") -> Any:
    """Decorate a class with what its subclasses must define. Each operator comes with its reflected form."""

    def abstract() -> Any:
        def required(self: object, *args: object) -> Any:
            raise NotImplementedError

        return abstractmethod(required)

    def decorate(cls: type) -> type:
        special = [*operators.split(), *["r" + name for name in operators.split()], *dunders.split()]
        for name in [f"__{name}__" for name in special] + methods.split():
            setattr(cls, name, abstract())
        for name in properties.split():
            setattr(cls, name, property(abstract()))
        return update_abstractmethods(cls)

    return decorate


class Number(metaclass=ABCMeta):
    """Any kind of number."""

    __slots__ = ()
    __hash__: Any = None


@_demands(
    operators="add mul truediv pow", dunders="complex neg pos abs eq", methods="conjugate", properties="real imag"
)
class Complex(Number):
    """Numbers with a real and an imaginary part, and the four operations."""

    __slots__ = ()

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __sub__(self: Any, other: Any) -> Any:
        return self + -other

    def __rsub__(self: Any, other: Any) -> Any:
        return -self + other


@_demands(operators="floordiv mod", dunders="float trunc floor ceil round lt le")
class Real(Complex):
    """Numbers that can be ordered and rounded."""

    __slots__ = ()
    real = property(lambda self: +self)
    imag = property(lambda self: 0)

    def conjugate(self: Any) -> Any:
        return +self

    def __complex__(self: Any) -> complex:
        return complex(float(self))

    def __divmod__(self: Any, other: Any) -> Any:
        return self // other, self % other

    def __rdivmod__(self: Any, other: Any) -> Any:
        return other // self, other % self


@_demands(properties="numerator denominator")
class Rational(Real):
    """Numbers that are a ratio of two integers in lowest terms."""

    __slots__ = ()

    def __float__(self: Any) -> float:
        return int(self.numerator) / int(self.denominator)


@_demands(operators="lshift rshift and or xor", dunders="int invert")
class Integral(Rational):
    """Whole numbers, with the operations on bits."""

    __slots__ = ()
    numerator = property(lambda self: +self)
    denominator = property(lambda self: 1)

    def __index__(self: Any) -> int:
        return int(self)

    def __float__(self: Any) -> float:
        return float(int(self))


Complex.register(complex)
Real.register(float)
Integral.register(int)
