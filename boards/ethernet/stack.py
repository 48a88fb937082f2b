"""LiteEth's PHY, MAC, ARP, ping and UDP, as a component."""

import subprocess
import sys
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from amaranth.hdl import ClockSignal, Const, Instance, Module, Mux, ResetSignal, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from art1.boards.build_cache import cached
from art1.boards.presets import ETHERNET_LINK_MHZ, Ethernet
from art1.golden.errors import ToolError
from art1.rtl.link.datagrams.frame_queue import FrameQueue
from art1.rtl.link.datagrams.words import DATAGRAM_WORD, WORD_BITS, WORD_BYTES
from art1.rtl.link.protocol import UDP_PORT

__all__ = ["MODULE", "RGMII", "Stack", "mac_address", "stack_verilog"]

MODULE = "art1_liteeth"
RGMII = {
    "rx_clk": In(1),
    "rx_ctl": In(1),
    "rx_data": In(4),
    "tx_clk": Out(1),
    "tx_ctl": Out(1),
    "tx_data": Out(4),
}

_FRAME_WORD = data.StructLayout({"data": WORD_BITS, "last": 1, "last_be": WORD_BYTES})
_FRAME_WORDS = 512  # one block RAM, which holds the longest frame
_WHOLE_WORD = 1 << WORD_BYTES - 1  # LiteEth marks the last byte of the last word
_MAC_PREFIX = bytes([0x02, 0xA1])  # locally administered


def mac_address(ethernet: Ethernet) -> bytes:
    """Boards with different IP addresses differ in this too."""
    return _MAC_PREFIX + ethernet.ip.packed


def stack_verilog(ethernet: Ethernet) -> str:
    """The module that a `Stack` instantiates."""
    try:
        versions = [version(package) for package in ("liteeth", "litex", "migen")]
    except PackageNotFoundError:
        raise ToolError(
            "a board with Ethernet needs LiteEth, from the extra `ethernet`: "
            "run pip install '.[ethernet]' in the clone"
        ) from None
    generator = Path(__file__).with_name("generator.py")
    numbers = int(ETHERNET_LINK_MHZ * 10**6), UDP_PORT, ethernet.tx_delay_ps, ethernet.rx_delay_ps

    def make(folder: Path) -> None:
        # Migen's names depend on all that it has made before, so each run has a new process.
        command = [sys.executable, "-P", generator, MODULE, *map(str, numbers)]
        finished = subprocess.run(command, capture_output=True, text=True)
        if finished.returncode:
            raise ToolError(f"LiteEth failed: {finished.stderr.strip().rpartition(chr(10))[2]}")
        (folder / "stack.v").write_text(finished.stdout)

    folder = cached("liteeth", (versions, numbers, generator.read_text()), make)
    return (folder / "stack.v").read_text()


class Stack(wiring.Component):
    """Datagrams for `UDP_PORT`, from and to RGMII pins. Those to send must be of whole words.

    Each Ethernet frame is stored until its checksum has passed. LiteEth would otherwise believe
    a damaged ARP reply, and can be left stuck by a frame that was cut short.
    """

    received: stream.Interface
    to_send: stream.Interface

    def __init__(self, ethernet: Ethernet) -> None:
        self._ethernet = ethernet
        datagrams = stream.Signature(DATAGRAM_WORD)
        super().__init__(RGMII | {"received": Out(datagrams), "to_send": In(datagrams)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.screen = screen = FrameQueue(_FRAME_WORD, _FRAME_WORDS)
        errors = Signal(WORD_BYTES)
        m.d.sync += screen.close.eq(screen.entry.valid & screen.entry.payload.last)
        m.d.sync += screen.keep.eq(errors == 0)

        def ports(direction: str, prefix: str, **values: Value) -> list[tuple[str, str, Value]]:
            return [(direction, f"{prefix}_{name}", value) for name, value in values.items()]

        unscreened, screened = screen.entry.payload, screen.exit.payload
        received, to_send = self.received.payload, self.to_send.payload
        m.submodules.liteeth = Instance(
            MODULE,
            *ports("i", "sys", clk=ClockSignal(), rst=ResetSignal()),
            *(("i" if pin.flow is In else "o", n, getattr(self, n)) for n, pin in RGMII.items()),
            ("i", "mac_address", Const(int.from_bytes(mac_address(self._ethernet)), 48)),
            ("i", "ip_address", Const(int(self._ethernet.ip), 32)),
            *ports("o", "unscreened", **{name: unscreened[name] for name, _ in _FRAME_WORD}),
            *ports("o", "unscreened", valid=screen.entry.valid, error=errors),
            *ports("i", "unscreened", ready=Const(1)),
            *ports("i", "screened", **{name: screened[name] for name, _ in _FRAME_WORD}),
            *ports("i", "screened", valid=screen.exit.valid),
            *ports("o", "screened", ready=screen.exit.ready),
            *ports("o", "received", valid=self.received.valid, data=received.data),
            *ports("o", "received", last=received.last, length=received.bytes),
            *ports("o", "received", ip_address=received.peer.ip, src_port=received.peer.port),
            *ports("i", "received", ready=self.received.ready),
            *ports("i", "to_send", valid=self.to_send.valid, data=to_send.data),
            *ports("i", "to_send", last=to_send.last, length=to_send.bytes),
            *ports("i", "to_send", last_be=Mux(to_send.last, _WHOLE_WORD, 0)),
            *ports("i", "to_send", ip_address=to_send.peer.ip, dst_port=to_send.peer.port),
            *ports("i", "to_send", src_port=Const(UDP_PORT, 16)),
            *ports("o", "to_send", ready=self.to_send.ready),
        )
        return m
