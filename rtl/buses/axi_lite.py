"""The peripheral on AXI4-Lite."""

from amaranth.hdl import ClockDomain, ClockSignal, Module, ResetSignal, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from art1.rtl.buses.peripheral import ADDRESS_BITS, WORD_BITS, Peripheral

__all__ = ["AxiLitePeripheral"]


class AxiLitePeripheral(wiring.Component):
    """Every response is OKAY. No output follows an input within the cycle, apart from the reset."""

    aclk: Signal
    aresetn: Signal  # synchronous
    s_axi_awaddr: Signal
    s_axi_awvalid: Signal
    s_axi_awready: Signal
    s_axi_wdata: Signal
    s_axi_wstrb: Signal
    s_axi_wvalid: Signal
    s_axi_wready: Signal
    s_axi_bvalid: Signal
    s_axi_bready: Signal
    s_axi_araddr: Signal
    s_axi_arvalid: Signal
    s_axi_arready: Signal
    s_axi_rdata: Signal
    s_axi_rvalid: Signal
    s_axi_rready: Signal
    irq: Signal

    def __init__(self, peripheral: Peripheral) -> None:
        self._peripheral = peripheral
        members = {"aclk": In(1), "aresetn": In(1)}
        for channel, along, against, payload in (
            ("aw", In, Out, {"addr": ADDRESS_BITS}),
            ("w", In, Out, {"data": WORD_BITS, "strb": WORD_BITS // 8}),
            ("b", Out, In, {"resp": 2}),
            ("ar", In, Out, {"addr": ADDRESS_BITS}),
            ("r", Out, In, {"data": WORD_BITS, "resp": 2}),
        ):
            for name, width in (payload | {"valid": 1}).items():
                members[f"s_axi_{channel}{name}"] = along(width)
            members[f"s_axi_{channel}ready"] = against(1)
        super().__init__(members | {"irq": Out(1)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.domains.sync = ClockDomain()
        m.d.comb += ClockSignal().eq(self.aclk), ResetSignal().eq(~self.aresetn)
        m.submodules.peripheral = peripheral = self._peripheral

        writing = Signal()  # the address and the data are taken together
        written = Signal()
        fetched = Signal()
        offered = self.s_axi_awvalid & self.s_axi_wvalid
        m.d.sync += [
            writing.eq(offered & ~writing & (~written | self.s_axi_bready)),
            written.eq(writing | written & ~self.s_axi_bready),
            fetched.eq(peripheral.read | fetched & ~self.s_axi_rready),
        ]
        with m.If(peripheral.read):
            m.d.sync += self.s_axi_rdata.eq(peripheral.read_data)
        m.d.comb += [
            self.s_axi_awready.eq(writing & self.aresetn),
            self.s_axi_wready.eq(writing & self.aresetn),
            self.s_axi_bvalid.eq(written & self.aresetn),
            self.s_axi_arready.eq(~fetched & self.aresetn),
            self.s_axi_rvalid.eq(fetched & self.aresetn),
            peripheral.write.eq(writing),
            peripheral.write_address.eq(self.s_axi_awaddr),
            peripheral.write_data.eq(self.s_axi_wdata),
            peripheral.write_bytes.eq(self.s_axi_wstrb),
            peripheral.read.eq(self.s_axi_arvalid & ~fetched),
            peripheral.read_address.eq(self.s_axi_araddr),
            self.irq.eq(peripheral.interrupt),
        ]
        return m
