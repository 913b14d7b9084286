"""How an ordinary object describes itself for copying: the bodies of `object.__reduce_ex__` and `__getstate__`."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_HEAP_TYPE = 1 << 9


def slot_names(cls: type) -> list[str]:
    """Return the attribute names of the slots in `cls` and its bases."""
    names = []
    for base in cls.__mro__:
        declared = base.__dict__.get("__slots__", ())
        owner = base.__name__.lstrip("_")
        for name in [declared] if isinstance(declared, str) else declared:
            if name not in ("__dict__", "__weakref__"):
                is_private = owner and name.startswith("__") and not name.endswith("__")
                names.append(f"_{owner}{name}" if is_private else name)
    return names


def getstate(obj: object) -> Any:
    """Return the attributes of `obj`: a dict, a pair of that and a dict of its slots, or `None`."""
    attributes = dict(getattr(obj, "__dict__", ())) or None
    slots = {name: getattr(obj, name) for name in slot_names(type(obj)) if hasattr(obj, name)}
    return (attributes, slots) if slots else attributes


def __newobj__(cls: Any, *args: Any) -> Any:
    return cls.__new__(cls, *args)


def __newobj_ex__(cls: Any, args: tuple[Any, ...], options: dict[str, Any]) -> Any:
    return cls.__new__(cls, *args, **options)


def _hides_contents(builtin: type) -> bool:
    return builtin not in (object, list, dict) and builtin.__getstate__ is object.__getstate__


def reduce_ex(obj: Any, protocol: int) -> Any:
    """Return how to make `obj` again: a function, its arguments, the state, the items and the entries."""
    cls: Any = type(obj)
    if cls.__reduce__ is not object.__reduce__:
        return obj.__reduce__()
    args, options = (), {}
    if hasattr(cls, "__getnewargs_ex__"):
        args, options = obj.__getnewargs_ex__()
    elif hasattr(cls, "__getnewargs__"):
        args = obj.__getnewargs__()
    elif _hides_contents(next(base for base in cls.__mro__ if not base.__flags__ & _HEAP_TYPE)):
        # Its contents lie in a built-in base that gives no way to read them.
        raise TypeError(f"cannot pickle {cls.__name__!r} object")
    recipe = (__newobj_ex__, (cls, args, options)) if options else (__newobj__, (cls, *args))
    items = iter(obj) if isinstance(obj, list) else None
    entries = iter(obj.items()) if isinstance(obj, dict) else None
    return *recipe, obj.__getstate__(), items, entries
