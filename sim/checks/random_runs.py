"""Random operations in lockstep: until the coverage plan is met, and for a long soak."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import chain, count

import numpy as np

from art1.boards.presets import PRESETS
from art1.golden.errors import CheckError
from art1.golden.operations import Receipt, count_changes
from art1.golden.parameters import Rule
from art1.rtl.parameters import CoreParameters
from art1.rtl.pipelined import PipelinedCore
from art1.sim.checks.coverage import Coverage
from art1.sim.checks.timing import timed_operations
from art1.sim.checks.verdict import Scope, Verdict, describe_size
from art1.sim.failure import reporting_mismatches
from art1.sim.scoreboard import Lockstep
from art1.sim.simulation import Simulation
from art1.sim.stimulus import Stimulus

__all__ = ["STRUCTURES", "check_coverage", "check_soak"]

_FEATURED = partial(replace, classes=5, replacement=True)
_NARROW = CoreParameters(12, 7, lanes=3, tag_bits=5)  # two patterns in flight
_MEDIUM = CoreParameters(13, 14, Fraction(3, 2), lanes=6, word=5)  # folded; a change is a rescan
_WIDE = CoreParameters(12, 22, lanes=10)  # two groups, and recent lanes

STRUCTURES = _NARROW, _FEATURED(_MEDIUM), _FEATURED(_WIDE)
"""The smallest cores that between them have every part of the pipelined one."""

_VARIANTS = *STRUCTURES, _FEATURED(_NARROW), _MEDIUM, _WIDE  # each with and without the features

_STEP = 4096  # requests in one `execute`
_COVERAGE_STEPS = 500  # before a point counts as missed
_COVERED_INPUTS, _COVERED_CATEGORIES = 8, 4  # smaller cores cannot reach every point

_SOAK = (  # and the patterns that each takes, in thousands: more where they simulate faster
    *((parameters, 600) for parameters in _VARIANTS),
    (CoreParameters(1, 1, classes=1, replacement=True), 50),
    (CoreParameters(2, 5, lanes=1, word=1), 150),
    (CoreParameters(5, 3, Fraction(7), lanes=2, classes=2), 400),
    (CoreParameters(8, 8, lanes=8, replacement=True), 800),
    (CoreParameters(9, 16, Fraction(101, 100), lanes=4, tag_bits=1, replacement=True), 500),
    (CoreParameters(15, 9, Fraction(4, 3), lanes=9, classes=65535), 800),
    (CoreParameters(16, 32, lanes=16, replacement=True), 800),
    (CoreParameters(17, 40, Fraction(1000), lanes=12, word=6, classes=4, replacement=True), 400),
    (CoreParameters(24, 31, Fraction(3, 2), lanes=17, tag_bits=8), 600),
    (CoreParameters(32, 64, lanes=32, classes=10, replacement=True), 500),
    (CoreParameters(33, 15, Fraction(5, 2), lanes=7, word=32), 500),
    (CoreParameters(63, 48, Fraction(6, 5), lanes=24), 400),
    (CoreParameters(64, 20, lanes=8, word=16, classes=7), 300),
    (CoreParameters(257, 20, lanes=9, word=257), 80),
    (CoreParameters(1024, 12, lanes=4, word=100), 20),
)
_PRESET_BITS = (
    100_000 * 128 * 256
)  # patterns × inputs × categories, which sets the time to simulate
_LEAST_PRESET_PATTERNS = 20_000
_CHOSEN_SIZE_PATTERNS, _QUICK_PATTERNS, _JOB_PATTERNS = 100_000, 4000, 400_000
_SOAK_RUN = 32  # patterns between other requests, which cost far more in Python


def check_coverage(executor: Executor, scope: Scope) -> Iterator[Verdict]:
    chosen = replace(
        scope.parameters,
        inputs=max(scope.parameters.inputs, _COVERED_INPUTS),
        categories=max(scope.parameters.categories, _COVERED_CATEGORIES),
    )
    sizes = dict.fromkeys([chosen] if scope.quick else [chosen, *_VARIANTS])
    yield from executor.map(_cover, [replace(scope, parameters=size) for size in sizes])


def check_soak(executor: Executor, scope: Scope) -> Iterator[Verdict]:
    """One verdict for the chosen size, one for each preset's, and one for all the others."""
    chosen = _QUICK_PATTERNS if scope.quick else _CHOSEN_SIZE_PATTERNS
    plans = [[(scope.parameters, chosen)]]
    if not scope.quick:
        presets = dict.fromkeys(preset.parameters for preset in PRESETS.values())
        plans += [[(size, _preset_patterns(size))] for size in presets if size != scope.parameters]
        plans.append([(size, 1000 * thousands) for size, thousands in _SOAK])
    seeds = (hash((scope.seed, number)) % 2**32 for number in count())
    jobs = [
        [
            executor.submit(_soak, replace(scope, parameters=size, seed=next(seeds)), *run)
            for size, patterns in plan
            for run in _runs(patterns)
        ]
        for plan in plans
    ]
    for plan, own_jobs in zip(plans, jobs, strict=True):
        total: Counter[str] = Counter()
        for job in own_jobs:
            if isinstance(outcome := job.result(), Verdict):
                yield outcome
                for other in chain(*jobs):  # one fault would fail them all
                    other.cancel()
                return
            total += outcome
        sizes = f"{len(plan)} other sizes" if len(plan) > 1 else describe_size(plan[0][0])
        yield Verdict(
            f"pipelined, {sizes}",
            True,
            f"{total['patterns']:,} patterns, of which {total['changes']:,} changed the network",
        )


