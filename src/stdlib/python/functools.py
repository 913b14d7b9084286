"""Functions that make or adapt other functions."""

from _functools import Placeholder, _lru_cache_wrapper, cmp_to_key, partial, reduce

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

__all__ = [  # noqa: F822
    "WRAPPER_ASSIGNMENTS", "WRAPPER_UPDATES", "Placeholder", "cache", "cached_property", "cmp_to_key", "lru_cache",
    "partial", "partialmethod", "reduce", "singledispatch", "singledispatchmethod", "total_ordering", "update_wrapper",
    "wraps",
]  # fmt: skip

WRAPPER_ASSIGNMENTS = ("__module__", "__name__", "__qualname__", "__doc__", "__annotate__", "__type_params__")
WRAPPER_UPDATES = ("__dict__",)
_ABSENT = object()

_LAZY = "_CacheInfo partialmethod singledispatch singledispatchmethod"


def __getattr__(name: str) -> Any:
    import _lazy

    return _lazy.parts(__name__, {"_dispatch": _LAZY})(name)


def __dir__() -> list[str]:
    return [*{*globals(), *_LAZY.split()}]


def update_wrapper(
    wrapper: Any, wrapped: Any, assigned: Iterable[str] = WRAPPER_ASSIGNMENTS, updated: Iterable[str] = WRAPPER_UPDATES
) -> Any:
    """Give `wrapper` the name, documentation and attributes of `wrapped`, and return it."""
    for name in assigned:
        if (value := getattr(wrapped, name, _ABSENT)) is not _ABSENT:
            setattr(wrapper, name, value)
    for name in updated:
        getattr(wrapper, name).update(getattr(wrapped, name, ()))
    wrapper.__wrapped__ = wrapped
    return wrapper


def wraps(wrapped: Any, assigned: Iterable[str] = WRAPPER_ASSIGNMENTS, updated: Iterable[str] = WRAPPER_UPDATES) -> Any:
    """Return `update_wrapper` as a decorator."""
    return lambda wrapper: update_wrapper(wrapper, wrapped, assigned, updated)


def _cache_info(*figures: int | None) -> Any:
    return __getattr__("_CacheInfo")(*figures)


def lru_cache(maxsize: Any = 128, typed: bool = False) -> Any:
    """Decorate a function to remember its last `maxsize` results, or all of them for `None`.

    With `typed`, equal arguments of different types are remembered apart.
    """
    if isinstance(maxsize, int):
        maxsize = max(maxsize, 0)
    elif callable(maxsize) and isinstance(typed, bool):
        return lru_cache(128, typed)(maxsize)
    elif maxsize is not None:
        raise TypeError("Expected first argument to be an integer, a callable, or None")

    def decorate(function: Any) -> Any:
        cached: Any = _lru_cache_wrapper(function, maxsize, typed, _cache_info)
        cached.cache_parameters = lambda: {"maxsize": maxsize, "typed": typed}
        return update_wrapper(cached, function)

    return decorate


def cache(user_function: Any, /) -> Any:
    """Decorate a function to remember all of its results."""
    return lru_cache(None)(user_function)


def _derived_comparison(name: str, known: str) -> Any:
    """Build the comparison method `name` from the method `known` and `==`."""
    opposite = name[2] != known[2]
    true_when_equal = name[3] == "e"
    # Whether `known`, negated if it points the other way, already has the right answer for equal values.
    exact = (known[3] == "e") ^ opposite == true_when_equal

    def compare(self: object, other: object) -> Any:
        answer = getattr(type(self), known)(self, other)
        if answer is NotImplemented:
            return answer
        if opposite:
            answer = not answer
        if exact:
            return answer
        return answer or self == other if true_when_equal else answer and self != other

    compare.__name__ = name
    return compare


def total_ordering(cls: type) -> type:
    """Decorate a class that has one of `<`, `<=`, `>` and `>=` to supply the others."""
    names = ("__lt__", "__le__", "__gt__", "__ge__")
    defined = [name for name in names if getattr(cls, name) is not getattr(object, name)]
    if not defined:
        raise ValueError("must define at least one ordering operation: < > <= >=")
    for name in names:
        if name not in defined:
            setattr(cls, name, _derived_comparison(name, defined[0]))
    return cls


class cached_property:
    """A property that is computed once and then kept as an ordinary attribute of the instance."""

    __class_getitem__: Any = classmethod(type(list[int]))

    def __init__(self, func: Any) -> None:
        self.func, self.__doc__, self.__module__ = func, func.__doc__, func.__module__
        self.attrname: str | None = None

    def __set_name__(self, owner: type, name: str) -> None:
        if self.attrname not in (None, name):
            raise TypeError(
                f"Cannot assign the same cached_property to two different names ({self.attrname!r} and {name!r})."
            )
        self.attrname = name

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        if instance is None:
            return self
        name = self.attrname
        if name is None:
            raise TypeError("Cannot use cached_property instance without calling __set_name__ on it.")
        if not hasattr(instance, "__dict__"):
            raise TypeError(
                f"No '__dict__' attribute on {type(instance).__name__!r} instance to cache {name!r} property."
            )
        if name not in instance.__dict__:
            instance.__dict__[name] = self.func(instance)
        return instance.__dict__[name]
