"""The link over datagrams as a whole."""

from typing import Any

from amaranth.hdl import Module, Signal
from amaranth.lib import fifo, stream, wiring
from amaranth.lib.wiring import In, Out, connect, flipped

from art1.rtl.link.datagrams.gatekeeper import Gatekeeper
from art1.rtl.link.datagrams.result_slots import ResultSlots
from art1.rtl.link.datagrams.sender import Sender
from art1.rtl.link.datagrams.unpacker import BATCH, Unpacker
from art1.rtl.link.datagrams.words import DATAGRAM_WORD
from art1.rtl.link.executor import OUTCOME
from art1.rtl.link.protocol import DatagramParameters
from art1.rtl.link.window import Window
from art1.rtl.ports import request_layout, result_layout

__all__ = ["DatagramLink"]

_BATCHES_IN_FLIGHT = 16


class DatagramLink(wiring.Component):
    """Serves a core's ports over UDP, applying each request exactly once.

        received → gatekeeper → unpacker → core → result slots → sender → to_send

    Like `Link`, it has no timers. `busy` is high while it has anything left to do.
    """

    received: stream.Interface
    to_send: stream.Interface
    requests: stream.Interface
    results: stream.Interface
    outcomes: stream.Interface
    busy: Signal

    def __init__(self, parameters: DatagramParameters) -> None:
        self.parameters = parameters
        super().__init__(
            {
                "received": In(stream.Signature(DATAGRAM_WORD)),
                "to_send": Out(stream.Signature(DATAGRAM_WORD)),
                "requests": Out(stream.Signature(request_layout(parameters.core))),
                "results": In(stream.Signature(result_layout(parameters.core))),
                "outcomes": Out(stream.Signature(OUTCOME, always_ready=True)),
                "busy": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.window = window = Window(self.parameters)
        m.submodules.gatekeeper = gatekeeper = Gatekeeper(self.parameters)
        m.submodules.unpacker = unpacker = Unpacker(self.parameters.records)
        batches: Any = fifo.SyncFIFO(width=BATCH.size, depth=_BATCHES_IN_FLIGHT)  # stubs are wrong
        m.submodules.batches = batches
        m.submodules.slots = slots = ResultSlots(self.parameters)
        m.submodules.sender = sender = Sender(self.parameters)

        connect(m, flipped(self.received), gatekeeper.received)
        connect(m, gatekeeper.frames, unpacker.frames)
        connect(m, gatekeeper.replies, sender.replies)
        connect(m, unpacker.requests, flipped(self.requests))
        connect(m, unpacker.batches, batches.w_stream)
        connect(m, batches.r_stream, slots.batches)
        connect(m, flipped(self.results), slots.results)
        connect(m, slots.outcomes, flipped(self.outcomes))
        connect(m, sender.reader, slots.reader)
        connect(m, sender.to_send, flipped(self.to_send))
        connect(m, gatekeeper.window, window.admission)
        connect(m, slots.window, window.execution)
        connect(m, sender.window, window.delivery)
        m.d.comb += sender.holder.eq(gatekeeper.holder)
        m.d.comb += self.busy.eq(
            self.received.valid | window.execution.pending | self.to_send.valid
        )
        return m
