"""Abstract classes for the container protocols, with the methods that follow from the abstract ones."""

import sys
from _abc import match_like
from _collections import deque
from _collections_abc import _check_methods  # type: ignore[attr-defined]
from abc import ABCMeta, abstractmethod

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_GenericAlias: Any = type(list[int])
_ABSENT: Any = object()


def _structural(*methods: str) -> Any:
    """Decorate an abstract class so that any class with all of `methods` counts as its subclass."""

    def decorate(protocol: Any) -> Any:
        def hook(cls: type, candidate: type) -> Any:
            return _check_methods(candidate, *methods) if cls is protocol else NotImplemented

        protocol.__subclasshook__ = classmethod(hook)
        protocol.__class_getitem__ = classmethod(_GenericAlias)
        return protocol

    return decorate


def _protocol(name: str, method: str, doc: str, *bases: type, result: Any = lambda: None) -> Any:
    """Make the abstract class that adds one method to its bases. `result` gives what `super()` gets from it."""

    def required(self: object, *args: object) -> Any:
        return result()

    required.__name__, required.__qualname__ = method, f"{name}.{method}"
    members = {"__module__": __name__, "__doc__": doc, "__slots__": (), method: abstractmethod(required)}
    protocol = ABCMeta(name, bases, members)
    return _structural(*protocol.__abstractmethods__)(protocol)


Hashable = _protocol("Hashable", "__hash__", "Things that can be dict keys.", result=int)
Sized: Any = _protocol("Sized", "__len__", "Things that have a length.", result=int)
Container: Any = _protocol("Container", "__contains__", "Things that answer `in`.", result=bool)
Callable = _protocol("Callable", "__call__", "Things that can be called.")
Iterable: Any = _protocol("Iterable", "__iter__", "Things that a `for` loop accepts.", result=().__iter__)
Reversible: Any = _protocol(
    "Reversible", "__reversed__", "Iterables that can also run backwards.", Iterable, result=().__iter__
)
Awaitable = _protocol("Awaitable", "__await__", "Things that have `__await__`.")
AsyncIterable = _protocol("AsyncIterable", "__aiter__", "Things that have `__aiter__`.")
AsyncIterator = _protocol("AsyncIterator", "__anext__", "Things that have `__aiter__` and `__anext__`.", AsyncIterable)


@_structural("__iter__", "__next__")
class Iterator(Iterable):
    """Things that hand out items one at a time."""

    __slots__ = ()

    @abstractmethod
    def __next__(self) -> Any:
        raise StopIteration

    def __iter__(self) -> Any:
        return self


@_structural("__iter__", "__next__", "send", "throw", "close")
class Generator(Iterator):
    """Iterators that also accept values and exceptions."""

    __slots__ = ()

    @abstractmethod
    def send(self, value: object) -> Any:
        raise StopIteration

    @abstractmethod
    def throw(self, typ: Any, val: Any = None, tb: Any = None) -> Any:
        error = typ if val is None else val
        raise error if tb is None else (error() if isinstance(error, type) else error).with_traceback(tb)

    def __next__(self) -> Any:
        return self.send(None)

    def close(self) -> None:
        try:
            self.throw(GeneratorExit)
        except GeneratorExit, StopIteration:
            return
        raise RuntimeError("generator ignored GeneratorExit")


@_structural("__len__", "__iter__", "__contains__")
class Collection(Sized, Iterable, Container):
    """Iterables that have a length and answer `in`."""

    __slots__ = ()


def _taking(kind: str) -> Any:
    """Decorate a binary operator to decline any operand that is not of the abstract class named `kind`."""

    def decorate(operator: Any) -> Any:
        return lambda self, other: operator(self, other) if isinstance(other, globals()[kind]) else NotImplemented

    return decorate


