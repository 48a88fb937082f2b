"""A program that prints LiteEth's UDP stack as Verilog. `Stack` runs it, and describes the ports.

LiteEth's own generator is not used. Its stack takes datagrams for any IP address, and acts on
frames whose checksum is wrong. Here the same parts are joined so that frames can be screened.
"""

import re
import sys
from types import SimpleNamespace
from typing import Any

from liteeth.core.arp import LiteEthARP
from liteeth.core.icmp import LiteEthICMP
from liteeth.core.ip import LiteEthIP
from liteeth.core.udp import LiteEthUDP
from liteeth.mac.common import LiteEthMACCrossbar, LiteEthMACDepacketizer, LiteEthMACPacketizer
from liteeth.mac.core import LiteEthMACCore
from liteeth.phy.ecp5rgmii import LiteEthPHYRGMII
from litex.build.lattice.common import lattice_ecp5_trellis_special_overrides
from litex.gen.fhdl import verilog
from migen import ClockDomain, Module, Signal

__all__ = ["generate"]

_BITS = 32
_ARP_ENTRIES = 4
_LUT_RAM_DEPTH = 16  # a deeper FIFO needs a multiplexer, and then misses the PHY's 125 MHz
# LiteEth sends nothing while it waits for an ARP reply. Told of a slower clock, it asks again
# after 5 ms and gives up after 35, so a host that has gone cannot hold up another for long.
_ARP_HASTE = 20
_FRAME_FIELDS = "valid", "ready", "last", "last_be", "data"
_DATAGRAM_FIELDS = *_FRAME_FIELDS, "ip_address", "src_port", "dst_port", "length"


def generate(name: str, clock_hz: int, udp_port: int, tx_delay_ps: int, rx_delay_ps: int) -> str:
    m: Any = Module()  # Migen has no types
    ports = set()

    def port(name: str, width: int = 1) -> Signal:
        ports.add(signal := Signal(width, name_override=name))
        return signal

    def expose(prefix: str, endpoint: object, fields: tuple[str, ...], *, is_output: bool) -> None:
        for field in fields:
            inner = getattr(endpoint, field)
            outer = port(f"{prefix}_{field}", len(inner))
            m.comb += outer.eq(inner) if is_output != (field == "ready") else inner.eq(outer)

    m.clock_domains.cd_sys = system = ClockDomain("sys")
    ports |= {system.clk, system.rst}
    mac_address, ip_address = port("mac_address", 48), port("ip_address", 32)
    clocks = SimpleNamespace(rx=port("rx_clk"), tx=port("tx_clk"))
    pads = SimpleNamespace(
        rx_ctl=port("rx_ctl"),
        rx_data=port("rx_data", 4),
        tx_ctl=port("tx_ctl"),
        tx_data=port("tx_data", 4),
    )
    phy = LiteEthPHYRGMII(
        clocks,
        pads,
        with_hw_init_reset=False,
        tx_delay=tx_delay_ps / 1e12,
        rx_delay=rx_delay_ps / 1e12,
        with_inband_status=False,
    )
    m.comb += phy.crg._reset.storage.eq(system.rst)  # both ends of each FIFO are reset together

    core = LiteEthMACCore(
        phy,
        _BITS,
        with_sys_datapath=True,
        tx_cdc_depth=_LUT_RAM_DEPTH,
        tx_cdc_buffered=True,
        rx_cdc_buffered=True,
    )
    mac = SimpleNamespace(crossbar=LiteEthMACCrossbar(_BITS))
    packetizer, depacketizer = LiteEthMACPacketizer(_BITS), LiteEthMACDepacketizer(_BITS)
    m.comb += [
        mac.crossbar.master.source.connect(packetizer.sink),
        packetizer.source.connect(core.sink),
        depacketizer.source.connect(mac.crossbar.master.sink),
    ]
    expose("unscreened", core.source, (*_FRAME_FIELDS, "error"), is_output=True)
    expose("screened", depacketizer.sink, _FRAME_FIELDS, is_output=False)

    arp = LiteEthARP(mac, mac_address, ip_address, clock_hz // _ARP_HASTE, _ARP_ENTRIES, _BITS)
    # LiteEth 2024.12 drops the cache's read address when its search ends, and so answers with the
    # first entry, whichever it found. This holds the address.
    cache = arp.table.cache.fsm
    cache.act("RESPONSE", cache.actions["MEM_SEARCH"][0])
    ip = LiteEthIP(mac, mac_address, ip_address, arp.table, with_broadcast=False, dw=_BITS)
    icmp, udp = LiteEthICMP(ip, ip_address, dw=_BITS), LiteEthUDP(ip, ip_address, _BITS)
    user = udp.crossbar.get_port(udp_port, _BITS)
    expose("received", user.source, _DATAGRAM_FIELDS, is_output=True)
    expose("to_send", user.sink, _DATAGRAM_FIELDS, is_output=False)
    m.submodules += phy, core, mac.crossbar, packetizer, depacketizer, arp, ip, icmp, udp

    output = verilog.convert(
        m,
        ports,
        name,
        platform=SimpleNamespace(device="ECP5"),
        special_overrides=lattice_ecp5_trellis_special_overrides,
        attr_translate={},  # pyright: ignore[reportArgumentType]
    )
    # The comments hold the date, which would make every build look new.
    return re.sub(r"(?m)^\s*//.*\n|(?s:/\*.*?\*/)|^`timescale.*", "", output.main_source)


if __name__ == "__main__":
    print(generate(sys.argv[1], *map(int, sys.argv[2:])))
