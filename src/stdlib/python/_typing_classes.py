"""The parts of `typing` that make or read classes: protocols, named tuples, typed dicts and resolved hints."""

import sys
import typing
from _typing import Generic, Subscripted, Union, as_hint
from abc import ABCMeta, abstractmethod

import _lazy
from _annotations import ForwardRef, of_namespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_GenericAlias: Any = type(list[int])
# What the language and this module put in a class, as opposed to its author.
_BOOKKEEPING = frozenset(
    """__abstractmethods__ __annotate__ __annotate_func__ __annotations__ __annotations_cache__ __class_getitem__
    __classcell__ __classdictcell__ __dict__ __doc__ __firstlineno__ __init__ __module__ __new__ __orig_bases__
    __parameters__ __protocol_attrs__ __qualname__ __slots__ __static_attributes__ __subclasshook__ __type_params__
    __weakref__ _abc_impl _is_protocol _is_runtime_protocol""".split()
)


class _ProtocolMeta(ABCMeta):
    def __init__(cls: Any, name: str, bases: tuple[type, ...], namespace: dict[str, Any], **options: Any) -> None:
        super().__init__(name, bases, namespace, **options)
        cls._is_protocol = bases == (Generic,) or Protocol in bases
        if cls._is_protocol and bases != (Generic,):
            declaring = [base.__dict__ for base in cls.__mro__ if base not in (Protocol, Generic, object)]
            names = {name for members in declaring for name in (*members, *of_namespace(members))}
            cls.__protocol_attrs__ = names - _BOOKKEEPING
            if cls.__init__ is object.__init__:
                cls.__init__ = _init_unless_protocol

    def _is_structural(cls: Any) -> bool:
        if cls._is_protocol and cls is not Protocol and not cls._is_runtime_protocol:
            raise TypeError("Instance and class checks can only be used with @runtime_checkable protocols")
        return cls._is_protocol and cls is not Protocol

    def _is_met_by(cls: Any, candidate: object) -> bool:
        return all(
            hasattr(candidate, name) and (getattr(candidate, name) is not None or not callable(getattr(cls, name, 0)))
            for name in cls.__protocol_attrs__
        )

    def __instancecheck__(cls: Any, instance: object) -> bool:
        if cls in type(instance).__mro__:
            return True
        return cls._is_structural() and cls._is_met_by(instance) or ABCMeta.__subclasscheck__(cls, type(instance))

    def __subclasscheck__(cls: Any, subclass: type) -> bool:
        # An abstract base asks each of its subclasses, and must get an answer from those that are protocols too.
        if sys._getframe(1).f_globals.get("__name__") != "abc" and cls._is_structural() and cls._is_met_by(subclass):
            return True
        return ABCMeta.__subclasscheck__(cls, subclass)


def _init_unless_protocol(self: Any, *args: Any, **options: Any) -> None:
    if type(self)._is_protocol:
        raise TypeError("Protocols cannot be instantiated")
    inits = [base.__dict__.get("__init__", _init_unless_protocol) for base in type(self).__mro__]
    inherited = inits[inits.index(_init_unless_protocol) :]
    first = next(init for init in inherited if init is not _init_unless_protocol)
    first(self, *args, **options)


class Protocol(Generic, metaclass=_ProtocolMeta):
    """Derive from this to describe a type by the attributes that it has."""

    __module__ = "typing"
    __slots__ = ()
    _is_runtime_protocol = False


def is_protocol(tp: object, /) -> bool:
    """Tell whether `tp` is a class that derives directly from `Protocol`."""
    return isinstance(tp, type) and getattr(tp, "_is_protocol", False) and tp is not Protocol


def runtime_checkable(cls: Any) -> Any:
    """Decorate a protocol so that `isinstance` accepts it and looks for its attributes."""
    if not is_protocol(cls):
        raise TypeError(f"@runtime_checkable can be only applied to protocol classes, got {cls!r}")
    cls._is_runtime_protocol = True
    return cls


def _supports(operation: str) -> Any:
    members = {f"__{operation.lower()}__": abstractmethod(lambda self: None), "__module__": "typing"}
    members["__class_getitem__"] = classmethod(_GenericAlias)
    return runtime_checkable(_ProtocolMeta(f"Supports{operation}", (Protocol,), members))


SupportsAbs, SupportsBytes, SupportsComplex, SupportsFloat = map(_supports, ("Abs", "Bytes", "Complex", "Float"))
SupportsIndex, SupportsInt, SupportsRound = map(_supports, ("Index", "Int", "Round"))


class IO:
    """An open file."""

    __class_getitem__: Any = classmethod(_GenericAlias)


class TextIO(IO):
    """A file that is open in text mode."""


class BinaryIO(IO):
    """A file that is open in binary mode."""


def _caller_module() -> str:
    return sys._getframe(2).f_globals.get("__name__", "__main__")


