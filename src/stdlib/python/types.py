"""Names for the built-in types that are not in `builtins`, and class creation from a function."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Sample:
    __slots__ = ("slot",)

    def method(self) -> Any:
        yield lambda: self


def _traceback() -> Any:
    try:
        raise ValueError
    except ValueError as error:
        return error.__traceback__


NoneType = type(None)
EllipsisType = type(...)
NotImplementedType = type(NotImplemented)
FunctionType = LambdaType = type(_traceback)
CodeType = type(_traceback.__code__)
CellType = type(next(_Sample().method()).__closure__[0])
MethodType = type(_Sample().method)
GeneratorType = type(_Sample().method())
BuiltinFunctionType = BuiltinMethodType = type(len)
MethodDescriptorType = type(str.join)
WrapperDescriptorType = type(object.__init__)
MethodWrapperType = type(object().__str__)
ClassMethodDescriptorType = type(dict.__dict__["fromkeys"])
GetSetDescriptorType = type(FunctionType.__dict__["__code__"])
MemberDescriptorType = type(_Sample.__dict__["slot"])
ModuleType = type(sys)
TracebackType = type(_traceback())
FrameType = type(sys._getframe())
MappingProxyType = type(type.__dict__)
SimpleNamespace = type(sys.implementation)
GenericAlias = type(list[int])
UnionType = type(int | str)


def resolve_bases(bases: Any) -> Any:
    """Replace each base that is not a class by its `__mro_entries__`."""
    resolved: list[Any] = []
    for base in bases:
        stands_in = not isinstance(base, type) and hasattr(base, "__mro_entries__")
        resolved += base.__mro_entries__(bases) if stands_in else [base]
    return bases if resolved == list(bases) else tuple(resolved)


def prepare_class(name: str, bases: tuple[Any, ...] = (), kwds: Any = None) -> tuple[Any, Any, dict[str, Any]]:
    """Return the metaclass, the empty namespace and the other options of a class statement."""
    options = dict(kwds or ())
    metaclass = options.pop("metaclass", type)
    for rival in map(type, bases) if isinstance(metaclass, type) else ():
        if issubclass(rival, metaclass):
            metaclass = rival
    namespace = metaclass.__prepare__(name, bases, **options) if hasattr(metaclass, "__prepare__") else {}
    return metaclass, namespace, options


def new_class(name: str, bases: Any = (), kwds: Any = None, exec_body: Any = None) -> Any:
    """Do what a class statement does. `exec_body` is called to fill the namespace."""
    real_bases = resolve_bases(bases)
    metaclass, namespace, options = prepare_class(name, real_bases, kwds)
    if exec_body is not None:
        exec_body(namespace)
    if real_bases is not bases:
        namespace["__orig_bases__"] = bases
    return metaclass(name, real_bases, namespace, **options)


def get_original_bases(cls: type, /) -> tuple[Any, ...]:
    """Return the bases of a class as they were written."""
    if not isinstance(cls, type):
        raise TypeError(f"Expected an instance of type, not {type(cls).__name__!r}")
    return cls.__dict__.get("__orig_bases__", cls.__bases__)


__all__ = [name for name in globals() if not name.startswith("_") and name not in ("sys", "TYPE_CHECKING")]
