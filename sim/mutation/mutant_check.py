"""The check of `art1 verify` that asks how many netlist mutants the benches catch."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from typing import Any

from art1.golden.errors import CheckError
from art1.rtl.parameters import CoreParameters
from art1.sim.checks.verdict import Scope, Verdict
from art1.sim.mutation.core_target import CoreTarget
from art1.sim.mutation.equivalence import Miter
from art1.sim.mutation.link_target import LinkTarget
from art1.sim.mutation.netlist import Mutants, mutate
from art1.sim.mutation.target import TIMED_PARTS, Player, Target

__all__ = ["DESIGNS", "Fate", "check_mutation", "judge"]

DESIGNS: Mapping[str, Sequence[Target[Any]]] = {
    "pipelined": (  # between them they have every part
        CoreTarget("pipelined", CoreParameters(7, 31, lanes=10, tag_bits=1), parts=240),
        CoreTarget("pipelined", CoreParameters(7, 15, Fraction(3, 2), lanes=5, word=3), parts=90),
        CoreTarget("pipelined", CoreParameters(7, 15, lanes=4), parts=90),
    ),
    "textbook": (
        CoreTarget("textbook", CoreParameters(7, 7, Fraction(3, 2), lanes=2, tag_bits=1), parts=36),
    ),
    "link": (LinkTarget(),),
}

_MUTANTS = {"pipelined": 600, "textbook": 400, "link": 400}
_LEAST_CAUGHT = 98  # per cent
_QUICK_MUTANTS, _QUICK_LEAST_CAUGHT = 30, 75  # with short benches, and only quick proofs
_JOB_MUTANTS = 100
_FIRST_PARTS = 6  # cost less than a quick proof


class Fate(StrEnum):
    WRONG = "wrong"
    RETIMED = "only retimed"
    EQUIVALENT = "proved equivalent"
    SURVIVED = "survived"


@dataclass(frozen=True, eq=False)
class _Trial:
    target: Target[Any]
    mutants: Mutants
    wash: object
    parts: list[object]
    timings: list[int | None]  # of the original
    quick: bool


def check_mutation(executor: Executor, scope: Scope) -> Iterator[Verdict]:
    """It has its own small sizes: a prover must cope with two copies of each."""
    counts = dict.fromkeys(DESIGNS, _QUICK_MUTANTS) if scope.quick else _MUTANTS
    preparing = {
        design: [
            executor.submit(
                _prepare, target, counts[design] // len(targets), scope.seed, scope.quick
            )
            for target in targets
        ]
        for design, targets in DESIGNS.items()
    }
    for design, futures in preparing.items():
        try:
            jobs = [
                executor.submit(
                    _try, trial, list(trial.mutants.descriptions)[start:][:_JOB_MUTANTS]
                )
                for trial in (future.result() for future in futures)
                for start in range(0, len(trial.mutants.descriptions), _JOB_MUTANTS)
            ]
            fates = {name: fate for job in jobs for name, fate in job.result().items()}
        except CheckError as error:
            yield Verdict(design, False, f"the netlist fails with no mutant in force: {error}")
        else:
            yield judge(design, fates, _QUICK_LEAST_CAUGHT if scope.quick else _LEAST_CAUGHT)


def judge(design: str, fates: Mapping[str, Fate], least_caught: int) -> Verdict:
    """`least_caught` per cent of the mutants that are not proved equivalent must be caught."""
    counts = Counter(fates.values())
    caught, real = counts[Fate.WRONG] + counts[Fate.RETIMED], len(fates) - counts[Fate.EQUIVALENT]
    tally = ", ".join(f"{counts[fate]} {fate}" for fate in Fate)
    share = 1000 * caught // max(real, 1) / 10  # never rounded up to the mark
    return Verdict(
        design,
        share >= least_caught,
        f"{share}% caught, {least_caught}% needed; of {len(fates)} mutants {tally}",
        tuple(f"survivor in {name}" for name, fate in fates.items() if fate is Fate.SURVIVED),
    )


def _prepare(target: Target[Any], count: int, seed: int, quick: bool) -> _Trial:
    mutants = mutate(target.component(), count, seed)
    wash, *parts = target.record(mutants.verilog, seed, quick)
    with target.player(mutants.verilog) as play:
        _, *timings = (play(0, part) for part in [wash, *parts])
    if None in timings:
        raise CheckError(f"part {timings.index(None) + 1} of the bench of {target.name}")
    return _Trial(target, mutants, wash, parts, timings, quick)


def _try(trial: _Trial, numbers: list[int]) -> dict[str, Fate]:
    target, miter = trial.target, Miter(trial.mutants, trial.target.miter())
    with target.player(trial.mutants.verilog) as play:
        fates = {number: _fate(trial, play, miter, number) for number in numbers}
        # All share one simulator. Had one left something behind, the next would be blamed for it.
        if _run(trial, play, 0, TIMED_PARTS) is not Fate.SURVIVED:
            raise CheckError(f"{target.name} behaves differently after its mutants")
    descriptions = trial.mutants.descriptions
    return {f"{target.name}, no. {n}: {descriptions[n]}": fate for n, fate in fates.items()}


def _fate(trial: _Trial, play: Player[Any], miter: Miter, number: int) -> Fate:
    """The cheapest steps come first."""
    if (fate := _run(trial, play, number, _FIRST_PARTS)) is Fate.WRONG:
        return fate
    if fate is Fate.SURVIVED and miter.proves_quickly(number):
        return Fate.EQUIVALENT
    fate = _run(trial, play, number, len(trial.parts))
    if fate is Fate.SURVIVED and not trial.quick and miter.proves_with_effort(number):
        return Fate.EQUIVALENT
    return fate


def _run(trial: _Trial, play: Player[Any], number: int, parts: int) -> Fate:
    play(0, trial.wash)
    fate = Fate.SURVIVED
    for index, part in enumerate(trial.parts[:parts]):
        if (timing := play(number, part)) is None:
            return Fate.WRONG
        if index < TIMED_PARTS and timing != trial.timings[index]:
            fate = Fate.RETIMED
    return fate
