"""Helpers for the `with` statement."""

import sys
from abc import ABC, abstractmethod
from functools import partial, wraps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = [
    "AbstractContextManager", "ContextDecorator", "ExitStack", "chdir", "closing", "contextmanager", "nullcontext",
    "redirect_stderr", "redirect_stdout", "suppress",
]  # fmt: skip


class AbstractContextManager(ABC):
    """Things that `with` accepts. Entering gives the manager itself unless a subclass says otherwise."""

    __slots__ = ()
    __class_getitem__: Any = classmethod(type(list[int]))

    def __enter__(self) -> Any:
        return self

    @abstractmethod
    def __exit__(self, kind: Any, error: Any, traceback: Any) -> Any:
        return None

    @classmethod
    def __subclasshook__(cls, other: type) -> Any:
        fits = getattr(other, "__enter__", None) and getattr(other, "__exit__", None)
        return True if fits and cls is AbstractContextManager else NotImplemented


class ContextDecorator:
    """A base that lets a context manager also decorate a function, and so surround each call."""

    def _recreate_cm(self) -> Any:
        return self

    def __call__(self, func: Any) -> Any:
        @wraps(func)
        def managed(*args: Any, **options: Any) -> Any:
            with self._recreate_cm():
                return func(*args, **options)

        return managed


class _GeneratorContextManager(AbstractContextManager, ContextDecorator):
    """Runs a generator up to its `yield` on entry, and to its end on exit."""

    def __init__(self, func: Any, args: tuple[Any, ...], options: dict[str, Any]) -> None:
        self.gen, self._recipe = func(*args, **options), (func, args, options)
        self.__doc__ = getattr(func, "__doc__", None) or type(self).__doc__

    def _recreate_cm(self) -> Any:
        return type(self)(*self._recipe)

    def __enter__(self) -> Any:
        del self._recipe  # The arguments need not outlive the generator's use of them.
        for value in self.gen:
            return value
        raise RuntimeError("generator didn't yield")

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> bool:
        if kind is not None and error is None:
            error = kind()
        try:
            next(self.gen) if error is None else self.gen.throw(error)
        except BaseException as raised:
            # A StopIteration that passes through a generator comes out as a RuntimeError.
            converted = isinstance(error, StopIteration) and type(raised) is RuntimeError and raised.__cause__ is error
            if raised is error or converted:
                error.__traceback__ = traceback
                return False
            if isinstance(raised, StopIteration):
                return error is not None
            raise
        self.gen.close()
        raise RuntimeError("generator didn't stop" if error is None else "generator didn't stop after throw()")


def contextmanager(func: Any) -> Any:
    """Decorate a generator function that yields once, so that calling it gives a context manager."""
    return wraps(func)(lambda *args, **options: _GeneratorContextManager(func, args, options))


class nullcontext(AbstractContextManager):
    """Does nothing, and gives `enter_result` to the `as` clause."""

    def __init__(self, enter_result: object = None) -> None:
        self.enter_result = enter_result

    def __enter__(self) -> Any:
        return self.enter_result

    def __exit__(self, *failure: object) -> None:
        pass


class closing(AbstractContextManager):
    """Calls `thing.close()` on exit."""

    def __init__(self, thing: Any) -> None:
        self.thing = thing

    def __enter__(self) -> Any:
        return self.thing

    def __exit__(self, *failure: object) -> None:
        self.thing.close()


class suppress(AbstractContextManager):
    """Ends the block quietly when it raises one of the given exceptions."""

    def __init__(self, *exceptions: type[BaseException]) -> None:
        self._quiet = exceptions

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> bool:
        return kind is not None and issubclass(kind, self._quiet)


class _Swap(AbstractContextManager):
    """Puts a value in place for the length of a block. One instance may be entered inside itself."""

    _stream: str

    def __init__(self, new_target: Any) -> None:
        self._wanted = new_target
        self._displaced: list[Any] = []

    def _exchange(self, value: Any) -> Any:
        previous = getattr(sys, self._stream)
        setattr(sys, self._stream, value)
        return previous

    def __enter__(self) -> Any:
        self._displaced.append(self._exchange(self._wanted))
        return self._wanted

    def __exit__(self, *failure: object) -> None:
        self._exchange(self._displaced.pop())


class redirect_stdout(_Swap):
    """Sends `sys.stdout` to another file for the length of a block."""

    _stream = "stdout"


class redirect_stderr(_Swap):
    """Sends `sys.stderr` to another file for the length of a block."""

    _stream = "stderr"


class chdir(_Swap):
    """Changes the working directory for the length of a block."""

    def _exchange(self, value: Any) -> Any:
        import os

        previous = os.getcwd()
        os.chdir(value)
        return previous

    def __enter__(self) -> None:
        super().__enter__()


class ExitStack(AbstractContextManager):
    """Collects context managers and callbacks, and unwinds them in reverse as nested `with` blocks would."""

    def __init__(self) -> None:
        self._exits: list[Any] = []

    def enter_context(self, cm: Any) -> Any:
        """Enter `cm` now and exit it with the stack."""
        kind = type(cm)
        if not (hasattr(kind, "__enter__") and hasattr(kind, "__exit__")):
            name = f"{kind.__module__}.{kind.__qualname__}"
            raise TypeError(f"'{name}' object does not support the context manager protocol")
        entered = kind.__enter__(cm)
        self.push(cm)
        return entered

    def push(self, exit: Any) -> Any:
        """Add the `__exit__` of a context manager, or a function that is called like one."""
        self._exits.append(partial(type(exit).__exit__, exit) if hasattr(type(exit), "__exit__") else exit)
        return exit

    def callback(self, callback: Any, /, *args: Any, **options: Any) -> Any:
        """Add a call that is told nothing of exceptions and cannot suppress them."""

        def call(*failure: object) -> None:
            callback(*args, **options)

        call.__dict__["__wrapped__"] = callback
        self._exits.append(call)
        return callback

    def pop_all(self) -> ExitStack:
        """Hand everything over to a new stack, and return that."""
        heir = type(self)()
        heir._exits, self._exits = self._exits, []
        return heir

    def close(self) -> None:
        """Unwind now."""
        self.__exit__(None, None, None)

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> bool:
        ambient, current = sys.exc_info()[1], error
        while self._exits:
            failure = (None, None, None) if current is None else (type(current), current, current.__traceback__)
            try:
                if self._exits.pop()(*failure):
                    current = None
            except BaseException as raised:
                _rechain(raised, ambient, current)
                current = raised
        if current is None or current is error:
            return current is not error
        context = current.__context__
        try:
            raise current
        finally:
            current.__context__ = context  # Raising has just overwritten it.


def _rechain(raised: BaseException, ambient: BaseException | None, current: BaseException | None) -> None:
    """Make the chain of `raised` lead to `current`, as if its callback had run while that was being handled."""
    link = raised
    while link is not current and link.__context__ is not None and link.__context__ is not current:
        if link.__context__ is ambient:
            link.__context__ = current
            return
        link = link.__context__
