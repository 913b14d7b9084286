"""Containers beyond the built-in ones."""

import sys
from _collections import OrderedDict, _count_elements, _tuplegetter, defaultdict, deque  # noqa: F401

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

__all__ = [  # noqa: F822
    "ChainMap", "Counter", "OrderedDict", "UserDict", "UserList", "UserString", "defaultdict", "deque", "namedtuple",
]  # fmt: skip

_HOMES = {"collections._counter": "Counter", "collections._wrappers": "ChainMap UserDict UserList UserString"}


def __getattr__(name: str) -> Any:
    if name == "abc":
        return __import__("collections.abc").abc
    import _lazy

    return _lazy.parts(__name__, _HOMES)(name)


def __dir__() -> list[str]:
    return [*{*globals(), *" ".join(_HOMES.values()).split()}]


def _name_fault(name: str, earlier: list[str] | None) -> str | None:
    """Say what is wrong with the name of a named tuple, or of the field that follows `earlier`."""
    from keyword import iskeyword

    if not name.isidentifier():
        return "Type names and field names must be valid identifiers"
    if iskeyword(name):
        return "Type names and field names cannot be a keyword"
    if earlier is not None and name.startswith("_"):
        return "Field names cannot start with an underscore"
    return "Encountered duplicate field name" if earlier and name in earlier else None


def _tuple_methods(fields: tuple[str, ...]) -> dict[str, Any]:
    size = len(fields)

    def _make(cls: Any, iterable: Iterable[Any]) -> Any:
        """Make an instance from the items of an iterable."""
        made = tuple.__new__(cls, iterable)
        if len(made) != size:
            raise TypeError(f"Expected {size} arguments, got {len(made)}")
        return made

    def _replace(self: Any, /, **changes: Any) -> Any:
        """Return a copy in which some fields have new values."""
        values = [changes.pop(name, value) for name, value in zip(fields, self)]
        if changes:
            raise TypeError(f"Got unexpected field names: {list(changes)}")
        return self._make(values)

    def _asdict(self: Any) -> dict[str, Any]:
        """Return the fields as a dict."""
        return dict(zip(fields, self))

    def __repr__(self: Any) -> str:
        return f"{type(self).__name__}({', '.join([f'{name}={value!r}' for name, value in zip(fields, self)])})"

    return {
        "_make": classmethod(_make),
        "_replace": _replace,
        "__replace__": _replace,
        "_asdict": _asdict,
        "__repr__": __repr__,
        "__getnewargs__": lambda self: tuple(self),
    }


def namedtuple(
    typename: str, field_names: Any, *, rename: bool = False, defaults: Any = None, module: str | None = None
) -> type:
    """Return a subclass of tuple whose items can also be read by name. `defaults` fill the last fields."""
    typename = str(typename)
    if fault := _name_fault(typename, None):
        raise ValueError(f"{fault}: {typename!r}")
    names: list[str] = []
    for name in field_names.replace(",", " ").split() if isinstance(field_names, str) else map(str, field_names):
        fault = _name_fault(name, names)
        if fault and not rename:
            raise ValueError(f"{fault}: {name!r}")
        names.append(f"_{len(names)}" if fault else name)
    fields = tuple(names)

    listed = ", ".join(fields) + "," * (len(fields) == 1)
    construct = eval(f"lambda _cls, {listed}: _new(_cls, ({listed}))", {"_new": tuple.__new__, "__builtins__": {}})
    construct.__name__, construct.__qualname__ = "__new__", f"{typename}.__new__"
    if defaults is not None:
        construct.__defaults__ = defaults = tuple(defaults)
        if len(defaults) > len(fields):
            raise TypeError("Got more default values than field names")

    members = _tuple_methods(fields) | {
        "__module__": sys._getframe(1).f_globals.get("__name__", "__main__") if module is None else module,
        "__doc__": f"{typename}({listed})",
        "__slots__": (),
        "__new__": construct,
        "__match_args__": fields,
        "_fields": fields,
        "_field_defaults": dict(zip(fields[-len(defaults) :], defaults)) if defaults else {},
    }
    for index, name in enumerate(fields):
        members[name] = _tuplegetter(index, f"Alias for field number {index}")
    return type(typename, (tuple,), members)
