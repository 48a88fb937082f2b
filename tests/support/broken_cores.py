"""The textbook core, with one fault planted around its ports."""

from amaranth.hdl import Module, Signal
from amaranth.lib import wiring

from art1.rtl.ports import Core, Opcode, StatusCode
from art1.rtl.textbook import TextbookCore


class _Tampered(Core):
    def __init__(self, parameters):
        super().__init__(parameters)
        self.inner = TextbookCore(parameters)

    @property
    def worst_latency(self):
        return self.inner.worst_latency

    def elaborate(self, platform):
        m = Module()
        m.submodules.inner = self.inner
        wiring.connect(m, wiring.flipped(self.requests), self.inner.requests)
        wiring.connect(m, self.inner.results, wiring.flipped(self.results))
        self.tamper(m)
        return m


class SometimesForgetful(_Tampered):
    """Does not learn from a pattern whose first three bits are set."""

    def tamper(self, m):
        request = self.requests.payload
        with m.If((request.opcode == Opcode.PRESENT) & request.data.pattern[:3].all()):
            m.d.comb += self.inner.requests.payload.refine.eq(0)


class Impatient(_Tampered):
    """Ignores back-pressure."""

    def tamper(self, m):
        m.d.comb += self.inner.results.ready.eq(1)


class WaitsForReady(_Tampered):
    def tamper(self, m):
        m.d.comb += self.results.valid.eq(self.inner.results.valid & self.results.ready)


class Mute(_Tampered):
    """Swallows every result that says LEARNED."""

    def tamper(self, m):
        with m.If(self.inner.results.payload.status == StatusCode.LEARNED):
            m.d.comb += self.results.valid.eq(0)


class Echoing(_Tampered):
    def tamper(self, m):
        again = Signal()
        m.d.sync += again.eq(self.inner.results.valid & self.results.ready)
        m.d.comb += self.results.valid.eq(self.inner.results.valid | again)


class LosesTags(_Tampered):
    def tamper(self, m):
        m.d.comb += self.results.payload.tag[-1].eq(0)


class Leaky(_Tampered):
    """Shows a bit in the prototype field of every result."""

    def tamper(self, m):
        m.d.comb += self.results.payload.prototype[-1].eq(1)


class Nosy(_Tampered):
    """Lets the category field, which a pattern does not use, take a permission away."""

    def tamper(self, m):
        request = self.requests.payload
        m.d.comb += self.inner.requests.payload.commit.eq(request.commit & ~request.category[0])
