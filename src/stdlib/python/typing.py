"""Type hints. Nothing here checks a value against a hint."""

import sys
from _typing import (
    Form,
    Generic,
    Hint,
    NoDefault,
    ParamSpec,
    Subscripted,
    TypeAliasType,
    TypeVar,
    TypeVarTuple,
    Union,
    Unpack,
    as_hint,
)

import _lazy
from _annotations import ForwardRef

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any as Anything

_GenericAlias: Anything = type(list[int])
_ABSTRACT = """AsyncIterable AsyncIterator Awaitable Collection Container Generator Hashable ItemsView Iterable Iterator
    KeysView Mapping MappingView MutableMapping MutableSequence MutableSet Reversible Sequence Sized ValuesView"""
# The names that stand for a class in another module, which is imported only if the class itself is needed.
_ALIASES = {name: ("collections.abc", name) for name in _ABSTRACT.split()} | {
    "AbstractSet": ("collections.abc", "Set"),
    "Callable": ("collections.abc", "Callable"),
    "ChainMap": ("collections", "ChainMap"),
    "ContextManager": ("contextlib", "AbstractContextManager"),
    "Counter": ("collections", "Counter"),
    "DefaultDict": ("collections", "defaultdict"),
    "Deque": ("collections", "deque"),
    "Match": ("re", "Match"),
    "OrderedDict": ("collections", "OrderedDict"),
    "Pattern": ("re", "Pattern"),
}
_CLASSES = """BinaryIO IO NamedTuple Protocol SupportsAbs SupportsBytes SupportsComplex SupportsFloat SupportsIndex
    SupportsInt SupportsRound TextIO TypedDict get_type_hints is_protocol is_typeddict runtime_checkable"""


__getattr__ = _lazy.parts(__name__, {"_typing_classes": _CLASSES})


def __dir__() -> list[str]:
    return [*{*globals(), *_CLASSES.split()}]


class _AnyMeta(type):
    def __repr__(cls) -> str:
        return "typing.Any" if cls is Any else super().__repr__()

    def __instancecheck__(cls, instance: object) -> bool:
        if cls is Any:
            raise TypeError("typing.Any cannot be used with isinstance()")
        return super().__instancecheck__(instance)


class Any(metaclass=_AnyMeta):
    """Fits every type."""


class _Callable(Subscripted):
    @classmethod
    def build(cls, form: Form, *args: Anything) -> Anything:
        if len(args) != 2:
            raise TypeError("Callable must be used as Callable[[arg, ...], result].")
        taken = args[0] if isinstance(args[0], list) else args[:1]
        return cls(form.__origin__, tuple(map(as_hint, (*taken, args[1]))), repr(form))

    def _arguments(self) -> tuple[Anything, ...]:
        *taken, result = self.__args__
        first = taken[0] if len(taken) == 1 else None
        is_open = first is ... or isinstance(first, ParamSpec) or get_origin(first) is Concatenate
        return self.__args__ if is_open else (taken, result)


class _Annotated(Subscripted):
    __metadata__: tuple[Anything, ...]

    @classmethod
    def build(cls, form: Form, hint: Anything, *metadata: object) -> Anything:
        if not metadata:
            raise TypeError("Annotated[...] should be used with at least two arguments (a type and an annotation).")
        if isinstance(hint, _Annotated):
            hint, metadata = hint.__origin__, hint.__metadata__ + metadata
        made = cls(as_hint(hint), (as_hint(hint),), repr(form))
        made.__metadata__ = metadata
        return made

    def _with_args(self, args: tuple[Anything, ...]) -> Anything:
        return self.build(Annotated, *args, *self.__metadata__)

    def _arguments(self) -> tuple[Anything, ...]:
        return self.__origin__, *self.__metadata__


def _optional(form: Form, *hints: object) -> Anything:
    if len(hints) != 1:
        raise TypeError(f"typing.Optional requires a single type. Got {hints!r}.")
    return Union[hints[0], None]


def _literal(form: Form, *values: Anything) -> Anything:
    flat = [item for value in values for item in (value.__args__ if get_origin(value) is form else [value])]
    return Subscripted(form, tuple(value for _, value in dict.fromkeys(zip(map(type, flat), flat))), repr(form))


