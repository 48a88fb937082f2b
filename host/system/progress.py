"""Progress on standard error, for runs that turn out to be long."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Timer

from tqdm import tqdm

__all__ = ["notice_if_slow", "progress"]

_QUIET_SECONDS = 2
_LOG_SECONDS = 10  # between updates, where they pile up in a file


@contextmanager
def notice_if_slow(notice: str | None) -> Iterator[None]:
    """For a wait of unknown length. With no `notice`, nothing shows."""
    timer = Timer(_QUIET_SECONDS, print, [f"art1: {notice}"], {"file": sys.stderr})
    if notice:
        timer.start()
    try:
        yield
    finally:
        timer.cancel()


@contextmanager
def progress(task: str | None, total: int) -> Iterator[Callable[[int], object]]:
    """Gives a function to call with the count of patterns done. With no `task`, nothing shows."""
    on_screen = sys.stderr.isatty()
    with tqdm(
        desc=task,
        total=total,
        unit=" patterns",
        unit_scale=True,
        disable=task is None,
        delay=_QUIET_SECONDS if on_screen else _LOG_SECONDS,
        mininterval=0.2 if on_screen else _LOG_SECONDS,
        leave=not on_screen,
    ) as bar:
        yield lambda done: bar.update(done - bar.n)
