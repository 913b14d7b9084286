"""Type variables, `Generic` and subscripted hints: what the syntax for type parameters needs at run time."""

from _annotations import ForwardRef, type_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Union: Any = type(int | str)
_GenericAlias: Any = type(list[int])


class Hint:
    """Anything that can stand in a union."""

    __module__ = "typing"

    def __or__(self, other: object) -> Any:
        return Union[self, other]

    def __ror__(self, other: object) -> Any:
        return Union[other, self]

    def __reduce__(self) -> Any:
        return repr(self)  # Hints are immutable, and text here makes `copy` share them.


class _NoDefault:
    def __repr__(self) -> str:
        return "typing.NoDefault"


NoDefault = _NoDefault()


class _Deferred(Hint):
    """A named hint with attributes that are computed when first read."""

    __name__: str

    def _defer(self, **sources: Any) -> Any:
        for name, compute in sources.items():
            if compute is not None:
                self.__dict__.pop(name, None)
                self.__dict__.setdefault("_sources", {})[name] = compute
        return self

    def __getattr__(self, name: str) -> Any:
        if name not in self.__dict__.get("_sources", ()):
            raise AttributeError(f"'typing.{type(self).__name__}' object has no attribute {name!r}")
        return self.__dict__.setdefault(name, self._sources[name]())


class _Variable(_Deferred):
    def __init__(
        self, name: str, *, bound: Any = None, default: Any = NoDefault, covariant: bool = False,
        contravariant: bool = False, infer_variance: bool = False,
    ) -> None:  # fmt: skip
        if covariant and contravariant:
            raise ValueError("Bivariant types are not supported.")
        self.__name__, self.__bound__, self.__default__ = name, bound and as_hint(bound), default
        self.__covariant__, self.__contravariant__, self.__infer_variance__ = covariant, contravariant, infer_variance

    def has_default(self) -> bool:
        return "__default__" not in self.__dict__ or self.__default__ is not NoDefault

    def __typing_subst__(self, arg: Any) -> Any:
        return as_hint(arg)

    def __repr__(self) -> str:
        mark = "+" if self.__covariant__ else "-" if self.__contravariant__ else "~"
        return self.__name__ if self.__infer_variance__ else mark + self.__name__


class TypeVar(_Variable):
    """Stands for one type in a generic class or function."""

    __module__ = "typing"

    def __init__(self, name: str, *constraints: Any, **options: Any) -> None:
        if len(constraints) == 1:
            raise TypeError("A single constraint is not allowed")
        if constraints and options.get("bound") is not None:
            raise TypeError("Constraints cannot be combined with bound=...")
        super().__init__(name, **options)
        self.__constraints__ = constraints


class ParamSpec(_Variable):
    """Stands for the parameters of a callable."""

    __module__ = "typing"
    args = property(lambda self: Form(f"{self.__name__}.args", module=""))
    kwargs = property(lambda self: Form(f"{self.__name__}.kwargs", module=""))


class TypeVarTuple(_Variable):
    """Stands for any number of types."""

    __module__ = "typing"

    def __iter__(self) -> Any:
        yield Unpack[self]

    def __repr__(self) -> str:
        return self.__name__


class TypeAliasType(_Deferred):
    """What a `type` statement makes."""

    __module__ = "typing"

    def __init__(self, name: str, value: Any, *, type_params: tuple[Any, ...] = ()) -> None:
        self.__name__, self.__value__ = name, value
        self.__type_params__ = self.__parameters__ = type_params

    def __getitem__(self, args: Any) -> Any:
        if not self.__type_params__:
            raise TypeError("Only generic type aliases are subscriptable")
        return _GenericAlias(self, args)

    def __repr__(self) -> str:
        return self.__name__


def as_hint(value: Any) -> Any:
    """Read `None` as its type and text as a forward reference."""
    return type(None) if value is None else ForwardRef(value) if isinstance(value, str) else value


def as_tuple(args: Any) -> tuple[Any, ...]:
    return args if isinstance(args, tuple) else (args,)


def variables_in(hints: Any) -> tuple[Any, ...]:
    """Return the type variables that occur in `hints`, each once, in order."""
    found: list[Any] = []
    for hint in hints:
        if not isinstance(hint, type):
            found += [hint] if isinstance(hint, _Variable) else getattr(hint, "__parameters__", ())
    return tuple(dict.fromkeys(found))


def _bind(owner: object, variables: tuple[Any, ...], args: tuple[Any, ...]) -> tuple[Any, ...]:
    """Check the number of type arguments, and add the defaults."""
    if not variables:
        raise TypeError(f"{owner} is not a generic class")
    if not all(isinstance(each, TypeVar) for each in variables):
        return args
    args += tuple(each.__default__ for each in variables[len(args) :] if each.has_default())
    if len(args) != len(variables):
        amount = "many" if len(args) > len(variables) else "few"
        raise TypeError(f"Too {amount} arguments for {owner}; actual {len(args)}, expected {len(variables)}")
    return args