def _alias(name: str, module: str, original: str) -> Form:
    form = Form(name, build=_Callable.build if name == "Callable" else None)
    return form._defer(__origin__=lambda: getattr(__import__(module, fromlist=[original]), original))


Annotated = Form("Annotated", build=_Annotated.build)
Literal = Form("Literal", build=_literal)
Optional = Form("Optional", build=_optional)
ClassVar, Concatenate, Final, LiteralString = map(Form, ("ClassVar", "Concatenate", "Final", "LiteralString"))
Never, NoReturn, NotRequired, ReadOnly, Required = map(
    Form, ("Never", "NoReturn", "NotRequired", "ReadOnly", "Required")
)
Self, TypeAlias, TypeGuard, TypeIs = map(Form, ("Self", "TypeAlias", "TypeGuard", "TypeIs"))
Dict, FrozenSet, List = Form("Dict", dict), Form("FrozenSet", frozenset), Form("List", list)
Set, Tuple, Type = Form("Set", set), Form("Tuple", tuple), Form("Type", type)
globals().update({name: _alias(name, *home) for name, home in _ALIASES.items()})
AnyStr = TypeVar("AnyStr", bytes, str)
Text = str


class NewType(Hint):
    """A name that checkers treat as a subtype of `tp`. Calling it returns the argument."""

    def __init__(self, name: str, tp: object) -> None:
        self.__name__ = self.__qualname__ = name
        self.__supertype__, self.__module__ = tp, sys._getframe(1).f_globals.get("__name__", "__main__")

    def __call__(self, value: object) -> Anything:
        return value

    def __repr__(self) -> str:
        return f"{self.__module__}.{self.__name__}"


def _type_check(hint: Anything, complaint: str) -> Anything:
    """The interpreter's own unions and aliases pass their arguments through this."""
    return as_hint(hint)


def get_origin(tp: Anything) -> Anything:
    """Return what was subscripted to make a hint, or `None`."""
    if isinstance(tp, _Annotated):
        return Annotated
    if isinstance(tp, Union):
        return Union
    return getattr(tp, "__origin__", None) if isinstance(tp, (Hint, _GenericAlias)) else None


def get_args(tp: Anything) -> tuple[Anything, ...]:
    """Return the subscripts of a hint."""
    if isinstance(tp, Subscripted):
        return tp._arguments()
    return tp.__args__ if isinstance(tp, (Union, _GenericAlias)) else ()


def cast(typ: object, val: object) -> Anything:
    """Return `val`, which checkers then take to be a `typ`."""
    return val


def assert_type(val: object, typ: object, /) -> Anything:
    """Return `val`, whose type checkers then compare with `typ`."""
    return val


def assert_never(arg: object, /) -> Anything:
    """Mark code that cannot be reached."""
    raise AssertionError(f"Expected code to be unreachable, but got: {arg!r}")


def reveal_type(obj: object, /) -> Anything:
    """Print the type of `obj` to standard error, and return `obj`."""
    print(f"Runtime type is {type(obj).__name__!r}", file=sys.stderr)
    return obj


def overload(func: object) -> Anything:
    """Decorate one signature of a function whose body follows later."""

    def placeholder(*args: object, **options: object) -> None:
        raise NotImplementedError("You should not call an overloaded function.")

    return placeholder


def _marker(attribute: str, value: object = True) -> Anything:
    def mark(target: object) -> object:
        try:
            setattr(target, attribute, value)
        except AttributeError, TypeError:
            pass  # The mark is only advice, and some objects take no attributes.
        return target

    return mark


final, override, no_type_check = map(_marker, ("__final__", "__override__", "__no_type_check__"))


def dataclass_transform(**options: object) -> Anything:
    """Decorate something that makes classes in the manner of `dataclass`."""
    return _marker("__dataclass_transform__", options)


__all__ = [
    *(name for name in globals() if name[0] != "_" and name not in ("Form", "Hint", "Subscripted", "as_hint", "sys")),
    *_CLASSES.split(),
]
