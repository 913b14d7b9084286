"""What the standard library takes from here: the classes of `collections.abc`, which load when one is first named."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _check_methods(candidate: type, *methods: str) -> Any:
    """Return `True` if the class supplies all of `methods`, and else `NotImplemented`."""

    def supplies(method: str) -> bool:
        return next((base.__dict__[method] for base in candidate.__mro__ if method in base.__dict__), None) is not None

    return all(map(supplies, methods)) or NotImplemented


def __getattr__(name: str) -> Any:
    if name == "__path__":  # `from ... import` asks for this.
        raise AttributeError(name)
    import collections.abc

    return getattr(collections.abc, name)
