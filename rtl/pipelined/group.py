"""A few lanes with their memories: one link of the array's chain."""

from collections.abc import Sequence
from functools import reduce
from operator import or_

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from art1.rtl.pipelined.geometry import GROUP_LANES, Geometry
from art1.rtl.pipelined.lane import SCORING_CLOCKS, add_lanes
from art1.rtl.pipelined.stages import delayed
from art1.rtl.pipelined.tournament import FINAL_CLOCKS, final, knockout

__all__ = ["Group", "entrant_layout", "group_clocks", "matching_layout", "scoring_layout"]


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
            "live": geometry.lanes,  # a bit a lane: it holds a committed category in this row
            "lane": range(geometry.lanes),
            "write": 1,
            "weight": geometry.tables.bits,
        }
    )


def entrant_layout(geometry: Geometry, lanes: int) -> data.StructLayout:
    """A finding that names its category by a place among `lanes` lanes."""
    members = {**geometry.finding.members, "lane": range(lanes)}
    del members["category"]
    return data.StructLayout(members)


def _rounds(geometry: Geometry) -> int:
    return ceil_log2(min(geometry.lanes, GROUP_LANES))


def _holds_a_final(geometry: Geometry) -> bool:
    return geometry.unhurried and geometry.lanes > 1


def group_clocks(geometry: Geometry) -> int:
    """From a group's `scoring` to its `best`."""
    return SCORING_CLOCKS + (FINAL_CLOCKS if _holds_a_final(geometry) else _rounds(geometry))


class Group(wiring.Component):
    """The array's lanes `lanes`, which start out holding their share of `prototypes`.

    `word` comes one clock after `matching`, and `scoring` `tally_clocks` after `word`. `fetched`
    is beside `word`: the chosen lane's prototype, or zero if that lane is in another group.
    """

    matching: data.View
    word: Signal
    scoring: data.View
    fetched: Signal
    best: data.View

    def __init__(self, geometry: Geometry, lanes: range, prototypes: Sequence[int]) -> None:
        self._geometry, self._lanes = geometry, lanes
        self._held = [prototypes[lane :: geometry.lanes] for lane in lanes]
        super().__init__(
            {
                "matching": In(matching_layout(geometry)),
                "word": In(geometry.word),
                "scoring": In(scoring_layout(geometry)),
                "fetched": Out(geometry.word),
                "best": Out(entrant_layout(geometry, len(lanes))),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        geometry = self._geometry
        matched = delayed(m, self.matching, 1, "matched")
        scored = delayed(m, self.scoring, 1, "scored")
        weights = self._weights(m, scored)

        entrants, fetched = [], []
        lanes = add_lanes(m, geometry, self._lanes)
        for place, (number, lane) in enumerate(zip(self._lanes, lanes, strict=True)):
            entrant = Signal(entrant_layout(geometry, len(self._lanes)), name=f"entrant{number}")
            m.d.comb += [
                lane.pattern.eq(self.word),
                lane.prototype.eq(self._prototype(m, place, matched.address)),
                lane.first_fold.eq(matched.first_fold),
                lane.least_overlap.eq(self.scoring.least_overlap),
                lane.live.eq(scored.live[number]),
                lane.weight.eq(weights[place]),
                entrant.score.eq(lane.score),
                entrant.overlap.eq(lane.overlap),
                entrant.lane.eq(place),
            ]
            entrants.append(entrant)
            fetched.append(Mux(matched.lane == number, lane.prototype, 0))
        if _holds_a_final(geometry):
            m.d.comb += self.best.eq(final(m, entrants))
        else:
            m.d.comb += self.best.eq(knockout(m, entrants, _rounds(geometry)))
        m.d.comb += self.fetched.eq(reduce(or_, fetched))
        return m

    def _prototype(self, m: Module, place: int, write_address: Value) -> Value:
        geometry, number = self._geometry, self._lanes[place]
        m.submodules[f"prototypes{number}"] = memory = Memory(
            shape=geometry.word,
            depth=geometry.rows * geometry.folds,
            init=[word for held in self._held[place] for word in geometry.words_of(held)],
        )
        write, read = memory.write_port(), memory.read_port()
        chosen = self.matching.write & (self.matching.lane == number)
        m.d.comb += [
            write.en.eq(delayed(m, chosen, 1, f"writes{number}")),
            write.addr.eq(write_address),
            write.data.eq(self.word),
            read.addr.eq(self.matching.address),
        ]
        if not geometry.recent_lanes:  # with them the lanes are many, and shallow enough for LUTs
            m.d.comb += read.en.eq(~write.en)  # block RAM needs extra logic to do both at once
        return read.data

    def _weights(self, m: Module, scored: data.View) -> data.View:
        """The logarithm of each lane's bottom-up weight, 1 / (L - 1 + |w|)."""
        geometry, lanes = self._geometry, self._lanes
        bits, initial = geometry.tables.bits, [0] * geometry.rows
        for place, prototypes in enumerate(self._held):
            for row, prototype in enumerate(prototypes):
                initial[row] |= geometry.tables.weight[prototype.bit_count()] << place * bits
        m.submodules.weights = memory = Memory(
            shape=bits * len(lanes), depth=geometry.rows, init=initial
        )
        write, read = memory.write_port(granularity=bits), memory.read_port()
        chosen = Cat(self.scoring.write & (self.scoring.lane == number) for number in lanes)
        m.d.comb += [
            write.en.eq(delayed(m, chosen, 1, "writes_weight")),
            write.addr.eq(scored.row),
            write.data.eq(scored.weight.replicate(len(lanes))),
            read.addr.eq(scored.row),
            read.en.eq(~write.en.any()),
        ]
        return data.View(data.ArrayLayout(bits, len(lanes)), read.data)
