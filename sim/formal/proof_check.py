"""The check of `art1 verify` that runs the proofs."""

import re
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import replace
from fractions import Fraction
from functools import partial
from pathlib import Path

from art1.boards.presets import PRESETS
from art1.rtl.pipelined.score import score_tables
from art1.rtl.vigilance import encode_vigilance, fraction_bits
from art1.sim.checks.verdict import Scope, Verdict
from art1.sim.formal.arithmetic import (
    Evaluation,
    evaluate_encoder,
    evaluate_scores,
    evaluate_thresholds,
)
from art1.sim.formal.proofs import Proof, proofs
from art1.sim.formal.provers import Method, Outcome, open_prover

__all__ = ["check_formal", "run_proof"]

_NARROWEST = 2  # one bit leaves nothing to cover or to get wrong
_WIDEST_ENCODER = 128  # its cost grows as n³
_QUICK_ENCODER = 24
_BUGGED_WIDTH = 16


def check_formal(executor: Executor, scope: Scope) -> Iterator[Verdict]:
    """The proofs name their own sizes. The arithmetic is tried at the scope's and the presets'."""
    chosen = replace(scope.parameters, inputs=max(scope.parameters.inputs, _NARROWEST))
    sizes = [chosen, *([] if scope.quick else (each.parameters for each in PRESETS.values()))]
    widths = sorted({size.inputs for size in sizes})
    widest_encoder = _QUICK_ENCODER if scope.quick else _WIDEST_ENCODER
    jobs = [
        *(partial(run_proof, proof, scope.folder) for proof in proofs(sizes, scope.quick)),
        *(partial(_check_scores, *each) for each in sorted({(s.inputs, s.L) for s in sizes})),
        *(partial(_check_thresholds, inputs) for inputs in widths),
        *(partial(_check_encoder, n) for n in sorted({min(n, widest_encoder) for n in widths})),
    ]
    for job in [executor.submit(job) for job in jobs]:
        yield job.result()


def run_proof(proof: Proof, folder: Path) -> Verdict:
    """Passes if the claims hold, every cover is reached and every planted bug breaks its claim."""
    verdict = partial(Verdict, proof.subject)
    with open_prover(proof.build) as prover:
        spec, outcome = prover.spec, prover.decide(proof.method)
        if outcome is Outcome.BROKEN:
            folder.mkdir(parents=True, exist_ok=True)
            waves = (
                folder / f"formal-{'-'.join(re.findall('[a-z0-9]+', proof.subject.lower()))}.vcd"
            )
            return verdict(False, f"broken: {prover.write_counterexample(waves)}; see {waves}")
        if outcome is Outcome.UNDECIDED:
            return verdict(False, "the prover found neither a proof nor a failure")
        if missed := prover.missed_covers():
            return verdict(False, f"covers not reached: {', '.join(missed)}")
    for bug in proof.bugs:
        with open_prover(proof.build, bug) as prover:
            if prover.decide(proof.method) is not Outcome.BROKEN:
                return verdict(False, f"a planted bug was not caught: {bug.name}")
    reach = f"bounded, {spec.bound}" if proof.method is Method.BOUNDED else proof.method
    counts = f"claims {len(spec.claims)}, covers {len(spec.covers)}, bugs caught {len(proof.bugs)}"
    return verdict(True, f"{reach}; {counts}")


def _check_scores(inputs: int, L: Fraction) -> Verdict:
    tables = score_tables(inputs, L)
    bugged = replace(tables, weight=(*tables.weight[:-1], tables.weight[-2]))
    found = (evaluate_scores(inputs, L, each) for each in (tables, bugged))
    return _judge(f"score order, {inputs} bits, L {L}", *found)


def _check_thresholds(inputs: int) -> Verdict:
    found = evaluate_thresholds(inputs, fraction_bits(inputs))
    too_coarse = evaluate_thresholds(_BUGGED_WIDTH, fraction_bits(_BUGGED_WIDTH) - 2)
    return _judge(f"fixed-point vigilance, {inputs} bits", found, too_coarse)


def _check_encoder(inputs: int) -> Verdict:
    truncating = evaluate_encoder(_BUGGED_WIDTH, lambda rho, n: int(rho * 2 ** fraction_bits(n)))
    found = evaluate_encoder(inputs, encode_vigilance)
    return _judge(f"vigilance encoder, {inputs} bits", found, truncating)


def _judge(subject: str, found: Evaluation, bugged: Evaluation) -> Verdict:
    verdict = partial(Verdict, subject)
    if found.wrong:
        return verdict(False, f"wrong for {found.wrong:,} of {found.operands:,} operands")
    if not bugged.wrong:
        return verdict(False, "a planted bug was not caught")
    counts = f"equalities {found.equalities:,}, bugs caught 1"
    return verdict(True, f"all {found.operands:,} operands, by evaluation; {counts}")
