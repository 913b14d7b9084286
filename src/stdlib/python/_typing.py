"""Type variables, `Generic` and aliases: what the syntax for type parameters needs, and `typing` is built on."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any, NoReturn

__name__ = "typing"  # That is where scripts and pickles find these classes.
Union: Any = type(int | str)
_GenericAlias: Any = type(list[int])
_STRING_FORMAT = 4
_idfunc = staticmethod(lambda x, /: x)


def _typing() -> Any:
    return __import__("typing")


def _no_subclass(cls: type, **options: Any) -> NoReturn:
    final = next(base for base in cls.__mro__ if vars(base).get("__init_subclass__") is _FINAL)
    raise TypeError(f"type 'typing.{final.__name__}' is not an acceptable base type")


_FINAL: Any = classmethod(_no_subclass)


def _read_only(slot: str) -> Any:
    def refuse(self: Any, value: Any = None) -> NoReturn:
        raise AttributeError("readonly attribute")

    return property(lambda self: getattr(self, slot), refuse, refuse)


def _named(cls: type, name: str, depth: int) -> Any:
    """A new hint, which belongs to the module of the code that lies `depth` calls above the caller."""
    if not isinstance(name, str):
        raise TypeError(f"{cls.__name__.lower()}() argument 'name' must be str, not {type(name).__name__}")
    hint: Any = object.__new__(cls)
    hint._name = name
    if depth:
        vars(hint)["__module__"] = sys._getframemodulename(depth + 1)
    return hint


class NoDefaultType:
    """The default of a type parameter that has none."""

    __slots__ = ()
    __init_subclass__ = _FINAL

    def __new__(cls) -> Any:
        return NoDefault

    def __repr__(self) -> str:
        return "typing.NoDefault"

    def __reduce__(self) -> str:
        return "NoDefault"


NoDefault: Any = object.__new__(NoDefaultType)


class _Deferred:
    """A part of a hint, which is either given or worked out when first wanted. Calling it gives it in a format."""

    __slots__ = ("evaluate", "value")

    def __init__(self, value: Any = None, evaluate: Callable[..., Any] | None = None) -> None:
        self.evaluate = evaluate
        if evaluate is None:
            self.value = value

    def get(self) -> Any:
        if self.evaluate is not None and not hasattr(self, "value"):
            self.value = self.evaluate(1)
        return self.value

    def __call__(self, format: int, /) -> Any:
        if format != _STRING_FORMAT:
            return self.value
        from annotationlib import type_repr

        return f"({', '.join(map(type_repr, self.value))})" if isinstance(self.value, tuple) else type_repr(self.value)

    def __repr__(self) -> str:
        return f"<constevaluator {self.value!r}>"


_NO_BOUND, _NO_CONSTRAINTS = _Deferred(None), _Deferred(())


def _deferred(slot: str, absent: _Deferred | None = None) -> tuple[Any, Any]:
    """The attribute that gives a part, and the one that gives the function that evaluates it."""

    def evaluator(self: Any) -> Any:
        part = getattr(self, slot)
        return None if part is absent else part.evaluate or part

    return property(lambda self: getattr(self, slot).get()), property(evaluator)


class _Named:
    __slots__ = ("_name", "__weakref__")
    _name: str
    __name__ = _read_only("_name")

    def __reduce__(self) -> str:
        return self._name

    def __repr__(self) -> str:
        return self._name


class _Parameter(_Named):
    __slots__ = ("_default", "__dict__")
    _default: _Deferred
    __default__, evaluate_default = _deferred("_default")

    def has_default(self) -> bool:
        """Whether the parameter has a default."""
        return self._default.evaluate is not None or self._default.value is not NoDefault

    def __mro_entries__(self, bases: Any, /) -> NoReturn:
        raise TypeError(f"Cannot subclass an instance of {type(self).__name__}")


class _Variant(_Parameter):
    __slots__ = ("_bound", "_contravariant", "_covariant", "_infer_variance")
    __bound__, evaluate_bound = _deferred("_bound", _NO_BOUND)
    __covariant__ = _read_only("_covariant")
    __contravariant__ = _read_only("_contravariant")
    __infer_variance__ = _read_only("_infer_variance")

    def _fill(self, bound: Any, default: Any, covariant: Any, contravariant: Any, infer_variance: Any) -> Any:
        if covariant and contravariant:
            raise ValueError("Bivariant types are not supported.")
        if infer_variance and (covariant or contravariant):
            raise ValueError("Variance cannot be specified with infer_variance.")
        self._bound = _NO_BOUND if bound is None else _Deferred(bound)
        self._default = _Deferred(default)
        self._covariant, self._contravariant = bool(covariant), bool(contravariant)
        self._infer_variance = bool(infer_variance)
        return self

    def __repr__(self) -> str:
        mark = "+" if self._covariant else "-" if self._contravariant else "~"
        return self._name if self._infer_variance else mark + self._name

    def __or__(self, other: Any) -> Any:
        return Union[self, other]

    def __ror__(self, other: Any) -> Any:
        return Union[other, self]


class TypeVar(_Variant):
    """Stands for one type in a generic class or function."""

    __slots__ = ("_constraints",)
    __init_subclass__ = _FINAL
    __constraints__, evaluate_constraints = _deferred("_constraints", _NO_CONSTRAINTS)

    def __new__(
        cls, name: str, *constraints: Any, bound: Any = None, default: Any = NoDefault, covariant: bool = False,
        contravariant: bool = False, infer_variance: bool = False,
    ) -> Any:  # fmt: skip
        checked = None if bound is None else _typing()._type_check(bound, "Bound must be a type.")
        self = _named(cls, name, 1)._fill(checked, default, covariant, contravariant, infer_variance)
        if len(constraints) == 1:
            raise TypeError("A single constraint is not allowed")
        if constraints and bound is not None:
            raise TypeError("Constraints cannot be combined with bound=...")
        self._constraints = _Deferred(constraints) if constraints else _NO_CONSTRAINTS
        return self

    def __typing_subst__(self, arg: Any, /) -> Any:
        return _typing()._typevar_subst(self, arg)

    def __typing_prepare_subst__(self, alias: Any, args: tuple[Any, ...], /) -> tuple[Any, ...]:
        index = alias.__parameters__.index(self)
        if index < len(args):
            return args
        if index == len(args) and self.has_default():
            return (*args, self.__default__)
        raise TypeError(f"Too few arguments for {alias}; actual {len(args)}, expected at least {index + 1}")


class ParamSpec(_Variant):
    """Stands for the parameters of a callable."""

    __slots__ = ()
    __init_subclass__ = _FINAL
    args = property(lambda self: ParamSpecArgs(self))
    kwargs = property(lambda self: ParamSpecKwargs(self))

    def __new__(
        cls, name: str, *, bound: Any = None, default: Any = NoDefault, covariant: bool = False,
        contravariant: bool = False, infer_variance: bool = False,
    ) -> Any:  # fmt: skip
        return _named(cls, name, 1)._fill(bound, default, covariant, contravariant, infer_variance)

    def __typing_subst__(self, arg: Any, /) -> Any:
        return _typing()._paramspec_subst(self, arg)

    def __typing_prepare_subst__(self, alias: Any, args: Any, /) -> Any:
        return _typing()._paramspec_prepare_subst(self, alias, args)


class _ParamSpecPart:
    __slots__ = ("_origin", "__weakref__")
    _part: str
    __origin__ = _read_only("_origin")

    def __init__(self, origin: Any) -> None:
        self._origin = origin

    def __repr__(self) -> str:
        return f"{self._origin.__name__ if isinstance(self._origin, ParamSpec) else repr(self._origin)}.{self._part}"

    def __eq__(self, other: Any) -> bool:
        return self._origin == other._origin if type(other) is type(self) else NotImplemented

    def __mro_entries__(self, bases: Any, /) -> NoReturn:
        raise TypeError(f"Cannot subclass an instance of {type(self).__name__}")


class ParamSpecArgs(_ParamSpecPart):
    """The positional parameters of a `ParamSpec`."""

    __slots__ = ()
    __init_subclass__ = _FINAL
    _part = "args"


class ParamSpecKwargs(_ParamSpecPart):
    """The keyword parameters of a `ParamSpec`."""

    __slots__ = ()
    __init_subclass__ = _FINAL
    _part = "kwargs"


class TypeVarTuple(_Parameter):
    """Stands for any number of types."""

    __slots__ = ()
    __init_subclass__ = _FINAL

    def __new__(cls, name: str, *, default: Any = NoDefault) -> Any:
        self = _named(cls, name, 1)
        self._default = _Deferred(default)
        return self

    def __iter__(self) -> Iterator[Any]:
        yield _typing().Unpack[self]

    def __typing_subst__(self, arg: Any, /) -> NoReturn:
        raise TypeError("Substitution of bare TypeVarTuple is not supported")

    def __typing_prepare_subst__(self, alias: Any, args: Any, /) -> Any:
        return _typing()._typevartuple_prepare_subst(self, alias, args)


def _unpacked(params: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple([next(iter(param)) if isinstance(param, TypeVarTuple) else param for param in params])


class TypeAliasType(_Named):
    """What a `type` statement makes."""

    __init_subclass__ = _FINAL
    _type_params: tuple[Any, ...]
    __value__, evaluate_value = _deferred("_value")
    __type_params__ = _read_only("_type_params")
    __parameters__ = property(lambda self: _unpacked(self._type_params))

    def __new__(cls, name: str, value: Any, *, type_params: tuple[Any, ...] = ()) -> Any:
        if not isinstance(type_params, tuple):
            raise TypeError("type_params must be a tuple")
        follows_default = False
        for param in type_params:
            if not isinstance(param, _Parameter):
                raise TypeError(f"Expected a type param, got {param!r}")
            if follows_default and not param.has_default():
                raise TypeError(f"non-default type parameter '{param!r}' follows default type parameter")
            follows_default |= param.has_default()
        return _alias(_named(cls, name, 1), type_params, _Deferred(value))

    def __setattr__(self, name: str, value: Any) -> None:
        if "_value" not in vars(self) or name == "__name__":
            object.__setattr__(self, name, value)
        elif hasattr(type(self), name):
            raise AttributeError(f"attribute {name!r} of 'typing.TypeAliasType' objects is not writable")
        else:
            raise AttributeError(f"'typing.TypeAliasType' object has no attribute {name!r}")

    def __delattr__(self, name: str) -> None:
        self.__setattr__(name, None)

    def __getitem__(self, args: Any) -> Any:
        if not self._type_params:
            raise TypeError("Only generic type aliases are subscriptable")
        return _GenericAlias(self, args)

    def __iter__(self) -> Iterator[Any]:
        yield _typing().Unpack[self]

    def __or__(self, other: Any) -> Any:
        return Union[self, other] if _joins_aliases(other) else NotImplemented

    def __ror__(self, other: Any) -> Any:
        return Union[other, self] if _joins_aliases(other) else NotImplemented


def _joins_aliases(hint: Any) -> bool:
    return hint is None or isinstance(hint, (type, _GenericAlias, Union, TypeAliasType))


def _alias(alias: Any, type_params: tuple[Any, ...], value: _Deferred) -> Any:
    vars(alias).update(_type_params=type_params, _value=value)
    return alias


class Generic:
    """The base of classes that take type arguments."""

    __slots__ = ()

    def __class_getitem__(cls, params: Any) -> Any:
        return _typing()._generic_class_getitem(cls, params)

    def __init_subclass__(cls, *args: Any, **kwargs: Any) -> None:
        _typing()._generic_init_subclass(cls, *args, **kwargs)


# Compiled code calls the rest, with `None` or a function for each part that is evaluated when first wanted.


def _part(evaluate: Any, absent: _Deferred) -> _Deferred:
    return absent if evaluate is None else _Deferred(evaluate=evaluate)


def _parameter(cls: type, name: str, default: Any) -> Any:
    made = _named(cls, name, 0)
    if isinstance(made, _Variant):
        made._fill(None, NoDefault, False, False, True)
    made._default = _part(default, _Deferred(NoDefault))
    return made


def make_type_var(name: str, bound: Any, constraints: Any, default: Any) -> Any:
    made = _parameter(TypeVar, name, default)
    made._bound, made._constraints = _part(bound, _NO_BOUND), _part(constraints, _NO_CONSTRAINTS)
    return made


def make_param_spec(name: str, default: Any) -> Any:
    return _parameter(ParamSpec, name, default)


def make_type_var_tuple(name: str, default: Any) -> Any:
    return _parameter(TypeVarTuple, name, default)


def make_alias(name: str, type_params: tuple[Any, ...], value: Any) -> Any:
    return _alias(_named(TypeAliasType, name, 1), type_params, _Deferred(evaluate=value))


def generic_base(type_params: tuple[Any, ...]) -> Any:
    return _typing()._GenericAlias(Generic, _unpacked(type_params))
