"""The `Counter` of `collections`."""

from _collections import _count_elements

from _lazy import claim

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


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


claim("collections", Counter)
