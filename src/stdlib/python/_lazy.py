"""Keeps the rarely used parts of a library module uncompiled until a script names one."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def parts(module: str, homes: dict[str, str]) -> Callable[[str], Any]:
    """Return a `__getattr__` for `module`. `homes` maps other modules to the names to fetch from them."""

    def fetch(name: str) -> Any:
        for home, names in homes.items():
            if name in names.split():
                __import__(home)
                value = getattr(sys.modules[home], name)
                setattr(sys.modules[module], name, value)
                return value
        raise AttributeError(f"module {module!r} has no attribute {name!r}", name=name, obj=sys.modules[module])

    return fetch


def claim(module: str, *definitions: Any) -> None:
    """Make classes and functions report the public `module` as their home."""
    for definition in definitions:
        definition.__module__ = module
