"""What the built-in `help` prints."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_INTRODUCTION = """\
help(thing) describes a function, a class, a module or any other object.
help("name") imports a module and describes it. dir(thing) lists its attributes."""
_VARIABLE_POSITIONAL, _VARIABLE_KEYWORD = 0x04, 0x08


def _signature(function: Any) -> str:
    function = getattr(function, "__wrapped__", function)
    if not hasattr(function, "__code__"):
        text = getattr(function, "__text_signature__", None) or "(...)"
        return "(" + text[1:].removeprefix("$self").removeprefix("$type").removeprefix(", /").removeprefix(", ")
    code = function.__code__
    names = list(code.co_varnames)
    named = code.co_argcount + code.co_kwonlyargcount
    defaults = dict(zip(reversed(names[: code.co_argcount]), reversed(function.__defaults__ or ()), strict=False))
    defaults |= function.__kwdefaults__ or {}
    parts = [f"{name}={defaults[name]!r}" if name in defaults else name for name in names[:named]]
    rest = iter(names[named:])
    if code.co_flags & _VARIABLE_POSITIONAL:
        parts.insert(code.co_argcount, "*" + next(rest))
    elif code.co_kwonlyargcount:
        parts.insert(code.co_argcount, "*")
    if code.co_posonlyargcount:
        parts.insert(code.co_posonlyargcount, "/")
    if code.co_flags & _VARIABLE_KEYWORD:
        parts.append("**" + next(rest))
    return f"({', '.join(parts)})"


def _indented(text: str) -> str:
    return "\n".join(("    " + line).rstrip() for line in text.splitlines())


def _entry(name: str, thing: Any) -> str:
    """A heading, and under it the docstring or the value."""
    if isinstance(thing, type):
        heading = f"class {name}({', '.join(base.__name__ for base in thing.__bases__)})"
    elif isinstance(thing, type(__import__("sys"))):
        heading = f"module {name}"
    elif callable(thing):
        heading = name + _signature(thing)
    elif hasattr(thing, "__get__"):
        heading = name
    else:
        return f"{name} = {thing!r:.100}"
    doc = thing.__doc__
    return f"{heading}\n{_indented(doc.strip())}" if isinstance(doc, str) and doc.strip() else heading


def _members(thing: Any) -> list[str]:
    names = getattr(thing, "__all__", None) or [name for name in dir(thing) if not name.startswith("_")]
    if isinstance(thing, type):
        names = [name for name in ("__new__", "__init__") if name in vars(thing)] + names
    return [_indented(_entry(name, getattr(thing, name))) for name in names if hasattr(thing, name)]


def show(*things: Any) -> None:
    if not things:
        print(_INTRODUCTION)
    for thing in things:
        if isinstance(thing, str):
            builtins = __import__("builtins")
            thing = getattr(builtins, thing, None) or __import__(thing, fromlist=["*"])
        has_members = isinstance(thing, (type, type(__import__("sys"))))
        if not has_members and not hasattr(thing, "__name__"):
            thing, has_members = type(thing), True
        print(_entry(thing.__name__, thing), *(_members(thing) if has_members else ()), sep="\n\n")
