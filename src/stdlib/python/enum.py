"""Classes whose instances are a fixed set of named constants.

A member keeps `name` and `value` as plain attributes and is a plain attribute of its class, so reading any of
them costs no call.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = [  # noqa: F822
    "CONFORM", "EJECT", "KEEP", "STRICT", "Enum", "EnumMeta", "EnumType", "Flag", "FlagBoundary", "IntEnum", "IntFlag",
    "ReprEnum", "StrEnum", "auto", "member", "nonmember", "unique",
]  # fmt: skip

_ReadOnlyView: Any = type(type.__dict__)
_SETTINGS = ("_generate_next_value_", "_ignore_", "_missing_", "_numeric_repr_", "_order_")

_HOMES = {
    "_flags": "CONFORM EJECT Flag FlagBoundary IntFlag KEEP STRICT",
    "_enum_tools": "_simple_enum global_enum global_enum_repr",
}


def __getattr__(name: str) -> Any:
    import _lazy

    return _lazy.parts(__name__, _HOMES)(name)


def __dir__() -> list[str]:
    return [*{*globals(), *" ".join(_HOMES.values()).split()}]


class auto:
    """Stands for the next value in an enumeration."""

    def __repr__(self) -> str:
        return "auto(_auto_null)"


class member:
    """Makes a member of something that would not become one, such as a function."""

    def __init__(self, value: object) -> None:
        self.value = value


class nonmember:
    """Keeps a value from becoming a member."""

    def __init__(self, value: object) -> None:
        self.value = value


class _Body(dict):
    """The namespace of an enumeration's class statement. It notes which names are members, and resolves `auto`."""

    def __init__(self, class_name: str, next_value: Any) -> None:
        self.class_name, self.next_value = class_name, next_value
        self.members: dict[str, Any] = {}
        self.ignored: list[str] = []

    def __setitem__(self, name: str, value: Any) -> None:
        if name in self.members:
            raise TypeError(f"{name!r} already defined as {self[name]!r}")
        if name == "_generate_next_value_":
            self.next_value = value
        elif name == "_ignore_":
            self.ignored = value.replace(",", " ").split() if isinstance(value, str) else list(value)
        elif isinstance(value, nonmember):
            value = value.value
        elif self._makes_member(name, value):
            value = value.value if isinstance(value, member) else value
            parts = [self._resolved(name, part) for part in (value if type(value) is tuple else [value])]
            self.members[name] = value = tuple(parts) if type(value) is tuple else parts[0]
        super().__setitem__(name, value)

    def _makes_member(self, name: str, value: object) -> bool:
        if name.startswith("_") and name.endswith("_") and len(name) > 2:
            if not name.startswith(("__", "_repr_")) and name not in _SETTINGS:
                raise ValueError(f"_sunder_ names, such as {name!r}, are reserved for future Enum use")
            return False
        is_inner_class = isinstance(value, type) and value.__qualname__.endswith(f"{self.class_name}.{value.__name__}")
        is_descriptor = hasattr(value, "__get__") or hasattr(value, "__set__")
        return not (is_inner_class or is_descriptor or name in self.ignored or name.startswith(f"_{self.class_name}__"))

    def _resolved(self, name: str, value: object) -> Any:
        if not isinstance(value, auto):
            return value
        return self.next_value(name, 1, len(self.members), list(self.members.values()))


def _data_type(cls: type) -> type:
    """Return the base that holds the members' data, such as `int`, or else `object`."""
    plain = [base for base in cls.__mro__ if not isinstance(base, EnumType)]
    return next(base for base in plain if "__new__" in base.__dict__ or "__dataclass_fields__" in base.__dict__)


def _find(cls: Any, value: object) -> Any:
    try:
        return cls._value2member_map_.get(value)
    except TypeError:
        return next((each for each in cls._member_map_.values() if each._value_ == value), None)


