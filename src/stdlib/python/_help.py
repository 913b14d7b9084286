"""What the built-in `help` prints."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_INTRODUCTION = """\
help(thing) describes a function, a class, a module or any other object.
help("name") imports a module and describes it. dir(thing) lists its attributes.
help("for") explains a keyword. "keywords", "topics" and "modules" list those."""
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


def _list_modules() -> None:
    """Unlike `pydoc`, it imports none of them."""
    import importlib.util
    import pkgutil
    import pydoc
    import shutil
    import sys

    names = {name for name in sys.stdlib_module_names if name in sys.modules or importlib.util.find_spec(name)}
    names |= {module.name for module in pkgutil.iter_modules()}
    public = sorted(name for name in names if name.isidentifier() and not name.startswith("_"))
    width = shutil.get_terminal_size().columns
    columns = max(1, width // (max(map(len, public)) + 1))
    pydoc.Helper(output=sys.stdout).list(public, columns, width)


def _show_named(name: str) -> None:
    import pydoc
    import sys

    manual = pydoc.Helper(output=sys.stdout)
    if name == "modules":
        _list_modules()
    elif name in {"keywords", "symbols", "topics", *manual.keywords, *manual.symbols, *manual.topics}:
        manual.help(name)
    elif (thing := pydoc.locate(name)) is not None:
        _show_thing(thing)
    else:
        print(f"There is no module, keyword or topic {name!r}. help(str) describes strings.")


def _show_thing(thing: Any) -> None:
    has_members = isinstance(thing, (type, type(__import__("sys"))))
    if not has_members and not hasattr(thing, "__name__"):
        thing, has_members = type(thing), True
    print(_entry(thing.__name__, thing), *(_members(thing) if has_members else ()), sep="\n\n")


def explain(name: str, variables: dict[str, Any]) -> None:
    """What the prompt prints for `name?`."""
    import keyword

    if keyword.iskeyword(name):
        return _show_named(name)
    thing = eval(compile(name, "<library>", "eval"), variables)
    print(_entry(name, thing))
    if isinstance(thing, type):
        for method in "__new__", "__init__":
            if method in vars(thing):
                print(_indented(_entry(method, getattr(thing, method))))
    elif not callable(thing) and not isinstance(thing, type(keyword)):
        print(_entry(type(thing).__name__, type(thing)))


def show(*things: Any) -> None:
    if not things:
        print(_INTRODUCTION)
    for thing in things:
        (_show_named if isinstance(thing, str) else _show_thing)(thing)
