"""Reads the annotations of a class while it is being made, when they may name things that do not exist yet."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_Union: Any = type(int | str)


def type_text(hint: Any) -> str:
    """Return a type hint as it would be written in source."""
    if hint is ...:
        return "..."
    if isinstance(hint, list):
        return f"[{', '.join(map(type_text, hint))}]"
    if isinstance(hint, type):
        return hint.__qualname__ if hint.__module__ == "builtins" else f"{hint.__module__}.{hint.__qualname__}"
    return repr(hint)


class ForwardRef:
    """A type that is known only by its source text so far."""

    __module__ = "typing"

    def __init__(self, arg: str) -> None:
        if not isinstance(arg, str):
            raise TypeError(f"Forward reference must be a string -- got {arg!r}")
        self.__forward_arg__ = arg

    def __repr__(self) -> str:
        return f"ForwardRef({self.__forward_arg__!r})"

    def __eq__(self, other: object) -> bool:
        return self.__forward_arg__ == other.__forward_arg__ if isinstance(other, ForwardRef) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.__forward_arg__)

    def __or__(self, other: object) -> Any:
        return _Union[self, other]

    def __ror__(self, other: object) -> Any:
        return _Union[other, self]


class _Undefined(ForwardRef):
    """Stands for an undefined name inside an annotation, and records what is done to it."""

    def __getattr__(self, name: str) -> _Undefined:
        if name.startswith("_"):
            raise AttributeError(name)
        return _Undefined(f"{self.__forward_arg__}.{name}")

    def __getitem__(self, args: Any) -> _Undefined:
        hints = args if isinstance(args, tuple) else (args,)
        shown = [hint.__forward_arg__ if isinstance(hint, ForwardRef) else type_text(hint) for hint in hints]
        return _Undefined(f"{self.__forward_arg__}[{', '.join(shown)}]")


def _filled(cell: Any, name: str) -> Any:
    try:
        return type(cell)(cell.cell_contents)
    except ValueError:
        return type(cell)(_Undefined(name))


def _evaluate(annotate: Any) -> dict[str, Any]:
    """Call an `__annotate__` function, defining a stand-in for each name that it misses until it succeeds."""
    try:
        return annotate(1)
    except NameError:
        code, names = annotate.__code__, dict(annotate.__globals__)
    cells = tuple(map(_filled, annotate.__closure__ or (), code.co_freevars))
    while True:
        try:
            return type(annotate)(code, names, closure=cells)(1)
        except NameError as error:
            if error.name is None or error.name in names:
                raise
            names[error.name] = _Undefined(error.name)


def of_namespace(namespace: Any) -> dict[str, Any]:
    """Return the annotations that a class body wrote into `namespace`, which may be the `__dict__` of the class."""
    for key in "__annotations__", "__annotations_cache__":
        if isinstance(namespace.get(key), dict):
            return namespace[key]
    annotate = namespace.get("__annotate_func__") or namespace.get("__annotate__")
    return _evaluate(annotate) if annotate else {}
