"""All the prototypes, scored a row at a time by a chain of groups."""

from collections.abc import Sequence

from amaranth.hdl import Cat, Const, Module, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from art1.rtl.pipelined import payloads
from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.pipelined.group import Group, matching_layout, scoring_layout
from art1.rtl.pipelined.interfaces import Flow, Lookup, Network, Steps
from art1.rtl.pipelined.schedule import RAM_CYCLES
from art1.rtl.pipelined.stages import Staged, delayed, register
from art1.rtl.pipelined.tournament import load_better, running_best, split_running_best

__all__ = ["CategoryArray"]


class CategoryArray(wiring.Component):
    """Takes a step every cycle through the schedule's `scan` stages, and never stalls.

    A step moves on by one group a cycle, and the best score so far moves with it, so no wire
    crosses the chip. Each row's last fold gives one of `findings`: the best of that pattern's rows
    so far. The step after a write is lost, as its read meets that write.
    """

    steps: Steps
    network: Network
    thresholds: Lookup
    findings: Flow

    def __init__(self, geometry: Geometry, prototypes: Sequence[int]) -> None:
        self._geometry, self._prototypes = geometry, prototypes
        super().__init__(
            {
                "steps": In(Steps.of(geometry)),
                "network": In(Network.of(geometry)),
                "thresholds": Out(Lookup.of(geometry.slot_shape, geometry.parameters.size_shape)),
                "findings": Out(Flow.of(payloads.slot_finding(geometry))),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        geometry, scan = self._geometry, self._geometry.schedule.scan
        step = Staged(m, "step", self.steps.step, 0)
        # A group's cycles count from those of the first, which it follows by its number.
        matching = Staged(m, "matching", self._matching(m), 0)
        word = Staged(m, "word", self.steps.word, scan.c_layer.end)
        scoring = Staged(m, "scoring", self._scoring(m, step), 0)

        bests: list[data.View] = []
        fetched: Value = Const(0)
        size = geometry.structure.group_lanes
        for number in range(geometry.groups):
            lanes = range(geometry.lanes)[number * size :][:size]
            m.submodules[f"group{number}"] = group = Group(geometry, lanes, self._prototypes)
            m.d.comb += [
                group.matching.eq(matching.at(scan.score.start - RAM_CYCLES + number)),
                group.word.eq(word.at(scan.score.start + number)),
                group.scoring.eq(scoring.at(number)),
            ]
            fetched = delayed(m, fetched | group.fetched, f"fetched{number}")
            bests.append(group.best)
        m.d.comb += self.steps.fetched.eq(fetched)
        self._best_of_scan(m, self._best_of_row(m, bests), step)
        return m

    def _matching(self, m: Module) -> data.View:
        step, matching = self.steps.step, Signal(matching_layout(self._geometry))
        m.d.comb += [
            matching.address.eq(step.row * self._geometry.folds + step.fold),
            matching.first_fold.eq(step.fold == 0),
            matching.lane.eq(step.lane),
            matching.write.eq(step.write),
        ]
        return matching

    def _scoring(self, m: Module, step: Staged[data.View]) -> data.View:
        """In cycle `vigilance_test`."""
        geometry, reading = self._geometry, self._geometry.schedule.threshold_read
        asking, answered = step.at(reading), step.at(reading + RAM_CYCLES)
        m.d.comb += self.thresholds.address.eq(asking.slot)
        unscanned = Signal.like(self.network.committed, reset_less=True)
        m.d.sync += unscanned.eq(self.network.committed - asking.row * geometry.lanes)

        scoring = register(scoring_layout(geometry), "scoring")
        m.d.sync += [
            scoring.row.eq(answered.row),
            scoring.least_overlap.eq(self.thresholds.data),
            scoring.live.eq(Cat(unscanned > lane for lane in range(geometry.lanes))),
            scoring.lane.eq(answered.lane),
            scoring.write.eq(answered.write),
            scoring.weight.eq(self.steps.weight),
        ]
        return scoring

    def _best_of_row(self, m: Module, bests: Sequence[data.View]) -> Staged[data.View]:
        """Each of `bests` comes a cycle after the one before."""
        start = self._geometry.schedule.scan.best_of_row.start
        leader = Staged(m, "leader", bests[0], start)
        for number, best in enumerate(bests[1:], 1):
            better = register(best.shape(), f"leader{number}")
            load_better(m, better, leader.at(start + number), best)
            leader = Staged(m, f"leader{number}", better, start + number + 1)
        return leader

    def _best_of_scan(self, m: Module, leader: Staged[data.View], step: Staged[data.View]) -> None:
        geometry, scan = self._geometry, self._geometry.schedule.scan
        start = scan.best_of_scan.start
        row, of_row = step.at(start).row, Signal(payloads.finding(geometry))
        m.d.comb += [
            of_row.eq(leader.at(start)),
            of_row.category.eq(row * geometry.lanes + leader.at(start).category),
        ]
        ends_row = step.at(start).scan & (step.at(start).fold == geometry.folds - 1)
        keep_best = split_running_best if geometry.structure.splits_comparisons else running_best
        best = keep_best(m, of_row, start, enters=ends_row, first=row == 0)
        m.d.comb += [
            self.findings.valid.eq(Staged(m, "ends_row", ends_row, start).at(scan.cycles)),
            self.findings.payload.slot.eq(step.at(scan.cycles).slot),
            self.findings.payload.finding.eq(best.at(scan.cycles)),
        ]
