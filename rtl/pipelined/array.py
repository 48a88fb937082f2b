"""All the prototypes, scored a row at a time by a chain of groups."""

from collections.abc import Sequence
from functools import reduce
from operator import or_

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from art1.rtl.pipelined import payloads
from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.pipelined.group import Group, matching_layout, scoring_layout
from art1.rtl.pipelined.interfaces import Lookup, Network, Steps
from art1.rtl.pipelined.schedule import RAM_CYCLES
from art1.rtl.pipelined.stages import Staged, delayed, register
from art1.rtl.pipelined.tournament import merged, running_best, split_running_best

__all__ = ["CategoryArray"]


class CategoryArray(wiring.Component):
    """Takes a step every cycle through the schedule's `scan` stages, and never stalls.

    A step moves on by one group a cycle, and the best score so far moves with it, so no wire
    crosses the chip. The step after a write is lost, as its read meets that write.

    The patterns of a batch stay in their seats for a whole scan, while the rows pass from seat to
    seat. So their findings come out in consecutive cycles.
    """

    steps: Steps
    network: Network
    thresholds: Lookup
    finding: data.View  # at the end of the `scan` stages that follow a pattern's last row

    def __init__(self, geometry: Geometry, prototypes: Sequence[int]) -> None:
        self._geometry, self._prototypes = geometry, prototypes
        super().__init__(
            {
                "steps": In(Steps.of(geometry)),
                "network": In(Network.of(geometry)),
                "thresholds": Out(Lookup.of(geometry.slot_shape, geometry.parameters.size_shape)),
                "finding": Out(payloads.finding(geometry)),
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

        findings: list[data.View] = []
        fetched: Value = Const(0)
        size = geometry.structure.group_lanes
        for number in range(geometry.groups):
            lanes = range(geometry.lanes)[number * size :][:size]
            m.submodules[f"group{number}"] = group = Group(geometry, lanes, self._prototypes)
            m.d.comb += [
                group.matching.eq(matching.at(scan.buffer.start - RAM_CYCLES + number)),
                group.written.eq(word.at(scan.buffer.start + number)),
                group.patterns.eq(self._seated(m, step, word, scan.score.start + number)),
                group.scoring.eq(scoring.at(number)),
            ]
            fetched = delayed(m, fetched | group.fetched, f"fetched{number}")
            findings.append(group.findings)
        m.d.comb += self.steps.fetched.eq(fetched)

        of_seats = [
            self._best_of_scan(
                m, self._best_of_row(m, [each[seat] for each in findings]), step, seat
            )
            for seat in range(geometry.batch)
        ]
        m.d.comb += self.finding.eq(self._gathered(m, of_seats, step).at(scan.cycles))
        return m

    def _seated(self, m: Module, step: Staged[data.View], word: Staged[Value], cycle: int) -> Value:
        """The pattern of each seat, for the group that starts to score in `cycle`."""
        geometry = self._geometry
        if geometry.batch == 1:
            return word.at(cycle)
        seated = register(data.ArrayLayout(geometry.word, geometry.batch), f"seated_at{cycle}")
        _take_seats(m, seated, word.at(cycle - 1), step.at(cycle - 1).joins)
        return seated.as_value()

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
            scoring.live.eq(Cat(unscanned > lane for lane in range(geometry.lanes))),
            scoring.lane.eq(answered.lane),
            scoring.write.eq(answered.write),
            scoring.weight.eq(self.steps.weight),
        ]
        joins = answered.joins if geometry.batch > 1 else Const(1)
        _take_seats(m, scoring.least_overlaps, self.thresholds.data, joins)
        return scoring

    def _best_of_row(self, m: Module, findings: Sequence[data.View]) -> data.View:
        """Each of the groups' `findings` comes a cycle after the one before."""
        scan, places = self._geometry.schedule.scan, self._geometry.places
        leader = Staged(m, "leader", findings[0], scan.best_of_row.start)
        for cycle, finding in enumerate(findings[1:], scan.best_of_row.start + 1):
            leader = Staged(m, "leader", merged(leader.at(cycle), finding, places), cycle)
        return leader.at(scan.best_of_scan.start)

    def _best_of_scan(
        self, m: Module, leader: data.View, steps: Staged[data.View], seat: int
    ) -> Staged[data.View]:
        geometry, start = self._geometry, self._geometry.schedule.scan.best_of_scan.start
        step, of_row = steps.at(start + seat), Signal(payloads.finding(geometry))
        m.d.comb += of_row.eq(leader)
        for place in range(geometry.places):
            m.d.comb += of_row[place].category.eq(
                step.row * geometry.lanes + leader[place].category
            )
        ends_row = step.scan & (step.fold == geometry.folds - 1)
        keep_best = split_running_best if geometry.structure.splits_comparisons else running_best
        return keep_best(m, of_row, start, enters=ends_row, first=step.row == 0)

    def _gathered(
        self, m: Module, of_seats: Sequence[Staged[data.View]], step: Staged[data.View]
    ) -> Staged[data.View]:
        """The finding of the seat whose scan has just ended."""
        geometry, start = self._geometry, self._geometry.schedule.scan.gather.start
        if geometry.batch == 1:
            return of_seats[0]
        masked = (
            Mux(step.at(start + seat).ends[seat], best.at(start), 0)
            for seat, best in enumerate(of_seats)
        )
        finding = data.View(payloads.finding(geometry), reduce(or_, masked))
        return Staged(m, "finding", finding, start)


def _take_seats(m: Module, seats: data.View, value: Value, joins: Value) -> None:
    for seat in range(len(seats)):
        with m.If(joins[seat]):
            m.d.sync += seats[seat].eq(value)
