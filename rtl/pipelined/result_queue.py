"""The results that wait for the port."""

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.fifo import SyncFIFO
from amaranth.lib.wiring import In, Out

from art1.rtl.pipelined import payloads
from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.pipelined.interfaces import Flow
from art1.rtl.pipelined.stages import delayed, delayed_pulse
from art1.rtl.ports import result_layout

__all__ = ["ResultQueue"]


class ResultQueue(wiring.Component):
    """It has a place for every slot of the window, so it never refuses an answer.

    A receipt comes only while no pattern is in flight. `readout` is not queued, and must hold
    until its result is taken. `delivered` pulses a cycle after any result is.
    """

    answers: Flow
    receipts: Flow
    readout: data.View
    results: stream.Interface
    delivered: Signal

    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry
        super().__init__(
            {
                "answers": In(Flow.of(payloads.answer(geometry))),
                "receipts": In(Flow.of(payloads.answer(geometry))),
                "readout": In(payloads.readout(geometry)),
                "results": Out(stream.Signature(result_layout(geometry.parameters))),
                "delivered": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        answers, receipts, results = self.answers, self.receipts, self.results
        answer = Mux(receipts.valid, receipts.payload, answers.payload)
        m.submodules.queue = queue = SyncFIFO(width=len(answer), depth=self._geometry.slots)
        m.d.comb += [
            queue.w_data.eq(delayed(m, answer, "answer")),
            queue.w_en.eq(delayed_pulse(m, answers.valid | receipts.valid, "answered")),
            queue.r_en.eq(results.ready),
            results.valid.eq(queue.r_rdy),
            results.payload.eq(Cat(queue.r_data, self.readout)),
        ]
        m.d.sync += self.delivered.eq(results.valid & results.ready)
        return m
