"""A link with its RAM outside, and the harness that runs scripts on it."""

from fractions import Fraction
from operator import attrgetter
from pathlib import Path

from amaranth.hdl import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from art1.rtl.link import Link
from art1.rtl.link.executor import OUTCOME
from art1.rtl.link.memory import ByteMemory
from art1.rtl.link.protocol import LinkParameters
from art1.rtl.parameters import CoreParameters
from art1.sim.board.uart_sampler import uart_package
from art1.sim.lockstep.driver import PortFault, port_macros
from art1.sim.runner import Design
from art1.sim.toolchain.harness import Harness

__all__ = ["CLOCKS_PER_BIT", "LINK", "OPERAND_BYTES", "BareLink", "LinkBench", "link_macros"]

# It has a window of three frames.
LINK = LinkParameters(CoreParameters(20, 6, classes=5, replacement=True), memory_bytes=1024)
CLOCKS_PER_BIT = Fraction(33, 4)  # near the least, and no whole number
OPERAND_BYTES = 13  # hold a request, an outcome and a result

_FAULTS = {  # by their codes in link_harness.sv
    1: "sent a wrong byte",
    2: "gave the core a wrong request",
    3: "reported a wrong outcome",
    4: "left a frame or a request unanswered",
}


class _Socket(ByteMemory):
    def elaborate(self, platform: object) -> Module:
        return Module()


class BareLink(wiring.Component):
    """A `Link`'s ports, and those of its RAM. A prover could not cope with the RAM's contents."""

    def __init__(self) -> None:
        self._socket = _Socket(LINK.memory_bytes)
        self._link = Link(LINK.core, CLOCKS_PER_BIT, self._socket)
        outcomes = wiring.Signature({"valid": Out(1), "payload": Out(OUTCOME)})
        more = {"outcomes": Out(outcomes), "memory": In(self._socket.signature)}
        super().__init__({**self._link.signature.members, **more})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.link = self._link
        for path, member, outer in self.signature.flatten(self):
            owner, path = (self._socket, path[1:]) if path[0] == "memory" else (self._link, path)
            inner = attrgetter(".".join(map(str, path)))(owner)
            m.d.comb += inner.eq(outer) if member.flow is In else outer.eq(inner)
        return m


def link_macros() -> str:
    return f"{port_macros(LINK.core)}`define ART1_ADDRESS_BITS {exact_log2(LINK.memory_bytes)}\n"


class LinkBench(Harness):
    """`link` is the Verilog of a `BareLink`."""

    def __init__(self, link: Design) -> None:
        verilog = (
            f"{link.verilog}\n{link_macros()}"
            f"`define ART1_LINK {link.top}\n"
            f"`define ART1_OPERAND_BYTES {OPERAND_BYTES}\n"
            f"{uart_package(CLOCKS_PER_BIT)}"
            f"{Path(__file__).with_name('link_harness.sv').read_text()}"
        )
        super().__init__(Design("art1_link_harness", verilog))

    def play(self, script: bytes, **registers: int) -> int:
        """Gives a digest of the clocks of `tx` and the requests, or raises `PortFault`."""
        (self.folder / "script").write_bytes(script)
        fault, clocks, timing = self.run(registers, ["fault", "clocks", "timing"])
        if fault:
            raise PortFault(f"the link {_FAULTS[fault]}, in clock {clocks}")
        return timing
