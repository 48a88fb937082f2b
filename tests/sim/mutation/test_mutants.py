"""Mutation on a few mutants. Its shortcuts are held against the real scoreboard."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from art1.golden.parameters import Rule
from art1.sim.checks.verdict import Scope
from art1.sim.core_design import CoreDesign
from art1.sim.mutation import mutant_check
from art1.sim.mutation.core_target import CoreTarget
from art1.sim.mutation.equivalence import Miter
from art1.sim.mutation.mutant_check import DESIGNS, Fate, check_mutation, judge
from art1.sim.mutation.netlist import TOP, mutate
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
    return mutate(TEXTBOOK.component(), 30, 0)


@pytest.mark.parametrize("design", ["textbook", "link"])
def test_most_mutants_are_caught(design, monkeypatch):
    [verdict] = run(monkeypatch, **{design: DESIGNS[design]})
    assert verdict.passed, verdict
    assert "of 30 mutants" in verdict.detail


def test_a_bench_that_does_nothing_catches_nothing(monkeypatch):
    monkeypatch.setattr(CoreTarget, "record", lambda *_: [[], []])
    monkeypatch.setattr(Miter, "proves_quickly", lambda *_: False)
    [verdict] = run(monkeypatch, textbook=[TEXTBOOK])
    assert not verdict.passed
    assert len(verdict.notes) == 30


def test_the_seed_chooses_the_mutants_and_no_path_shows(mutants):
    assert mutate(TEXTBOOK.component(), 30, 1).descriptions != mutants.descriptions
    assert not any(" /" in description for description in mutants.descriptions.values())


def test_the_scoreboard_catches_what_a_tape_does_and_no_proof_excuses_it(mutants):
    wash, tape, *_ = TEXTBOOK.record(mutants.verilog, 0, quick=True)
    with TEXTBOOK.player(mutants.verilog) as play:
        caught = [n for n in mutants.descriptions if play(0, wash) and play(n, tape) is None]
    assert len(caught) > 15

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


@pytest.mark.parametrize(("survivors", "passed"), [(2, True), (3, False)])
def test_equivalent_mutants_do_not_count_and_survivors_are_listed(survivors, passed):
    fates = [Fate.WRONG] * 97 + [Fate.RETIMED] + [Fate.EQUIVALENT] * 99
    fates += [Fate.SURVIVED] * survivors
    verdict = judge("core", {f"no. {n}": fate for n, fate in enumerate(fates)}, 98)
    assert verdict.passed == passed
    assert verdict.notes == tuple(f"survivor in no. {197 + n}" for n in range(survivors))