class _NamedTupleMeta(type):
    def __new__(mcls, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> Any:
        if not bases:
            return super().__new__(mcls, name, bases, body)
        if not set(bases) <= {NamedTuple, Generic}:
            raise TypeError("can only inherit from a NamedTuple type and Generic")
        from collections import namedtuple

        hints = {key: as_hint(hint) for key, hint in of_namespace(body).items()}
        defaulted: list[str] = []
        for key in hints:
            if key in body:
                defaulted.append(key)
            elif defaulted:
                earlier = f"field{'s' * (len(defaulted) > 1)} {', '.join(defaulted)}"
                raise TypeError(f"Non-default namedtuple field {key} cannot follow default {earlier}")
        factory: Any = namedtuple
        made = factory(name, hints, defaults=[body[key] for key in defaulted])
        made.__annotations__ = hints
        if Generic in bases:
            made.__class_getitem__ = classmethod(_GenericAlias)
        for key, value in body.items():
            if key in (
                "__new__",
                "__init__",
                "__slots__",
                "_fields",
                "_field_defaults",
                "_replace",
                "_make",
                "_asdict",
            ):
                raise AttributeError(f"Cannot overwrite NamedTuple attribute {key}")
            if key not in hints and not key.startswith(("__annot", "__classcell", "__classdict")):
                setattr(made, key, value)
                if hasattr(type(value), "__set_name__"):
                    value.__set_name__(made, key)
        return made

    def __call__(cls, typename: str, fields: Any = (), /) -> Any:
        return type(cls)(typename, (cls,), {"__annotations__": dict(fields), "__module__": _caller_module()})


class NamedTuple(metaclass=_NamedTupleMeta):
    """Derive from this, with annotated fields, to make a named tuple."""


class _TypedDictMeta(type):
    def __new__(mcls, name: str, bases: tuple[Any, ...], body: dict[str, Any], total: bool = True) -> Any:
        cls: Any = super().__new__(mcls, name, (Generic, dict) if Generic in bases else (dict,), body)
        hints: dict[str, Any] = {}
        required: set[str] = set()
        for base in [base for base in bases if hasattr(base, "__required_keys__")]:
            hints |= base.__annotations__
            required |= base.__required_keys__
        for key, hint in of_namespace(body).items():
            hints[key], origin = as_hint(hint), typing.get_origin(hint)
            required.discard(key)
            if origin is typing.Required or total and origin is not typing.NotRequired:
                required.add(key)
        cls.__annotations__, cls.__total__ = hints, total
        cls.__required_keys__, cls.__optional_keys__ = frozenset(required), frozenset(hints) - required
        return cls

    def __call__(cls: Any, *args: Any, **entries: Any) -> Any:
        if cls is not TypedDict:
            return dict(*args, **entries)
        name, fields = args
        return _TypedDictMeta(name, (), {"__annotations__": dict(fields), "__module__": _caller_module()}, **entries)

    def __instancecheck__(cls, instance: object) -> bool:
        raise TypeError("TypedDict does not support instance and class checks")


class TypedDict(metaclass=_TypedDictMeta):
    """Derive from this, with annotated keys, to describe a dict. Instances are plain dicts."""


def is_typeddict(tp: object) -> bool:
    """Tell whether `tp` derives from `TypedDict`."""
    return isinstance(tp, _TypedDictMeta) and tp is not TypedDict


def get_type_hints(obj: Any, globalns: Any = None, localns: Any = None, include_extras: bool = False) -> Any:
    """Return the annotations of a function, a module, or a class and its bases, with text evaluated."""

    def resolve(hint: Any, names: dict[str, Any], pending: tuple[str, ...] = ()) -> Any:
        hint = as_hint(hint)
        origin = typing.get_origin(hint)
        if isinstance(hint, ForwardRef):
            text = hint.__forward_arg__
            return hint if text in pending else resolve(eval(text, names, localns), names, (*pending, text))
        if origin is typing.Literal or not isinstance(hint, (Union, Subscripted, _GenericAlias)):
            return hint
        args = tuple(resolve(arg, names, pending) for arg in hint.__args__)
        if origin in (typing.Annotated, typing.Required, typing.NotRequired) and not include_extras:
            return args[0]
        if isinstance(hint, Subscripted):
            return hint._with_args(args)
        return Union[args] if origin is Union else _GenericAlias(origin, args)

    hints: dict[str, Any] = {}
    for owner in reversed(obj.__mro__) if isinstance(obj, type) else [obj]:
        module = sys.modules.get(getattr(owner, "__module__", ""), owner)
        names = dict(globalns or getattr(owner, "__globals__", None) or getattr(module, "__dict__", {}))
        names |= {each.__name__: each for each in getattr(owner, "__type_params__", ())}
        hints |= {key: resolve(hint, names) for key, hint in getattr(owner, "__annotations__", {}).items()}
    return hints


_lazy.claim("typing", BinaryIO, IO, NamedTuple, TextIO, TypedDict, get_type_hints, runtime_checkable)
