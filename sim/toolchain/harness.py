"""A Verilog harness that runs its own clock, in a simulator that stays running between batches."""

import weakref
from collections.abc import Mapping, Sequence
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path
from subprocess import TimeoutExpired
from typing import NoReturn

from art1.golden.errors import CheckError, ToolError
from art1.sim.runner import BenchRun, Design

__all__ = ["Harness"]

_HANG_SECONDS = 300  # with no simulated time passing


class Harness:
    """The top module of `design` works from a toggle of `start` until `done` has followed it.

    Bulk data goes through files in `folder`. The options are `BenchRun`'s.
    """

    def __init__(
        self,
        design: Design,
        *,
        simulator: str = "verilator",
        waves: Path | None = None,
        plusargs: Sequence[str] = (),
    ) -> None:
        self._bench, far_end = Pipe()
        with far_end:
            self._run = BenchRun(
                design,
                "art1.sim.toolchain.harness_bench",
                simulator=simulator,
                environment={"ART1_DRIVER_FD": str(far_end.fileno())},
                plusargs=plusargs,
                pass_fds=[far_end.fileno()],
                waves=waves,
                all_signals=False,
            )
        self._stop = weakref.finalize(self, self._run.close)
        self._simulator, self._busy = simulator, False
        self.process = self._run.process

    @property
    def folder(self) -> Path:
        self._check_running()
        return self._run.folder

    def run(self, registers: Mapping[str, int], read: Sequence[str] = ()) -> list[int]:
        """Set `registers`, named by their dotted paths, run one batch, and `read` others."""
        self._check_running()
        self._busy = True
        try:
            self._bench.send((registers, read))
            reply = None
            while reply is None:
                if not self._bench.poll(_HANG_SECONDS):
                    self._give_up(seconds=0)
                reply = self._bench.recv()
        except EOFError, ConnectionError:
            self._give_up(seconds=_HANG_SECONDS)
        self._busy = False
        return reply

    def close(self) -> None:
        """Let an idle bench end by itself, which completes the waveform."""
        try:
            if self._stop.alive and not self._busy:
                # Every batch has been judged, and an error here would hide an interrupt.
                with suppress(ConnectionError, TimeoutExpired):
                    self._bench.send(None)
                    self.process.wait(_HANG_SECONDS)
        finally:
            self._stop()
            self._bench.close()

    def _check_running(self) -> None:
        if self._busy or not self._stop.alive:
            raise ToolError(f"the {self._simulator} simulation has ended")

    def _give_up(self, seconds: float) -> NoReturn:
        """The bench checks nothing itself, so even a failure of its test is the tool's."""
        try:
            with suppress(CheckError):
                self._run.wait(seconds)
            raise ToolError(f"{self._simulator} ended in the middle of a batch")
        finally:
            self._stop()
