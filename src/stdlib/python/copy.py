"""Shallow and deep copies of any object."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ["Error", "copy", "deepcopy", "replace"]


class Error(Exception):
    """An object that cannot be copied."""


error = Error


def _sample() -> None:
    pass


_Method: Any = type(_sample.__get__(0))
# Types whose instances are their own copies.
_SHARED = {
    int, float, bool, complex, str, bytes, range, type, property,
    *map(type, (None, ..., NotImplemented, len, _sample, _sample.__code__)),
}  # fmt: skip


def copy(x: Any) -> Any:
    """Return a new object with the same contents as `x`."""
    cls = type(x)
    if cls in (list, dict, set, bytearray):
        return x.copy()
    if cls in _SHARED or cls in (tuple, frozenset, slice, super) or isinstance(x, type):
        return x
    if own := getattr(cls, "__copy__", None):
        return own(x)
    return _rebuild(x, None)


def deepcopy(x: Any, memo: dict[int, Any] | None = None) -> Any:
    """Return a copy of `x` and of all that it holds. `memo` maps the ids of objects to their copies so far."""
    cls = type(x)
    if cls in _SHARED:
        return x
    if memo is None:
        memo = {}
    key = id(x)
    if key in memo:
        return memo[key]
    twin: Any
    if cls is list:
        memo[key] = twin = []
        twin += [item if type(item) in _SHARED else deepcopy(item, memo) for item in x]
    elif cls is dict:
        memo[key] = twin = {}
        for name, item in x.items():
            twin[deepcopy(name, memo)] = deepcopy(item, memo)
    elif cls is tuple:
        items = [deepcopy(item, memo) for item in x]
        # A tuple that reaches itself was copied while its items were.
        twin = memo.get(key, x if all(new is old for new, old in zip(items, x)) else tuple(items))
    elif cls is _Method:
        twin = _Method(x.__func__, deepcopy(x.__self__, memo))
    elif isinstance(x, type):
        twin = x
    elif own := getattr(x, "__deepcopy__", None):
        twin = own(memo)
    else:
        twin = _rebuild(x, memo)
    if twin is not x:
        memo[key] = twin
        memo.setdefault(id(memo), []).append(x)  # Were it freed, its id could be given to another object.
    return twin


def _rebuild(original: Any, memo: dict[int, Any] | None) -> Any:
    """Copy through `__reduce_ex__`: deeply if there is a `memo`."""
    if describe := getattr(original, "__reduce_ex__", None):
        recipe = describe(4)
    elif describe := getattr(original, "__reduce__", None):
        recipe = describe()
    else:
        raise Error(f"un({'shallow' if memo is None else 'deep'})copyable object of type {type(original)}")
    if isinstance(recipe, str):
        return original
    if not 2 <= len(recipe) <= 5:
        raise TypeError(f"__reduce__ must return 2 to 5 items for copying, not {len(recipe)}")
    make, args, state, items, entries = recipe + (None,) * (5 - len(recipe))

    def part(value: Any) -> Any:
        return value if memo is None else deepcopy(value, memo)

    twin = make(*map(part, args))
    if memo is not None:
        memo[id(original)] = twin
    if state is not None:
        _restore(twin, part(state))
    for item in items or ():
        twin.append(part(item))
    for key, value in entries or ():
        twin[part(key)] = part(value)
    return twin


def _restore(twin: Any, state: Any) -> None:
    if hasattr(twin, "__setstate__"):
        twin.__setstate__(state)
        return
    attributes, slots = state if isinstance(state, tuple) and len(state) == 2 else (state, None)
    if attributes:
        twin.__dict__.update(attributes)
    for name, value in (slots or {}).items():
        setattr(twin, name, value)


def replace(obj: Any, /, **changes: Any) -> Any:
    """Return a copy of a named tuple, a dataclass or the like with new values in some fields."""
    if not hasattr(type(obj), "__replace__"):
        raise TypeError(f"replace() does not support {type(obj).__name__} objects")
    return type(obj).__replace__(obj, **changes)
