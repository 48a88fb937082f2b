"""The categories that changed last, scored again just before each decision."""

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.pipelined.lane import SCORING_CLOCKS, add_lanes
from art1.rtl.pipelined.stages import delayed, delayed_pulse, register

__all__ = ["RecentLanes", "recent_clocks"]


def recent_clocks(geometry: Geometry) -> int:
    """From `pattern` to `contenders`."""
    return 1 + geometry.tally_clocks + SCORING_CLOCKS


class RecentLanes(wiring.Component):
    """Each lane holds in registers the prototype of one of the latest updates, taking turns.

    A category is never held twice, so every contender is up to date. A pattern must arrive no
    earlier than the latest update. `holds_probe` is combinational.
    """

    update: data.View
    word: Signal
    clear: Signal
    pattern: Signal
    least_overlap: Signal  # beside `pattern`
    contenders: data.View
    probe: Signal
    holds_probe: Signal

    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry
        super().__init__(
            {
                "update": In(geometry.update),
                "word": In(geometry.word),
                "clear": In(1),
                "pattern": In(geometry.word),
                "least_overlap": In(geometry.parameters.size_shape),
                "contenders": Out(data.ArrayLayout(geometry.contender, geometry.recent_lanes)),
                "probe": In(geometry.parameters.category_shape),
                "holds_probe": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        geometry, update = self._geometry, self.update
        pattern = delayed(m, self.pattern, 1, "pattern")
        least_overlap = delayed(m, self.least_overlap, 1 + geometry.tally_clocks, "least_overlap")

        turn, live = Signal(geometry.recent_lanes, init=1), Signal(geometry.recent_lanes)
        loads = Signal.like(live)  # a register each, as one enables a whole prototype
        m.d.sync += loads.eq(Mux(update.coming, turn, 0))
        with m.If(update.valid):
            m.d.sync += turn.eq(turn.rotate_left(1))

        holds_probe = []
        lanes = add_lanes(m, geometry, range(geometry.recent_lanes))
        for number, lane in enumerate(lanes):
            held = register(geometry.update, f"held{number}")
            prototype = Signal(geometry.word, name=f"prototype{number}", reset_less=True)
            repeated = update.valid & ~loads[number] & (update.category == held.category)
            superseded = delayed_pulse(m, repeated, 1, f"superseded{number}")
            with m.If(loads[number]):
                m.d.sync += held.eq(update), prototype.eq(self.word)
            m.d.sync += live[number].eq(loads[number] | live[number] & ~superseded & ~self.clear)
            holds_probe.append(live[number] & (held.category == self.probe))

            contender = self.contenders[number]
            m.d.comb += [
                lane.pattern.eq(pattern),
                lane.prototype.eq(prototype),
                lane.least_overlap.eq(least_overlap),
                lane.live.eq(live[number]),
                lane.weight.eq(held.weight),
                contender.score.eq(lane.score),
                contender.category.eq(held.category),
                contender.overlap.eq(lane.overlap),
                contender.size.eq(held.size),
                contender.wears.eq(lane.overlap != held.size),
            ]
        m.d.comb += self.holds_probe.eq(Cat(holds_probe).any())
        return m