def _preset_patterns(size: CoreParameters) -> int:
    return max(_LEAST_PRESET_PATTERNS, _PRESET_BITS // (size.inputs * size.categories))


def _runs(patterns: int) -> list[tuple[int, bool]]:
    """The patterns of each job, and whether it has stalls."""
    parts = max(2, -(-patterns // _JOB_PATTERNS))
    return [(-(-patterns // parts), part % 2 == 1) for part in range(parts)]


def _cover(scope: Scope) -> Verdict:
    parameters, rule = scope.parameters, Rule(L=scope.parameters.L)
    subject, requests = f"pipelined, {describe_size(parameters)}", 0
    stimulus = Stimulus(parameters, parameters.inputs, scope.seed)
    coverage = Coverage(parameters, rule)
    simulation = Simulation(parameters, parameters.inputs, rule)
    try:
        with reporting_mismatches(scope.folder), Lockstep(simulation, rule) as lockstep:
            while coverage.missed and requests < _COVERAGE_STEPS * _STEP:
                operations = stimulus.operations(_STEP)
                coverage.sample(operations, lockstep.execute(operations), simulation.in_flight)
                requests += len(simulation.in_flight)
    except CheckError as error:
        return Verdict(subject, False, str(error))
    missed, points = coverage.missed, len(coverage.points)
    detail = f"{points - len(missed)} of {points} points hit in {requests:,} requests"
    return Verdict(subject, not missed, "; missed: ".join([detail, *missed[:3]]))


def _soak(scope: Scope, patterns: int, stalled: bool) -> Counter[str] | Verdict:
    """The counts of patterns and changes, or the failure."""
    parameters, rule = scope.parameters, Rule(L=scope.parameters.L)
    # The stalled runs also have narrower data than the core.
    width = parameters.inputs - stalled * (parameters.inputs // 5)
    stimulus = Stimulus(parameters, width, scope.seed, run=_SOAK_RUN, real=scope.real)
    simulation = Simulation(parameters, width, rule, stalls=scope.seed if stalled else None)
    counts: Counter[str] = Counter()
    try:
        with reporting_mismatches(scope.folder), Lockstep(simulation, rule) as lockstep:
            while counts["patterns"] < patterns:
                answers = lockstep.execute(stimulus.operations(min(_STEP, patterns)))
                results = np.concatenate([a for a in answers if not isinstance(a, Receipt)])
                counts.update(patterns=len(results), changes=count_changes(results))
            if not stalled:
                _check_timing(lockstep, simulation)
    except CheckError as error:
        return Verdict(f"pipelined, {describe_size(parameters)}", False, str(error))
    return counts


def _check_timing(lockstep: Lockstep, simulation: Simulation) -> None:
    for timed in timed_operations(PipelinedCore, simulation.parameters):
        lockstep.execute(timed.setup)
        lockstep.execute([timed.operation])
        if simulation.cycles > timed.most_cycles:
            raise CheckError(
                f"a {type(timed.operation).__name__.lower()} took {simulation.cycles} cycles, and "
                f"{timed.bound} allows {timed.most_cycles}"
            )
