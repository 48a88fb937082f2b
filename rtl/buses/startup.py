"""The wait after an FPGA has been configured, and a core's streams during a reset."""

from amaranth.hdl import Module, ResetInserter, ResetSignal, Signal
from amaranth.lib import stream

from art1.rtl.ports import Core

__all__ = ["STARTUP_CYCLES", "add_guarded_core"]

STARTUP_CYCLES = 1024
"""iCE40 block RAM reads zero for about 3 µs after configuration. This is 10 µs at 100 MHz."""


def add_guarded_core(m: Module, core: Core) -> tuple[stream.Interface, stream.Interface]:
    """Add `core`, held in reset for the first `STARTUP_CYCLES`, and give its requests and results.

    Later resets do not repeat the wait. During any reset, neither stream makes a transfer.
    """
    startup = Signal(range(STARTUP_CYCLES + 1), reset_less=True)
    started = startup[-1]  # the count is a power of two
    with m.If(~started):
        m.d.sync += startup.eq(startup + 1)
    running = Signal()
    m.d.comb += running.eq(started & ~ResetSignal())
    m.submodules.core = ResetInserter(~started)(core)

    requests = stream.Signature(core.requests.payload.shape()).create(path=("requests",))
    results = stream.Signature(core.results.payload.shape()).create(path=("results",))
    for source, sink in (requests, core.requests), (core.results, results):
        m.d.comb += [
            sink.payload.eq(source.payload),
            sink.valid.eq(source.valid & running),
            source.ready.eq(sink.ready & running),
        ]
    return requests, results
