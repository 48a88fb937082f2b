"""A core under mutation, with the stimulus, harness and scoreboard of every other check."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from math import inf
from pathlib import Path

import numpy as np

from art1.golden.operations import Present
from art1.golden.parameters import Rule
from art1.golden.state import State
from art1.rtl.cores import CORES
from art1.rtl.parameters import CoreParameters
from art1.rtl.ports import Core
from art1.sim.checks.timing import timed_operations
from art1.sim.checks.verdict import describe_size
from art1.sim.core_design import CoreDesign, core_design
from art1.sim.lockstep.driver import Handover, PortFault, StreamDriver, port_macros
from art1.sim.lockstep.sequences import Steps
from art1.sim.mutation.netlist import TOP
from art1.sim.mutation.target import Fate, Player, Target
from art1.sim.scoreboard import Lockstep
from art1.sim.simulation import Simulation
from art1.sim.stimulus import Stimulus

__all__ = ["CoreTarget"]

_EPISODES = 8  # in a part
_MOST_IN_FLIGHT = 64


@dataclass(frozen=True, eq=False)
class Tape:
    """The port words of a run of the original, and the bounds on the cycles of some batches."""

    handovers: list[Handover]
    most_cycles: dict[int, int] = field(default_factory=dict)  # by index in `handovers`


@dataclass(frozen=True)
class CoreTarget(Target[Tape]):
    """The scoreboard checks every bit of a result, so a mutant is wrong if any bit changes."""

    core: str
    parameters: CoreParameters
    parts: int

    @property
    def name(self) -> str:
        return describe_size(self.parameters)

    def component(self) -> Core:
        return CORES[self.core](self.parameters)

    def record(self, verilog: str, seed: int) -> list[Tape]:
        """Every other part has stalls, and every third has data narrower than the core."""
        p, rule = self.parameters, Rule(L=self.parameters.L)
        ones = np.ones((max(p.categories, _MOST_IN_FLIGHT), p.inputs), np.bool_)
        filling = [*State(ones[: p.categories]).writes(), Present(ones)]
        with Simulation(p, p.inputs, rule, core=self._design(verilog)) as simulation:
            tapes = [_record(simulation, p.inputs, None, [filling])]
            for part in range(self.parts):
                own_seed = hash((seed, part)) % 2**32
                width = p.inputs if part % 3 < 2 else p.inputs - 1 - part // 3 % (p.inputs - 1)
                stimulus = Stimulus(p, width, own_seed)
                episodes = [stimulus.episode() for _ in range(_EPISODES)]
                tapes.append(_record(simulation, width, None if part % 2 else own_seed, episodes))
            return [*tapes, self._record_timed(simulation)]

    @contextmanager
    def player(self, verilog: str) -> Iterator[Player[Tape]]:
        with closing(StreamDriver(self._design(verilog), self.parameters)) as driver:
            yield partial(_play, driver)

    def miter(self) -> str:
        return port_macros(self.parameters) + Path(__file__).with_name("core_miter.sv").read_text()

    def _design(self, verilog: str) -> CoreDesign:
        return CoreDesign(TOP, verilog, core_design(self.core, self.parameters).worst_latency)

    def _record_timed(self, simulation: Simulation) -> Tape:
        tape, lockstep = _start_tape(simulation, self.parameters.inputs, None)
        for timed in timed_operations(CORES[self.core], self.parameters):
            lockstep.execute(timed.setup)
            lockstep.execute([timed.operation])
            tape.most_cycles[len(tape.handovers) - 1] = timed.most_cycles
        return tape


def _start_tape(simulation: Simulation, width: int, stalls: int | None) -> tuple[Tape, Lockstep]:
    simulation.driver.tape = handovers = []
    simulation.restart(width, rule := Rule(L=simulation.parameters.L), stalls)
    return Tape(handovers), Lockstep(simulation, rule)


def _record(simulation: Simulation, width: int, stalls: int | None, steps: Steps) -> Tape:
    tape, lockstep = _start_tape(simulation, width, stalls)
    for step in steps:
        lockstep.execute(step)
    return tape


def _play(driver: StreamDriver, mutant: int, tape: Tape) -> int | Fate:
    cycles, late, came, due = [], False, [], []
    for index, handover in enumerate(tape.handovers):
        registers = {**handover.registers, "core.mutant": mutant}
        try:
            batch = driver.hand_over(handover.requests, registers)
        except PortFault:
            return Fate.WRONG
        cycles.append(batch.clocks)
        late |= batch.clocks > tape.most_cycles.get(index, inf)
        if registers["reset_after"]:  # what that cuts short is never checked
            continue
        came.append(batch.results)
        due.append(handover.batch.results)
        if registers["drain"]:
            if not np.array_equal(np.concatenate(came), np.concatenate(due)):
                return Fate.WRONG
            came, due = [], []
    return Fate.LATE if late else hash(tuple(cycles))
