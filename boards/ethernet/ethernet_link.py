"""A link from RGMII pins to a core's ports."""

from amaranth.hdl import Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import connect, flipped

from art1.boards.ethernet.stack import RGMII, Stack
from art1.boards.presets import Ethernet
from art1.rtl.link.datagrams.datagram_link import DatagramLink
from art1.rtl.link.protocol import DatagramParameters
from art1.rtl.parameters import CoreParameters

__all__ = ["EthernetLink"]


class EthernetLink(wiring.Component):
    """A `DatagramLink` on a `Stack`. No pin shows `busy`, which tells a simulation when to rest."""

    requests: stream.Interface
    results: stream.Interface
    outcomes: stream.Interface
    busy: Signal

    def __init__(self, core: CoreParameters, ethernet: Ethernet) -> None:
        self.parameters = DatagramParameters(core, ethernet.memory_bytes)
        self._stack, self._link = Stack(ethernet), DatagramLink(self.parameters)
        members = self._link.signature.members
        inward = {name: members[name] for name in ("requests", "results", "outcomes", "busy")}
        super().__init__(RGMII | inward)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.stack = stack = self._stack
        m.submodules.link = link = self._link
        connect(m, stack.received, link.received)
        connect(m, link.to_send, stack.to_send)
        connect(m, link.requests, flipped(self.requests))
        connect(m, flipped(self.results), link.results)
        connect(m, link.outcomes, flipped(self.outcomes))
        m.d.comb += self.busy.eq(link.busy)
        for name, pin in RGMII.items():
            outer, inner = getattr(self, name), getattr(stack, name)
            m.d.comb += inner.eq(outer) if pin.flow is wiring.In else outer.eq(inner)
        return m
