"""Every network of a tiny core, with every pattern and every vigilance."""

from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np

from art1.golden.bits import Bits
from art1.golden.errors import CheckError
from art1.golden.network import Network
from art1.golden.operations import Clear, Configure, Operation, Present, Read, Write
from art1.golden.parameters import Rule, Uncommitted
from art1.rtl.cores import CORES
from art1.rtl.parameters import CoreParameters
from art1.sim.checks.verdict import Scope, Verdict, describe_size
from art1.sim.failure import reporting_mismatches
from art1.sim.scoreboard import Lockstep
from art1.sim.simulation import Simulation

__all__ = ["check_exhaustively"]

_N, _M = 4, 3
_SIZE = CoreParameters(_N, _M, lanes=2)  # so that categories tie across lanes and across rows
_PATTERNS = np.array(list(product([False, True], repeat=_N)))
# Any other vigilance asks the same overlaps as the next higher of these.
_VIGILANCES = sorted({Fraction(a, b) for b in range(1, _N + 1) for a in range(1, b + 1)})
# Writes reach them all, and learning only some.
_NETWORKS = [rows for m in range(_M + 1) for rows in product(range(len(_PATTERNS)), repeat=m)]
_JOBS, _QUICK_SHARE = 8, 200


def check_exhaustively(executor: Executor, scope: Scope) -> Iterator[Verdict]:
    scope = replace(scope, parameters=replace(_SIZE, L=scope.parameters.L))
    shares = [_NETWORKS[job::_JOBS] for job in range(_JOBS)]
    if scope.quick:
        shares = [_NETWORKS[scope.seed % _QUICK_SHARE :: _QUICK_SHARE]]
    jobs = {core: [executor.submit(_search, core, scope, s) for s in shares] for core in CORES}
    for core, futures in jobs.items():
        subject = f"{core}, {describe_size(scope.parameters)}"
        try:
            cases = sum(future.result() for future in futures)
        except CheckError as error:
            for future in futures:
                future.cancel()
            yield Verdict(subject, False, str(error))
        else:
            yield Verdict(
                subject,
                True,
                f"{sum(map(len, shares)):,} of {len(_NETWORKS):,} networks × {len(_PATTERNS)} "
                f"patterns × {len(_VIGILANCES)} vigilances: {cases:,} cases",
            )


def _search(core: str, scope: Scope, networks: list[tuple[int, ...]]) -> int:
    """Gives the count of cases, each both predicted and learned."""
    L, cases = scope.parameters.L, 0
    choices = [choice for choice in Uncommitted if L <= 2 or choice is not Uncommitted.LIPPMANN]
    simulation = Simulation(scope.parameters, _N, Rule(L=L), core=core)
    with reporting_mismatches(scope.folder), Lockstep(simulation, Rule(L=L)) as lockstep:
        for rows in networks:
            prototypes = _PATTERNS[list(rows)]
            operations = _loading(prototypes)
            # In a full network no uncommitted category competes, under any rule.
            for vigilance, choice in product(
                _VIGILANCES, choices[: 1 if len(rows) == _M else None]
            ):
                rule = Rule(vigilance, L, choice)
                operations += [Configure(rule), Present(_PATTERNS, commit=False, refine=False)]
                operations += _learning_each(prototypes, rule)
                cases += len(_PATTERNS)
            lockstep.execute(operations)
    return cases


def _loading(prototypes: Bits) -> list[Operation]:
    return [Clear(), *(Write(*numbered) for numbered in enumerate(prototypes))]


def _learning_each(prototypes: Bits, rule: Rule) -> Iterator[Operation]:
    """Each pattern is learned from `prototypes`, and what it leaves is read and put back."""
    if len(prototypes) < _M:
        for pattern in _PATTERNS:
            yield Present(pattern[None])
            yield from map(Read, range(len(prototypes) + 1))
            yield from _loading(prototypes)
        return
    # Knowing which prototype each pattern will change saves most of the requests.
    scout = Network(_N, rule)
    scout.write_prototypes(prototypes)
    foreseen = scout.predict(_PATTERNS)
    changes = foreseen["overlap"] < foreseen["prototype_size"]
    for pattern, j in zip(_PATTERNS[changes], foreseen["category"][changes].tolist(), strict=True):
        yield from (Present(pattern[None]), Read(j), Write(j, prototypes[j]))
    yield Present(_PATTERNS[~changes])
    yield from map(Read, range(_M))
