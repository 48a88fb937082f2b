"""The quick part of the proofs passes, and each way for a proof to fail is reported."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import pytest

from art1.golden.errors import ToolError
from art1.rtl.parameters import CoreParameters
from art1.sim.checks.verdict import Scope
from art1.sim.formal import block_specs
from art1.sim.formal.bugs import Bug
from art1.sim.formal.port_claims import Answers, Streams
from art1.sim.formal.proof_check import check_formal, run_proof
from art1.sim.formal.proofs import Proof, proofs
from art1.sim.formal.provers import Method
from art1.sim.formal.spec import Spec
from art1.sim.formal.traffic import Traffic
from support import broken_cores

SIZE = CoreParameters(16, 8, lanes=2)
C_LAYER = Proof("a block", partial(block_specs.c_layer, inputs=2), Method.INDUCTION, [])


def test_the_quick_proofs_pass(tmp_path):
    with ThreadPoolExecutor(1) as executor:
        verdicts = list(check_formal(executor, Scope(SIZE, quick=True, folder=tmp_path)))
    assert [verdict for verdict in verdicts if not verdict.passed] == []
    subjects = {verdict.subject.partition(",")[0] for verdict in verdicts}
    assert subjects >= {"textbook", "pipelined", "R layer", "C layer", "gain control"}
    assert subjects >= {"reset comparator", "score order", "fixed-point vigilance"}


@pytest.mark.parametrize("proof", proofs([SIZE], quick=False), ids=lambda proof: proof.subject)
def test_every_proof_has_covers_and_a_bug_for_one_of_its_claims(proof):
    spec = Spec(proof.build)
    spec.to_rtlil()
    assert spec.covers
    assert proof.bugs
    assert {bug.claim for bug in proof.bugs} <= spec.claims.keys()


@pytest.mark.parametrize(
    ("core", "claim"),
    [
        (broken_cores.LosesTags, "results are the rule's, in order"),
        (broken_cores.Echoing, "one result a request"),
        (broken_cores.WaitsForReady, "an answer comes in time"),
    ],
)
def test_a_broken_core_fails_with_its_claim_and_a_waveform(core, claim, tmp_path):
    def build(spec):
        device = core(CoreParameters(2, 2, tag_bits=1))
        streams = Streams(spec, device, Traffic.unrestricted(spec, device), most_in_flight=1)
        streams.claim_one_result_a_request()
        streams.claim_answers_in_time(4)
        Answers(spec, streams)
        spec.assume(streams.request.opcode.as_value() != 0)  # only patterns take over 4 clocks
        spec.depth = 8

    verdict = run_proof(Proof("a core", build, Method.BOUNDED, []), tmp_path / "new")
    [waves] = (tmp_path / "new").iterdir()
    assert not verdict.passed
    assert claim in verdict.detail
    assert str(waves) in verdict.detail


def test_a_cover_that_is_not_reached_fails(tmp_path):
    verdict = run_proof(replace(C_LAYER, build=partial(block_specs.c_layer, inputs=1)), tmp_path)
    assert (verdict.passed, verdict.detail) == (False, "covers not reached: t masks x")


def test_a_bug_that_is_not_caught_fails(tmp_path):
    harmless = Bug.swap("nothing", "two votes of three", "c_layer.py", "and", "and")
    verdict = run_proof(replace(C_LAYER, bugs=[harmless]), tmp_path)
    assert (verdict.passed, verdict.detail) == (False, "a planted bug was not caught: nothing")


def test_a_bug_that_finds_no_place_is_an_error(tmp_path):
    homeless = Bug.or_equal("nothing", "two votes of three", "c_layer.py")
    with pytest.raises(ToolError, match="selection is empty"):
        run_proof(replace(C_LAYER, bugs=[homeless]), tmp_path)