class Set(Collection):
    """Collections of distinct items. Results are built by `_from_iterable`, which calls the class."""

    __slots__ = ()

    @classmethod
    def _from_iterable(cls, it: Any) -> Any:
        return cls(it)

    def _as_set(self, items: Any) -> Any:
        return items if isinstance(items, Set) else self._from_iterable(items)

    def _hash(self) -> int:
        """Return the hash of a frozenset with these items."""
        return hash(frozenset(self))

    def isdisjoint(self, other: Any) -> bool:
        return not any(item in self for item in other)

    __le__ = _taking("Set")(lambda self, other: len(self) <= len(other) and all(item in other for item in self))
    __ge__ = _taking("Set")(lambda self, other: len(self) >= len(other) and all(item in self for item in other))
    __lt__ = _taking("Set")(lambda self, other: len(self) < len(other) and self.__le__(other))
    __gt__ = _taking("Set")(lambda self, other: len(self) > len(other) and self.__ge__(other))
    __eq__ = _taking("Set")(lambda self, other: len(self) == len(other) and self.__le__(other))

    @_taking("Iterable")
    def __and__(self, other: Any) -> Any:
        return self._from_iterable(item for item in other if item in self)

    @_taking("Iterable")
    def __or__(self, other: Any) -> Any:
        return self._from_iterable([*self, *other])

    @_taking("Iterable")
    def __sub__(self, other: Any) -> Any:
        unwanted = self._as_set(other)
        return self._from_iterable(item for item in self if item not in unwanted)

    @_taking("Iterable")
    def __rsub__(self, other: Any) -> Any:
        return self._from_iterable(item for item in self._as_set(other) if item not in self)

    @_taking("Iterable")
    def __xor__(self, other: Any) -> Any:
        other = self._as_set(other)
        return (self - other) | (other - self)

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__


class MutableSet(Set):
    """Sets that can gain and lose items."""

    __slots__ = ()

    @abstractmethod
    def add(self, value: object) -> None:
        raise NotImplementedError

    @abstractmethod
    def discard(self, value: object) -> None:
        raise NotImplementedError

    def remove(self, value: object) -> None:
        if value not in self:
            raise KeyError(value)
        self.discard(value)

    def pop(self) -> Any:
        for item in self:
            self.discard(item)
            return item
        raise KeyError

    def clear(self) -> None:
        _drain(self.pop, KeyError)

    def __ior__(self, items: Any) -> Any:  # type: ignore[misc]
        for item in items:
            self.add(item)
        return self

    def __isub__(self, items: Any) -> Any:  # type: ignore[misc]
        for item in list(items):
            self.discard(item)
        return self

    def __iand__(self, items: Any) -> Any:  # type: ignore[misc]
        return MutableSet.__isub__(self, self - items)

    def __ixor__(self, items: Any) -> Any:  # type: ignore[misc]
        for item in list(self._as_set(items)):
            (self.discard if item in self else self.add)(item)
        return self


def _drain(take: Any, when_empty: type[Exception]) -> None:
    try:
        while True:
            take()
    except when_empty:
        return


def _lookup(mapping: Any, key: object, default: object) -> Any:
    try:
        return mapping[key]
    except KeyError:
        return default


class Mapping(Collection):
    """Collections of keys, each with a value."""

    __slots__ = ()
    __reversed__ = None

    @abstractmethod
    def __getitem__(self, key: object) -> Any:
        raise KeyError

    def __contains__(self, key: object) -> bool:
        return _lookup(self, key, _ABSENT) is not _ABSENT

    def get(self, key: object, default: object = None) -> Any:
        return _lookup(self, key, default)

    def keys(self) -> KeysView:
        return KeysView(self)

    def values(self) -> ValuesView:
        return ValuesView(self)

    def items(self) -> ItemsView:
        return ItemsView(self)

    __eq__ = _taking("Mapping")(lambda self, other: dict(self.items()) == dict(other.items()))


class MutableMapping(Mapping):
    """Mappings that can gain and lose keys."""

    __slots__ = ()

    @abstractmethod
    def __setitem__(self, key: object, value: object) -> None:
        raise KeyError

    @abstractmethod
    def __delitem__(self, key: object) -> None:
        raise KeyError

    def pop(self, key: object, default: object = _ABSENT) -> Any:
        value = self[key] if default is _ABSENT else _lookup(self, key, _ABSENT)
        if value is _ABSENT:
            return default
        del self[key]
        return value

    def popitem(self) -> tuple[Any, Any]:
        for key in self:
            return key, MutableMapping.pop(self, key)
        raise KeyError

    def clear(self) -> None:
        _drain(self.popitem, KeyError)

    def setdefault(self, key: object, default: object = None) -> Any:
        value = _lookup(self, key, _ABSENT)
        if value is _ABSENT:
            self[key] = value = default
        return value

    def update(self, other: Any = (), /, **entries: Any) -> None:
        for pairs in ((key, other[key]) for key in other.keys()) if hasattr(other, "keys") else other, entries.items():
            for key, value in pairs:
                self[key] = value


