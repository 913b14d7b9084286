"""The containers of `collections` that keep their contents in other containers."""

from collections.abc import Mapping, MutableMapping, MutableSequence, Sequence

import _lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any


class ChainMap(MutableMapping):
    """One view of several mappings. Reads try each in turn, and writes go to the first."""

    _being_shown = False

    def __init__(self, *maps: Any) -> None:
        self.maps = [*maps] if maps else [{}]

    def __getitem__(self, key: object) -> Any:
        for layer in self.maps:
            try:
                return layer[key]
            except KeyError:
                continue
        return self.__missing__(key)

    def __missing__(self, key: object) -> Any:
        raise KeyError(key)

    def __contains__(self, key: object) -> bool:
        return any(key in layer for layer in self.maps)

    def get(self, key: object, default: Any = None) -> Any:
        return self[key] if key in self else default

    def __iter__(self) -> Iterator[Any]:
        return iter({key: None for layer in self.maps[::-1] for key in layer})

    def __len__(self) -> int:
        return len({key for layer in self.maps for key in layer})

    def __bool__(self) -> bool:
        return any(self.maps)

    def __repr__(self) -> str:
        if self._being_shown:
            return "..."
        self._being_shown = True
        try:
            return f"{type(self).__name__}({repr(self.maps)[1:-1]})"
        finally:
            del self._being_shown

    def __setitem__(self, key: object, value: object) -> None:
        self.maps[0][key] = value

    def __delitem__(self, key: object) -> None:
        self.pop(key)

    def pop(self, key: object, *default: Any) -> Any:
        if not default and key not in self.maps[0]:
            raise KeyError(f"Key not found in the first mapping: {key!r}")
        return self.maps[0].pop(key, *default)

    def popitem(self) -> tuple[Any, Any]:
        if not self.maps[0]:
            raise KeyError("No keys found in the first mapping.")
        return self.maps[0].popitem()

    def clear(self) -> None:
        self.maps[0].clear()

    @classmethod
    def fromkeys(cls, iterable: Iterable[Any], value: object = None, /) -> ChainMap:
        """Make a chain of one dict in which every key has `value`."""
        return cls(dict.fromkeys(iterable, value))

    def new_child(self, m: Any = None, **entries: Any) -> ChainMap:
        """Return a chain with `m`, or a new dict, in front of these mappings."""
        front = {} if m is None else m
        if entries:
            front.update(entries)
        return type(self)(front, *self.maps)

    @property
    def parents(self) -> ChainMap:
        """The chain without its first mapping."""
        return type(self)(*self.maps[1:])

    def copy(self) -> ChainMap:
        """Copy the first mapping and share the others."""
        first, *others = self.maps
        return type(self)(first.copy(), *others)

    __copy__ = copy

    def __ior__(self, other: Any) -> Any:
        self.maps[0].update(other)
        return self

    def __or__(self, other: Any) -> Any:
        return self.copy().__ior__(other) if isinstance(other, Mapping) else NotImplemented

    def __ror__(self, other: object) -> Any:
        return type(self)({**other, **self}) if isinstance(other, Mapping) else NotImplemented


class _Wrapper:
    """What the three `User` classes share: the wrapped container is the attribute `data`."""

    data: Any

    def __len__(self) -> int:
        return len(self.data)

    def __repr__(self) -> str:
        return repr(self.data)

    def __contains__(self, item: object) -> bool:
        return item in self.data

    def __copy__(self) -> Any:
        twin = type(self).__new__(type(self))
        twin.__dict__.update(self.__dict__, data=type(self.data)(self.data))
        return twin


class UserDict(_Wrapper, MutableMapping):
    """A dict to derive from, in which every method goes through the few that a subclass overrides."""

    def __init__(self, source: Any = None, /, **entries: Any) -> None:
        self.data = {}
        if source is not None or entries:
            self.update(() if source is None else source, **entries)

    def __getitem__(self, key: object) -> Any:
        if key not in self.data and (missing := getattr(type(self), "__missing__", None)):
            return missing(self, key)
        return self.data[key]

    def __setitem__(self, key: object, item: object) -> None:
        self.data[key] = item

    def __delitem__(self, key: object) -> None:
        del self.data[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.data)

    def get(self, key: object, default: Any = None) -> Any:
        return self[key] if key in self else default

    def copy(self) -> UserDict:
        """Return a shallow copy."""
        return self.__copy__()

    @classmethod
    def fromkeys(cls, iterable: Iterable[Any], value: object = None) -> UserDict:
        """Make an instance in which every key has `value`."""
        made = cls()
        made.update((key, value) for key in iterable)
        return made

    def __or__(self, other: Any) -> Any:
        return type(self)(self.data | _bare(other)) if isinstance(other, (dict, UserDict)) else NotImplemented

    def __ror__(self, other: Any) -> Any:
        return type(self)(_bare(other) | self.data) if isinstance(other, (dict, UserDict)) else NotImplemented

    def __ior__(self, other: Any) -> UserDict:
        self.data.update(_bare(other))
        return self


