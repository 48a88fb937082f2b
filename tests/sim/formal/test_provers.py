"""The provers, on circuits so small that the right verdict is plain."""

from functools import partial

import pytest
from amaranth.hdl import Cat, Mux, Signal
from amaranth.lib.memory import Memory

from art1.sim.formal import provers
from art1.sim.formal.provers import Method, Outcome, open_prover

DEPTH = 5


def decide(build, method):
    with open_prover(build) as prover:
        return prover.decide(method)


def breaks_in_clock(spec, clock):
    """Its first state has no predecessor, so an induction that is one clock off is fooled."""
    spec.depth, elapsed = DEPTH, Signal(clock)
    spec.m.d.sync += elapsed.eq(Cat(1, elapsed))
    spec.claim("early", ~(elapsed[-1] & spec.free("noticed")))


@pytest.mark.parametrize(
    ("method", "beyond_the_depth"),
    [
        (Method.BOUNDED, Outcome.HOLDS),
        (Method.SWEEPING, Outcome.HOLDS),
        (Method.INDUCTION, Outcome.UNDECIDED),
        (Method.Z3_INDUCTION, Outcome.UNDECIDED),
        (Method.PDR, Outcome.BROKEN),
    ],
    ids=lambda value: value.name,
)
def test_the_depth_is_exact_and_no_unbounded_method_stops_at_it(method, beyond_the_depth):
    assert decide(partial(breaks_in_clock, clock=DEPTH - 1), method) is Outcome.BROKEN
    assert decide(partial(breaks_in_clock, clock=DEPTH), method) is beyond_the_depth


def counts(spec, *, never, keeps_reset=True):
    """Counts from 0 to 40, at any pace. That it never gets to 50 is true, but not inductive."""
    count, reset = Signal(6), spec.free("reset")
    following = count + (spec.free("step") & (count != 40))
    spec.m.d.sync += count.eq(Mux(reset, 0, following) if keeps_reset else following)
    spec.claim("never there", count != never)


def test_the_walk_over_the_control_goes_to_any_depth():
    assert decide(partial(counts, never=50), Method.CONTROL_STATES) is Outcome.HOLDS
    assert decide(partial(counts, never=39), Method.CONTROL_STATES) is Outcome.UNDECIDED


def test_a_claim_that_rests_on_data_is_neither_proved_nor_called_broken():
    build = partial(counts, never=50, keeps_reset=False)
    assert decide(build, Method.CONTROL_STATES) is Outcome.UNDECIDED


def test_a_walk_that_is_cut_short_proves_nothing(monkeypatch):
    monkeypatch.setattr(provers, "_MOST_STATES", 10)
    assert decide(partial(counts, never=50), Method.CONTROL_STATES) is Outcome.UNDECIDED


@pytest.mark.parametrize(("bad", "outcome"), [(2, Outcome.BROKEN), (3, Outcome.HOLDS)])
def test_every_case_is_searched_and_no_other(bad, outcome):
    def build(spec):
        spec.claim("good", spec.past(spec.split(3) == bad) == 0)

    assert decide(build, Method.BOUNDED) is outcome


def test_an_undefined_value_is_not_taken_for_zero():
    def build(spec):
        spec.m.submodules.memory = memory = Memory(shape=1, depth=3, init=[])
        port = memory.read_port(domain="comb")
        spec.drive_freely(port.addr)
        spec.claim("zero", port.data == 0)

    assert decide(build, Method.BOUNDED) is Outcome.BROKEN


def test_an_assumption_hides_failures_and_covers_from_then_on():
    def build(spec):
        bit = spec.free("bit")
        spec.assume(~bit)
        spec.claim("never set", ~spec.past(bit))
        spec.cover("set", spec.past(bit))
        spec.cover("clear", spec.past(~bit))

    with open_prover(build) as prover:
        assert prover.decide(Method.BOUNDED) is Outcome.HOLDS
        assert prover.missed_covers() == ["set"]


def test_a_counterexample_is_replayed_with_its_inputs_and_its_case(tmp_path):
    def build(spec):
        spec.claim("harmless", spec.free("other") < 2)
        spec.claim("not nine", spec.past(spec.past((spec.free("n", 4) == 9) & spec.split(2))) == 0)

    with open_prover(build) as prover:
        assert prover.write_counterexample(tmp_path / "waves.vcd") == "not nine, in clock 2"
    assert "broken_not_nine" in (tmp_path / "waves.vcd").read_text()
