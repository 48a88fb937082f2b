"""All the prototypes, scored a row at a time by a chain of groups."""

from collections.abc import Sequence

from amaranth.hdl import Cat, Const, Module, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from art1.rtl.pipelined.geometry import GROUP_LANES, Geometry
from art1.rtl.pipelined.group import (
    Group,
    entrant_layout,
    group_clocks,
    matching_layout,
    scoring_layout,
)
from art1.rtl.pipelined.stages import delayed, register
from art1.rtl.pipelined.tournament import FINAL_CLOCKS, duel, ladder

__all__ = ["CategoryArray"]


class CategoryArray(wiring.Component):
    """Takes a `step` every clock, with its `word` two clocks behind, and never stalls.

    A step moves on by one group a clock and the best score so far moves with it, so no wire
    crosses the chip. `latency` clocks after each row's last fold, `found` is high and `finding`
    is the best of that pattern's rows so far. `fetched` follows a step that is held steady.

    `weight` must hold for `tally_clocks` from a write's `word`. The step after a write is lost.
    """

    step: data.View
    word: Signal
    weight: Signal
    committed: Signal
    slot_to_judge: Signal  # asks for that pattern's `least_overlap`, one clock later
    least_overlap: Signal
    found: Signal
    found_slot: Signal
    finding: data.View
    fetched: Signal

    def __init__(self, geometry: Geometry, prototypes: Sequence[int]) -> None:
        self._geometry, self._prototypes = geometry, prototypes
        # The recent lanes load `word` too, so the first group then gets a register of its own.
        self._entry = 1 if geometry.recent_lanes else 0
        self._until_scoring = 2 + self._entry + geometry.tally_clocks
        chain = geometry.groups if geometry.groups > 1 else 0
        self._over_rows = FINAL_CLOCKS if geometry.unhurried else 1
        self.latency = self._until_scoring + group_clocks(geometry) + chain + self._over_rows
        parameters = geometry.parameters
        super().__init__(
            {
                "step": In(geometry.step),
                "word": In(geometry.word),
                "weight": In(geometry.tables.bits),
                "committed": In(parameters.category_shape),
                "slot_to_judge": Out(geometry.slot_shape),
                "least_overlap": In(parameters.size_shape),
                "found": Out(1),
                "found_slot": Out(geometry.slot_shape),
                "finding": Out(geometry.finding),
                "fetched": Out(geometry.word),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        geometry = self._geometry
        step_to_judge = delayed(m, self.step, self._until_scoring - 2, "counting")
        matching = delayed(m, self._matching(m), self._entry, "entering")
        word = delayed(m, self.word, self._entry, "entering_word")
        scoring = self._scoring(m, step_to_judge)

        leader: data.View | None = None
        fetched: Value = Const(0)
        for number, first in enumerate(range(0, geometry.lanes, GROUP_LANES)):
            lanes = range(first, min(first + GROUP_LANES, geometry.lanes))
            m.submodules[f"group{number}"] = group = Group(geometry, lanes, self._prototypes)
            best = Signal(entrant_layout(geometry, geometry.lanes), name=f"best{number}")
            m.d.comb += [
                group.matching.eq(matching),
                group.word.eq(word),
                group.scoring.eq(scoring),
                best.eq(group.best),  # the lane is the last field, so it just widens
                best.lane.eq(group.best.lane | first),
            ]
            fetched = delayed(m, fetched | group.fetched, 1, f"fetched{number}")
            if leader is None:
                leader = delayed(m, best, min(geometry.groups - 1, 1), "leader0")
            else:
                duel(m, ahead := register(best.shape(), f"leader{number}"), leader, best)
                leader = ahead
            if lanes.stop < geometry.lanes:
                matching = delayed(m, matching, 1, f"matching{number}")
                word = delayed(m, word, 1, f"word{number}")
                scoring = delayed(m, scoring, 1, f"scoring{number}")

        assert leader is not None
        m.d.comb += self.fetched.eq(fetched)
        remaining = self.latency - self._over_rows - (self._until_scoring - 2)
        self._best_over_rows(m, leader, delayed(m, step_to_judge, remaining, "competing"))
        return m

    def _matching(self, m: Module) -> data.View:
        step, matching = self.step, register(matching_layout(self._geometry), "matching")
        m.d.sync += [
            matching.address.eq(step.row * self._geometry.folds + step.fold),
            matching.first_fold.eq(step.fold == 0),
            matching.lane.eq(step.lane),
            matching.write.eq(step.write),
        ]
        return matching

    def _scoring(self, m: Module, step: data.View) -> data.View:
        """Two clocks after `step`."""
        lanes = self._geometry.lanes
        unscanned = Signal.like(self.committed, reset_less=True)
        m.d.sync += unscanned.eq(self.committed - step.row * lanes)
        m.d.comb += self.slot_to_judge.eq(step.slot)

        step, scoring = (
            delayed(m, step, 1, "judging"),
            register(scoring_layout(self._geometry), "scoring"),
        )
        m.d.sync += [
            scoring.row.eq(step.row),
            scoring.least_overlap.eq(self.least_overlap),
            scoring.live.eq(Cat(unscanned > lane for lane in range(lanes))),
            scoring.lane.eq(step.lane),
            scoring.write.eq(step.write),
            scoring.weight.eq(self.weight),
        ]
        return scoring

    def _best_over_rows(self, m: Module, leader: data.View, step: data.View) -> None:
        geometry = self._geometry
        of_row = Signal(geometry.finding)
        m.d.comb += [
            of_row.eq(leader),  # the category takes the lane's place, as the last field
            of_row.category.eq(step.row * geometry.lanes + leader.lane),
        ]
        complete = step.scan & (step.fold == geometry.folds - 1)
        if geometry.unhurried:
            so_far = ladder(m, of_row, enters=complete, first=step.row == 0)
        else:
            so_far = register(geometry.finding, "so_far")
            with m.If(complete & (step.row == 0)):
                m.d.sync += so_far.eq(of_row)
            with m.Elif(complete):
                duel(m, so_far, so_far, of_row)
        m.d.comb += [
            self.finding.eq(so_far),
            self.found.eq(delayed(m, complete, self._over_rows, "found")),
            self.found_slot.eq(delayed(m, step.slot, self._over_rows, "found_slot")),
        ]