class UserList(_Wrapper, MutableSequence):
    """A list to derive from. Operations that make a new list make an instance of the subclass."""

    def __init__(self, initlist: Any = None) -> None:
        self.data = [] if initlist is None else list(_bare(initlist))

    def __getitem__(self, i: Any) -> Any:
        return type(self)(self.data[i]) if isinstance(i, slice) else self.data[i]

    def __setitem__(self, i: Any, item: Any) -> None:
        self.data[i] = item

    def __delitem__(self, i: Any) -> None:
        del self.data[i]

    def insert(self, i: int, item: object) -> None:
        self.data.insert(i, item)

    def __eq__(self, other: object) -> bool:
        return self.data == _bare(other)

    def __add__(self, other: Iterable[Any]) -> UserList:
        return type(self)([*self.data, *other])

    def __radd__(self, other: Iterable[Any]) -> UserList:
        return type(self)([*other, *self.data])

    def __iadd__(self, other: Iterable[Any]) -> UserList:
        self.data += _bare(other)
        return self

    def __imul__(self, n: int) -> UserList:
        self.data *= n
        return self

    def extend(self, other: Iterable[Any]) -> None:
        self.data.extend(_bare(other))

    def copy(self) -> UserList:
        """Return a shallow copy."""
        return type(self)(self)


class UserString(_Wrapper, Sequence):
    """A string to derive from. Methods that make a new string make an instance of the subclass."""

    maketrans = str.maketrans

    def __init__(self, seq: object) -> None:
        self.data = seq if isinstance(seq, str) else str(seq)

    def __getitem__(self, index: Any) -> Any:
        return type(self)(self.data[index])

    def __contains__(self, part: object) -> bool:
        return _bare(part) in self.data

    def __eq__(self, other: object) -> bool:
        return self.data == _bare(other)

    def __hash__(self) -> int:
        return hash(self.data)

    def __str__(self) -> str:
        return str(self.data)

    def __int__(self) -> int:
        return int(self.data)

    def __float__(self) -> float:
        return float(self.data)

    def __complex__(self) -> complex:
        return complex(self.data)

    def __add__(self, other: object) -> UserString:
        return type(self)(self.data + str(other))

    def __radd__(self, other: object) -> UserString:
        return type(self)(str(other) + self.data)

    def __rmod__(self, template: object) -> UserString:
        return type(self)(str(template) % self)


def _bare(value: Any) -> Any:
    return value.data if isinstance(value, _Wrapper) else value


def _forward(cls: type, names: str, *, unwrap: bool = True, rewrap: bool = False) -> None:
    """Give `cls` methods that call those of `data`, unwrapping their arguments or wrapping their result."""

    def forwarder(name: str) -> Any:
        def method(self: Any, /, *args: Any, **options: Any) -> Any:
            result = getattr(self.data, name)(*(map(_bare, args) if unwrap else args), **options)
            return type(self)(result) if rewrap else result

        method.__name__, method.__qualname__ = name, f"{cls.__name__}.{name}"
        return method

    for name in names.split():
        setattr(cls, name, forwarder(name))


_forward(UserList, "append clear count index pop remove reverse sort", unwrap=False)
_forward(UserList, "__lt__ __le__ __gt__ __ge__")
_forward(UserList, "__mul__ __rmul__", rewrap=True)
_forward(
    UserString,
    """__lt__ __le__ __gt__ __ge__ __getnewargs__ count encode endswith find format format_map index isalnum isalpha
    isascii isdecimal isdigit isidentifier islower isnumeric isprintable isspace istitle isupper join partition rfind
    rindex rpartition rsplit split splitlines startswith""",
)
_forward(
    UserString,
    """__mod__ __mul__ __rmul__ capitalize casefold center expandtabs ljust lower lstrip removeprefix removesuffix
    replace rjust rstrip strip swapcase title translate upper zfill""",
    rewrap=True,
)
_lazy.claim("collections", ChainMap, UserDict, UserList, UserString)
