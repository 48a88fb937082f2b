"""One category's score for one pattern, every cycle."""

from amaranth.hdl import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.pipelined.memories import look_up
from art1.rtl.pipelined.schedule import RAM_CYCLES
from art1.rtl.pipelined.stages import Staged
from art1.rtl.pipelined.tally import tally
from art1.rtl.reset_comparator import ResetComparator

__all__ = ["Lane", "add_lanes"]


class Lane(wiring.Component):
    """Match and compare in one pass. The score's top bit says that the category passes vigilance.

    Each port belongs to one cycle of the schedule's `lane` stages.
    """

    pattern: Signal  # these three in cycle 0
    prototype: Signal
    first_fold: Signal
    least_overlap: Signal  # these two at the start of `look_up`
    count: Signal
    logarithm: Signal  # these two a cycle later: the ROM's entry for `count`,
    live: Signal  # and whether the lane holds a committed category
    weight: Signal  # at the start of `add`
    score: Signal  # these two at the end
    overlap: Signal

    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry
        size = geometry.parameters.size_shape
        super().__init__(
            {
                "pattern": In(geometry.word),
                "prototype": In(geometry.word),
                "first_fold": In(1),
                "least_overlap": In(size),
                "count": Out(size),
                "logarithm": In(geometry.tables.bits),
                "live": In(1),
                "weight": In(geometry.tables.bits),
                "score": Out(geometry.score_bits),
                "overlap": Out(size),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        geometry, stages = self._geometry, self._geometry.schedule.lane
        counting = stages.count.start
        shared = Staged(m, "shared", self.pattern & self.prototype, 0).at(counting)
        first_fold = Staged(m, "first_fold", self.first_fold, 0).at(counting)
        overlap = tally(m, geometry, shared, first_fold, counting)

        m.submodules.comparator = comparator = ResetComparator(geometry.parameters.inputs)
        m.d.comb += [
            self.count.eq(overlap.at(stages.look_up.start)),
            comparator.overlap.eq(self.count),
            comparator.least_overlap.eq(self.least_overlap),
        ]
        passes = Staged(m, "passes", self.live & ~comparator.reset, stages.look_up.start + 1)
        logarithm = Staged(m, "logarithm", self.logarithm, stages.look_up.start + RAM_CYCLES)

        total = (logarithm.at(stages.add.start) + self.weight)[: len(self.weight)]
        quotient = Staged(m, "quotient", total, stages.add.start)
        m.d.comb += [
            self.score.eq(Cat(quotient.at(stages.cycles), passes.at(stages.cycles))),
            self.overlap.eq(overlap.at(stages.cycles)),
        ]
        return m


def add_lanes(m: Module, geometry: Geometry, numbers: range) -> list[Lane]:
    """With their tables of logarithms."""
    lanes = [Lane(geometry) for _ in numbers]
    for number, lane in zip(numbers, lanes, strict=True):
        m.submodules[f"lane{number}"] = lane

    sharing = geometry.structure.lanes_per_table
    for first in range(0, len(lanes), sharing):
        sharers = lanes[first : first + sharing]
        counts = [lane.count for lane in sharers]
        found = look_up(m, f"logarithms{first}", [geometry.tables.overlap], *counts)
        m.d.comb += [lane.logarithm.eq(each) for lane, each in zip(sharers, found, strict=True)]
    return lanes
