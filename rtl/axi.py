"""A core with AXI4-Stream ports."""

from dataclasses import replace

from amaranth.hdl import Cat, ClockDomain, ClockSignal, Module, ResetSignal, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from art1.rtl.buses.startup import add_guarded_core
from art1.rtl.codec import byte_count
from art1.rtl.parameters import CoreParameters, Preload
from art1.rtl.ports import Core, request_layout, result_layout

__all__ = ["AxiCore"]


class AxiCore(wiring.Component):
    """One request in each transfer on `s_axis`, and one result in each on `m_axis`.

    TDATA is a port word without its tag, padded to whole bytes. The tag is TUSER, which exists only
    if it has any bits. It and TLAST go from each request to its result. No latency is added.
    TREADY and TVALID are low during a reset, and for `STARTUP_CYCLES` after configuration.
    """

    aclk: Signal
    aresetn: Signal  # synchronous
    s_axis_tdata: Signal
    s_axis_tlast: Signal
    s_axis_tuser: Signal
    s_axis_tvalid: Signal
    s_axis_tready: Signal
    m_axis_tdata: Signal
    m_axis_tlast: Signal
    m_axis_tuser: Signal
    m_axis_tvalid: Signal
    m_axis_tready: Signal

    def __init__(
        self, core: type[Core], parameters: CoreParameters, preload: Preload | None = None
    ) -> None:
        self.parameters, untagged = parameters, replace(parameters, tag_bits=0)
        self.request_layout, self.result_layout = request_layout(untagged), result_layout(untagged)
        self.core = core(replace(parameters, tag_bits=parameters.tag_bits + 1), preload)
        members = {"aclk": In(1), "aresetn": In(1)}
        for name, layout, along, against in (
            ("s_axis", self.request_layout, In, Out),
            ("m_axis", self.result_layout, Out, In),
        ):
            members[f"{name}_tdata"] = along(8 * byte_count(layout))
            members[f"{name}_tlast"] = along(1)
            if parameters.tag_bits:
                members[f"{name}_tuser"] = along(parameters.tag_bits)
            members[f"{name}_tvalid"] = along(1)
            members[f"{name}_tready"] = against(1)
        super().__init__(members)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.domains.sync = ClockDomain()
        m.d.comb += ClockSignal().eq(self.aclk), ResetSignal().eq(~self.aresetn)
        requests, results = add_guarded_core(m, self.core)

        request = data.View(self.request_layout, self.s_axis_tdata[: self.request_layout.size])
        result = Signal(self.result_layout)
        for source, target, layout in (
            (request, requests.payload, self.request_layout),
            (results.payload, result, self.result_layout),
        ):
            m.d.comb += (target[name].eq(source[name]) for name in layout.members if name != "tag")

        tag_in, tag_out = [self.s_axis_tlast], [self.m_axis_tlast]
        if self.parameters.tag_bits:
            tag_in.append(self.s_axis_tuser)
            tag_out.append(self.m_axis_tuser)
        m.d.comb += [
            requests.payload.tag.eq(Cat(tag_in)),
            requests.valid.eq(self.s_axis_tvalid),
            self.s_axis_tready.eq(requests.ready),
            self.m_axis_tdata.eq(result),
            Cat(tag_out).eq(results.payload.tag),
            self.m_axis_tvalid.eq(results.valid),
            results.ready.eq(self.m_axis_tready),
        ]
        return m
