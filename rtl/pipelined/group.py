"""A few lanes with their memories: one link of the array's chain."""

from collections.abc import Sequence
from functools import reduce
from operator import or_

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from art1.rtl.pipelined import payloads
from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.pipelined.lane import add_lanes
from art1.rtl.pipelined.memories import read_port, write_port
from art1.rtl.pipelined.schedule import RAM_CYCLES
from art1.rtl.pipelined.stages import Staged, delayed
from art1.rtl.pipelined.tournament import all_against_all, knockout

__all__ = ["Group", "matching_layout", "scoring_layout"]


def matching_layout(geometry: Geometry) -> data.StructLayout:
    """A step as the prototype memories need it."""
    return data.StructLayout(
        {
            "address": range(geometry.rows * geometry.folds),
            "first_fold": 1,
            "lane": range(geometry.lanes),
            "write": 1,
        }
    )


def scoring_layout(geometry: Geometry) -> data.StructLayout:
    """The same step as it is needed once the overlaps are counted."""
    return data.StructLayout(
        {
            "row": range(geometry.rows),
            "least_overlap": geometry.parameters.size_shape,
            "live": geometry.lanes,  # a bit for each lane: it has a committed category in this row
            "lane": range(geometry.lanes),
            "write": 1,
            "weight": geometry.tables.bits,
        }
    )


class Group(wiring.Component):
    """The array's lanes `lanes`, which start out holding their share of `prototypes`.

    Each port belongs to one cycle of the schedule's `scan` stages.
    """

    matching: data.View  # a cycle before `score`
    word: Signal  # these two at the start of `score`
    fetched: Signal  # the prototype of the step's lane, or zero if that is in another group
    scoring: data.View  # in cycle `vigilance_test`
    best: data.View  # at the start of `best_of_row`, with its lane for a category

    def __init__(self, geometry: Geometry, lanes: range, prototypes: Sequence[int]) -> None:
        self._geometry, self._lanes = geometry, lanes
        self._held = {lane: prototypes[lane :: geometry.lanes] for lane in lanes}
        super().__init__(
            {
                "matching": In(matching_layout(geometry)),
                "word": In(geometry.word),
                "fetched": Out(geometry.word),
                "scoring": In(scoring_layout(geometry)),
                "best": Out(payloads.finding(geometry)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        geometry, schedule = self._geometry, self._geometry.schedule
        scan = schedule.scan
        matched = delayed(m, self.matching, "matched")
        scoring = Staged(m, "scoring", self.scoring, schedule.vigilance_test)
        live = scoring.at(schedule.vigilance_test + 1).live
        weights = self._weights(m, scoring)

        entrants, fetched = [], []
        lanes = add_lanes(m, geometry, self._lanes)
        for place, (number, lane) in enumerate(zip(self._lanes, lanes, strict=True)):
            entrant = Signal(payloads.finding(geometry), name=f"entrant{number}")
            m.d.comb += [
                lane.pattern.eq(self.word),
                lane.prototype.eq(self._prototype(m, number, matched.address)),
                lane.first_fold.eq(matched.first_fold),
                lane.least_overlap.eq(self.scoring.least_overlap),
                lane.live.eq(live[number]),
                lane.weight.eq(weights[place]),
                entrant.score.eq(lane.score),
                entrant.overlap.eq(lane.overlap),
                entrant.category.eq(number),
            ]
            scored = Staged(m, f"entrant{number}", entrant, scan.score.start + schedule.lane.cycles)
            entrants.append(scored.at(scan.best_of_group.start))
            fetched.append(Mux(matched.lane == number, lane.prototype, 0))

        if geometry.structure.splits_comparisons and geometry.lanes > 1:
            best = all_against_all(m, entrants, scan.best_of_group.start, schedule.final)
        else:
            best = knockout(m, entrants, scan.best_of_group.start)
        m.d.comb += self.best.eq(best.at(scan.best_of_row.start))
        m.d.comb += self.fetched.eq(reduce(or_, fetched))
        return m

    def _prototype(self, m: Module, lane: int, write_address: Value) -> Value:
        geometry, matching = self._geometry, self.matching
        m.submodules[f"prototypes{lane}"] = memory = Memory(
            shape=geometry.word,
            depth=geometry.rows * geometry.folds,
            init=[word for held in self._held[lane] for word in geometry.words_of(held)],
        )
        writes = delayed(m, matching.write & (matching.lane == lane), f"writes{lane}")
        write_port(m, memory, writes, write_address, self.word)
        reads = 1 if geometry.structure.prototypes_in_lut_ram else ~writes
        return read_port(m, memory, matching.address, reads)

    def _weights(self, m: Module, scoring: Staged[data.View]) -> data.View:
        """The logarithm of each lane's bottom-up weight, 1 / (L - 1 + |w|), for its `add` stage."""
        geometry, lanes, schedule = self._geometry, self._lanes, self._geometry.schedule
        bits, initial = geometry.tables.bits, [0] * geometry.rows
        for place, prototypes in enumerate(self._held.values()):
            for row, prototype in enumerate(prototypes):
                initial[row] |= geometry.tables.weight[prototype.bit_count()] << place * bits
        m.submodules.weights = memory = Memory(
            shape=bits * len(lanes), depth=geometry.rows, init=initial
        )

        reading = schedule.scan.score.start + schedule.lane.add.start - RAM_CYCLES
        chosen = Cat(self.scoring.write & (self.scoring.lane == number) for number in lanes)
        step, write = scoring.at(reading), memory.write_port(granularity=bits)
        m.d.comb += [
            write.en.eq(Staged(m, "writes_weight", chosen, schedule.vigilance_test).at(reading)),
            write.addr.eq(step.row),
            write.data.eq(step.weight.replicate(len(lanes))),
        ]
        weights = read_port(m, memory, step.row, ~write.en.any())
        return data.View(data.ArrayLayout(bits, len(lanes)), weights)
