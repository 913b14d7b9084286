"""Decimal arithmetic: the signals and the contexts around the native `Decimal`."""

from _collections_abc import MutableMapping as _MutableMapping
from _contextvars import ContextVar as _ContextVar
from collections import namedtuple as _namedtuple
from numbers import Number as _Number
from numbers import Rational as _Rational  # noqa: F401

import _decimals

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

__all__ = """
    BasicContext Clamped Context ConversionSyntax Decimal DecimalException DecimalTuple DefaultContext DivisionByZero
    DivisionImpossible DivisionUndefined ExtendedContext FloatOperation HAVE_CONTEXTVAR HAVE_THREADS IEEEContext
    IEEE_CONTEXT_MAX_BITS Inexact InvalidContext InvalidOperation MAX_EMAX MAX_PREC MIN_EMIN MIN_ETINY Overflow
    ROUND_05UP ROUND_CEILING ROUND_DOWN ROUND_FLOOR ROUND_HALF_DOWN ROUND_HALF_EVEN ROUND_HALF_UP ROUND_UP Rounded
    Subnormal Underflow getcontext localcontext setcontext
""".split()
__version__ = "1.70"
__libmpdec_version__ = "2.5.1"  # The library's `decimal` imports this name.

MAX_PREC = MAX_EMAX = 10**18 - 1
MIN_EMIN = -MAX_EMAX
MIN_ETINY = MIN_EMIN - MAX_PREC + 1
IEEE_CONTEXT_MAX_BITS = 512
HAVE_THREADS = HAVE_CONTEXTVAR = True
ROUND_UP, ROUND_DOWN, ROUND_CEILING, ROUND_FLOOR = "ROUND_UP", "ROUND_DOWN", "ROUND_CEILING", "ROUND_FLOOR"
ROUND_HALF_UP, ROUND_HALF_DOWN, ROUND_HALF_EVEN = "ROUND_HALF_UP", "ROUND_HALF_DOWN", "ROUND_HALF_EVEN"
ROUND_05UP = "ROUND_05UP"

Decimal = _Number.register(_decimals.Decimal)
DecimalTuple = _namedtuple("DecimalTuple", "sign digits exponent", module="decimal")


def _exception(name: str, *bases: type) -> Any:
    return type(name, bases, {"__module__": "decimal"})


DecimalException = _exception("DecimalException", ArithmeticError)
Clamped = _exception("Clamped", DecimalException)
Inexact = _exception("Inexact", DecimalException)
Rounded = _exception("Rounded", DecimalException)
Subnormal = _exception("Subnormal", DecimalException)
Overflow = _exception("Overflow", Inexact, Rounded)
Underflow = _exception("Underflow", Inexact, Rounded, Subnormal)
DivisionByZero = _exception("DivisionByZero", DecimalException, ZeroDivisionError)
FloatOperation = _exception("FloatOperation", DecimalException, TypeError)
InvalidOperation = _exception("InvalidOperation", DecimalException)
ConversionSyntax = _exception("ConversionSyntax", InvalidOperation)
DivisionImpossible = _exception("DivisionImpossible", InvalidOperation)
DivisionUndefined = _exception("DivisionUndefined", InvalidOperation, ZeroDivisionError)
InvalidContext = _exception("InvalidContext", InvalidOperation)

# The bit of each condition, as in `rounding.rs`, the gravest first.
_CONDITIONS = {
    InvalidOperation: 64, ConversionSyntax: 2, DivisionImpossible: 8, DivisionUndefined: 16, FloatOperation: 128,
    DivisionByZero: 4, Overflow: 256, Underflow: 2048, Subnormal: 1024, Inexact: 32, Rounded: 512, Clamped: 1,
}  # fmt: skip
# The first four conditions are all one signal.
_SIGNALS = {InvalidOperation: 64 | 2 | 8 | 16} | dict([*_CONDITIONS.items()][4:])
_NO_SIGNAL = (
    "valid values for signals are:\n  [InvalidOperation, FloatOperation, DivisionByZero,\n"
    "   Overflow, Underflow, Subnormal, Inexact, Rounded,\n   Clamped]"
)
_SETTINGS = ("prec", "rounding", "Emin", "Emax", "capitals", "clamp", "flags", "traps")


def _among(table: dict[Any, int], bits: int) -> list[Any]:
    return [kind for kind, own in table.items() if own & bits]


def _exception_for(bits: int) -> Any:
    return _among(_SIGNALS, bits)[0](_among(_CONDITIONS, bits))


def _bits_of(signal: Any) -> int:
    if not isinstance(signal, type) or signal not in _SIGNALS:
        raise KeyError(_NO_SIGNAL)
    return _SIGNALS[signal]


def _bits_of_all(signals: Any) -> int:
    if isinstance(signals, (dict, SignalDict)):
        if len(signals) != len(_SIGNALS) or not all(signal in signals for signal in _SIGNALS):
            raise KeyError("invalid signal dict")
        signals = [signal for signal in _SIGNALS if signals[signal]]
    elif not isinstance(signals, list):
        raise TypeError("argument must be a signal dict")
    return sum({*map(_bits_of, signals)})


def _names(bits: int) -> str:
    lowest_bit = {signal.__name__: own & bits & -(own & bits) for signal, own in _SIGNALS.items() if own & bits}
    return f"[{', '.join(sorted(lowest_bit, key=lowest_bit.__getitem__))}]"


