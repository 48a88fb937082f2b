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

__all__ = ["Definition", "best_category", "ones", "wire"]


def ones(bits: Value) -> Value:
    return sum(bits, Const(0))[: len(bits).bit_length()]


def wire(m: Module, value: Value, name: str) -> Signal:
    """Amaranth builds an expression anew at each use, and a signal only once."""
    signal = Signal(len(value), name=name)
    m.d.comb += signal.eq(value)
    return signal


def best_category(
    m: Module,
    parameters: CoreParameters,
    x: Value,
    prototypes: Sequence[Value],
    competes: Sequence[Value],
    committed: Value,
    divisor: Value,
    width: Value,
) -> Value:
    """One bit for each category, set for the first that competes and that no other outscores.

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
    enters, categories = wire(m, Cat(competes), "competes"), range(len(prototypes))
    best = Cat(
        enters[j]
        & ~Cat(enters[k] & (ranked[k] >= ranked[j]) for k in categories[:j]).any()
        & ~Cat(enters[k] & (ranked[k] > ranked[j]) for k in categories[j + 1 :]).any()
        for j in categories
    )
    return wire(m, best, "best")


class Definition(Elaboratable):
    """`result` answers `request` at once, and the network changes if `take` is 1."""

    def __init__(self, parameters: CoreParameters, preload: Preload) -> None:
        self._parameters = parameters
        self.request = Signal(request_layout(parameters))
        self.take = Signal()
        self.result = Signal(result_layout(parameters))

        settings = settings_fields(parameters, preload.width, preload.rule)
        initial = dict(enumerate(preload.as_integers()))
        self.settings = Signal(settings_layout(parameters), init=settings)
        self.committed = Signal(parameters.category_shape, init=len(initial))
        self.prototypes = [
            Signal(parameters.inputs, init=initial.get(j, 0), name=f"prototype{j}")
            for j in range(parameters.categories)
        ]

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.d.comb += self.result.tag.eq(self.request.tag)
        with m.If(self.request.opcode == Opcode.PRESENT):
            self._present(m)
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

    def _present(self, m: Module) -> None:
        request, settings, result = self.request, self.settings, self.result
        x, committed = request.data.pattern, self.committed
        bits = fraction_bits(self._parameters.inputs)
        needed = wire(m, settings.vigilance * ones(x), "needed")
        may_commit = request.commit & (committed < settings.limit)
        competes = [
            (j < committed) & (ones(x & w).shift_left(bits) >= needed)
            | (j == committed) & may_commit
            for j, w in enumerate(self.prototypes)
        ]
        winner = best_category(
            m,
            self._parameters,
            x,
            self.prototypes,
            competes,
            committed,
            settings.divisor,
            settings.width,
        )
        m.d.comb += [
            result.input_size.eq(ones(x)),
            result.status.eq(Mux(request.commit, StatusCode.FULL, StatusCode.NO_MATCH)),
        ]
        with m.If(x == 0):
            m.d.comb += result.status.eq(StatusCode.EMPTY)
        for j, w in enumerate(self.prototypes):
            with m.Elif(winner[j] & (j == committed)):
                m.d.comb += result.status.eq(StatusCode.NEW), result.category.eq(j)
                self._change(m, w.eq(x), committed.eq(j + 1))
            with m.Elif(winner[j]):
                m.d.comb += result.status.eq(StatusCode.MATCHED), result.category.eq(j)
                m.d.comb += result.overlap.eq(ones(x & w)), result.prototype_size.eq(ones(w))
                with m.If(request.refine & (w & ~x).any()):
                    m.d.comb += result.status.eq(StatusCode.LEARNED)
                    self._change(m, w.eq(w & x))

    def _command(self, m: Module) -> None:
        request, result, committed = self.request, self.result, self.committed
        wanted = request.data.settings
        m.d.comb += result.status.eq(StatusCode.DONE), result.category.eq(committed)
        with m.If((request.opcode == Opcode.CONFIGURE) & self.in_range(wanted)):
            self._change(m, self.settings.eq(wanted))
        with m.Elif(request.opcode == Opcode.CLEAR):
            m.d.comb += result.category.eq(0)
            self._change(m, committed.eq(0))
        for j, w in enumerate(self.prototypes):
            named = request.category == j
            with m.Elif((request.opcode == Opcode.READ) & named & (j < committed)):
                m.d.comb += result.prototype.eq(w)
            with m.Elif((request.opcode == Opcode.WRITE) & named & (j <= committed)):
                m.d.comb += result.category.eq(committed + (j == committed))
                self._change(m, w.eq(request.data.pattern), committed.eq(result.category))
        with m.Else():
            m.d.comb += result.status.eq(StatusCode.REFUSED)

    def _change(self, m: Module, *assignments: Any) -> None:  # noqa: ANN401 (Amaranth does not export their type)
        with m.If(self.take):
            m.d.sync += assignments
