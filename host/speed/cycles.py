"""Counting a core's cycles, with every answer checked."""

from collections.abc import Sequence

from art1.golden.operations import Presentation
from art1.golden.parameters import Rule
from art1.rtl.parameters import CoreParameters
from art1.sim.scoreboard import Lockstep
from art1.sim.simulation import Simulation

__all__ = ["cycles_per_pattern"]


def cycles_per_pattern(
    parameters: CoreParameters, rule: Rule, runs: Sequence[Presentation]
) -> list[float]:
    """For each run in turn, from its first request to its last result. A mismatch raises."""
    simulation, clocks = Simulation(parameters, runs[0].patterns.shape[1], rule), []
    with Lockstep(simulation, rule) as lockstep:
        for run in runs:
            lockstep.execute([run])
            clocks.append(simulation.cycles / len(run.patterns))
    return clocks
