"""The parts of `dataclasses` that defining an ordinary dataclass does not need."""

import sys
from dataclasses import dataclass, fields

import _lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _is_instance(value: object) -> bool:
    return hasattr(type(value), "__dataclass_fields__")


def _require_instance(value: object, caller: str) -> None:
    if not _is_instance(value):
        raise TypeError(f"{caller}() should be called on dataclass instances")


def _unpack(root: Any, gather: Any) -> Any:
    """Copy `root` deeply, turning each dataclass instance into `gather` of its pairs of name and value."""
    from copy import deepcopy

    def convert(value: Any) -> Any:
        kind: Any = type(value)
        if _is_instance(value):
            return gather([(each.name, convert(getattr(value, each.name))) for each in fields(value)])
        if isinstance(value, (list, tuple)):
            items = [convert(item) for item in value]
            return kind(*items) if hasattr(value, "_fields") else kind(items)
        if isinstance(value, dict):
            entries = {convert(key): convert(item) for key, item in value.items()}
            return kind(value.default_factory, entries) if hasattr(value, "default_factory") else kind(entries)
        return deepcopy(value)

    return convert(root)


def asdict(obj: Any, *, dict_factory: Any = dict) -> Any:
    """Return a deep copy of an instance in which every dataclass has become a dict."""
    _require_instance(obj, "asdict")
    return _unpack(obj, dict_factory)


def astuple(obj: Any, *, tuple_factory: Any = tuple) -> Any:
    """Return a deep copy of an instance in which every dataclass has become a tuple."""
    _require_instance(obj, "astuple")
    return _unpack(obj, lambda pairs: tuple_factory([value for _, value in pairs]))


def replace(obj: Any, /, **changes: Any) -> Any:
    """Return a new instance that differs from `obj` in the given fields."""
    _require_instance(obj, "replace")
    return sys.modules["dataclasses"]._replace(obj, **changes)


def make_dataclass(
    cls_name: str, fields: Any, *, bases: tuple[Any, ...] = (), namespace: Any = None, module: str | None = None,
    decorator: Any = dataclass, **options: bool,
) -> Any:  # fmt: skip
    """Make a dataclass from fields that are each a name, `(name, type)` or `(name, type, field)`."""
    from keyword import iskeyword
    from types import new_class
    from typing import Any

    hints: dict[str, Any] = {}
    members = {"__module__": module or sys._getframe(1).f_globals.get("__name__"), **(namespace or {})}
    for entry in fields:
        if not isinstance(entry, str) and len(entry) not in (2, 3):
            raise TypeError(f"Invalid field: {entry!r}")
        name, hint, *default = (entry, Any) if isinstance(entry, str) else entry
        if not isinstance(name, str) or not name.isidentifier():
            raise TypeError(f"Field names must be valid identifiers: {name!r}")
        if iskeyword(name):
            raise TypeError(f"Field names must not be keywords: {name!r}")
        if name in hints:
            raise TypeError(f"Field name duplicated: {name!r}")
        hints[name] = hint
        members.update(zip([name], default))
    return decorator(
        new_class(cls_name, bases, {}, lambda body: body.update(members, __annotations__=hints)), **options
    )


def with_slots(cls: Any) -> Any:
    """Make `cls` again with a slot for each field, since slots cannot be added to a finished class."""
    from copyreg import _slotnames  # type: ignore[attr-defined]

    if "__slots__" in cls.__dict__:
        raise TypeError(f"{cls.__name__} already specifies __slots__")
    for base in cls.__mro__:
        if hasattr(base.__dict__.get("__slots__"), "__next__"):
            raise TypeError(f"Slots of '{base.__name__}' cannot be determined")
    names, inherited = [each.name for each in fields(cls)], _slotnames(cls)
    members = {key: value for key, value in cls.__dict__.items() if key not in (*names, "__dict__", "__weakref__")}
    members["__slots__"] = tuple(name for name in names if name not in inherited)
    members["__qualname__"] = cls.__qualname__
    if cls.__dataclass_params__.frozen:
        members.setdefault("__getstate__", lambda self: [getattr(self, name) for name in names])
        members.setdefault("__setstate__", _set_frozen_state)
    remade = type(cls)(cls.__name__, cls.__bases__, members)
    for member in members.values():
        _retarget_super(member, cls, remade)
    return remade


def _set_frozen_state(self: Any, values: list[Any]) -> None:
    for each, value in zip(fields(self), values):
        object.__setattr__(self, each.name, value)


def _retarget_super(member: Any, old: type, new: type) -> None:
    """Point the `__class__` cell of a method at the remade class."""
    function: Any = member.fget if isinstance(member, property) else getattr(member, "__wrapped__", member)
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()) if _is_function(function) else ():
        if name == "__class__" and cell.cell_contents is old:
            cell.cell_contents = new


def _is_function(value: object) -> bool:
    return type(value) is type(_is_function)


_lazy.claim("dataclasses", asdict, astuple, make_dataclass, replace)
