"""All that a core promises, claimed from its ports alone."""

from amaranth.hdl import Cat, Mux, ResetInserter, Signal, Value
from amaranth.lib import data

from art1.rtl.ports import Core, Opcode, StatusCode
from art1.sim.formal.definition import Definition, is_pattern
from art1.sim.formal.spec import Spec
from art1.sim.formal.traffic import Traffic

__all__ = ["Answers", "Streams"]


class Streams:
    """Puts `traffic` on the core's ports, and makes the claims that need no knowledge of ART1."""

    def __init__(self, spec: Spec, core: Core, traffic: Traffic, most_in_flight: int) -> None:
        self._spec, self.core, self.reset = spec, core, traffic.reset
        results = spec.place(core, self.reset).results
        # Copies of the core's inputs, which a planted bug does not reach.
        self.offered, self.request = Signal(), Signal.like(core.requests.payload)
        self.taken = self.offered & core.requests.ready & ~self.reset
        self.delivered = results.valid & traffic.accepts & ~self.reset
        self._stalls = results.valid & ~traffic.accepts & ~self.reset
        self.stalled = spec.past(self._stalls)
        self._most_in_flight, self.in_flight = most_in_flight, Signal(range(most_in_flight + 1))
        self._next_in_flight = Mux(self.reset, 0, self.in_flight + self.taken - self.delivered)
        spec.m.d.sync += self.in_flight.eq(self._next_in_flight)
        self.pending = self.offered | (self.in_flight != 0)
        self._drive(traffic)

    def claim_one_result_a_request(self) -> None:
        """No result comes unasked, and no more requests are taken than the core has room for."""
        asked = ~self.core.results.valid | (self.in_flight != 0)
        self._spec.claim("one result a request", asked)
        self._spec.claim("one result a request", self._next_in_flight <= self._most_in_flight)

    def claim_results_hold(self, *fields: str) -> None:
        """A result that is not taken stays on offer, with these fields as they were."""
        results = self.core.results
        watched = Cat(results.payload[field] for field in fields)
        unchanged = watched == self._spec.past(Mux(self._stalls, watched, 0))
        self._spec.claim("a result holds", ~self.stalled | results.valid & unchanged)

    def claim_answers_in_time(self, clocks: int) -> None:
        """While a request is offered or in flight, a result is never over `clocks` away."""
        waited = Signal(range(clocks + 1))
        waits = self.pending & ~self.core.results.valid & ~self.reset
        self._spec.m.d.sync += waited.eq(Mux(waits, waited + 1, 0))
        self._spec.claim("an answer comes in time", waited + waits <= clocks)

    def _drive(self, traffic: Traffic) -> None:
        spec, m, core, request = self._spec, self._spec.m, self.core, self.request
        waits = self.offered & ~core.requests.ready & ~self.reset
        again, before = spec.past(waits), data.View(request.shape(), spec.past(request))
        # The same opcode, but it stays a pattern or a command even if `before` is cut out as data.
        pattern, code = spec.past(waits & is_pattern(request)), Cat(before.opcode)
        opcode = Mux(
            pattern == is_pattern(before), code, Mux(pattern, Opcode.PRESENT, Opcode.CLEAR)
        )
        m.d.comb += [
            self.offered.eq(again | traffic.offers),
            request.eq(traffic.request),
            core.requests.valid.eq(self.offered),
            core.requests.payload.eq(request),
            core.results.ready.eq(traffic.accepts),
        ]
        with m.If(again):
            m.d.comb += request.eq(before), Cat(request.opcode).eq(opcode)


class Answers:
    """Runs the definition beside the core, and claims that the k-th results of both are equal.

    The prover picks k. What holds for any one request holds for all, so nothing needs queueing.
    """

    def __init__(self, spec: Spec, streams: Streams) -> None:
        m, core = spec.m, streams.core
        request, self._result = streams.request, core.results.payload
        self.rule = Definition(core.parameters, core.preload)
        m.submodules.definition = ResetInserter(streams.reset)(self.rule)
        m.d.comb += self.rule.request.eq(request), self.rule.take.eq(streams.taken)
        with m.If(streams.offered & is_pattern(request)):
            spec.assume(request.data.pattern >> self.rule.settings.width == 0)

        self.place = Signal.like(streams.in_flight)  # of the picked request in the line; 0 for none
        expected = Signal.like(self._result)
        self.tracked = Signal()  # the picked request's first winner has another class
        with m.If(streams.reset):
            m.d.sync += self.place.eq(0)
        with m.Elif(self.place != 0):
            m.d.sync += self.place.eq(self.place - streams.delivered)
        with m.Elif(streams.taken & spec.free("pick")):
            m.d.sync += self.place.eq(streams.in_flight + 1 - streams.delivered)
            m.d.sync += expected.eq(self.rule.result), self.tracked.eq(self.rule.tracks)
        self.due = core.results.valid & (self.place == 1)
        spec.claim("results are the rule's, in order", ~self.due | (self._result == expected))
        self._claim_stability(spec)

    def give(self, status: StatusCode) -> Value:
        """The picked request's result is on offer, with `status`."""
        return self.due & (self._result.status == status)

    def _claim_stability(self, spec: Spec) -> None:
        """Of the definition's state, which is what a READ of the core must give."""
        rule, status = self.rule, self.rule.result.status.as_value()
        presented = rule.take & is_pattern(rule.request)
        predicts = ~rule.request.commit & ~rule.request.refine
        asks = predicts | (rule.request.opcode == Opcode.NEAREST)
        refused = status.matches(StatusCode.FULL, StatusCode.EMPTY, StatusCode.CONFLICT)
        network = Cat(rule.committed, *rule.prototypes, *rule.classes, rule.marks, rule.hand)
        spec.claim(
            "queries and refusals change nothing",
            ~spec.past(presented & (asks | refused)) | (network == spec.past(network)),
        )
        for j, (w, class_) in enumerate(zip(rule.prototypes, rule.classes, strict=True)):
            in_use = j < rule.committed
            victim = (status == StatusCode.REPLACED) & (rule.result.category == j)
            kept = in_use & (w & ~spec.past(w) == 0) & (class_ == spec.past(class_))
            spec.claim("learning only clears bits", ~spec.past(presented & in_use & ~victim) | kept)