class EnumType(type):
    """The metaclass of enumerations."""

    @classmethod
    def __prepare__(mcls, name: str, bases: tuple[type, ...], /, **options: Any) -> _Body:
        for base in bases:
            if isinstance(base, EnumType) and len(base):
                raise TypeError(f"<enum {name!r}> cannot extend {base!r}")
        return _Body(name, getattr(bases[-1], "_generate_next_value_", None) if bases else None)

    def __new__(mcls, name: str, bases: tuple[type, ...], body: _Body, *, boundary: Any = None, **options: Any) -> Any:
        namespace = {key: value for key, value in body.items() if key not in body.members and key not in body.ignored}
        namespace |= {"_member_names_": [], "_member_map_": {}, "_value2member_map_": {}}
        if boundary is not None:
            namespace["_boundary_"] = boundary
        cls: Any = super().__new__(mcls, name, bases, namespace, **options)
        cls._member_type_ = data_type = _data_type(cls)
        if data_type is not object:
            # The data type comes first among the bases, but the enumeration decides how a member looks and copies.
            root = next(base for base in cls.__mro__[1:] if isinstance(base, EnumType))
            for method in "__repr__", "__str__", "__format__", "__reduce_ex__":
                if getattr(cls, method) is getattr(data_type, method):
                    setattr(cls, method, getattr(root, method))
        for key, value in body.members.items():
            cls._add_member(key, value)
        return cls

    def _add_member(cls: Any, name: str, value: Any) -> None:
        data_type, args = cls._member_type_, value if isinstance(value, tuple) else (value,)
        if data_type is tuple:
            args = (args,)
        made = object.__new__(cls) if cls.__new__ is object.__new__ else cls.__new__(cls, *args)
        if not hasattr(made, "_value_"):
            made._value_ = value if data_type is object else data_type(*args)
        made._name_ = name
        made.__init__(*args)
        if (earlier := _find(cls, made._value_)) is not None:
            made = earlier
        else:
            if made._is_listed():
                cls._member_names_.append(name)
            try:
                cls._value2member_map_[made._value_] = made
            except TypeError:
                pass  # `_find` searches for unhashable values.
        setattr(cls, name, made)
        cls._member_map_[name] = made

    def __call__(cls: Any, value: Any, *more: Any, **options: Any) -> Any:
        """Return the member with this value. On a class without members, make a new enumeration from names."""
        if not cls._member_map_:
            if not more and "names" not in options:
                raise TypeError(f"{cls!r} has no members; specify `names=()` if you meant to create a new, empty, enum")
            options.setdefault("module", sys._getframe(1).f_globals.get("__name__"))
            return cls._derive(value, *more, **options)
        if more:
            value = (value, *more)
        found = value if type(value) is cls else _find(cls, value)
        if found is None and (found := cls._missing_(value)) is None:
            raise ValueError(f"{value!r} is not a valid {cls.__qualname__}")
        return found

    def _derive(
        cls: Any, name: str, names: Any, *, module: str, qualname: str | None = None, type: Any = None, start: int = 1,
        boundary: Any = None,
    ) -> Any:  # fmt: skip
        bases = (type, cls) if type else (cls,)
        body = cls.__class__.__prepare__(name, bases)
        body.update(__module__=module, __qualname__=qualname or name)
        for entry in names.replace(",", " ").split() if isinstance(names, str) else names:
            if not isinstance(entry, str):
                body[entry[0]] = entry[1]
            elif hasattr(names, "keys"):
                body[entry] = names[entry]
            else:
                body[entry] = body.next_value(entry, start, len(body.members), list(body.members.values()))
        return cls.__class__(name, bases, body, boundary=boundary)

    def _convert_(cls, *args: Any, **options: Any) -> Any:
        from _enum_tools import convert

        return convert(cls, *args, **options)

    @property
    def __members__(cls: Any) -> Any:
        return _ReadOnlyView(cls._member_map_)

    def __getitem__(cls: Any, name: str) -> Any:
        return cls._member_map_[name]

    def __iter__(cls: Any) -> Any:
        return map(cls._member_map_.__getitem__, cls._member_names_)

    def __reversed__(cls: Any) -> Any:
        return reversed(list(cls))

    def __len__(cls: Any) -> int:
        return len(cls._member_names_)

    def __dir__(cls: Any) -> list[str]:
        special = "class contains doc getitem init_subclass iter len members module name qualname"
        return cls._member_names_ + [f"__{name}__" for name in special.split()]

    def __bool__(cls) -> bool:
        return True

    def __contains__(cls: Any, value: object) -> bool:
        return isinstance(value, cls) or _find(cls, value) is not None

    def __repr__(cls) -> str:
        return f"<{'flag' if hasattr(cls, '_boundary_') else 'enum'} {cls.__name__!r}>"

    def __setattr__(cls: Any, name: str, value: object) -> None:
        if name in cls._member_map_:
            raise AttributeError(f"cannot reassign member {name!r}")
        super().__setattr__(name, value)

    def __delattr__(cls: Any, name: str) -> None:
        if name in cls._member_map_:
            raise AttributeError(f"{cls.__name__!r} cannot delete member {name!r}.")
        super().__delattr__(name)


EnumMeta = EnumType


class Enum(metaclass=EnumType):
    """Derive from this, and each plain class attribute becomes a named constant."""

    _name_: Any
    _value_: Any

    def __init__(self, *args: object) -> None:
        pass

    def __setattr__(self, name: str, value: object) -> None:
        if name in ("name", "value"):
            raise AttributeError(f"<enum 'Enum'> cannot set attribute {name!r}")
        super().__setattr__(name, value)
        # The public twin must not hide a method or a property of that name.
        if name in ("_name_", "_value_") and not hasattr(getattr(type(self), name[1:-1], None), "__get__"):
            super().__setattr__(name[1:-1], value)

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[Any]) -> Any:
        return max(last_values) + 1 if last_values else start

    @classmethod
    def _missing_(cls, value: object) -> Any:
        return None

    def _is_listed(self) -> bool:
        return True

    def __repr__(self) -> str:
        return f"<{type(self).__name__}.{self._name_}: {self._value_!r}>"

    def __str__(self) -> str:
        return f"{type(self).__name__}.{self._name_}"

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    def __reduce_ex__(self, protocol: object) -> Any:
        return type(self), (self._value_,)

    def __copy__(self) -> Any:
        return self

    def __deepcopy__(self, memo: object) -> Any:
        return self


class ReprEnum(Enum):
    """An enumeration whose members print and format as their values do."""

    def __str__(self) -> str:
        return str(self._value_)

    def __format__(self, spec: str) -> str:
        return format(self._value_, spec)


class IntEnum(int, ReprEnum):
    """An enumeration whose members are also ints."""


class StrEnum(str, ReprEnum):
    """An enumeration whose members are also strings. `auto` gives the name in lower case."""

    def __new__(cls, *args: Any) -> Any:
        if len(args) == 1 and not isinstance(args[0], str):
            raise TypeError(f"{args[0]!r} is not a string")
        return str.__new__(cls, *args)

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[Any]) -> Any:
        return name.lower()


def unique(enumeration: Any) -> Any:
    """Decorate an enumeration to refuse two names for one value."""
    aliases = [f"{name} -> {each._name_}" for name, each in enumeration.__members__.items() if name != each._name_]
    if aliases:
        raise ValueError(f"duplicate values found in {enumeration!r}: {', '.join(aliases)}")
    return enumeration
