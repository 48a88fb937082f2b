"""Winner-take-all. The earlier of equals wins."""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import combinations
from operator import or_

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import data

from art1.rtl.pipelined.stages import delayed

__all__ = ["FINAL_CLOCKS", "duel", "final", "knockout"]

FINAL_CLOCKS = 2


def duel(m: Module, outcome: data.View, earlier: data.View, later: data.View) -> None:
    """Load `outcome` with the winner, whose `runner_up` takes in the loser's `score`."""
    with m.If(later.score > earlier.score):
        _crown(m, outcome, later, earlier)
    with m.Else():
        _crown(m, outcome, earlier, later)


def _crown(m: Module, outcome: data.View, winner: data.View, loser: data.View) -> None:
    m.d.sync += outcome.eq(winner)
    if len(outcome.runner_up):
        with m.If(loser.score > winner.runner_up):
            m.d.sync += outcome.runner_up.eq(loser.score)


def knockout(m: Module, entrants: Sequence[data.View], rounds: int) -> data.View:
    """The winner of up to 2**`rounds` entrants, a clock a round: small, for the many lanes."""
    for number in range(rounds):
        outcomes = []
        for first in range(0, len(entrants), 2):
            outcome = Signal(entrants[0].shape(), name=f"round{number}_{first}", reset_less=True)
            if first + 1 < len(entrants):
                duel(m, outcome, entrants[first], entrants[first + 1])
            else:
                m.d.sync += outcome.eq(entrants[first])
            outcomes.append(outcome)
        entrants = outcomes
    [winner] = entrants
    return winner


def final(
    m: Module, contenders: Sequence[data.View], rank: Callable[[data.View], Value]
) -> data.View:
    """The contender of highest `rank`, all against all: quick, for the loop that learning waits on."""
    bouts: list[list[Value]] = [[] for _ in contenders]
    for earlier, later in combinations(range(len(contenders)), 2):
        upset = rank(contenders[later]) > rank(contenders[earlier])
        upset = delayed(m, upset, 1, f"upset{earlier}_by{later}")
        bouts[earlier].append(~upset)
        bouts[later].append(upset)
    masked = [
        Mux(Cat(won).all(), delayed(m, contender.as_value(), 1, f"finalist{number}"), 0)
        for number, (won, contender) in enumerate(zip(bouts, contenders, strict=True))
    ]
    return delayed(m, data.View(contenders[0].shape(), reduce(or_, masked)), 1, "winner")
