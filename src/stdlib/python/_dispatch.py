"""The rarely used parts of `functools`: dispatch on the type of an argument, and partial methods."""

from abc import ABCMeta, get_cache_token
from collections import namedtuple
from functools import partial, update_wrapper
from types import MappingProxyType, UnionType

import _lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_CacheInfo = namedtuple("CacheInfo", "hits misses maxsize currsize", module="functools")  # type: ignore[name-match]


def _closest(cls: type, registered: dict[type, Any]) -> type:
    """Pick the registered class that is nearest to `cls`.

    An abstract class that is not among the real bases ranks behind the last base that implements it, and behind
    every abstract class that is a real base.
    """

    def distance(candidate: type) -> float:
        if candidate in cls.__mro__:
            return cls.__mro__.index(candidate)
        bases = cls.__mro__[:-1] or (cls,)
        ahead = [index for index, base in enumerate(bases) if issubclass(base, candidate) or isinstance(base, ABCMeta)]
        return max(ahead, default=0) + 0.5

    fitting = [candidate for candidate in registered if issubclass(cls, candidate)]
    narrowest = [wide for wide in fitting if not any(wide in other.__mro__[1:] for other in fitting)]
    best, *others = sorted(narrowest, key=distance)
    if others and distance(best) == distance(others[0]):
        raise RuntimeError(f"Ambiguous dispatch: {best} or {others[0]}")
    return best


def _classes_in(hint: Any) -> tuple[type, ...]:
    """Return the classes that a class or a union of classes stands for, or nothing for any other hint."""
    members = hint.__args__ if isinstance(hint, UnionType) else (hint,)
    return members if all(isinstance(member, type) for member in members) else ()


def _annotated_classes(function: Any) -> tuple[type, ...]:
    from typing import get_type_hints

    if not getattr(function, "__annotate__", None) and not getattr(function, "__annotations__", None):
        raise TypeError(
            f"Invalid first argument to `register()`: {function!r}. "
            "Use either `@register(some_class)` or plain `@register` on an annotated function."
        )
    name, hint = next(iter(get_type_hints(function).items()))
    if classes := _classes_in(hint):
        return classes
    fault = "not all arguments are classes" if isinstance(hint, UnionType) else "is not a class"
    raise TypeError(f"Invalid annotation for {name!r}. {hint!r} {fault}.")


def singledispatch(func: Any) -> Any:
    """Decorate a function so that `register` can add variants for the type of its first argument."""
    variants: dict[type, Any] = {object: func}
    chosen: dict[type, Any] = {}
    chosen_at = get_cache_token()

    def dispatch(cls: type) -> Any:
        nonlocal chosen_at
        if chosen_at != get_cache_token():
            chosen_at = get_cache_token()
            chosen.clear()
        if cls not in chosen:
            chosen[cls] = variants[_closest(cls, variants)]
        return chosen[cls]

    def register(cls: Any, func: Any = None) -> Any:
        classes = _classes_in(cls)
        if func is None:
            if classes:
                return partial(register, cls)
            classes, func = _annotated_classes(cls), cls
        elif not classes:
            raise TypeError(f"Invalid first argument to `register()`. {cls!r} is not a class or union type.")
        variants.update(dict.fromkeys(classes, func))
        chosen.clear()
        return func

    def generic(*args: Any, **options: Any) -> Any:
        return dispatch(_first_class(func, args))(*args, **options)

    update_wrapper(generic, func)
    generic.__dict__.update(register=register, dispatch=dispatch, registry=MappingProxyType(variants))
    return generic


def _first_class(function: object, args: tuple[Any, ...]) -> type:
    if not args:
        name = getattr(function, "__name__", "singledispatch function")
        raise TypeError(f"{name} requires at least 1 positional argument")
    return args[0].__class__


class _MethodAdapter:
    """A descriptor around `func`, which is abstract if `func` is."""

    __class_getitem__: Any = classmethod(type(list[int]))

    def __init__(self, func: Any, complaint: str) -> None:
        if not (callable(func) or hasattr(func, "__get__")):
            raise TypeError(complaint)
        self.func = func

    @property
    def __isabstractmethod__(self) -> bool:
        return getattr(self.func, "__isabstractmethod__", False)


class singledispatchmethod(_MethodAdapter):
    """`singledispatch` for methods: it looks at the first argument after `self` or `cls`."""

    def __init__(self, func: Any) -> None:
        super().__init__(func, f"{func!r} is not callable or a descriptor")
        self.dispatcher = singledispatch(func)

    def register(self, cls: Any, method: Any = None) -> Any:
        """Add the variant for `cls`, or for the class in the first annotation."""
        return self.dispatcher.register(cls, method)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        def bound(*args: Any, **options: Any) -> Any:
            variant = self.dispatcher.dispatch(_first_class(self.func, args))
            return variant.__get__(instance, owner)(*args, **options)

        update_wrapper(bound, getattr(self.func, "__func__", self.func))
        bound.__dict__.update(register=self.register, __isabstractmethod__=self.__isabstractmethod__)
        return bound


class partialmethod(_MethodAdapter):
    """A method with some of the arguments after `self` already given."""

    args: tuple[Any, ...]
    keywords: dict[str, Any]

    def __init__(self, func: Any, /, *args: Any, **keywords: Any) -> None:
        if isinstance(func, partialmethod):
            func, args, keywords = func.func, func.args + args, func.keywords | keywords
        super().__init__(func, f"the first argument {func!r} must be a callable or a descriptor")
        self.args, self.keywords = args, keywords

    def __repr__(self) -> str:
        shown = [*map(repr, (self.func, *self.args)), *(f"{name}={value!r}" for name, value in self.keywords.items())]
        return f"{type(self).__module__}.{type(self).__qualname__}({', '.join(shown)})"

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        target = self.func.__get__(instance, owner) if hasattr(self.func, "__get__") else self.func
        if target is not self.func:
            bound = partial(target, *self.args, **self.keywords)
            if hasattr(target, "__self__"):
                bound.__dict__["__self__"] = target.__self__
            return bound

        def method(receiver: object, /, *args: Any, **keywords: Any) -> Any:
            return target(receiver, *self.args, *args, **self.keywords | keywords)

        method.__dict__["__isabstractmethod__"] = self.__isabstractmethod__
        return method.__get__(instance, owner)


_lazy.claim("functools", partialmethod, singledispatch, singledispatchmethod)
