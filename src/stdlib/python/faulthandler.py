"""Prints where each thread is: when asked, after a time, or at a signal. Nothing is printed for a crash."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_is_enabled = False
_timer: Any = None
_replaced_handlers: dict[int, Any] = {}


def _descriptor(file: Any) -> int:
    file = sys.stderr if file is None else file
    if isinstance(file, int):
        return file
    file.flush()
    return file.fileno()


def _stack(title: str, frame: Any) -> str:
    lines = [f"{title} (most recent call first):\n"]
    while frame is not None:
        if frame.f_globals is not globals():
            lines.append(f'  File "{frame.f_code.co_filename}", line {frame.f_lineno} in {frame.f_code.co_name}\n')
        frame = frame.f_back
    return "".join(lines)


def dump_traceback(file: Any = None, all_threads: bool = True) -> None:
    """Write the stack of every thread, or only of this one."""
    from _thread import get_ident

    stacks = [_stack("Stack", sys._getframe())]
    if all_threads:
        frames = sys._current_frames().items()
        stacks = [
            _stack(f"{'Current thread' if key == get_ident() else 'Thread'} {key:#018x}", it) for key, it in frames
        ]
    os.write(_descriptor(file), "\n".join(stacks).encode("ascii", "backslashreplace"))


def dump_traceback_later(timeout: float, repeat: bool = False, file: Any = None, exit: bool = False) -> None:
    """Write every stack after `timeout` seconds, and then go on, wait again or end the process."""
    global _timer
    from datetime import timedelta
    from threading import Timer

    if timeout <= 0:
        raise ValueError("timeout must be greater than 0")
    descriptor = _descriptor(file)

    def expire() -> None:
        os.write(descriptor, f"Timeout ({timedelta(seconds=timeout)})!\n".encode())
        dump_traceback(descriptor)
        if exit:
            os._exit(1)
        if repeat and _timer is timer:
            dump_traceback_later(timeout, repeat, descriptor)

    cancel_dump_traceback_later()
    _timer = timer = Timer(timeout, expire)
    timer.daemon = True
    timer.start()


def cancel_dump_traceback_later() -> None:
    """Undo `dump_traceback_later`."""
    global _timer
    if _timer is not None:
        _timer.cancel()
        _timer = None


def register(signum: int, file: Any = None, all_threads: bool = True, chain: bool = False) -> None:
    """Write the stacks whenever that signal comes, and if `chain`, call its former handler too."""
    import signal

    descriptor = _descriptor(file)

    def handle(number: int, frame: Any) -> None:
        dump_traceback(descriptor, all_threads)
        if chain and callable(former := _replaced_handlers.get(number)):
            former(number, frame)

    _replaced_handlers.setdefault(signum, signal.signal(signum, handle))


def unregister(signum: int) -> bool:
    """Undo `register`, and say whether there was anything to undo."""
    import signal

    was_registered = signum in _replaced_handlers
    if was_registered:
        signal.signal(signum, _replaced_handlers.pop(signum))
    return was_registered


def enable(file: Any = None, all_threads: bool = True, c_stack: bool = True) -> None:
    """Only make `is_enabled` true: with no C extensions, there is no code that a script could crash in."""
    global _is_enabled
    _is_enabled = True


def disable() -> bool:
    """Undo `enable`, and say whether there was anything to undo."""
    global _is_enabled
    was_enabled, _is_enabled = _is_enabled, False
    return was_enabled


def is_enabled() -> bool:
    """Whether `enable` has been called."""
    return _is_enabled
