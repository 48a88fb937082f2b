"""The rule as a circuit that answers in the clock in which it is asked: what the cores must equal.

It shares no logic with either core. Scores are ranked in Python's fractions, and looked up.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import product
from typing import Any

from amaranth.hdl import Array, Cat, Const, Elaboratable, Module, Mux, Signal, Value
from amaranth.lib import data

from art1.rtl.parameters import CoreParameters, Preload
from art1.rtl.ports import (
    Divisor,
    Opcode,
    StatusCode,
    request_layout,
    result_layout,
    settings_fields,
    settings_layout,
)
from art1.rtl.vigilance import fraction_bits

__all__ = ["Definition", "best_category", "is_pattern", "ones", "rank_categories", "wire"]


def ones(bits: Value) -> Value:
    return sum(bits, Const(0))[: len(bits).bit_length()]


def is_pattern(request: data.View) -> Value:
    return request.opcode.as_value().matches(Opcode.PRESENT, Opcode.NEAREST)


def wire(m: Module, value: Value, name: str) -> Signal:
    """Amaranth builds an expression anew at each use, and a signal only once."""
    signal = Signal(len(value), name=name)
    m.d.comb += signal.eq(value)
    return signal


def rank_categories(
    m: Module,
    parameters: CoreParameters,
    x: Value,
    prototypes: Sequence[Value],
    committed: Value,
    divisor: Value,
    width: Value,
) -> list[Value]:
    """For each category, one bit for each other that outscores it, or ties with a lower index.

    Category number `committed` is the uncommitted one.
    """
    counts = range(2 ** parameters.inputs.bit_length())
    ordinary = [overlap / (parameters.L - 1 + size) for size, overlap in product(counts, counts)]
    lippmann = [Fraction(overlap, 1 + size) for size, overlap in product(counts, counts)]
    ranks = {score: rank for rank, score in enumerate(sorted({*ordinary, *lippmann}), start=1)}

    def rank(scores: list[Fraction], overlap: Value, size: Value) -> Value:
        return Value.cast(Array(ranks[score] for score in scores)[Cat(overlap, size)])

    by_hagan, by_lippmann = (rank(scores, ones(x), width) for scores in (ordinary, lippmann))
    uncommitted = Mux(divisor == Divisor.HAGAN, by_hagan, by_lippmann)
    uncommitted = wire(m, Mux(divisor == Divisor.LAST, 0, uncommitted), "uncommitted_rank")
    ranked = [
        wire(m, Mux(committed == j, uncommitted, rank(ordinary, ones(x & w), ones(w))), f"rank{j}")
        for j, w in enumerate(prototypes)
    ]
    return [
        wire(
            m,
            Cat(
                other >= own if k < j else (other > own) & (k != j)
                for k, other in enumerate(ranked)
            ),
            f"ahead{j}",
        )
        for j, own in enumerate(ranked)
    ]


def best_category(m: Module, ahead: Sequence[Value], competes: Sequence[Value]) -> Value:
    """One bit for each category, set for the one that competes and has no competitor ahead."""
    enters = wire(m, Cat(competes), "competes")
    return wire(m, enters & Cat((others & enters) == 0 for others in ahead), "best")


class Definition(Elaboratable):
    """`result` answers `request` at once, and the network changes if `take` is 1."""

    def __init__(self, parameters: CoreParameters, preload: Preload) -> None:
        self._parameters, categories = parameters, range(parameters.categories)
        self.request = Signal(request_layout(parameters))
        self.take = Signal()
        self.result = Signal(result_layout(parameters))
        self.tracks = Signal()  # the request's first winner has another class

        settings, state = settings_fields(parameters, preload.width, preload.rule), preload.state
        prototypes, classes = dict(enumerate(preload.as_integers())), dict(enumerate(state.classes))
        self.settings = Signal(settings_layout(parameters), init=settings)
        self.committed = Signal(parameters.category_shape, init=len(prototypes))
        self.prototypes = [
            Signal(parameters.inputs, init=prototypes.get(j, 0), name=f"prototype{j}")
            for j in categories
        ]
        self.classes = [
            Signal(parameters.class_shape, init=int(classes.get(j, -1)) + 1, name=f"class{j}")
            for j in categories
        ]
        marks = sum(int(marked) << j for j, marked in enumerate(state.marks))
        self.marks = Signal(len(categories), init=marks)
        self.hand = Signal(parameters.category_shape, init=state.hand)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.d.comb += self.result.tag.eq(self.request.tag)
        with m.If(is_pattern(self.request)):
            self._decide(m)
        with m.Else():
            self._command(m)
        return m

    def in_range(self, settings: data.View) -> Value:
        n = self._parameters.inputs
        return Cat(
            settings.vigilance.matches(*range(1, 2 ** fraction_bits(n) + 1)),
            settings.limit.matches(*range(self._parameters.categories + 1)),
            settings.width.matches(*range(1, n + 1)),
            settings.divisor.as_value().matches(*Divisor),
        ).all()

    def _decide(self, m: Module) -> None:
        request, result, committed = self.request, self.result, self.committed
        x, presents = request.data.pattern, request.opcode == Opcode.PRESENT
        commit, refine = request.commit & presents, request.refine & presents
        replaces = commit & self.settings.replace.any()
        winner, conflict = self._search(m, presents, commit)
        m.d.comb += [
            result.input_size.eq(ones(x)),
            result.status.eq(Mux(commit, StatusCode.FULL, StatusCode.NO_MATCH)),
        ]
        with m.If(x == 0):
            m.d.comb += result.status.eq(StatusCode.EMPTY)
        for j, w in enumerate(self.prototypes):
            with m.Elif(winner[j] & (j == committed)):
                self._commit(m, j, StatusCode.NEW)
                self._change(m, committed.eq(j + 1))
            with m.Elif(winner[j]):
                m.d.comb += result.status.eq(StatusCode.MATCHED), result.category.eq(j)
                m.d.comb += result.overlap.eq(ones(x & w)), result.prototype_size.eq(ones(w))
                m.d.comb += result.class_.eq(self.classes[j])
                self._change(m, self.marks[j].eq(self.marks[j] | replaces))
                with m.If(refine & (w & ~x).any()):
                    m.d.comb += result.status.eq(StatusCode.LEARNED)
                    self._change(m, w.eq(w & x))
        with m.Elif(conflict):
            m.d.comb += result.status.eq(StatusCode.CONFLICT)
        if self._parameters.replacement:
            with m.Elif(replaces & (committed != 0)):
                self._replace(m)

    def _search(self, m: Module, presents: Value, commit: Value) -> tuple[Value, Value]:
        """The winner, one bit for each category, and whether finding none is a CONFLICT.

        Match tracking needs no loop. By the time a category is tried, the bar has risen above the
        overlap of every category ahead of it that passes vigilance but has another class.
        """
        settings, committed, x = self.settings, self.committed, self.request.data.pattern
        bits, taught = fraction_bits(self._parameters.inputs), self.request.class_
        needed = wire(m, Mux(presents, settings.vigilance * ones(x), 1), "needed")
        overlaps = [
            wire(m, ones(Mux(j == committed, x, x & w)), f"overlap{j}")
            for j, w in enumerate(self.prototypes)
        ]
        passes = [
            (j < committed) & (overlap.shift_left(bits) >= needed)
            | (j == committed) & commit & (committed < settings.limit)
            for j, overlap in enumerate(overlaps)
        ]
        ahead = rank_categories(
            m, self._parameters, x, self.prototypes, committed, settings.divisor, settings.width
        )
        first = best_category(m, ahead, passes)
        if not self._parameters.classes:
            return first, Const(0)

        differs = Cat((j < committed) & (own != taught) for j, own in enumerate(self.classes))
        wrong = wire(m, Mux(presents & (taught != 0), Cat(passes) & differs, 0), "wrong")
        m.d.comb += self.tracks.eq((first & wrong).any())
        resonates = [
            passes[j] & ~wrong[j] & ~(wrong & ahead[j] & Cat(o >= own for o in overlaps)).any()
            for j, own in enumerate(overlaps)
        ]
        conflict = (wrong & Cat(overlap == ones(x) for overlap in overlaps)).any()
        return best_category(m, ahead, resonates), conflict

    def _replace(self, m: Module) -> None:
        """The victim is the first unmarked category from the hand on, or else the hand's own."""
        hand, committed, categories = self.hand, self.committed, range(len(self.marks))
        steps = [wire(m, Mux(j < hand, j + committed, j) - hand, f"steps{j}") for j in categories]
        unmarked = [(j < committed) & ~self.marks[j] for j in categories]
        for j in categories:
            reached = ~Cat(unmarked[k] & (steps[k] < steps[j]) for k in categories).any()
            with m.If(reached):
                self._change(m, self.marks[j].eq(0))
            with m.If(Mux(Cat(unmarked).any(), reached & unmarked[j], hand == j)):
                self._commit(m, j, StatusCode.REPLACED)
                self._change(m, hand.eq(Mux(committed == j + 1, 0, j + 1)))

    def _commit(self, m: Module, j: int, status: StatusCode) -> None:
        request, result = self.request, self.result
        m.d.comb += result.status.eq(status), result.category.eq(j)
        m.d.comb += result.class_.eq(request.class_)
        self._store(m, j, marked=Const(0))

    def _store(self, m: Module, j: int, marked: Value) -> None:
        self._change(
            m,
            self.prototypes[j].eq(self.request.data.pattern),
            self.classes[j].eq(self.request.class_),
            self.marks[j].eq(marked),
        )

    def _command(self, m: Module) -> None:
        request, result, committed = self.request, self.result, self.committed
        wanted = request.data.settings
        m.d.comb += result.status.eq(StatusCode.DONE), result.category.eq(committed)
        with m.If((request.opcode == Opcode.CONFIGURE) & self.in_range(wanted)):
            self._change(m, self.settings.eq(wanted))
        with m.Elif(request.opcode == Opcode.CLEAR):
            m.d.comb += result.category.eq(0)
            self._change(m, committed.eq(0), self.marks.eq(0), self.hand.eq(0))
        for j, w in enumerate(self.prototypes):
            named = request.category == j
            with m.Elif((request.opcode == Opcode.READ) & named & (j < committed)):
                m.d.comb += result.prototype.eq(w), result.class_.eq(self.classes[j])
                m.d.comb += result.marked.eq(self.marks[j]), result.at_hand.eq(self.hand == j)
            with m.Elif((request.opcode == Opcode.WRITE) & named & (j <= committed)):
                m.d.comb += result.category.eq(committed + (j == committed))
                self._store(m, j, request.marked)
                self._change(m, committed.eq(result.category))
                self._change(m, self.hand.eq(Mux(request.at_hand.any(), j, self.hand)))
        with m.Else():
            m.d.comb += result.status.eq(StatusCode.REFUSED)

    def _change(self, m: Module, *assignments: Any) -> None:  # noqa: ANN401 (Amaranth does not export their type)
        with m.If(self.take):
            m.d.sync += assignments
