"""Mutation on a few mutants. Its shortcuts are held against the real scoreboard."""

import re
import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from art1.golden.parameters import Rule
from art1.sim.checks.verdict import Scope
from art1.sim.core_design import CoreDesign
from art1.sim.mutation import mutant_check
from art1.sim.mutation.core_target import CoreTarget, Tape
from art1.sim.mutation.equivalence import Miter
from art1.sim.mutation.mutant_check import (
    DESIGNS,
    Mutant,
    check_mutation,
    judge,
    reviewed_survivors,
)
from art1.sim.mutation.netlist import TOP, mutate
from art1.sim.mutation.target import Fate
from art1.sim.scoreboard import Lockstep, Mismatch
from art1.sim.simulation import Simulation
from art1.sim.stimulus import Stimulus

[TEXTBOOK] = DESIGNS["textbook"]


def run(monkeypatch, **designs):
    monkeypatch.setattr(mutant_check, "DESIGNS", designs)
    with ThreadPoolExecutor(1) as executor:
        return list(check_mutation(executor, Scope(TEXTBOOK.parameters, quick=True)))


@pytest.fixture(scope="module")
def mutants():
    return mutate(TEXTBOOK.component(), 20, 0)


@pytest.fixture(scope="module")
def tapes(mutants):
    return replace(TEXTBOOK, parts=1).record(mutants.verilog, 0)


@pytest.mark.parametrize("design", ["textbook", "link"])
def test_every_survivor_among_the_first_mutants_was_reviewed(design, monkeypatch):
    [verdict] = run(monkeypatch, **{design: DESIGNS[design]})
    assert verdict.passed, verdict.notes
    assert verdict.detail.startswith("20 mutants")


def test_a_bench_that_does_nothing_catches_nothing(monkeypatch):
    monkeypatch.setattr(CoreTarget, "record", lambda *_: [Tape([]), Tape([])])
    monkeypatch.setattr(Miter, "proves_quickly", lambda *_: False)
    monkeypatch.setattr(Miter, "proves_with_effort", lambda *_: False)
    [verdict] = run(monkeypatch, textbook=[TEXTBOOK])
    assert not verdict.passed
    assert verdict.detail.startswith("20 mutants: 0 wrong, 0 too slow")


def test_the_seed_chooses_the_mutants_and_no_path_shows(mutants):
    assert mutate(TEXTBOOK.component(), 20, 1).faults != mutants.faults
    assert not any(re.search("(^| )/", fault.source) for fault in mutants.faults.values())


def test_a_run_is_too_slow_only_beyond_its_bound(mutants, tapes):
    *_, timed = tapes
    taken = {index: timed.handovers[index].batch.clocks for index in timed.most_cycles}
    with TEXTBOOK.player(mutants.verilog) as play:
        assert play(0, replace(timed, most_cycles=taken)) not in list(Fate)
        taken[max(taken)] -= 1
        assert play(0, replace(timed, most_cycles=taken)) is Fate.LATE


def test_the_scoreboard_catches_what_a_tape_does_and_no_proof_excuses_it(mutants, tapes):
    overwriting, tape, *_ = tapes
    with TEXTBOOK.player(mutants.verilog) as play:
        caught = [n for n in mutants.faults if play(0, overwriting) and play(n, tape) is Fate.WRONG]
    assert len(caught) > 10

    size, rule = TEXTBOOK.parameters, Rule(L=TEXTBOOK.parameters.L)
    core = CoreDesign(TOP, mutants.verilog, worst_latency=200)
    operations = Stimulus(size, size.inputs, 5).operations(3000)
    with Simulation(size, size.inputs, rule, core=core) as simulation:
        for number in caught:
            simulation.driver.harness.run({"core.mutant": number, "reset_after": 1})
            simulation.restart(size.inputs, rule, stalls=1)
            with pytest.raises(Mismatch):
                Lockstep(simulation, rule).execute(operations)

    miter = Miter(mutants, TEXTBOOK.miter())
    assert miter.proves_quickly(0)
    assert not any(map(miter.proves_quickly, caught[:4]))
    assert not miter.proves_with_effort(caught[0])


def test_a_fault_that_is_masked_a_clock_later_needs_the_local_proof(mutants, monkeypatch):
    """`late` differs only while `armed` keeps it from the port. Mutant 3 lets it through."""
    verilog = """
        module art1_mutants(input clk, a, faulty, exposed, output reg out = 0);
          reg armed = 0, quiet = 0, late = 0;
          always @(posedge clk) begin
            armed <= a;
            quiet <= a & armed;
            late <= faulty & a & armed;
            out <= late & (!armed | exposed) ^ quiet;
          end
        endmodule
        module miter(input clk, a, input [15:0] select, output differs);
          wire [1:0] out;
          art1_mutants original(clk, a, 1'b0, select[1], out[0]);
          art1_mutants mutant(clk, a, select[0], select[1], out[1]);
          assign differs = ^out;
        endmodule"""
    miter = Miter(replace(mutants, rtlil=""), verilog)
    monkeypatch.setattr("art1.sim.mutation.equivalence._FEW_FLIP_FLOPS", 0)
    assert not miter.proves_quickly(1)
    assert miter.proves_with_effort(1)
    assert not miter.proves_with_effort(3)


@pytest.mark.parametrize(
    ("fate", "reviewed_as", "passed"),
    [
        (Fate.WRONG, None, True),
        (Fate.LATE, None, True),
        (Fate.EQUIVALENT, None, True),
        (Fate.RETIMED, None, False),
        (Fate.UNNOTICED, None, False),
        (Fate.RETIMED, Fate.RETIMED, True),
        (Fate.UNNOTICED, Fate.UNNOTICED, True),
        (Fate.RETIMED, Fate.UNNOTICED, False),
    ],
)
def test_one_survivor_fails_unless_it_was_reviewed_for_that_fate(fate, reviewed_as, passed):
    mutants = [Mutant("a fault", "a.py:1", fate), *[Mutant("another", "", Fate.WRONG)] * 999]
    verdict = judge("core", mutants, {"a fault": reviewed_as} if reviewed_as else {}, whole=True)
    assert verdict.passed == passed
    assert f"{999 + (fate is Fate.WRONG)} wrong" in verdict.detail
    assert ['"a fault" a.py:1' in note for note in verdict.notes] == [True] * (not passed)


def test_a_review_that_is_no_longer_needed_is_pointed_out():
    verdict = judge("core", [Mutant("old", "", Fate.WRONG)], {"old": Fate.RETIMED}, whole=True)
    assert verdict.notes == ('core, listed but no longer a survivor: "old"',)


def test_every_review_gives_a_reason_for_mutants_of_a_known_design():
    text = Path(mutant_check.__file__).with_name("survivors.toml").read_text("utf-8")
    for design, reviews in tomllib.loads(text).items():
        names = [name for r in reviews for name in r.get("retimed", []) + r.get("unnoticed", [])]
        assert all(review["reason"] for review in reviews)
        assert sorted(names) == sorted(reviewed_survivors(design))
        assert {name.partition(": ")[0] for name in names} <= {t.name for t in DESIGNS[design]}
