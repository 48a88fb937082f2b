"""Ending a command on a signal, with the tools that it started and its temporary folders."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import current_thread, main_thread
from typing import NoReturn

__all__ = ["Terminated", "terminate_descendants", "unwinding_on_signals"]

_ENDING = [member for member in signal.Signals if member.name in ("SIGTERM", "SIGHUP")]


class Terminated(KeyboardInterrupt):
    """Unwinds the stack as Ctrl-C does. Its argument is the signal's number."""


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """SIGTERM and SIGHUP raise `Terminated`, unless they are ignored, as under nohup."""
    settable = _ENDING if current_thread() is main_thread() else []
    fatal = [number for number in settable if signal.getsignal(number) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, _unwind)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


def terminate_descendants(pid: int) -> None:
    """Ending only a child such as make would leave its compilers running."""
    import psutil  # seldom needed

    with suppress(psutil.NoSuchProcess):
        for process in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                process.terminate()


def _unwind(number: int, frame: object) -> NoReturn:
    terminate_descendants(os.getpid())  # a terminal does this for Ctrl-C
    raise Terminated(number)
