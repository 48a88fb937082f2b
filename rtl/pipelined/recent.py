"""The categories that changed last, scored again just before each decision."""

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from art1.rtl.pipelined import payloads
from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.pipelined.interfaces import Updates
from art1.rtl.pipelined.lane import add_lanes
from art1.rtl.pipelined.stages import Staged, delayed_pulse, register

__all__ = ["RecentLanes"]


class RecentLanes(wiring.Component):
    """Each lane holds in registers the prototype of one of the latest updates, taking turns.

    No category is held twice, so every contender is up to date. An update spoils the patterns
    that are in the lanes. `holds_probe` is combinational, and the other ports belong to cycles of
    the schedule's `lane` stages.
    """

    updates: Updates
    clear: Signal
    pattern: Signal  # these two in cycle 0
    least_overlap: Signal
    contenders: data.View  # at the end, with their scores, entries and overlaps
    probe: Signal
    holds_probe: Signal

    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry
        contenders = data.ArrayLayout(payloads.contender(geometry), geometry.recent_lanes)
        super().__init__(
            {
                "updates": In(Updates.of(geometry)),
                "clear": In(1),
                "pattern": In(geometry.word),
                "least_overlap": In(geometry.parameters.size_shape),
                "contenders": Out(contenders),
                "probe": In(geometry.parameters.category_shape),
                "holds_probe": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        geometry, updates = self._geometry, self.updates
        least_overlap = Staged(m, "least_overlap", self.least_overlap, 0)

        turn, live = Signal(geometry.recent_lanes, init=1), Signal(geometry.recent_lanes)
        loads = Signal.like(live)  # a register each, as one enables a whole prototype
        m.d.sync += loads.eq(Mux(updates.coming, turn, 0))
        with m.If(updates.valid):
            m.d.sync += turn.eq(turn.rotate_left(1))

        holds_probe = []
        for number, lane in enumerate(add_lanes(m, geometry, range(geometry.recent_lanes))):
            entry = register(payloads.entry(geometry), f"entry{number}")
            prototype = Signal(geometry.word, name=f"prototype{number}", reset_less=True)
            weight = Signal(geometry.tables.bits, name=f"weight{number}", reset_less=True)
            with m.If(loads[number]):
                m.d.sync += [
                    entry.eq(updates.entry),
                    prototype.eq(updates.word),
                    weight.eq(updates.weight),
                ]
            repeated = updates.valid & ~loads[number] & (updates.entry.category == entry.category)
            superseded = delayed_pulse(m, repeated, f"superseded{number}")
            m.d.sync += live[number].eq(loads[number] | live[number] & ~superseded & ~self.clear)
            holds_probe.append(live[number] & (entry.category == self.probe))

            contender = self.contenders[number]
            m.d.comb += [
                lane.pattern.eq(self.pattern),
                lane.prototype.eq(prototype),
                lane.least_overlap.eq(least_overlap.at(geometry.schedule.lane.look_up.start)),
                lane.live.eq(live[number]),
                lane.weight.eq(weight),
                contender.score.eq(lane.score),
                contender.entry.eq(entry),
                contender.overlap.eq(lane.overlap),
            ]
        m.d.comb += self.holds_probe.eq(Cat(holds_probe).any())
        return m
