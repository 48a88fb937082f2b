"""The check of `art1 verify` that plants faults in netlists, and judges those that survive."""

import tomllib
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

from art1.golden.errors import CheckError
from art1.rtl.parameters import CoreParameters
from art1.sim.checks.verdict import Scope, Verdict
from art1.sim.mutation.core_target import CoreTarget
from art1.sim.mutation.equivalence import Miter
from art1.sim.mutation.link_target import LinkTarget
from art1.sim.mutation.netlist import Mutants, mutate
from art1.sim.mutation.target import Fate, Player, Target

__all__ = ["DESIGNS", "Mutant", "check_mutation", "judge", "reviewed_survivors"]

_FEATURED = partial(CoreParameters, classes=3, replacement=True)
DESIGNS: Mapping[str, Sequence[Target[Any]]] = {
    "pipelined": (  # between them they have every part, and each of its variants
        CoreTarget("pipelined", _FEATURED(7, 31, lanes=10, tag_bits=1), parts=240),
        CoreTarget("pipelined", _FEATURED(7, 15, Fraction(3, 2), lanes=5, word=3), parts=90),
        CoreTarget("pipelined", CoreParameters(7, 15, lanes=4), parts=90),
    ),
    "textbook": (
        CoreTarget("textbook", _FEATURED(7, 7, Fraction(3, 2), lanes=2, tag_bits=1), parts=36),
    ),
    "link": (LinkTarget(),),
}

_MUTANTS = {"pipelined": 600, "textbook": 400, "link": 400}
_QUICK_MUTANTS = 20
_JOB_MUTANTS = 100
_FIRST_PARTS = 6  # cost less than a quick proof
_SURVIVING = Fate.RETIMED, Fate.UNNOTICED


@dataclass(frozen=True)
class Mutant:
    name: str  # as in the list of survivors
    source: str
    fate: Fate


@dataclass(frozen=True, eq=False)
class _Trial:
    target: Target[Any]
    mutants: Mutants
    overwriting: object  # the part that removes what an earlier mutant left behind
    parts: list[object]
    timings: list[int | Fate]  # of the original


def check_mutation(executor: Executor, scope: Scope) -> Iterator[Verdict]:
    """It has its own small sizes: a prover must cope with two copies of each."""
    counts = dict.fromkeys(DESIGNS, _QUICK_MUTANTS) if scope.quick else _MUTANTS
    preparing = {
        design: [
            executor.submit(_prepare, target, counts[design] // len(targets), scope.seed)
            for target in targets
        ]
        for design, targets in DESIGNS.items()
    }
    for design, futures in preparing.items():
        reviewed = reviewed_survivors(design)
        try:
            jobs = [
                executor.submit(
                    _try, trial, list(trial.mutants.faults)[start:][:_JOB_MUTANTS], reviewed
                )
                for trial in (future.result() for future in futures)
                for start in range(0, len(trial.mutants.faults), _JOB_MUTANTS)
            ]
            mutants = [mutant for job in jobs for mutant in job.result()]
        except CheckError as error:
            yield Verdict(design, False, f"the netlist fails with no mutant in force: {error}")
        else:
            yield judge(design, mutants, reviewed, whole=not scope.quick and scope.seed == 0)


def reviewed_survivors(design: str) -> dict[str, Fate]:
    """The mutants that `survivors.toml` excuses, and the one fate for which it excuses each."""
    reviews = tomllib.loads(Path(__file__).with_name("survivors.toml").read_text("utf-8"))
    return {
        name: fate
        for review in reviews.get(design, [])
        for fate in _SURVIVING
        for name in review.get(fate.name.lower(), [])
    }


def judge(
    design: str, mutants: Sequence[Mutant], reviewed: Mapping[str, Fate], *, whole: bool
) -> Verdict:
    """Passes if every survivor was reviewed. `whole` says that all those were due to be tried."""
    counts = Counter(mutant.fate for mutant in mutants)
    survivors = [mutant for mutant in mutants if mutant.fate in _SURVIVING]
    new = [mutant for mutant in survivors if reviewed.get(mutant.name) is not mutant.fate]
    gone = sorted(reviewed.keys() - {mutant.name for mutant in survivors}) if whole else []
    tally = ", ".join(f"{counts[fate]} {fate}" for fate in Fate)
    return Verdict(
        design,
        not new,
        f"{len(mutants)} mutants: {tally}; {len(survivors) - len(new)} of {len(survivors)} "
        "survivors reviewed",
        (
            *(f'{design}, to review: {m.fate.name.lower()} "{m.name}" {m.source}' for m in new),
            *(f'{design}, listed but no longer a survivor: "{name}"' for name in gone),
        ),
    )


def _prepare(target: Target[Any], count: int, seed: int) -> _Trial:
    mutants = mutate(target.component(), count, seed)
    overwriting, *parts = target.record(mutants.verilog, seed)
    with target.player(mutants.verilog) as play:
        _, *timings = (play(0, part) for part in [overwriting, *parts])
    for number, timing in enumerate(timings, 1):
        if isinstance(timing, Fate):
            raise CheckError(f"{timing} in part {number} of the bench of {target.name}")
    return _Trial(target, mutants, overwriting, parts, timings)


def _try(trial: _Trial, numbers: list[int], reviewed: Collection[str]) -> list[Mutant]:
    target, miter = trial.target, Miter(trial.mutants, trial.target.miter())
    mutants: list[Mutant] = []
    with target.player(trial.mutants.verilog) as play:
        for number in numbers:
            fault = trial.mutants.faults[number]
            name = f"{target.name}: {fault.name}"
            fate = _fate(trial, play, miter, number)
            # The long proofs have already failed on a mutant that was reviewed.
            if fate is Fate.UNNOTICED and name not in reviewed and miter.proves_with_effort(number):
                fate = Fate.EQUIVALENT
            mutants.append(Mutant(name, fault.source, fate))
        # All share one simulator. Had one left something behind, the next would be blamed for it.
        if _run(trial, play, 0, _FIRST_PARTS) is not Fate.UNNOTICED:
            raise CheckError(f"{target.name} behaves differently after its mutants")
    return mutants


def _fate(trial: _Trial, play: Player[Any], miter: Miter, number: int) -> Fate:
    """The cheapest steps come first."""
    if (fate := _run(trial, play, number, _FIRST_PARTS)) is Fate.WRONG:
        return fate
    if fate is Fate.UNNOTICED and miter.proves_quickly(number):
        return Fate.EQUIVALENT
    return _run(trial, play, number, len(trial.parts))


def _run(trial: _Trial, play: Player[Any], number: int, parts: int) -> Fate:
    play(0, trial.overwriting)
    late = retimed = False
    for part, original in zip(trial.parts[:parts], trial.timings, strict=False):
        if (outcome := play(number, part)) is Fate.WRONG:
            return Fate.WRONG
        late, retimed = late or outcome is Fate.LATE, retimed or outcome != original
    return Fate.LATE if late else Fate.RETIMED if retimed else Fate.UNNOTICED
