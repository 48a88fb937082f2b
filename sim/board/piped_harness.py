"""A harness that reads commands from one pipe, and reports in lines of text on another."""

import os
from abc import ABC, abstractmethod
from contextlib import ExitStack, suppress
from typing import Self

from art1.golden.errors import ToolError
from art1.sim.runner import BenchRun, Design

__all__ = ["PipedHarness"]


class PipedHarness(ABC):
    """Runs `design` in Verilator. The plusargs `commands` and `reports` name the pipes.

    A cocotb `bench` may serve them in its place, which the plusarg `bench` then says.
    """

    def __init__(self, design: Design, bench: str | None = None) -> None:
        (far_commands, commands), (reports, far_reports) = os.pipe(), os.pipe()
        with ExitStack() as resources:
            self._commands = resources.enter_context(os.fdopen(commands, "wb", buffering=0))
            self._reports = resources.enter_context(os.fdopen(reports, "rb"))
            try:
                run = BenchRun(
                    design,
                    bench or "art1.sim.board.board_bench",
                    simulator="verilator",
                    plusargs=[
                        f"+commands=/dev/fd/{far_commands}",
                        f"+reports=/dev/fd/{far_reports}",
                        *["+bench"] * bool(bench),
                    ],
                    pass_fds=[far_commands, far_reports],
                    all_signals=False,
                )
            finally:
                os.close(far_commands)
                os.close(far_reports)
            resources.enter_context(run)
            self.reset()
            self._resources = resources.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @abstractmethod
    def reset(self) -> None:
        """Reset the board."""

    def close(self) -> None:
        self._resources.close()

    def _exchange(self, commands: bytes) -> list[bytes]:
        """The words of the report that the last of `commands` asks for."""
        with suppress(BrokenPipeError):  # the missing report says so too
            self._commands.write(commands)
        if not (report := self._reports.readline()).endswith(b"\n"):
            raise ToolError("the board's simulator has died")
        return report.split()
