"""One category's score for one pattern, every clock."""

from amaranth.hdl import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.pipelined.stages import delayed, look_up
from art1.rtl.pipelined.tally import Tally
from art1.rtl.reset_comparator import ResetComparator

__all__ = ["SCORING_CLOCKS", "Lane", "add_lanes"]

SCORING_CLOCKS = 3  # the table, a register as block RAM is slow to answer, and the sum


class Lane(wiring.Component):
    """Match and compare in one pass. The score's top bit says that the category passes vigilance.

    | clocks after the last word | port                                                   |
    |----------------------------|--------------------------------------------------------|
    | `tally_clocks`             | `count`, `least_overlap`                               |
    | `tally_clocks` + 1         | its `logarithm`; `live`: it holds a committed category |
    | `tally_clocks` + 2         | `weight`                                               |
    | `tally_clocks` + 3         | `score`, `overlap`                                     |
    """

    pattern: Signal
    prototype: Signal
    first_fold: Signal
    count: Signal
    logarithm: Signal
    least_overlap: Signal
    live: Signal
    weight: Signal
    score: Signal
    overlap: Signal

    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry
        size = geometry.parameters.size_shape
        super().__init__(
            {
                "pattern": In(geometry.word),
                "prototype": In(geometry.word),
                "first_fold": In(1),
                "count": Out(size),
                "logarithm": In(geometry.tables.bits),
                "least_overlap": In(size),
                "live": In(1),
                "weight": In(geometry.tables.bits),
                "score": Out(geometry.score_bits),
                "overlap": Out(size),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        geometry = self._geometry
        m.submodules.tally = tally = Tally(geometry)
        m.submodules.comparator = comparator = ResetComparator(geometry.parameters.inputs)
        m.d.comb += [
            tally.word.eq(self.pattern & self.prototype),
            tally.first.eq(self.first_fold),
            self.count.eq(tally.count),
            comparator.overlap.eq(tally.count),
            comparator.least_overlap.eq(self.least_overlap),
        ]

        logarithm = delayed(m, self.logarithm, 1, "logarithm")
        quotient = delayed(m, (logarithm + self.weight)[: len(self.weight)], 1, "quotient")
        passes = delayed(m, self.live & ~comparator.reset, SCORING_CLOCKS - 1, "passes")
        m.d.comb += [
            self.score.eq(Cat(quotient, passes)),
            self.overlap.eq(delayed(m, tally.count, SCORING_CLOCKS, "overlap")),
        ]
        return m


def add_lanes(m: Module, geometry: Geometry, numbers: range) -> list[Lane]:
    """With their tables of logarithms."""
    lanes = [Lane(geometry) for _ in numbers]
    for number, lane in zip(numbers, lanes, strict=True):
        m.submodules[f"lane{number}"] = lane

    # Only a large FPGA takes many lanes. Its block RAMs have two ports, and lie far apart.
    sharing = 2 if geometry.recent_lanes else 1
    for first in range(0, len(lanes), sharing):
        sharers = lanes[first : first + sharing]
        counts = [lane.count for lane in sharers]
        found = look_up(m, f"logarithms{first}", [geometry.tables.overlap], *counts)
        m.d.comb += [lane.logarithm.eq(each) for lane, each in zip(sharers, found, strict=True)]
    return lanes
