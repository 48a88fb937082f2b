"""Winner-take-all. The earlier of equals wins."""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import combinations
from operator import attrgetter, or_

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import data

from art1.rtl.compare import below
from art1.rtl.pipelined.stages import delayed, register

__all__ = ["FINAL_CLOCKS", "duel", "final", "knockout", "ladder"]

FINAL_CLOCKS = 2


def duel(m: Module, outcome: data.View, earlier: data.View, later: data.View) -> None:
    """Load `outcome` with the winner, whose `runner_up` takes in the loser's `score`."""
    with m.If(below(earlier.score, later.score)):
        _crown(m, outcome, later, earlier)
    with m.Else():
        _crown(m, outcome, earlier, later)


def _crown(m: Module, outcome: data.View, winner: data.View, loser: data.View) -> None:
    m.d.sync += outcome.eq(winner)
    if len(outcome.runner_up):
        with m.If(below(winner.runner_up, loser.score)):
            m.d.sync += outcome.runner_up.eq(loser.score)


def knockout(m: Module, entrants: Sequence[data.View], rounds: int) -> data.View:
    """The winner of up to 2**`rounds` entrants, a clock a round: small, for the many lanes."""
    for number in range(rounds):
        outcomes = []
        for first in range(0, len(entrants), 2):
            outcome = register(entrants[0].shape(), f"round{number}_{first}")
            if first + 1 < len(entrants):
                duel(m, outcome, entrants[first], entrants[first + 1])
            else:
                m.d.sync += outcome.eq(entrants[first])
            outcomes.append(outcome)
        entrants = outcomes
    [winner] = entrants
    return winner


def final(
    m: Module,
    contenders: Sequence[data.View],
    rank: Callable[[data.View], Value] = attrgetter("score"),
) -> data.View:
    """The contender of highest `rank`, all against all: one clock compares, and one selects."""
    bouts: list[list[Value]] = [[] for _ in contenders]
    for earlier, later in combinations(range(len(contenders)), 2):
        upset = below(rank(contenders[earlier]), rank(contenders[later]))
        upset = delayed(m, upset, 1, f"upset{earlier}_by{later}")
        bouts[earlier].append(~upset)
        bouts[later].append(upset)
    masked = [
        Mux(Cat(won).all(), delayed(m, contender.as_value(), 1, f"finalist{number}"), 0)
        for number, (won, contender) in enumerate(zip(bouts, contenders, strict=True))
    ]
    return delayed(m, data.View(contenders[0].shape(), reduce(or_, masked)), 1, "winner")


def ladder(m: Module, entrant: data.View, *, enters: Value, first: Value) -> data.View:
    """The best entrant since the `first`, `FINAL_CLOCKS` later. It keeps no `runner_up`.

    No clock both compares and selects. So an entrant is set against the best so far and against
    the entrant before it, which may be the best by the time that the outcomes are known.
    """
    best, waiting = register(entrant.shape(), "best"), delayed(m, entrant, 1, "waiting")
    beats_best = delayed(m, below(best.score, entrant.score), 1, "beats_best")
    beats_waiting = delayed(m, below(waiting.score, entrant.score), 1, "beats_waiting")
    rises = Signal()
    beats = Mux(delayed(m, rises, 1, "rose"), beats_waiting, beats_best)
    m.d.comb += rises.eq(delayed(m, enters, 1, "enters") & (delayed(m, first, 1, "first") | beats))
    with m.If(rises):
        m.d.sync += best.eq(waiting)
    return best
