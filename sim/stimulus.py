"""Seeded random operations, aimed at what a pipeline gets wrong.

Uniform random patterns hardly ever tie, meet vigilance exactly or change one category twice
running. So each episode draws its patterns from one of several small worlds in which they do.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import cache

import numpy as np
from numpy.typing import NDArray

from art1.golden.bits import Bits
from art1.golden.operations import Clear, Configure, Nearest, Operation, Present, Read, Write
from art1.golden.parameters import MAX_CATEGORIES, Rule, Uncommitted
from art1.golden.state import State
from art1.rtl.parameters import CoreParameters
from art1.sim.lockstep.sequences import Reset, count_requests

__all__ = ["Stimulus"]

_World = Callable[[int], Bits]
"""Gives so many patterns."""

_Teacher = Callable[[Bits], NDArray[np.int64]]
"""Gives each pattern a class, or -1 for none."""

_LONGEST_LULL = 36  # predictions between changes: more than any core has in flight
_MOST_RECENT = 8  # writes after which no core holds an earlier one in a recent lane
_WIDEST_RANKING = 1024  # its time and memory grow as the square


class Stimulus:
    """Operations for `width`-bit data on a core of `parameters`. The same seed gives the same.

    `run` is the mean count of patterns between other operations. Some episodes are drawn from
    `real`, whose columns are repeated or dropped to fit. Classes and replacement are used if the
    core has them.
    """

    def __init__(
        self,
        parameters: CoreParameters,
        width: int,
        seed: int,
        *,
        run: int = 8,
        real: Bits | None = None,
    ) -> None:
        self._parameters, self._width, self._run, self._real = parameters, width, run, real
        self._random = np.random.default_rng(seed)
        self._teacher: _Teacher | None = None
        self._worlds = [self._features, self._features, self._templates, self._erosion, self._noise]
        self._worlds += [self._samples] * 2 * (real is not None)

    def operations(self, requests: int) -> list[Operation]:
        """Whole episodes, of at least so many requests in all."""
        operations: list[Operation] = []
        while requests > 0:
            operations += (episode := self.episode())
            requests -= count_requests(episode)
        return operations

    def episode(self) -> list[Operation]:
        """A fresh start, a rule, and patterns from one world among other requests."""
        world = self._worlds[self._below(len(self._worlds))]()
        self._teacher = self._new_teacher()
        operations = [*self._fresh_start(world), Configure(self.rule())]
        written = len(prototypes := self._first_prototypes(world))
        operations += [self._write(*numbered) for numbered in enumerate(prototypes)]
        lulls = self._chance(2 / self._run)
        for _ in range(2 + self._below(8)):
            if lulls:  # changes far apart, and patterns that depend on them at every distance
                for pattern in world(4):
                    lull = self._query(world(self._below(_LONGEST_LULL)))
                    operations += [self._present(pattern[None]), lull]
            operations.append(self._any_patterns(world(1 + self._below(2 * self._run))))
            if self._chance(1 / 3):
                operations.append(self._interruption(world, written))
        if self._chance(1 / self._run):  # every kind of pattern request in flight at once
            operations += [self._any_patterns(pattern[None]) for pattern in world(24)]
        if self._chance(1 / self._run):  # little but other requests, which are otherwise rare
            for _ in range(24):
                operations.append(self._interruption(world, written))
                operations.append(self._present(world(self._below(3))))
        operations += [Read(self._index(written)) for _ in range(self._below(3))]
        for contests in self._duels, self._close_scores:
            operations += contests() if self._chance(1 / self._run) else []
        return operations

    def rule(self) -> Rule:
        """Vigilance is mostly a fraction that an overlap can equal, or just beside one."""
        L, capacity = self._parameters.L, self._parameters.categories
        size = 1 + self._below(self._width if self._chance(1 / 2) else min(8, self._width))
        nudge = Fraction(self._below(3) - 1, 10**9) if self._chance(1 / 4) else 0
        vigilance = min(Fraction(1), Fraction(1 + self._below(size), size) + nudge)
        rules = [rule for rule in Uncommitted if L <= 2 or rule is not Uncommitted.LIPPMANN]
        replace = self._parameters.replacement and self._chance(1 / 2)
        # Only a full network replaces, and a low limit fills it soon.
        limit = self._up_to(capacity) if self._chance(2 / 3 if replace else 1 / 4) else None
        return Rule(vigilance, L, rules[self._below(len(rules))], limit, replace=replace)

    def _duels(self) -> list[Operation]:
        """Changes that leave the next pattern's best category tied with an old runner-up."""
        p, width = self._parameters, self._width
        prototypes = np.zeros((min(p.categories, 3 * p.built_lanes), width), np.bool_)
        count, [rival] = len(prototypes), self._bits(1, width, 1 / 2)
        old = self._below(count)
        changing = (old + (1 if self._chance(1 / 2) else self._up_to(count))) % count
        prototypes[old] = rival
        operations = [*self._any_overlap_passes(), *State(prototypes).writes()]
        operations += [Write(changing, prototypes[changing])] * _MOST_RECENT
        for pattern in self._bits(8, width, 2 / 3):
            twin = rival.copy()  # of the same size and overlap
            for side in pattern, ~pattern:
                twin[side] = self._random.permutation(rival[side])
            leader = twin | pattern & self._bits(1, width, 1 / 2)[0]
            operations += [Write(changing, leader), Present(twin[None]), self._query(pattern[None])]
        return operations

    def _close_scores(self) -> list[Operation]:
        """Two categories of other sizes or overlaps, with scores as close as any can be."""
        pairs = _neighbouring_scores(self._width, self._parameters.L)
        operations, bits = self._any_overlap_passes(), np.arange(self._width)
        for pair in self._random.choice(pairs, min(12, len(pairs))):
            for j, (overlap, size) in enumerate(self._random.permutation(pair)):
                operations.append(Write(j, (bits < overlap) | (bits[::-1] < size - overlap)))
            operations.append(self._query((bits < pair[:, 0].max())[None]))
        return operations

    def _any_overlap_passes(self) -> list[Operation]:
        rule = Rule(Fraction(1, self._width), self._parameters.L, Uncommitted.LAST)
        return [Clear(), Configure(rule)]

    def _any_patterns(self, patterns: Bits) -> Operation:
        match self._below(12):
            case 0:
                return Nearest(patterns)
            case 1 | 2 | 3:
                return self._present(patterns, self._chance(1 / 2), self._chance(1 / 2))
            case _:
                return self._present(patterns)

    def _query(self, patterns: Bits) -> Operation:
        return Nearest(patterns) if self._chance(1 / 4) else self._present(patterns, False, False)

    def _present(self, patterns: Bits, commit: bool = True, refine: bool = True) -> Present:
        taught = self._teacher(patterns) if self._teacher and self._chance(7 / 8) else None
        return Present(patterns, commit, refine, taught)

    def _write(self, category: int, prototype: Bits) -> Write:
        class_ = int(self._teacher(prototype[None])[0]) if self._teacher else -1
        replacement = self._parameters.replacement
        marked, at_hand = (replacement and self._chance(odds) for odds in (1 / 2, 1 / 4))
        return Write(category, prototype, class_, marked, at_hand)

    def _new_teacher(self) -> _Teacher | None:
        """A few classes, which follow some bits of a pattern but for a share of wrong ones."""
        classes = self._parameters.classes
        if not classes or self._chance(1 / 3):
            return None
        one = self._below(classes)
        # Two whose codes differ in one bit, the highest, any other, and none.
        close = min(classes, (one + 1) ^ 1 << self._below(classes.bit_length())) - 1
        palette = np.array([one, close, classes - 1, self._below(classes), -1])
        palette = palette[: 2 + self._below(4)]
        telling, errors = self._bits(1, self._width, 2 / self._width), self._random.random() ** 3

        def teach(patterns: Bits) -> NDArray[np.int64]:
            wrong = self._random.random(len(patterns)) < errors
            shifts = wrong * self._random.integers(len(palette), size=len(patterns))
            return palette[((patterns & telling).sum(axis=1) + shifts) % len(palette)]

        return teach

    def _fresh_start(self, world: _World) -> list[Operation]:
        if self._chance(1 / self._run / 2):
            doomed = self._present(world(4)), Configure(self.rule()), self._present(world(16))
            # The default rule is not sent again after a reset, which must restore it.
            rule = Rule(L=self._parameters.L) if self._chance(1 / 2) else self.rule()
            return [Configure(rule), Reset(doomed, self._up_to(256)), self._present(world(16))]
        return [Clear()] if self._chance(7 / 8) else []

    def _first_prototypes(self, world: _World) -> Bits:
        capacity = self._parameters.categories
        if self._chance(min(1 / 8, 16 / capacity)):
            # Zero prototypes never resonate, so all then happens in the last few categories.
            return np.zeros((max(0, capacity - self._up_to(8)), self._width), np.bool_)
        return world(self._up_to(capacity + 1) if self._chance(1 / 3) else 0)

    def _interruption(self, world: _World, written: int) -> Operation:
        capacity = self._parameters.categories
        match self._below(9):
            case 0 | 1 | 2:
                return Configure(self.rule())
            case 3 | 4:
                return self._write(self._index(written), world(1)[0])
            case 5 | 6 if capacity < MAX_CATEGORIES:  # refused
                return Configure(Rule(1, self._parameters.L, categories=capacity + 1))
            case _:
                return Read(self._index(written))

    def _index(self, written: int) -> int:
        """Most often committed, or just past the last that is, or at the capacity."""
        if self._chance(3 / 4):
            return self._below(written + 4)
        if self._chance(1 / 2):
            return self._parameters.categories - self._below(2)
        return self._up_to(self._parameters.categories + 1) - 1

    def _features(self) -> _World:
        """A few equally large groups of bits that go on and off together: ties and equalities."""
        features = min(self._width, 3 + self._below(6))
        group = self._up_to(self._width // features) if self._chance(1 / 2) else self._width
        owner = self._random.permutation(self._width)
        used, owner = owner < features * group, owner % features
        return lambda count: self._bits(count, features, 0.55)[:, owner] & used

    def _templates(self) -> _World:
        """Noisy copies of some templates: clusters whose prototypes shrink."""
        count = self._up_to(2 * self._parameters.categories)
        templates = self._bits(count, self._width, self._random.uniform(0.1, 0.9))
        noise = self._up_to(1 + self._width // 8) / self._width / 2

        def copies(count: int) -> Bits:
            chosen = templates[self._random.integers(len(templates), size=count)]
            return chosen ^ self._bits(count, self._width, noise)

        return copies

    def _erosion(self) -> _World:
        """Each pattern lacks a bit or so of the one before: one category keeps changing."""

        def chain(count: int) -> Bits:
            kept = ~self._bits(count, self._width, min(0.25, 2 / self._width))
            return np.logical_and.accumulate(kept) & self._bits(1, self._width, density)

        density = 1 if self._chance(1 / 2) else 0.75
        return chain

    def _noise(self) -> _World:
        """Every size from no ones to all, which fills a network quickly."""
        return lambda count: self._bits(
            count, self._width, self._random.uniform(-0.1, 1.1, (count, 1))
        )

    def _samples(self) -> _World:
        real = self._real
        assert real is not None
        columns = (self._below(real.shape[1]) + np.arange(self._width)) % real.shape[1]
        return lambda count: real[self._random.integers(len(real), size=count)][:, columns]

    def _bits(self, count: int, width: int, density: float | np.ndarray) -> Bits:
        return self._random.random((count, width), np.float32) < density

    def _below(self, stop: int) -> int:
        return int(self._random.integers(stop))

    def _up_to(self, most: int) -> int:
        """From 1 to `most`, with as many small as large."""
        return min(most, int((most + 1) ** self._random.random()))

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability


@cache
def _neighbouring_scores(width: int, L: Fraction) -> NDArray[np.int64]:
    """Pairs of (overlap, size) that rank side by side, and that one pattern can give both."""
    overlaps, sizes = np.add(np.triu_indices(min(width, _WIDEST_RANKING)), 1)
    order = np.argsort(overlaps / (float(L) - 1 + sizes), kind="stable")
    ranked = np.stack([overlaps, sizes], axis=1)[order]
    pairs = np.stack([ranked[:-1], ranked[1:]], axis=1)
    overlaps, sizes = pairs[..., 0], pairs[..., 1]
    return pairs[overlaps.max(axis=1) + (sizes - overlaps).max(axis=1) <= width]
