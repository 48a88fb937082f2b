"""A simulated board behind a pseudo-terminal, which programs open like any serial port."""

import os
import select
from contextlib import suppress
from typing import NoReturn, Self

from art1.sim.board.simulated_board import SimulatedBoard

__all__ = ["VirtualBoard"]

_STEPS = 32  # byte times between looks at the terminal
_BACKLOG_BYTES = 65536  # more than any window, so that a host's writes never time out
_REST_SECONDS = 0.2


class VirtualBoard:
    """Serves one host after another at `path`. A terminal has no baud rate, so any will do."""

    def __init__(self, board: SimulatedBoard) -> None:
        import tty  # Windows lacks it, and must get as far as being told that it needs WSL

        self._board, self._reset_wanted = board, False
        # The host's end stays open here too, so that the terminal outlives each host.
        self._near, self._far = os.openpty()
        tty.setraw(self._far)
        os.set_blocking(self._near, False)
        self.path = os.ttyname(self._far)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        os.close(self._near)
        os.close(self._far)

    def press_reset(self) -> None:
        """Safe to call from a signal handler."""
        self._reset_wanted = True

    def serve(self) -> NoReturn:
        to_board, to_host = bytearray(), bytearray()
        while True:
            if self._board.at_rest and not to_board:
                select.select([self._near], [self._near] if to_host else [], [], _REST_SECONDS)
            if self._reset_wanted:
                self._reset_wanted = False
                self._board.reset()
            if len(to_board) < _BACKLOG_BYTES:
                with suppress(BlockingIOError):
                    to_board += os.read(self._near, _BACKLOG_BYTES)
            if to_board or not self._board.at_rest:
                line = [*to_board[:_STEPS], *[None] * _STEPS][:_STEPS]
                del to_board[:_STEPS]
                to_host += bytes(byte for _, byte in self._board.run(line))
            if to_host:
                with suppress(BlockingIOError):
                    del to_host[: os.write(self._near, to_host)]
