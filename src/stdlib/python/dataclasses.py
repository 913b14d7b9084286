"""Writes `__init__`, `__repr__`, comparisons and more for a class from its annotated fields."""

import sys

from _annotations import of_namespace, type_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = [  # noqa: F822
    "KW_ONLY", "MISSING", "Field", "FrozenInstanceError", "InitVar", "asdict", "astuple", "dataclass", "field",
    "fields", "is_dataclass", "make_dataclass", "replace",
]  # fmt: skip

_ReadOnlyView: Any = type(type.__dict__)
_SlotDescriptor = type(type("", (), {"__slots__": "slot"}).__dict__["slot"])
_being_shown: set[int] = set()

_LAZY = "asdict astuple make_dataclass replace"


def __getattr__(name: str) -> Any:
    import _lazy

    return _lazy.parts(__name__, {"_dataclass_tools": _LAZY})(name)


def __dir__() -> list[str]:
    return [*{*globals(), *_LAZY.split()}]


class FrozenInstanceError(AttributeError):
    """An attempt to change an instance of a frozen dataclass."""


class _MISSING_TYPE:
    """Marks an option that was not given."""


class _KW_ONLY_TYPE:
    """As an annotation, makes the fields after it keyword-only."""


class _FromFactory:
    """The default of a parameter whose field has a `default_factory`."""

    def __repr__(self) -> str:
        return "<factory>"


MISSING: Any = _MISSING_TYPE()
KW_ONLY = _KW_ONLY_TYPE()
_FROM_FACTORY = _FromFactory()


class InitVar:
    """As an annotation, makes a parameter of `__init__` that goes to `__post_init__` and is not stored."""

    def __init__(self, type: Any) -> None:
        self.type = type

    def __class_getitem__(cls, type: Any) -> InitVar:
        return cls(type)

    def __repr__(self) -> str:
        return f"dataclasses.InitVar[{self.type.__name__ if isinstance(self.type, type) else repr(self.type)}]"


def _guarded(show: Any) -> Any:
    """Wrap a `__repr__` so that an object that contains itself shows as `...`."""

    def __repr__(self: object) -> str:
        if id(self) in _being_shown:
            return "..."
        _being_shown.add(id(self))
        try:
            return show(self)
        finally:
            _being_shown.remove(id(self))

    return __repr__


class Field:
    """One field of a dataclass, as `field` makes it and `fields` returns it."""

    __class_getitem__: Any = classmethod(type(list[int]))
    name: Any = None
    type: Any = None
    _role = "field"  # Or "ClassVar", "InitVar" or "KW_ONLY", after the annotation.

    def __init__(
        self, *, default: Any = MISSING, default_factory: Any = MISSING, init: bool = True, repr: bool = True,
        hash: bool | None = None, compare: bool = True, metadata: Any = None, kw_only: Any = MISSING,
        doc: str | None = None,
    ) -> None:  # fmt: skip
        if default is not MISSING and default_factory is not MISSING:
            raise ValueError("cannot specify both default and default_factory")
        self.default, self.default_factory = default, default_factory
        self.init, self.repr, self.hash, self.compare = init, repr, hash, compare
        self.metadata = _ReadOnlyView({} if metadata is None else metadata)
        self.kw_only, self.doc = kw_only, doc

    @_guarded
    def __repr__(self) -> str:
        names = "name type default default_factory init repr hash compare metadata kw_only doc".split()
        role = "_FIELD" if self._role == "field" else f"_FIELD_{self._role.upper()}"
        return f"Field({''.join([f'{name}={getattr(self, name)!r},' for name in names])}_field_type={role})"

    def __set_name__(self, owner: Any, name: str) -> None:
        if hasattr(type(self.default), "__set_name__"):
            self.default.__set_name__(owner, name)

    def _is_optional(self) -> bool:
        return self.default is not MISSING or self.default_factory is not MISSING


