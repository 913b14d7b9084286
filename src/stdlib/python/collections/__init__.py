"""Containers beyond the built-in ones."""

import sys
from _collections import OrderedDict, _count_elements, _tuplegetter, defaultdict, deque

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

__all__ = [  # noqa: F822
    "ChainMap", "Counter", "OrderedDict", "UserDict", "UserList", "UserString", "defaultdict", "deque", "namedtuple",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name == "abc":
        return __import__("collections.abc").abc
    import _lazy

    return _lazy.parts(__name__, {"collections._wrappers": "ChainMap UserDict UserList UserString"})(name)


def _is_mapping(source: object) -> bool:
    if not hasattr(source, "items"):
        return False
    if isinstance(source, dict):
        return True
    from collections.abc import Mapping

    return isinstance(source, Mapping)


def _multiset_operators(combine: Any, *, over_own_keys: bool = False) -> tuple[Any, Any]:
    """Build the plain and in-place forms of an operator that combines counts and keeps the positive ones."""

    def plain(self: Counter, other: object) -> Any:
        return in_place(Counter(self), other) if isinstance(other, Counter) else NotImplemented

    def in_place(self: Counter, other: Any) -> Counter:
        for key in list(self) if over_own_keys else other:
            self[key] = combine(self[key], other[key])
        for key in [key for key, count in self.items() if not count > 0]:
            del self[key]
        return self

    return plain, in_place


class Counter(dict):
    """A dict from things to how often they occur. A thing that is absent counts zero."""

    def __init__(self, iterable: Any = None, /, **counts: int) -> None:
        if iterable is not None or counts:
            self.update(iterable, **counts)

    def __missing__(self, key: object) -> int:
        return 0

    def __delitem__(self, key: object) -> None:
        self.pop(key, None)

    def update(self, iterable: Any = None, /, **counts: Any) -> None:
        """Count the items of an iterable, or add the counts of a mapping."""
        if _is_mapping(iterable):
            if self:
                for key, count in iterable.items():
                    self[key] = count + self.get(key, 0)
            else:
                dict.update(self, iterable)
        elif iterable is not None:
            _count_elements(self, iterable)
        if counts:
            self.update(counts)

    def subtract(self, iterable: Any = None, /, **counts: int) -> None:
        """Undo `update`. Counts may drop to zero and below."""
        for source in Counter(iterable), counts:
            for key, count in source.items():
                self[key] = self.get(key, 0) - count

    def total(self) -> int:
        """Return the sum of the counts."""
        return sum(self.values())

    def most_common(self, n: int | None = None) -> list[tuple[Any, int]]:
        """Return the top `n` pairs of thing and count, or all of them. Ties stay in order of arrival."""
        if n == 1 and self:
            keys = [max(self, key=self.__getitem__)]
        else:
            keys = sorted(self, key=self.__getitem__, reverse=True)[: n and max(n, 0)]
        return [(key, self[key]) for key in keys]

    def elements(self) -> Iterator[Any]:
        """Iterate over the things, each as often as it was counted."""
        from itertools import chain, repeat

        return chain.from_iterable(map(repeat, self, self.values()))

    def copy(self) -> Counter:
        """Return a shallow copy."""
        return type(self)(self)

    @classmethod
    def fromkeys(cls, iterable: object, v: object = None) -> Any:
        """Refuse, since it is unclear what repeated keys should count."""
        raise NotImplementedError("Counter.fromkeys() is undefined.  Use Counter(iterable) instead.")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),)

    def __repr__(self) -> str:
        try:
            shown = dict(self.most_common())
        except TypeError:
            shown = dict(self)
        return f"{type(self).__name__}({shown or ''})"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Counter):
            return NotImplemented
        return dict.__eq__(self, other) or all(self[key] == other[key] for key in self.keys() | other)

    def __ne__(self, other: object) -> bool:
        return not self == other if isinstance(other, Counter) else NotImplemented

    def __le__(self, other: object) -> bool:
        if not isinstance(other, Counter):
            return NotImplemented
        return all(self[key] <= other[key] for key in self.keys() | other)

    def __lt__(self, other: object) -> bool:
        return self <= other and self != other if isinstance(other, Counter) else NotImplemented

    def __ge__(self, other: object) -> bool:
        return Counter.__le__(other, self) if isinstance(other, Counter) else NotImplemented

    def __gt__(self, other: object) -> bool:
        return Counter.__lt__(other, self) if isinstance(other, Counter) else NotImplemented

    def __pos__(self) -> Counter:
        return Counter({key: count for key, count in self.items() if count > 0})

    def __neg__(self) -> Counter:
        return Counter({key: -count for key, count in self.items() if count < 0})

    __add__, __iadd__ = _multiset_operators(lambda a, b: a + b)
    __sub__, __isub__ = _multiset_operators(lambda a, b: a - b)
    __or__, __ior__ = _multiset_operators(max)
    __and__, __iand__ = _multiset_operators(min, over_own_keys=True)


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
