"""Winner-take-all. The earlier of equals wins. Each `cycle` is the one of the inputs."""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import batched, combinations
from operator import attrgetter, or_

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import data

from art1.rtl.compare import below
from art1.rtl.pipelined.stages import Staged, Stages, delayed, register

__all__ = ["all_against_all", "knockout", "merged", "running_best", "split_running_best"]


def merged(earlier: data.View, later: data.View, places: int) -> data.View:
    """Each is an array of the best one or two of some entrants. Gives as many `places` of all."""
    (first, *after_first), (second, *after_second) = _listed(earlier), _listed(later)
    second_wins = _beats(second, first)
    best = [
        Mux(second_wins, second, first),
        Mux(second_wins, _best(first, *after_second), _best(*after_first, second)),
    ]
    return data.View(data.ArrayLayout(first.shape(), places), Cat(best[:places]))


def _listed(array: data.View) -> list[data.View]:
    return [array[place] for place in range(len(array))]


def _beats(later: data.View, earlier: data.View) -> Value:
    return below(earlier.score, later.score)


def _best(earlier: data.View, later: data.View | None = None) -> Value:
    return earlier.as_value() if later is None else Mux(_beats(later, earlier), later, earlier)


def knockout(
    m: Module, entrants: Sequence[data.View], cycle: int, places: int
) -> Staged[data.View]:
    """A tree of comparisons, a cycle a level. It is small, and so suits the many lanes."""
    best = [data.View(data.ArrayLayout(each.shape(), 1), each) for each in entrants]
    while len(best) > 1:
        cycle += 1
        best = [
            delayed(m, merged(*pair, places) if pair[1:] else pair[0], f"best{number}_at{cycle}")
            for number, pair in enumerate(batched(best, 2, strict=False))
        ]
    return Staged(m, "winner", best[0], cycle)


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
    """The best since the `first`. An `entrant` is an array, as for `merged`."""
    best = register(entrant.shape(), "best")
    with m.If(enters & first):
        m.d.sync += best.eq(entrant)
    with m.Elif(enters):
        m.d.sync += best.eq(merged(best, entrant, len(best)))
    return Staged(m, "best", best, cycle + 1)


def split_running_best(
    m: Module, entrant: data.View, cycle: int, *, enters: Value, first: Value
) -> Staged[data.View]:
    """Like `running_best`, but no cycle both compares and selects, and it keeps no runner-up.

    An entrant is compared with the best so far and with the entrant before it, which may have
    become the best by the time that the outcomes are known.
    """
    best, waiting = register(entrant.shape(), "best"), delayed(m, entrant, "waiting")
    beats_best = delayed(m, _beats(entrant[0], best[0]), "beats_best")
    beats_waiting = delayed(m, _beats(entrant[0], waiting[0]), "beats_waiting")
    leads = Signal()
    beats = Mux(delayed(m, leads, "led"), beats_waiting, beats_best)
    m.d.comb += leads.eq(delayed(m, enters, "entered") & (delayed(m, first, "was_first") | beats))
    with m.If(leads):
        m.d.sync += best.eq(waiting)
    return Staged(m, "best", best, cycle + 2)
