"""The link as a whole."""

from amaranth.hdl import Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out, connect, flipped

from art1.rtl.link.executor import OUTCOME, Executor
from art1.rtl.link.inbox import Inbox
from art1.rtl.link.memory import ByteMemory, Slots
from art1.rtl.link.outbox import Outbox
from art1.rtl.link.protocol import LinkParameters
from art1.rtl.link.uart import BitRate, UartReceiver, UartTransmitter
from art1.rtl.link.window import Window
from art1.rtl.parameters import CoreParameters
from art1.rtl.ports import request_layout, result_layout

__all__ = ["Link"]


class Link(wiring.Component):
    """Serves a core's ports over a UART, applying each request exactly once.

        rx → receiver → inbox ─→ slots ─→ outbox → transmitter → tx
                                  ↓ ↑
                                executor ⇄ core

    It has no timers: recovery is the host's job. `outcomes` reports each result, for indicators.
    """

    rx: Signal
    tx: Signal
    requests: stream.Interface
    results: stream.Interface
    outcomes: stream.Interface

    def __init__(self, core: CoreParameters, rate: BitRate, storage: ByteMemory) -> None:
        self.parameters = LinkParameters(core, storage.depth)
        self._rate, self._storage = rate, storage
        super().__init__(
            {
                "rx": In(1, init=1),
                "tx": Out(1, init=1),
                "requests": Out(stream.Signature(request_layout(core))),
                "results": In(stream.Signature(result_layout(core))),
                "outcomes": Out(stream.Signature(OUTCOME, always_ready=True)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.receiver = receiver = UartReceiver(self._rate)
        m.submodules.inbox = inbox = Inbox(self.parameters)
        m.submodules.window = window = Window(self.parameters)
        m.submodules.slots = slots = Slots(self.parameters, self._storage)
        m.submodules.executor = executor = Executor(self.parameters)
        m.submodules.outbox = outbox = Outbox(self.parameters)
        m.submodules.transmitter = transmitter = UartTransmitter(self._rate)

        connect(m, receiver.received, inbox.line)
        connect(m, inbox.store, slots.store_request)
        connect(m, inbox.queries, outbox.queries)
        connect(m, inbox.window, window.admission)
        connect(m, executor.window, window.execution)
        connect(m, outbox.window, window.delivery)
        connect(m, executor.fetch, slots.fetch_request)
        connect(m, executor.store, slots.store_result)
        connect(m, executor.requests, flipped(self.requests))
        connect(m, flipped(self.results), executor.results)
        connect(m, executor.outcomes, flipped(self.outcomes))
        connect(m, outbox.fetch, slots.fetch_result)
        connect(m, outbox.line, transmitter.to_send)
        m.d.comb += receiver.rx.eq(self.rx), self.tx.eq(transmitter.tx)
        return m
