"""The golden model: the rule in one pass over bit-packed prototypes.

The search of docs/rule.md ends at the best score among the categories that pass vigilance, so no
reset loop is needed, and match tracking is another pass with a higher bar. `search.py` spells the
loop out, and the tests hold the two equal.
"""

from collections.abc import Sequence
from math import inf

import numpy as np
from numpy.typing import NDArray

from art1.golden.backend import Backend
from art1.golden.bits import Bits, to_strings
from art1.golden.operations import (
    NO_CLASS,
    RESULT,
    Answer,
    Classes,
    Clear,
    Configure,
    Nearest,
    Operation,
    Present,
    Read,
    Receipt,
    Results,
    Status,
    Write,
    check_bits,
    check_operation,
)
from art1.golden.parameters import (
    MAX_CATEGORIES,
    MAX_INPUTS,
    Rule,
    Uncommitted,
    check_count,
    simplest_choice,
)
from art1.golden.state import State

__all__ = ["Network"]

Words = NDArray[np.uint64]
Counts = NDArray[np.uint16]
_BLOCK = 128  # patterns scored at once; a change then re-scores one category for them
_CACHED_WORDS = 1 << 16  # scored at once, so that they stay in the CPU's cache
_RESET = 0  # the score of a category that fails vigilance; any that passes scores more


class _Block:
    """Some patterns, and a table of their overlaps and scores with a column for each category."""

    def __init__(self, rows: Bits, taught: Classes, least_overlap: Counts, columns: int) -> None:
        self.patterns, self.taught = _pack(rows), taught
        self.sizes = _count(self.patterns)
        self.least_overlaps = least_overlap[self.sizes, None]
        self.overlaps = np.empty((len(rows), columns), np.uint16)
        self.scores = np.zeros((len(rows), columns))


