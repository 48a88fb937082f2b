"""The golden model: the rule in one pass over bit-packed prototypes.

The search of docs/rule.md ends at the best score among the categories that pass vigilance, so no
reset loop is needed. `search.py` spells that loop out, and the tests hold the two equal.
"""

from collections.abc import Sequence
from math import inf

import numpy as np
from numpy.typing import NDArray

from art1.golden.backend import Backend
from art1.golden.bits import Bits, to_strings
from art1.golden.operations import (
    RESULT,
    Answer,
    Clear,
    Configure,
    Operation,
    Present,
    Read,
    Receipt,
    Results,
    Status,
    Write,
    check_bits,
)
from art1.golden.parameters import MAX_INPUTS, Rule, Uncommitted, check_count, simplest_choice

__all__ = ["Network"]

Words = NDArray[np.uint64]
_BLOCK = 128  # patterns scored at once; a change then re-scores one category for them
_CACHED_WORDS = 1 << 16  # scored at once, so that they stay in the CPU's cache
_RESET = 0  # the score of a category that fails vigilance; any that passes scores more


class Network(Backend):
    """ART1 on `inputs`-bit patterns.

    Scores are floats, yet exact: each is one correctly rounded division of two integers so small
    that equal fractions give the same float and unequal ones never do.
    """

    def __init__(self, inputs: int, rule: Rule | None = None, capacity: int | None = None) -> None:
        check_count("inputs", inputs, MAX_INPUTS)
        self.inputs, self.capacity = inputs, capacity
        self._load(np.zeros((0, inputs), np.bool_))
        self.configure(rule or Rule())

    def execute(self, operations: Sequence[Operation]) -> list[Answer]:
        return [self._apply(operation) for operation in operations]

    def read_prototypes(self) -> Bits:
        return _unpack(self._prototypes[:, : self._committed], self.inputs)

    def _load(self, prototypes: Bits) -> None:
        check_bits(prototypes, self.inputs)
        self._prototypes = _pack(np.vstack([prototypes, np.zeros((1, self.inputs), np.bool_)]))
        self._sizes, self._committed = _count(self._prototypes), len(prototypes)

    def _apply(self, operation: Operation) -> Answer:
        room = self.capacity or inf
        prototype = None
        match operation:
            case Present(patterns, commit, refine):
                check_bits(patterns, self.inputs)
                results = np.empty(len(patterns), RESULT)
                for start in range(0, len(patterns), _BLOCK):
                    block = slice(start, start + _BLOCK)
                    results[block] = self._present(_pack(patterns[block]), commit, refine)
                return results
            case Configure(rule) if (rule.categories or 0) <= room:
                self._configure(rule)
            case Read(j) if 0 <= j < self._committed:
                [prototype] = to_strings(_unpack(self._prototypes[:, [j]], self.inputs))
            case Write(j, bits) if 0 <= j <= self._committed and j < room:
                check_bits(bits[None], self.inputs)
                self._store(j, _pack(bits[None])[:, 0], int(bits.sum()))
            case Clear():
                self._committed = 0
            case _:
                return Receipt(Status.REFUSED, self._committed)
        return Receipt(Status.DONE, self._committed, prototype)

    def _configure(self, rule: Rule) -> None:
        self.rule, n = rule, self.inputs
        self._limit = rule.categories or self.capacity or inf
        p, q = rule.vigilance.as_integer_ratio()
        least_overlaps = [-(-p * size // q) for size in range(n + 1)]  # rounded up
        self._least_overlap = np.array(least_overlaps, np.uint16)
        # Every divisor is multiplied by L's denominator, to make it an integer.
        p, q = simplest_choice(rule.L, n).as_integer_ratio()
        self._divisor = p - q + q * np.arange(n + 1.0)
        self._uncommitted_divisor = {
            Uncommitted.HAGAN: p - q + q * n,
            Uncommitted.LIPPMANN: q * (1 + n),
            Uncommitted.LAST: inf,
        }[rule.uncommitted]

    def _present(self, patterns: Words, commit: bool, refine: bool) -> Results:
        sizes = _count(patterns)
        least_overlaps = self._least_overlap[sizes, None]
        uncommitted_scores = sizes / self._uncommitted_divisor
        shape = len(sizes), self._committed + len(sizes)
        overlaps, scores = np.empty(shape, np.uint16), np.zeros(shape)

        def score(first: int, categories: slice) -> None:
            """Steps 2 and 5, for the patterns from `first` on."""
            overlap = _count(patterns[:, first:, None] & self._prototypes[:, None, categories])
            overlaps[first:, categories] = overlap
            overlap *= overlap >= least_overlaps[first:]
            scores[first:, categories] = overlap / self._divisor[self._sizes[categories]]

        step = _CACHED_WORDS // patterns.size
        for start in range(0, self._committed, step):
            score(0, slice(start, min(start + step, self._committed)))

        # Most patterns of a long run plainly match. Until something changes, they skip the loop.
        results, winners = np.empty(len(sizes), RESULT), scores.argmax(axis=1)
        won = np.arange(len(sizes)), winners
        results["status"], results["category"] = Status.MATCHED, winners
        results["input_size"], results["overlap"] = sizes, overlaps[won]
        results["prototype_size"] = self._sizes[winners]
        plain = scores[won] > commit * uncommitted_scores
        plain &= (overlaps[won] == self._sizes[winners]) | (not refine)

        changed = False
        for i, is_plain in enumerate(plain.tolist()):
            if is_plain and not changed:
                continue
            j = int(scores[i].argmax())  # ties go to the lowest index
            size, best = sizes.item(i), scores.item(i, j)
            may_commit = commit and self._committed < self._limit
            if size == 0:
                results[i] = Status.EMPTY, -1, 0, 0, 0
            elif may_commit and (best == _RESET or uncommitted_scores.item(i) > best):
                j, changed = self._committed, True
                results[i] = Status.NEW, j, size, 0, 0
                self._store(j, patterns[:, i], size)
                score(i + 1, slice(j, j + 1))
            elif best == _RESET:
                results[i] = Status.FULL if commit else Status.NO_MATCH, -1, size, 0, 0
            else:
                overlap, prototype_size = overlaps.item(i, j), self._sizes.item(j)
                learns = refine and overlap < prototype_size
                status = Status.LEARNED if learns else Status.MATCHED
                results[i] = status, j, size, overlap, prototype_size
                if learns:
                    changed = True
                    self._store(j, self._prototypes[:, j] & patterns[:, i], overlap)
                    score(i + 1, slice(j, j + 1))
        return results

    def _store(self, j: int, prototype: Words, size: int) -> None:
        if j == len(self._sizes):
            self._prototypes = np.tile(self._prototypes, 2)
            self._sizes = np.tile(self._sizes, 2)
        self._prototypes[:, j], self._sizes[j] = prototype, size
        self._committed = max(self._committed, j + 1)


def _pack(rows: Bits) -> Words:
    """One column of 64-bit words for each row of bits, so that sums run down whole arrays."""
    packed = np.zeros((len(rows), -(-rows.shape[1] // 64) * 8), np.uint8)
    packed[:, : -(-rows.shape[1] // 8)] = np.packbits(rows, axis=1)
    return packed.view(np.uint64).T.copy()


def _unpack(columns: Words, inputs: int) -> Bits:
    return np.unpackbits(columns.T.copy().view(np.uint8), axis=1, count=inputs).view(np.bool_)


def _count(columns: Words) -> NDArray[np.uint16]:
    return np.add.reduce(np.bitwise_count(columns), dtype=np.uint16)
