"""The ways in which the standard library makes enumerations of its constants."""

import sys
from enum import Enum, EnumType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def global_enum_repr(self: Any) -> str:
    """Show a member as an attribute of its module."""
    module = type(self).__module__.rpartition(".")[2]
    return "|".join(f"{module}.{name}" for name in self._name_.split("|")) if self._name_ else repr(self._value_)


def global_enum(cls: Any) -> Any:
    """Decorate an enumeration to make its members attributes of its module."""
    cls.__repr__ = global_enum_repr
    vars(sys.modules[cls.__module__]).update(cls.__members__)
    return cls


def convert(base: Any, name: str, module: str, is_member: Callable[[str], bool], source: Any = None) -> Any:
    """Replace some constants of a module by the members of a new enumeration."""
    home = vars(sys.modules[module])
    constants = sorted((value, key) for key, value in (vars(source) if source else home).items() if is_member(key))
    made = base(name, [(key, value) for value, key in constants], module=module)
    home.update(made.__members__, **{name: made})
    return made


def _simple_enum(base: Any = Enum, **options: Any) -> Callable[[type], Any]:
    """Return a decorator that makes a plain class into an enumeration."""

    def rebuild(plain: type) -> Any:
        body = EnumType.__prepare__(plain.__name__, (base,))
        for name, value in vars(plain).items():
            if name not in ("__dict__", "__weakref__"):
                body[name] = value
        return EnumType(plain.__name__, (base,), body, **options)

    return rebuild