class Network(Backend):
    """ART1 on `inputs`-bit patterns.

    Scores are floats, yet exact: each is one correctly rounded division of two integers so small
    that equal fractions give the same float and unequal ones never do.
    """

    def __init__(self, inputs: int, rule: Rule | None = None, capacity: int | None = None) -> None:
        check_count("inputs", inputs, MAX_INPUTS)
        self.inputs, self.capacity = inputs, capacity
        self._load(State.empty(inputs))
        self.configure(rule or Rule())

    def execute(self, operations: Sequence[Operation]) -> list[Answer]:
        for operation in operations:  # so that bad input leaves the network as it was
            check_operation(operation, self.inputs)
        return [self._apply(operation) for operation in operations]

    def read_state(self) -> State:
        used = slice(self._committed)
        prototypes = _unpack(self._prototypes[:, used], self.inputs)
        return State(prototypes, self._classes[used], self._marks[used].copy(), self._hand)

    def _load(self, state: State) -> None:
        check_bits(state.prototypes, self.inputs)
        # One spare entry, so that the arrays can grow by doubling and index 0 always exists.
        self._prototypes = _pack(np.pad(state.prototypes, ((0, 1), (0, 0))))
        self._classes, self._marks = np.pad(state.classes, (0, 1)), np.pad(state.marks, (0, 1))
        self._sizes = _count(self._prototypes)
        self._committed, self._hand = len(state.prototypes), state.hand

    def _apply(self, operation: Operation) -> Answer:
        room = self.capacity or MAX_CATEGORIES
        match operation:
            case Present():
                return self._present(operation, self._least_overlap)
            case Nearest(patterns):
                any_overlap = np.ones_like(self._least_overlap)
                return self._present(Present(patterns, commit=False, refine=False), any_overlap)
            case Configure(rule) if (rule.categories or 0) <= room:
                self._configure(rule)
            case Read(j) if 0 <= j < self._committed:
                [prototype] = to_strings(_unpack(self._prototypes[:, [j]], self.inputs))
                extras = self._classes.item(j), self._marks.item(j), j == self._hand
                return Receipt(Status.DONE, self._committed, prototype, *extras)
            case Write(j, bits, class_, marked, at_hand) if 0 <= j <= self._committed and j < room:
                self._store(j, _pack(bits[None])[:, 0], int(bits.sum()), class_)
                self._marks[j] = marked
                self._hand = j if at_hand else self._hand
            case Clear():
                self._committed = self._hand = 0
            case _:
                return Receipt(Status.REFUSED, self._committed)
        return Receipt(Status.DONE, self._committed)

    def _configure(self, rule: Rule) -> None:
        self.rule, n = rule, self.inputs
        self._limit = rule.categories or self.capacity or MAX_CATEGORIES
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

    def _present(self, request: Present, least_overlap: Counts) -> Results:
        """`least_overlap` is the overlap that resonates, for each size of pattern."""
        results = np.empty(len(request.patterns), RESULT)
        taught = np.full(len(results), NO_CLASS) if request.classes is None else request.classes
        for start in range(0, len(results), _BLOCK):
            rows = slice(start, start + _BLOCK)
            room = max(self._committed, min(self._committed + _BLOCK * request.commit, self._limit))
            block = _Block(request.patterns[rows], taught[rows], least_overlap, max(room, 1))
            step = _CACHED_WORDS // block.patterns.size
            for first in range(0, self._committed, step):
                self._score(block, 0, slice(first, min(first + step, self._committed)))
            results[rows], settled = self._decide_at_once(block, request)
            self._decide_in_turn(block, request, results[rows], settled)
        return results

    def _score(self, block: _Block, first: int, categories: slice) -> None:
        """Score these categories, for the patterns from `first` on."""
        overlap = _count(block.patterns[:, first:, None] & self._prototypes[:, None, categories])
        overlap *= overlap >= block.least_overlaps[first:]
        block.overlaps[first:, categories] = overlap
        block.scores[first:, categories] = overlap / self._divisor[self._sizes[categories]]

    def _decide_at_once(self, block: _Block, request: Present) -> tuple[Results, Bits]:
        """The results if nothing is learned, and which of them hold until something is.

        Most patterns of a long run change no prototype, so most are decided here.
        """
        everyone, winners = np.arange(len(block.sizes)), block.scores.argmax(axis=1)
        best = block.scores[everyone, winners]
        tracking = everyone[block.taught != NO_CLASS]
        while len(tracking):
            wrong = self._classes[winners[tracking]] != block.taught[tracking]
            tracking = tracking[wrong & (best[tracking] != _RESET)]
            bars = block.overlaps[tracking, winners[tracking], None]
            passing = block.scores[tracking] * (block.overlaps[tracking] > bars)
            winners[tracking], best[tracking] = passing.argmax(axis=1), passing.max(axis=1)

        results = np.empty(len(winners), RESULT)
        results["status"], results["category"] = Status.MATCHED, winners
        results["overlap"] = block.overlaps[everyone, winners]
        results["prototype_size"], results["class_"] = self._sizes[winners], self._classes[winners]
        may_commit = request.commit and self._committed < self._limit
        settled = best > may_commit * block.sizes / self._uncommitted_divisor
        if request.refine:
            settled &= results["overlap"] == results["prototype_size"]
        if not (may_commit or (request.commit and self.rule.replace)):
            refused = (best == _RESET) & (block.sizes > 0) & (block.taught == NO_CLASS)
            results[refused] = _unlabelled(Status.FULL if request.commit else Status.NO_MATCH, 0)
            settled |= refused
        results["input_size"] = block.sizes
        return results, settled

    def _decide_in_turn(
        self, block: _Block, request: Present, results: Results, settled: Bits
    ) -> None:
        """Correct `results` and learn, one pattern after another."""
        commit, replacing = request.commit, request.commit and self.rule.replace
        # Up to the first pattern that needs a decision, only marks can change.
        start = len(settled) if settled.all() else int(settled.argmin())
        if replacing:
            self._marks[results["category"][:start]] = True
        changed = False
        for i, is_settled in enumerate(settled[start:].tolist(), start):
            if is_settled and not changed and not replacing:
                continue
            size, taught = block.sizes.item(i), block.taught.item(i)
            j, best, bar = self._search(block, i, taught)
            may_commit = commit and self._committed < self._limit
            if size == 0 or bar > size:
                results[i] = _unlabelled(Status.CONFLICT if size else Status.EMPTY, size)
                continue
            if may_commit and (best == _RESET or size / self._uncommitted_divisor > best):
                j = self._committed
                results[i] = Status.NEW, j, size, 0, 0, taught
                self._store(j, block.patterns[:, i], size, taught)
            elif best != _RESET:
                overlap, prototype_size = block.overlaps.item(i, j), self._sizes.item(j)
                learns = request.refine and overlap < prototype_size
                status = Status.LEARNED if learns else Status.MATCHED
                results[i] = status, j, size, overlap, prototype_size, self._classes.item(j)
                if replacing:
                    self._marks[j] = True
                if not learns:
                    continue
                self._prototypes[:, j] &= block.patterns[:, i]
                self._sizes[j] = overlap
            elif replacing:
                j = self._take_victim()
                results[i] = Status.REPLACED, j, size, 0, 0, taught
                self._store(j, block.patterns[:, i], size, taught)
            else:
                results[i] = _unlabelled(Status.FULL if commit else Status.NO_MATCH, size)
                continue
            changed = True
            self._score(block, i + 1, slice(j, j + 1))

    def _search(self, block: _Block, i: int, taught: int) -> tuple[int, float, int]:
        """Pattern `i`'s best committed category, its score, and the bar that tracking left."""
        scores, bar = block.scores[i], 0
        while True:
            j = int(scores.argmax())  # ties go to the lowest index
            best = scores.item(j)
            if taught == NO_CLASS or best == _RESET or self._classes.item(j) == taught:
                return j, best, bar
            bar = block.overlaps.item(i, j) + 1
            scores = scores * (block.overlaps[i] >= bar)

    def _take_victim(self) -> int:
        """Move the hand past the first unmarked category, and unmark those before it."""
        while True:
            j, self._hand = self._hand, (self._hand + 1) % self._committed
            if not self._marks[j]:
                return j
            self._marks[j] = False

    def _store(self, j: int, prototype: Words, size: int, class_: int) -> None:
        """Give category `j` a fresh start, unmarked."""
        if j == len(self._sizes):
            arrays = self._prototypes, self._sizes, self._classes, self._marks
            self._prototypes, self._sizes, self._classes, self._marks = (
                np.tile(array, 2) for array in arrays
            )
        self._prototypes[:, j], self._sizes[j] = prototype, size
        self._classes[j], self._marks[j] = class_, False
        self._committed = max(self._committed, j + 1)


def _unlabelled(status: Status, size: int) -> tuple[int, ...]:
    return status, -1, size, 0, 0, NO_CLASS


def _pack(rows: Bits) -> Words:
    """One column of 64-bit words for each row of bits, so that sums run down whole arrays."""
    packed = np.zeros((len(rows), -(-rows.shape[1] // 64) * 8), np.uint8)
    packed[:, : -(-rows.shape[1] // 8)] = np.packbits(rows, axis=1)
    return packed.view(np.uint64).T.copy()


def _unpack(columns: Words, inputs: int) -> Bits:
    return np.unpackbits(columns.T.copy().view(np.uint8), axis=1, count=inputs).view(np.bool_)


def _count(columns: Words) -> Counts:
    return np.add.reduce(np.bitwise_count(columns), dtype=np.uint16)
