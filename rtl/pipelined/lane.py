"""One category's score for one pattern, every clock."""

from amaranth.hdl import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.pipelined.stages import delayed, look_up
from art1.rtl.pipelined.tally import Tally
from art1.rtl.reset_comparator import ResetComparator

__all__ = ["Lane"]


class Lane(wiring.Component):
    """Match and compare in one pass. The score's top bit says that the category passes vigilance.

    | clocks after the last word       | port                                       |
    |----------------------------------|--------------------------------------------|
    | `tally_clocks`                   | `least_overlap`                            |
    | `tally_clocks` + 1               | `live`: the lane holds a committed category |
    | `tally_clocks` + `scoring` - 1   | `weight`                                   |
    | `tally_clocks` + `scoring`       | `score` and `overlap`                      |

    With `scoring` 3 the table of logarithms fits a block RAM, which is slow to answer. With 1 it
    is made of LUTs.
    """

    pattern: Signal
    prototype: Signal
    first_fold: Signal
    least_overlap: Signal
    live: Signal
    weight: Signal
    score: Signal
    overlap: Signal

    def __init__(self, geometry: Geometry, scoring: int) -> None:
        self._geometry, self._scoring = geometry, scoring
        size = geometry.parameters.size_shape
        super().__init__(
            {
                "pattern": In(geometry.word),
                "prototype": In(geometry.word),
                "first_fold": In(1),
                "least_overlap": In(size),
                "live": In(1),
                "weight": In(geometry.tables.bits),
                "score": Out(geometry.score_bits),
                "overlap": Out(size),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        geometry, scoring = self._geometry, self._scoring
        m.submodules.tally = tally = Tally(geometry)
        m.submodules.comparator = comparator = ResetComparator(geometry.parameters.inputs)
        m.d.comb += [
            tally.word.eq(self.pattern & self.prototype),
            tally.first.eq(self.first_fold),
            comparator.overlap.eq(tally.count),
            comparator.least_overlap.eq(self.least_overlap),
        ]

        domain = "sync" if scoring > 1 else "comb"
        logarithm = look_up(m, "logarithms", [geometry.tables.overlap], tally.count, domain=domain)
        logarithm = delayed(m, logarithm, max(scoring - 2, 0), "logarithm")
        quotient = delayed(m, (logarithm + self.weight)[: len(self.weight)], 1, "quotient")
        passes = delayed(m, self.live & ~comparator.reset, scoring - 1, "passes")
        m.d.comb += [
            self.score.eq(Cat(quotient, passes)),
            self.overlap.eq(delayed(m, tally.count, scoring, "overlap")),
        ]
        return m
