"""Winner-take-all. The earlier of equals wins. Each `cycle` is the one of the inputs."""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import combinations
from operator import attrgetter, or_

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import data

from art1.rtl.compare import below
from art1.rtl.pipelined.stages import Staged, Stages, delayed, register

__all__ = ["all_against_all", "knockout", "load_better", "running_best", "split_running_best"]


def load_better(m: Module, outcome: data.View, earlier: data.View, later: data.View) -> None:
    """Load the register `outcome` with the winner, whose `runner_up` takes in the loser's score."""

    def load(winner: data.View, loser: data.View) -> None:
        m.d.sync += outcome.eq(winner)
        if len(outcome.runner_up):
            with m.If(below(winner.runner_up, loser.score)):
                m.d.sync += outcome.runner_up.eq(loser.score)

    with m.If(below(earlier.score, later.score)):
        load(later, earlier)
    with m.Else():
        load(earlier, later)


def knockout(m: Module, entrants: Sequence[data.View], cycle: int) -> Staged[data.View]:
    """A tree of comparisons, a cycle a level. It is small, and so suits the many lanes."""
    while len(entrants) > 1:
        outcomes, cycle = [], cycle + 1
        for first in range(0, len(entrants), 2):
            outcome = register(entrants[0].shape(), f"better{first // 2}_at{cycle}")
            if first + 1 < len(entrants):
                load_better(m, outcome, entrants[first], entrants[first + 1])
            else:
                m.d.sync += outcome.eq(entrants[first])
            outcomes.append(outcome)
        entrants = outcomes
    return Staged(m, "winner", entrants[0], cycle)


def all_against_all(
    m: Module,
    entrants: Sequence[data.View],
    cycle: int,
    stages: Stages,
    rank: Callable[[data.View], Value] = attrgetter("score"),
) -> Staged[data.View]:
    """The entrant of highest `rank`. One stage makes every comparison, and the next selects."""
    comparing, selecting = cycle + stages.compare.start, cycle + stages.select.start
    finalists = [Staged(m, f"finalist{n}", entrant, cycle) for n, entrant in enumerate(entrants)]
    wins: list[list[Value]] = [[] for _ in entrants]
    for earlier, later in combinations(range(len(entrants)), 2):
        loses = below(*(rank(finalists[number].at(comparing)) for number in (earlier, later)))
        loses = Staged(m, f"loses{earlier}_to{later}", loses, comparing).at(selecting)
        wins[earlier].append(~loses)
        wins[later].append(loses)
    masked = [
        Mux(Cat(won).all(), finalist.at(selecting).as_value(), 0)
        for won, finalist in zip(wins, finalists, strict=True)
    ]
    return Staged(m, "winner", data.View(entrants[0].shape(), reduce(or_, masked)), selecting)


def running_best(
    m: Module, entrant: data.View, cycle: int, *, enters: Value, first: Value
) -> Staged[data.View]:
    """The best entrant since the `first`."""
    best = register(entrant.shape(), "best")
    with m.If(enters & first):
        m.d.sync += best.eq(entrant)
    with m.Elif(enters):
        load_better(m, best, best, entrant)
    return Staged(m, "best", best, cycle + 1)


def split_running_best(
    m: Module, entrant: data.View, cycle: int, *, enters: Value, first: Value
) -> Staged[data.View]:
    """Like `running_best`, but no cycle both compares and selects, and it keeps no `runner_up`.

    An entrant is compared with the best so far and with the entrant before it, which may have
    become the best by the time that the outcomes are known.
    """
    best, waiting = register(entrant.shape(), "best"), delayed(m, entrant, "waiting")
    beats_best = delayed(m, below(best.score, entrant.score), "beats_best")
    beats_waiting = delayed(m, below(waiting.score, entrant.score), "beats_waiting")
    leads = Signal()
    beats = Mux(delayed(m, leads, "led"), beats_waiting, beats_best)
    m.d.comb += leads.eq(delayed(m, enters, "entered") & (delayed(m, first, "was_first") | beats))
    with m.If(leads):
        m.d.sync += best.eq(waiting)
    return Staged(m, "best", best, cycle + 2)
