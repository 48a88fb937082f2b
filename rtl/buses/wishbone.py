"""The peripheral on Wishbone."""

from amaranth.hdl import ClockDomain, ClockSignal, Module, ResetSignal, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from art1.rtl.buses.peripheral import ADDRESS_BITS, WORD_BITS, Peripheral

__all__ = ["WishbonePeripheral"]


class WishbonePeripheral(wiring.Component):
    """Classic cycles with byte addresses, each acknowledged in its second clock.

    An access takes effect as it is acknowledged, so one that is abandoned before then does nothing.
    """

    wb_clk_i: Signal
    wb_rst_i: Signal  # synchronous
    wb_cyc_i: Signal
    wb_stb_i: Signal
    wb_we_i: Signal
    wb_adr_i: Signal
    wb_sel_i: Signal
    wb_dat_i: Signal
    wb_dat_o: Signal
    wb_ack_o: Signal
    irq: Signal

    def __init__(self, peripheral: Peripheral) -> None:
        self._peripheral = peripheral
        super().__init__(
            {f"wb_{name}_i": In(1) for name in ("clk", "rst", "cyc", "stb", "we")}
            | {
                "wb_adr_i": In(ADDRESS_BITS),
                "wb_sel_i": In(WORD_BITS // 8),
                "wb_dat_i": In(WORD_BITS),
                "wb_dat_o": Out(WORD_BITS),
                "wb_ack_o": Out(1),
                "irq": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.domains.sync = ClockDomain()
        m.d.comb += ClockSignal().eq(self.wb_clk_i), ResetSignal().eq(self.wb_rst_i)
        m.submodules.peripheral = peripheral = self._peripheral

        selected = self.wb_cyc_i & self.wb_stb_i
        waited = Signal()
        m.d.sync += waited.eq(selected & ~waited)
        m.d.comb += [
            self.wb_ack_o.eq(selected & waited & ~self.wb_rst_i),
            peripheral.write.eq(self.wb_ack_o & self.wb_we_i),
            peripheral.write_address.eq(self.wb_adr_i),
            peripheral.write_data.eq(self.wb_dat_i),
            peripheral.write_bytes.eq(self.wb_sel_i),
            peripheral.read.eq(self.wb_ack_o & ~self.wb_we_i),
            peripheral.read_address.eq(self.wb_adr_i),
            self.wb_dat_o.eq(peripheral.read_data),
            self.irq.eq(peripheral.interrupt),
        ]
        return m