def field(**options: Any) -> Any:
    """Describe a field: default, default_factory, init, repr, hash, compare, metadata, kw_only and doc."""
    return Field(**options)


def _role_of(hint: Any, cls: type) -> str:
    if isinstance(hint, str):
        # Look up just the leading dotted name: the rest may not be defined yet.
        path = hint.partition("[")[0].partition("|")[0].split(".")
        hint = sys.modules.get(cls.__module__)
        for name in path:
            hint = getattr(hint, "__dict__", {}).get(name.strip())
    if hint is KW_ONLY:
        return "KW_ONLY"
    if hint is InitVar or type(hint) is InitVar:
        return "InitVar"
    if "typing" in sys.modules and getattr(hint, "__origin__", hint) is sys.modules["typing"].ClassVar:
        return "ClassVar"
    return "field"


def _declare(cls: type, name: str, hint: Any, role: str, kw_only: bool) -> Field:
    """Make the field for one annotation, and leave its plain default as the class attribute."""
    value = getattr(cls, name, MISSING)
    made = value if isinstance(value, Field) else Field(default=MISSING if type(value) is _SlotDescriptor else value)
    made.name, made.type, made._role = name, hint, role
    if role != "field" and made.default_factory is not MISSING:
        raise TypeError(f"field {name} cannot have a default factory")
    if role == "field" and type(made.default).__hash__ is None:
        raise ValueError(f"mutable default {type(made.default)} for field {name} is not allowed: use default_factory")
    if role == "ClassVar":
        if made.kw_only is not MISSING:
            raise TypeError(f"field {name} is a ClassVar but specifies kw_only")
    elif made.kw_only is MISSING:
        made.kw_only = kw_only
    if made is value and made.default is MISSING:
        delattr(cls, name)
    elif made is value:
        setattr(cls, name, made.default)
    return made


def _collect_fields(cls: type, kw_only: bool) -> dict[str, Field]:
    found: dict[str, Field] = {}
    for base in reversed(cls.__mro__[1:]):
        found |= getattr(base, "__dataclass_fields__", {})
    hints, marked = of_namespace(cls.__dict__), False
    for name, hint in hints.items():
        role = _role_of(hint, cls)
        if role != "KW_ONLY":
            found[name] = _declare(cls, name, hint, role, kw_only or marked)
        elif marked:
            raise TypeError(f"{name!r} is KW_ONLY, but KW_ONLY has already been specified")
        else:
            marked = True
    for name, value in cls.__dict__.items():
        if isinstance(value, Field) and name not in hints:
            raise TypeError(f"{name!r} is a field but has no type annotation")
    return found


def _signature(parameters: list[Field], show: Any) -> list[str]:
    by_keyword = [show(each) for each in parameters if each.kw_only]
    return [show(each) for each in parameters if not each.kw_only] + ["*"] * bool(by_keyword) + by_keyword


