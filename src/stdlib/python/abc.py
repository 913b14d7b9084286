"""Abstract base classes: methods that a subclass must supply, and membership by registration."""

from _abc import match_like

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_registrations = 0


class _Membership:
    """The classes registered with one abstract class, and the answers that it has given so far."""

    __slots__ = ("accepted", "refused", "refused_at", "registered")

    def __init__(self) -> None:
        self.registered: list[type] = []
        self.accepted: set[type] = set()
        self.refused: set[type] = set()
        self.refused_at = _registrations  # A registration anywhere may turn a refusal into a yes.


def _is_abstract(member: object) -> bool:
    return getattr(member, "__isabstractmethod__", False)


def update_abstractmethods(cls: Any) -> Any:
    """Work out anew which abstract methods `cls` still lacks, and return it."""
    if issubclass(type(cls), ABCMeta):
        lacking = {name for name, member in cls.__dict__.items() if _is_abstract(member)}
        for base in cls.__bases__:
            for name in getattr(base, "__abstractmethods__", ()):
                if _is_abstract(getattr(cls, name, None)):
                    lacking.add(name)
        cls.__abstractmethods__ = frozenset(lacking)
    return cls


class ABCMeta(type):
    """The metaclass of abstract base classes."""

    _abc_impl: _Membership

    def __new__(mcls, name: str, bases: tuple[type, ...], namespace: dict[str, Any], /, **options: Any) -> Any:
        cls = super().__new__(mcls, name, bases, namespace, **options)
        cls._abc_impl = _Membership()
        return update_abstractmethods(cls)

    def register(cls: Any, subclass: type) -> type:
        """Count `subclass` as a subclass, although it inherits nothing. Works as a decorator."""
        global _registrations
        if not isinstance(subclass, type):
            raise TypeError("Can only register classes")
        if not issubclass(subclass, cls):
            if issubclass(cls, subclass):
                raise RuntimeError("Refusing to create an inheritance cycle")
            cls._abc_impl.registered.append(subclass)
            _registrations += 1
            match_like(subclass, cls)
        return subclass

    def __instancecheck__(cls, instance: object) -> bool:
        claimed = instance.__class__
        if claimed in cls._abc_impl.accepted or cls.__subclasscheck__(claimed):
            return True
        return type(instance) is not claimed and cls.__subclasscheck__(type(instance))

    def __subclasscheck__(cls, subclass: type) -> bool:
        if not isinstance(subclass, type):
            raise TypeError("issubclass() arg 1 must be a class")
        known = cls._abc_impl
        if subclass in known.accepted:
            return True
        if known.refused_at != _registrations:
            known.refused, known.refused_at = set(), _registrations
        elif subclass in known.refused:
            return False
        verdict = _belongs(subclass, cls)
        (known.accepted if verdict else known.refused).add(subclass)
        return verdict


def _belongs(candidate: type, cls: Any) -> bool:
    verdict = cls.__subclasshook__(candidate)
    if verdict is not NotImplemented:
        return bool(verdict)
    if cls in candidate.__mro__ or issubclass(candidate, tuple(cls._abc_impl.registered)):
        return True
    children = cls.__subclasses__()
    if not isinstance(children, list):
        raise TypeError("__subclasses__() must return a list")
    return issubclass(candidate, tuple(children))


class ABC(metaclass=ABCMeta):
    """Derive from this to get `ABCMeta` without naming it."""

    __slots__ = ()


def abstractmethod(funcobj: Any) -> Any:
    """Mark a method that a subclass must override before it can have instances."""
    funcobj.__isabstractmethod__ = True
    return funcobj


def get_cache_token() -> int:
    """Return a value that changes whenever any abstract class registers a subclass."""
    return _registrations


class abstractproperty(property):
    """The old spelling of `property` over `abstractmethod`."""

    __isabstractmethod__ = True


class abstractclassmethod(classmethod):
    """The old spelling of `classmethod` over `abstractmethod`."""

    def __init__(self, callable: Any) -> None:
        super().__init__(abstractmethod(callable))


class abstractstaticmethod(staticmethod):
    """The old spelling of `staticmethod` over `abstractmethod`."""

    def __init__(self, callable: Any) -> None:
        super().__init__(abstractmethod(callable))