class Form(_Deferred):
    """A name such as `List` or `Final`. `origin` is the class that it stands for, if any."""

    def __init__(self, name: str, origin: Any = None, *, build: Any = None, module: str = "typing.") -> None:
        self.__name__, self._shown, self._build = name, module + name, build
        if origin is not None:
            self.__origin__ = origin

    def __repr__(self) -> str:
        return self._shown

    def __getitem__(self, args: Any) -> Any:
        if self._build:
            return self._build(self, *as_tuple(args))
        return Subscripted(getattr(self, "__origin__", self), tuple(map(as_hint, as_tuple(args))), self._shown)

    def __call__(self, *args: Any, **options: Any) -> Any:
        if not hasattr(self, "__origin__"):
            raise TypeError(f"Cannot instantiate {self!r}")
        if self.__origin__.__module__ == "builtins":
            raise TypeError(f"Type {self.__name__} cannot be instantiated; use {self.__origin__.__name__}() instead")
        return self.__origin__(*args, **options)

    def __instancecheck__(self, instance: object) -> bool:
        return self.__subclasscheck__(type(instance))

    def __subclasscheck__(self, cls: Any) -> bool:
        if not hasattr(self, "__origin__"):
            raise TypeError(f"{self!r} cannot be used with isinstance()")
        return issubclass(cls.__origin__ if isinstance(cls, Form) else cls, self.__origin__)

    def __mro_entries__(self, bases: tuple[Any, ...]) -> tuple[Any, ...]:
        if not hasattr(self, "__origin__"):
            raise TypeError(f"Cannot subclass {self!r}")
        return _real_bases(self, bases)


def _real_bases(hint: Any, bases: tuple[Any, ...]) -> tuple[Any, ...]:
    """Return what `hint` adds to the bases of a class. `Generic` must come once, and after its subclasses."""
    origins = [getattr(base, "__origin__", base) for base in bases]
    later = bases[next(index for index, base in enumerate(bases) if base is hint) + 1 :]
    generic_follows = any(isinstance(base, (Form, Subscripted)) or Generic in base.__mro__ for base in later)
    if hint.__origin__ is Generic:
        return () if generic_follows or any(getattr(base, "_is_protocol", False) for base in origins) else (Generic,)
    return (hint.__origin__,) if generic_follows or issubclass(hint.__origin__, Generic) else (hint.__origin__, Generic)


class Subscripted(Hint):
    """A generic class or a form with its arguments, such as `List[int]`."""

    def __init__(self, origin: Any, args: tuple[Any, ...], shown: str) -> None:
        self.__origin__, self.__args__, self._shown = origin, args, shown
        self.__parameters__ = variables_in(args)

    def _with_args(self, args: tuple[Any, ...]) -> Any:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__, __args__=args, __parameters__=variables_in(args))
        return twin

    def _arguments(self) -> tuple[Any, ...]:
        """Return the arguments as they were written."""
        return self.__args__

    def __repr__(self) -> str:
        return f"{self._shown}[{', '.join(map(type_text, self._arguments())) or '()'}]"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Subscripted):
            return NotImplemented
        # The types count too, since `Literal[1]` is not `Literal[True]`.
        ours, theirs = ([(type(arg), arg) for arg in hint._arguments()] for hint in (self, other))
        return self.__origin__ == other.__origin__ and ours == theirs

    def __hash__(self) -> int:
        return hash((self.__origin__, self.__args__))

    def __getitem__(self, args: Any) -> Any:
        chosen = dict(zip(self.__parameters__, _bind(self, self.__parameters__, tuple(map(as_hint, as_tuple(args))))))

        def substitute(hint: Any) -> Any:
            if isinstance(hint, _Variable):
                return chosen[hint]
            inner = variables_in([hint])
            return hint[tuple(chosen[each] for each in inner)] if inner else hint

        return self._with_args(tuple(map(substitute, self.__args__)))

    def __iter__(self) -> Any:
        yield Unpack[self]

    def __call__(self, *args: Any, **options: Any) -> Any:
        instance = self.__origin__(*args, **options)
        if hasattr(instance, "__dict__"):
            instance.__dict__["__orig_class__"] = self
        return instance

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name not in ("__name__", "__qualname__"):
            raise AttributeError(name)
        return getattr(self.__origin__, name)

    def __instancecheck__(self, instance: object) -> bool:
        raise TypeError("Subscripted generics cannot be used with class and instance checks")

    __subclasscheck__ = __instancecheck__
    __mro_entries__ = _real_bases


Unpack = Form("Unpack")


class Generic:
    """Derive from `Generic[T]` to make a class that takes type arguments."""

    __module__ = "typing"
    __slots__ = ()
    __parameters__: tuple[Any, ...]

    def __class_getitem__(cls, args: Any) -> Any:
        args = tuple(map(as_hint, as_tuple(args)))
        if cls.__module__ != "typing":
            args = _bind(cls, cls.__parameters__, args)
        elif len(variables_in(args)) != len(args):
            raise TypeError(
                f"Parameters to {cls.__name__}[...] must all be type variables or parameter specification variables"
            )
        return Subscripted(cls, args, type_text(cls))

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        bases = cls.__dict__.get("__orig_bases__", ())
        declaring = [base for base in bases if getattr(base, "_shown", "") in ("typing.Generic", "typing.Protocol")]
        cls.__parameters__ = variables_in(declaring or bases)


# The compiler calls the rest. Each `lazy_` argument is `None` or a function that computes the attribute.


def make_type_var(name: str, lazy_bound: Any, lazy_constraints: Any, lazy_default: Any) -> Any:
    variable = TypeVar(name, infer_variance=True)
    return variable._defer(__bound__=lazy_bound, __constraints__=lazy_constraints, __default__=lazy_default)


def make_param_spec(name: str, lazy_default: Any) -> Any:
    return ParamSpec(name, infer_variance=True)._defer(__default__=lazy_default)


def make_type_var_tuple(name: str, lazy_default: Any) -> Any:
    return TypeVarTuple(name)._defer(__default__=lazy_default)


def make_alias(name: str, type_params: tuple[Any, ...] | None, lazy_value: Any) -> Any:
    return TypeAliasType(name, None, type_params=type_params or ())._defer(__value__=lazy_value)


def generic_base(type_params: tuple[Any, ...]) -> Any:
    args = tuple(Unpack[each] if isinstance(each, TypeVarTuple) else each for each in type_params)
    return Generic.__class_getitem__(args)