class MappingView(Sized):
    """A live view of a mapping."""

    __slots__ = ("_mapping",)

    def __init__(self, mapping: Any) -> None:
        self._mapping = mapping

    def __len__(self) -> int:
        return len(self._mapping)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._mapping!r})"


class KeysView(MappingView, Set):
    """The keys of a mapping."""

    __slots__ = ()
    _from_iterable = set  # type: ignore[assignment]

    def __iter__(self) -> Any:
        return iter(self._mapping)

    def __contains__(self, key: object) -> bool:
        return key in self._mapping


class ItemsView(MappingView, Set):
    """The pairs of key and value in a mapping."""

    __slots__ = ()
    _from_iterable = set  # type: ignore[assignment]

    def __iter__(self) -> Any:
        return ((key, self._mapping[key]) for key in self._mapping)

    def __contains__(self, item: Any) -> bool:
        key, value = item
        found = _lookup(self._mapping, key, _ABSENT)
        return found is not _ABSENT and value in (found,)


class ValuesView(MappingView, Collection):
    """The values of a mapping."""

    __slots__ = ()

    def __iter__(self) -> Any:
        return (self._mapping[key] for key in self._mapping)

    def __contains__(self, value: object) -> bool:
        return value in iter(self)


def _items_from(sequence: Any, index: int) -> Any:
    try:
        while True:
            yield sequence[index]
            index += 1
    except IndexError:
        return


class Sequence(Reversible, Collection):
    """Collections whose items are numbered from zero."""

    __slots__ = ()

    @abstractmethod
    def __getitem__(self, index: Any) -> Any:
        raise IndexError

    def __iter__(self) -> Any:
        return _items_from(self, 0)

    def __reversed__(self) -> Any:
        return (self[index] for index in range(len(self) - 1, -1, -1))

    def __contains__(self, value: object) -> bool:
        return value in iter(self)

    def count(self, value: object) -> int:
        return list(self).count(value)

    def index(self, value: object, start: int = 0, stop: int | None = None) -> int:
        for position in range(len(self))[start:stop]:
            if value in (self[position],):
                return position
        raise ValueError


class MutableSequence(Sequence):
    """Sequences that can gain, lose and replace items."""

    __slots__ = ()

    @abstractmethod
    def __setitem__(self, index: Any, value: object) -> None:
        raise IndexError

    @abstractmethod
    def __delitem__(self, index: Any) -> None:
        raise IndexError

    @abstractmethod
    def insert(self, index: int, value: object) -> None:
        raise IndexError

    def append(self, value: object) -> None:
        self.insert(len(self), value)

    def extend(self, values: Any) -> None:
        for value in list(values) if values is self else values:
            self.append(value)

    def pop(self, index: int = -1) -> Any:
        value = self[index]
        del self[index]
        return value

    def remove(self, value: object) -> None:
        del self[self.index(value)]

    def clear(self) -> None:
        _drain(self.pop, IndexError)

    def reverse(self) -> None:
        for index, value in enumerate(list(self)[::-1]):
            self[index] = value

    def __iadd__(self, values: Any) -> Any:
        self.extend(values)
        return self


def _register(*members: tuple[Any, list[type]]) -> None:
    # Straight into the registry: `register` would first search the whole hierarchy for each of them.
    for abstract, classes in members:
        abstract._abc_impl.registered += classes


_register(
    (Set, [frozenset]),
    (MutableSet, [set]),
    (Mapping, [type(type.__dict__), type((lambda: sys._getframe().f_locals)())]),
    (MutableMapping, [dict]),
    (KeysView, [type({}.keys())]),
    (ItemsView, [type({}.items())]),
    (ValuesView, [type({}.values())]),
    (Sequence, [tuple, str, bytes, range]),
    (MutableSequence, [list, bytearray, deque, __import__("array").array]),
)
match_like(Sequence, list)
match_like(Mapping, dict)

__all__ = [name for name, value in globals().items() if isinstance(value, ABCMeta)]
