"""The errors that programs and papers on ART1 really make, planted in the source of each core."""

from collections.abc import Iterator
from concurrent.futures import Executor

from art1.golden.parameters import Rule
from art1.rtl.parameters import CoreParameters
from art1.sim.checks.verdict import Scope, Verdict, describe_size
from art1.sim.core_design import Edit, edited_core_design
from art1.sim.scoreboard import Lockstep, Mismatch
from art1.sim.simulation import Simulation
from art1.sim.stimulus import Stimulus

__all__ = ["ERRORS", "check_classic_errors"]

_SIZE = CoreParameters(6, 9, lanes=5)
_MOST_EPISODES = 60

_RESETS_ON_EQUALITY = Edit(
    "reset_comparator.py",
    "below(self.overlap, self.least_overlap)",
    "(self.overlap <= self.least_overlap) & self.least_overlap.any()",
)
ERRORS = {
    "pipelined": {  # it has no search, and so no inhibit to forget
        "> for ≥": _RESETS_ON_EQUALITY,
        "ties to the highest index": Edit(
            "pipelined/tournament.py",
            "below(earlier.score, later.score)",
            "earlier.score <= later.score",
        ),
        "|x| stale": Edit("pipelined/array.py", "eq(asking.slot)", "eq(asking.slot - 1)"),
        "the wrong prototype's size": Edit("pipelined/group.py", "weights[place]", "weights[0]"),
    },
    "textbook": {
        "> for ≥": _RESETS_ON_EQUALITY,
        "ties to the highest index": Edit("r_layer.py", "early.divisor >", "early.divisor >="),
        "|x| stale": Edit(
            "textbook.py",
            "self._wire_blocks(m, input_size.count)",
            "self._wire_blocks(m, stale := Signal.like(input_size.count)); "
            "m.d.sync += stale.eq(Mux(self.phase == Phase.LEARN, input_size.count, stale))",
        ),
        "the wrong prototype's size": Edit(
            "r_layer.py", "read.data.size", "self._ports[0][0].data.size"
        ),
        "one inhibit only": Edit("r_layer.py", "self.inhibit | self.y", "self.y"),
    },
}


def check_classic_errors(executor: Executor, scope: Scope) -> Iterator[Verdict]:
    jobs = {
        core: {
            name: executor.submit(_catch, core, edit, scope.seed) for name, edit in errors.items()
        }
        for core, errors in ERRORS.items()
    }
    for core, futures in jobs.items():
        missed = [name for name, future in futures.items() if not future.result()]
        detail = f"missed: {'; '.join(missed)}" if missed else f"caught: {'; '.join(futures)}"
        yield Verdict(f"{core}, {describe_size(_SIZE)}", not missed, detail)


def _catch(core: str, edit: Edit, seed: int) -> bool:
    design, stimulus = edited_core_design(core, _SIZE, edit), Stimulus(_SIZE, _SIZE.inputs, seed)
    simulation = Simulation(_SIZE, _SIZE.inputs, Rule(), core=design, simulator="icarus")
    with Lockstep(simulation, Rule()) as lockstep:
        try:
            for _ in range(_MOST_EPISODES):
                lockstep.execute(stimulus.episode())
        except Mismatch:
            return True
    return False
