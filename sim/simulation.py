"""A core in a simulator, as a back end."""

from collections import deque
from collections.abc import Callable, Sequence
from itertools import groupby, islice
from pathlib import Path
from typing import cast

import numpy as np
from numpy.typing import NDArray

from art1.golden.backend import Backend
from art1.golden.errors import InputError
from art1.golden.operations import (
    Answer,
    Configure,
    Operation,
    Presentation,
    Receipt,
    Results,
    Status,
)
from art1.golden.parameters import Rule, check_count
from art1.rtl.codec import Words, byte_count, request_count
from art1.rtl.parameters import CoreParameters
from art1.sim.core_design import CoreSource, core_design
from art1.sim.lockstep.checked_codec import CheckedCodec
from art1.sim.lockstep.driver import StreamDriver
from art1.sim.lockstep.sequences import Reset, batches

__all__ = ["Simulation"]

_BATCH = 2048  # requests handed over at once


class Simulation(Backend):
    """`core` on data of `width` bits, under cocotb. It keeps its state until it is closed.

    `stalls` seeds random idles, back-pressure and junk in whatever the core must ignore. `waves`
    is a .vcd file, complete after `close`. A core that breaks the rules of its ports raises
    `PortFault`.
    """

    cycles: int
    """Clocks of the last `execute`, from its first request to its last result, both included."""

    in_flight: NDArray[np.uint16]
    """For each request of the last `execute`, how many the core held when its result appeared.
    For a `Reset`, how many it dropped."""

    progress: Callable[[int], object] | None
    """Called during an `execute`, with the count of its requests answered so far."""

    def __init__(
        self,
        parameters: CoreParameters,
        width: int,
        rule: Rule,
        *,
        core: CoreSource = "pipelined",
        simulator: str = "verilator",
        stalls: int | None = None,
        waves: Path | None = None,
        plusargs: Sequence[str] = (),
        progress: Callable[[int], object] | None = None,
    ) -> None:
        parameters.check_serves(width, rule)
        check_count("the width of the data", width, parameters.inputs)
        if (rule.categories or 0) > parameters.categories:
            raise InputError(
                f"the network holds {parameters.categories} categories, not {rule.categories}"
            )
        self.inputs, self.capacity = width, parameters.categories
        self.parameters, self.core, self.simulator = parameters, core, simulator
        self.stalls, self.plusargs = stalls, plusargs
        self._codec = CheckedCodec(parameters, width, junk=stalls)
        self.driver = StreamDriver(
            core_design(core, parameters),
            parameters,
            simulator=simulator,
            stalls=stalls,
            waves=waves,
            plusargs=plusargs,
        )
        # Sent ahead of the first operations, where a scoreboard sees any fault that it shows up.
        self._rule, self._configured = rule, False
        self.cycles, self.in_flight, self.progress = 0, np.zeros(0, np.uint16), progress

    def execute(self, operations: Sequence[Operation]) -> list[Answer]:
        for operation in operations:  # so that bad input leaves the core as it was
            self._codec.check(operation)
        answers: list[Answer] = []
        in_flight = [np.zeros(0, np.uint16)]
        self.cycles = 0
        for resets, run in groupby(operations, lambda operation: isinstance(operation, Reset)):
            if not resets:
                self._restore_rule()
                answers += self._stream(list(run), in_flight)
                continue
            for reset in cast(list[Reset], run):
                dropped = self.driver.reset(self._codec.encode(reset.doomed), reset.after)
                self._configured = False
                answers.append(Receipt(Status.DONE, 0))
                in_flight.append(np.array([dropped], np.uint16))
        self.in_flight = np.concatenate(in_flight)
        return answers

    def restart(self, width: int, rule: Rule, stalls: int | None = None) -> None:
        """Like a new simulation, and far cheaper. But what a reset leaves in the core is left."""
        self.driver.restart(stalls)
        self.inputs, self.stalls = width, stalls
        self._codec = CheckedCodec(self.parameters, width, junk=stalls)
        self._rule, self._configured = rule, False

    def close(self) -> None:
        self.driver.close()

    def _restore_rule(self) -> None:
        """Leave the rule that a reset restores to the reset, so that this is tested too."""
        after_reset = self.parameters.inputs, Rule(L=self.parameters.L)
        if not self._configured and (self.inputs, self._rule) != after_reset:
            self.driver.exchange(self._codec.encode([Configure(self._rule)]))
        self._configured = True

    def _stream(
        self, operations: list[Operation], in_flight: list[NDArray[np.uint16]]
    ) -> list[Answer]:
        """Back to back, though only a batch or two are held as port words at any time."""
        planned = list(batches(operations, _BATCH))
        pending: deque[tuple[list[Operation], Words]] = deque()
        results = np.zeros((0, byte_count(self._codec.result_layout)), np.uint8)
        pieces: list[Answer] = []
        for batch in planned:
            pending.append((batch, requests := self._codec.encode(batch)))
            came = self.driver.exchange(requests, drain=batch is planned[-1])
            self.cycles += came.clocks
            in_flight.append(came.in_flight)
            results = np.concatenate([results, came.results])
            while pending and len(pending[0][1]) <= len(results):
                answered, requests = pending.popleft()
                self._codec.check_results(requests, results[: len(requests)])
                pieces += self._codec.decode(answered, results[: len(requests)])
                results = results[len(requests) :]
            if self.progress:
                self.progress(sum(map(len, in_flight)))

        answers: list[Answer] = []
        remaining = iter(pieces)
        for operation in operations:
            if isinstance(operation, Presentation):
                count = max(1, -(-request_count(operation) // _BATCH))
                answers.append(np.concatenate(cast(list[Results], list(islice(remaining, count)))))
                continue
            answers.append(receipt := cast(Receipt, next(remaining)))
            if isinstance(operation, Configure) and receipt.status is Status.DONE:
                self._rule = operation.rule
        return answers