class SignalDict(_MutableMapping):
    """A live view of a context's flags, or of its traps."""

    __slots__ = ("_context", "_field")

    def __init__(self, context: Any, field: str) -> None:
        self._context, self._field = context, field

    def __getitem__(self, signal: Any) -> bool:
        return bool(getattr(self._context, self._field) & _bits_of(signal))

    def __setitem__(self, signal: Any, is_set: object) -> None:
        bits, old = _bits_of(signal), getattr(self._context, self._field)
        setattr(self._context, self._field, old | bits if is_set else old & ~bits)

    def __delitem__(self, signal: Any) -> None:
        raise ValueError("signal keys cannot be deleted")

    def __iter__(self) -> Iterator[Any]:
        return iter(_SIGNALS)

    def __len__(self) -> int:
        return len(_SIGNALS)

    def __repr__(self) -> str:
        return "{" + ", ".join(f"{signal}:{is_set}" for signal, is_set in self.items()) + "}"

    def copy(self) -> dict[Any, bool]:
        return dict(self)


def _signals_in(field: str) -> Any:
    return property(lambda self: SignalDict(self, field), lambda self, new: setattr(self, field, _bits_of_all(new)))


class Context(_decimals.BaseContext):
    """The precision and the rounding of arithmetic, the signals that it has met, and those that raise exceptions."""

    __module__ = "decimal"
    __slots__ = ()

    flags = _signals_in("_flags")
    traps = _signals_in("_traps")

    def __new__(cls, *args: Any, **options: Any) -> Any:
        context = super().__new__(cls)
        context._become(_template)
        return context

    def __init__(
        self, prec: Any = None, rounding: Any = None, Emin: Any = None, Emax: Any = None, capitals: Any = None,
        clamp: Any = None, flags: Any = None, traps: Any = None,
    ) -> None:  # fmt: skip
        for name, value in zip(_SETTINGS, (prec, rounding, Emin, Emax, capitals, clamp, flags, traps)):
            if value is not None:
                getattr(Context, name).__set__(self, value)

    def __delattr__(self, name: str) -> None:
        raise AttributeError("context attributes cannot be deleted")

    def __repr__(self) -> str:
        rules = ", ".join(f"{name}={getattr(self, name)}" for name in _SETTINGS[:6])
        return f"Context({rules}, flags={_names(self._flags)}, traps={_names(self._traps)})"

    def __reduce__(self) -> Any:
        rules = [getattr(self, name) for name in _SETTINGS[:6]]
        return type(self), (*rules, _among(_SIGNALS, self._flags), _among(_SIGNALS, self._traps))

    def copy(self) -> Context:
        """Return a context with the same settings and flags."""
        copy = _decimals.BaseContext.__new__(Context)
        copy._become(self)
        return copy

    __copy__ = copy

    def clear_flags(self) -> None:
        """Forget the signals that have been met."""
        self.flags = []

    def clear_traps(self) -> None:
        """Let no signal raise an exception."""
        self.traps = []


def IEEEContext(bits: int, /) -> Context:
    """Return the context of IEEE 754's decimal format with so many bits."""
    if not 0 < range(bits).stop <= IEEE_CONTEXT_MAX_BITS or bits % 32:
        raise ValueError(f"argument must be a multiple of 32, with a maximum of {IEEE_CONTEXT_MAX_BITS}")
    most = 3 << bits // 16 + 3
    return Context(9 * bits // 32 - 2, ROUND_HALF_EVEN, 1 - most, most, 1, 1, [], [])


_GRAVE = [InvalidOperation, DivisionByZero, Overflow]
_template = _decimals.BaseContext()
_template = DefaultContext = Context(28, ROUND_HALF_EVEN, -999999, 999999, traps=_GRAVE)
BasicContext = Context(9, ROUND_HALF_UP, traps=[*_GRAVE, Underflow, Clamped])
ExtendedContext = Context(9, traps=[])
_current: Any = _ContextVar("current_context")


def getcontext() -> Context:
    """Return the context of this thread or task, which starts as a copy of `DefaultContext`."""
    context = _current.get(None)
    if context is None:
        setcontext(_template)
    return context or _current.get()


def setcontext(context: Context, /) -> None:
    """Make a context the current one. Of the three that the module has, a copy is taken."""
    if not isinstance(context, Context):
        raise TypeError("argument must be a context")
    if context is _template or context is BasicContext or context is ExtendedContext:
        context = context.copy()
        context.clear_flags()
    _current.set(context)


class ContextManager:
    """Makes a context the current one for the length of a `with` statement."""

    __slots__ = ("_inner", "_outer")

    def __init__(self, context: Context) -> None:
        self._inner, self._outer = context, getcontext()

    def __enter__(self) -> Context:
        setcontext(self._inner)
        return self._inner

    def __exit__(self, *details: object) -> None:
        setcontext(self._outer)


def localcontext(ctx: Context | None = None, **settings: Any) -> ContextManager:
    """Return a manager for a copy of a context, by default the current one, in which some settings differ."""
    if not isinstance(ctx, Context | None):
        raise TypeError("optional argument must be a context")
    context = Context.copy(ctx or getcontext())
    if settings:
        Context.__init__(context, **settings)
    return ContextManager(context)


# There is one `Decimal`, so a second import must hand out the classes and contexts of the first.
_first = _decimals.install(globals(), _current)
globals().update({name: _first[name] for name in __all__})