class _Writer:
    """Writes the methods of one dataclass as source text, so that they run as fast as written ones."""

    def __init__(self, cls: Any) -> None:
        self.cls = cls
        self.declared = [each for each in cls.__dataclass_fields__.values() if each._role != "ClassVar"]
        self.stored = [each for each in self.declared if each._role == "field"]
        self.parameters = [each for each in self.declared if each.init]
        # The globals of the methods. Dunder names cannot collide with the names of fields.
        self.scope = {"__name__": cls.__module__, "__unset__": _FROM_FACTORY, "__store__": object.__setattr__}

    def function(self, name: str, parameters: list[str], lines: list[str]) -> Any:
        exec("\n ".join([f"def {name}({', '.join(parameters)}):", *(lines or ["pass"])]), self.scope)
        return self.scope.pop(name)

    def init(self, frozen: bool, slots: bool) -> Any:
        positional = [each for each in self.parameters if not each.kw_only]
        for before, after in zip(positional, positional[1:]):
            if before._is_optional() and not after._is_optional():
                raise TypeError(f"non-default argument {after.name!r} follows default argument {before.name!r}")
        this = "__dataclass_self__" if "self" in self.cls.__dataclass_fields__ else "self"
        lines = []
        for each in self.declared:
            value: str | None
            name, given = each.name, f"__given_{each.name}__"
            self.scope[given] = each.default if each.default_factory is MISSING else each.default_factory
            if each.default_factory is not MISSING:
                value = f"{given}() if {name} is __unset__ else {name}" if each.init else f"{given}()"
            else:
                value = name if each.init else given if slots and each._is_optional() else None
            if value and each._role == "field":
                lines.append(f"__store__({this}, {name!r}, {value})" if frozen else f"{this}.{name} = {value}")
        if hasattr(self.cls, "__post_init__"):
            passed = [each.name for each in self.declared if each._role == "InitVar"]
            lines.append(f"{this}.__post_init__({', '.join(passed)})")

        def parameter(each: Field) -> str:
            if each.default_factory is not MISSING:
                return f"{each.name}=__unset__"
            return each.name if each.default is MISSING else f"{each.name}=__given_{each.name}__"

        function = self.function("__init__", [this, *_signature(self.parameters, parameter)], lines)
        function.__annotations__ = {each.name: each.type for each in self.parameters} | {"return": None}
        return function

    def repr(self) -> Any:
        names = [each.name for each in self.stored if each.repr]

        def show(instance: object) -> str:
            shown = ", ".join([f"{name}={getattr(instance, name)!r}" for name in names])
            return f"{instance.__class__.__qualname__}({shown})"

        return _guarded(show)

    def comparison(self, name: str, symbol: str) -> Any:
        names = [each.name for each in self.stored if each.compare]
        if symbol == "==":
            test = " and ".join([f"self.{key} == other.{key}" for key in names]) or "True"
        else:
            test = f"{_tuple_text('self', names)} {symbol} {_tuple_text('other', names)}"
        lines = [f"if other.__class__ is self.__class__: return {test}", "return NotImplemented"]
        if symbol == "==":
            lines.insert(0, "if self is other: return True")
        return self.function(name, ["self", "other"], lines)

    def hash(self) -> Any:
        names = [each.name for each in self.stored if (each.compare if each.hash is None else each.hash)]
        return self.function("__hash__", ["self"], [f"return hash({_tuple_text('self', names)})"])

    def refusal(self, method: str, verb: str) -> Any:
        names = {each.name for each in self.stored}

        def refuse(instance: Any, name: str, *value: object) -> None:
            if type(instance) is self.cls or name in names:
                raise FrozenInstanceError(f"cannot {verb} field {name!r}")
            getattr(super(self.cls, instance), method)(name, *value)

        return refuse

    def doc(self) -> str:
        def parameter(each: Field) -> str:
            default = _FROM_FACTORY if each.default_factory is not MISSING else each.default
            hint = type_text(each.type).replace("typing.", "")
            return f"{each.name}: {hint}" + ("" if default is MISSING else f" = {default!r}")

        return f"{self.cls.__name__}({', '.join(_signature(self.parameters, parameter))})"


def _tuple_text(owner: str, names: list[str]) -> str:
    return f"({''.join([f'{owner}.{name},' for name in names])})"


def _check_options(cls: type, options: Any) -> None:
    if options.order and not options.eq:
        raise ValueError("eq must be true if order is true")
    if options.weakref_slot and not options.slots:
        raise TypeError("weakref_slot is True but slots is False")
    inherited = {base.__dataclass_params__.frozen for base in cls.__mro__[1:] if hasattr(base, "__dataclass_params__")}
    if options.frozen and False in inherited:
        raise TypeError("cannot inherit frozen dataclass from a non-frozen one")
    if not options.frozen and True in inherited:
        raise TypeError("cannot inherit non-frozen dataclass from a frozen one")


