"""Every state of a tiny core, with every pattern and every vigilance."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

from art1.golden.bits import Bits
from art1.golden.errors import CheckError
from art1.golden.network import Network
from art1.golden.operations import NO_CLASS, Clear, Configure, Nearest, Operation, Present, Read
from art1.golden.parameters import Rule, Uncommitted
from art1.golden.state import State
from art1.rtl.cores import CORES
from art1.rtl.parameters import CoreParameters
from art1.sim.checks.verdict import Scope, Verdict
from art1.sim.failure import reporting_mismatches
from art1.sim.scoreboard import Lockstep
from art1.sim.simulation import Simulation

__all__ = ["check_exhaustively"]

_M = 3
_PLAIN = CoreParameters(4, _M, lanes=2)  # so that categories tie across lanes and across rows
_FEATURED = replace(_PLAIN, classes=2, replacement=True)
_JOBS, _QUICK_SHARE = 8, 200


@dataclass(frozen=True)
class _Space:
    """Every state of up to `_M` categories on `width` bits, and every step from each."""

    name: str
    parameters: CoreParameters
    width: int
    teaches: bool = False  # class 0 is taught, and each category has it or not
    replaces: bool = False  # replacement is on, with any marks and the hand anywhere

    @property
    def patterns(self) -> Bits:
        return np.array(list(product([False, True], repeat=self.width)))

    def states(self) -> Iterator[State]:
        """Writes reach them all, and learning only some."""
        patterns = self.patterns
        for m in range(_M + 1):
            others = [1, NO_CLASS, 1][:m]
            classes = product(*([0, other] for other in others)) if self.teaches else [None]
            marks = product([False, True], repeat=m) if self.replaces else [None]
            hands = range(max(m, 1) if self.replaces else 1)
            rows = product(range(len(patterns)), repeat=m)
            for own_rows, own_classes, own_marks, hand in product(rows, classes, marks, hands):
                yield State(patterns[list(own_rows)], own_classes, own_marks, hand)

    def rules(self, committed: int) -> Iterator[Rule]:
        L, sizes = self.parameters.L, range(1, self.width + 1)
        # Any other vigilance asks the same overlaps as the next higher of these.
        for vigilance in sorted({Fraction(a, b) for b in sizes for a in range(1, b + 1)}):
            rule = partial(Rule, vigilance, L, replace=self.replaces)
            if committed == _M or (committed and self.replaces):
                # In a full network no uncommitted category competes, under any rule.
                yield rule(categories=committed)
            if committed < _M:
                yield from (rule(u) for u in Uncommitted if L <= 2 or u is not Uncommitted.LIPPMANN)


_SPACES = (
    _Space("prototypes", _PLAIN, 4),
    _Space("classes", _FEATURED, 3, teaches=True),
    _Space("marks and hand", _FEATURED, 2, replaces=True),
    _Space("classes, marks and hand", _FEATURED, 1, teaches=True, replaces=True),
)


def check_exhaustively(executor: Executor, scope: Scope) -> Iterator[Verdict]:
    shares, spaces = [slice(job, None, _JOBS) for job in range(_JOBS)], _SPACES
    if scope.quick:  # which builds each core only once
        shares = [slice(scope.seed % _QUICK_SHARE, None, _QUICK_SHARE)]
        spaces = [replace(space, parameters=_FEATURED) for space in spaces]
    spaces = [replace(s, parameters=replace(s.parameters, L=scope.parameters.L)) for s in spaces]
    jobs = {
        (space, core): [executor.submit(_search, core, space, s, scope.folder) for s in shares]
        for space, core in product(spaces, CORES)
    }
    for (space, core), futures in jobs.items():
        subject = f"{core}, {space.width} × {_M}, any {space.name}"
        try:
            counts = sum((future.result() for future in futures), Counter[str]())
        except CheckError as error:
            for future in futures:
                future.cancel()
            yield Verdict(subject, False, str(error))
        else:
            states = f"{counts['states']:,} of {len(list(space.states())):,} states"
            yield Verdict(subject, True, f"{states}, {counts['cases']:,} cases")


def _search(core: str, space: _Space, share: slice, folder: Path) -> Counter[str]:
    """A case is one pattern under one rule from one state, both predicted and learned."""
    patterns, counts, first = space.patterns, Counter[str](), Rule(L=space.parameters.L)
    learn = Present(patterns, classes=np.zeros(len(patterns), int) if space.teaches else None)
    simulation = Simulation(space.parameters, space.width, first, core=core)
    with reporting_mismatches(folder), Lockstep(simulation, first) as lockstep:
        for state in list(space.states())[share]:
            operations: list[Operation] = [Clear(), *state.writes(), Nearest(patterns)]
            for rule in space.rules(len(state.prototypes)):
                operations += [Configure(rule), replace(learn, commit=False, refine=False)]
                operations += _learning_each(learn, state, rule)
                counts["cases"] += len(patterns)
            lockstep.execute(operations)
            counts["states"] += 1
    return counts


def _learning_each(learn: Present, state: State, rule: Rule) -> Iterator[Operation]:
    """Each pattern is learned from `state`, and what it leaves is read and put back."""
    writes = state.writes()
    if len(writes) < _M or rule.replace:
        for row in range(len(learn.patterns)):
            yield learn.select(slice(row, row + 1))
            yield from map(Read, range(len(writes) + 1))
            yield from (Clear(), *writes)
        return
    # Knowing which prototype each pattern will change saves most of the requests.
    scout = Network(learn.patterns.shape[1], rule)
    scout.write_state(state)
    foreseen = scout.present(learn.patterns, commit=False, refine=False, classes=learn.classes)
    changes = foreseen["overlap"] < foreseen["prototype_size"]
    for row in np.flatnonzero(changes).tolist():
        j = int(foreseen["category"][row])
        yield from (learn.select(slice(row, row + 1)), Read(j), writes[j])
    yield learn.select(~changes)
    yield from map(Read, range(_M))