def _replace(instance: Any, /, **changes: Any) -> Any:
    for name, each in instance.__dataclass_fields__.items():
        if each._role == "ClassVar":
            continue
        if name in changes and not each.init:
            raise TypeError(f"field {name} is declared with init=False, it cannot be specified with replace()")
        if each.init and name not in changes:
            if each._role == "InitVar" and each.default is MISSING:
                raise TypeError(f"InitVar {name!r} must be specified with replace()")
            changes[name] = getattr(instance, name)
    return instance.__class__(**changes)


def _build(cls: Any, options: Any) -> Any:
    _check_options(cls, options)
    cls.__dataclass_fields__, cls.__dataclass_params__ = _collect_fields(cls, options.kw_only), options
    writer, own = _Writer(cls), dict(cls.__dict__)

    def offer(name: str, member: Any) -> None:
        if name not in own:
            if callable(member) and member is not _replace:
                member.__qualname__ = f"{cls.__qualname__}.{name}"
            setattr(cls, name, member)

    def insist(name: str, member: object, advice: str = "") -> None:
        if name in own:
            raise TypeError(f"Cannot overwrite attribute {name} in class {cls.__name__}{advice}")
        offer(name, member)

    offer("__replace__", _replace)
    if options.init:
        offer("__init__", writer.init(options.frozen, options.slots))
    if options.repr:
        offer("__repr__", writer.repr())
    if options.eq:
        offer("__eq__", writer.comparison("__eq__", "=="))
    if options.order:
        for name, symbol in ("__lt__", "<"), ("__le__", "<="), ("__gt__", ">"), ("__ge__", ">="):
            insist(name, writer.comparison(name, symbol), ". Consider using functools.total_ordering")
    if options.frozen:
        insist("__setattr__", writer.refusal("__setattr__", "assign to"))
        insist("__delattr__", writer.refusal("__delattr__", "delete"))
    if "__eq__" in own and own.get("__hash__") is None:
        own.pop("__hash__", None)  # The language put it there, not the author.
    if options.unsafe_hash:
        insist("__hash__", writer.hash())
    elif options.eq:
        offer("__hash__", writer.hash() if options.frozen else None)
    if options.match_args:
        offer("__match_args__", tuple([each.name for each in writer.parameters if not each.kw_only]))
    if not cls.__doc__:
        cls.__doc__ = writer.doc()
    if options.slots:
        from _dataclass_tools import with_slots

        writer.cls = cls = with_slots(cls)
    if hasattr(cls, "__abstractmethods__"):
        sys.modules["abc"].update_abstractmethods(cls)
    return cls


def dataclass(
    cls: Any = None, /, *, init: bool = True, repr: bool = True, eq: bool = True, order: bool = False,
    unsafe_hash: bool = False, frozen: bool = False, match_args: bool = True, kw_only: bool = False,
    slots: bool = False, weakref_slot: bool = False,
) -> Any:  # fmt: skip
    """Decorate a class to give it the methods that its fields imply. Works with or without options."""
    namespace: Any = type(sys.implementation)
    options = namespace(
        init=init, repr=repr, eq=eq, order=order, unsafe_hash=unsafe_hash, frozen=frozen, match_args=match_args,
        kw_only=kw_only, slots=slots, weakref_slot=weakref_slot,
    )  # fmt: skip
    return (lambda cls: _build(cls, options)) if cls is None else _build(cls, options)


def fields(class_or_instance: Any) -> tuple[Field, ...]:
    """Return the fields that the instances of a dataclass store."""
    if not hasattr(class_or_instance, "__dataclass_fields__"):
        raise TypeError("must be called with a dataclass type or instance")
    return tuple([each for each in class_or_instance.__dataclass_fields__.values() if each._role == "field"])


def is_dataclass(obj: object) -> bool:
    """Tell whether `obj` is a dataclass or an instance of one."""
    return hasattr(obj if isinstance(obj, type) else type(obj), "__dataclass_fields__")
