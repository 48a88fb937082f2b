"""Raw words to a pattern, by comparing each with constants."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import and_, or_

from amaranth.hdl import Cat, Const, Module, Shape, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from art1.rtl.compare import exceeds

__all__ = ["Encoder", "EncoderInput", "words_of"]


def words_of(shape: Shape) -> range:
    """Every value that a word of this shape can have."""
    least = -(1 << shape.width - 1) if shape.signed else 0
    return range(least, least + (1 << shape.width))


@dataclass(frozen=True)
class EncoderInput:
    """A port of `count` words, the first in the lowest bits. Word i's `bits` are shifted by i."""

    port: str
    shape: Shape
    bits: dict[int, range]  # a bit of the pattern is on while the word is in its range
    inside: tuple[range, ...]  # any other word is outside
    count: int = 1


class Encoder(wiring.Component):
    """It has no clock. A bit that several inputs share needs them all, and one with none is 0."""

    pattern: Signal
    outside: Signal

    def __init__(self, inputs: Sequence[EncoderInput], width: int) -> None:
        self._inputs = inputs
        ports = {source.port: In(source.count * source.shape.width) for source in inputs}
        super().__init__(ports | {"pattern": Out(width), "outside": Out(1)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        tests: list[list[Value]] = [[] for _ in self.pattern]
        strays = []
        for source in self._inputs:
            for index in range(source.count):
                bits = getattr(self, source.port).word_select(index, source.shape.width)
                name = source.port + f"_{index}" * (source.count > 1)
                word = _Word(m, name, bits.as_signed() if source.shape.signed else bits)
                for bit, words in source.bits.items():
                    tests[bit + index].append(word.is_in(words))
                if source.inside != (words_of(source.shape),):
                    strays.append(~reduce(or_, map(word.is_in, source.inside)))
        m.d.comb += self.pattern.eq(Cat(reduce(and_, bit or [Const(0, 1)]) for bit in tests))
        m.d.comb += self.outside.eq(Cat(strays).any())
        return m


class _Word:
    """Builds each comparison once, in LUTs: carry chains take three times the cells on an iCE40."""

    def __init__(self, m: Module, name: str, value: Value) -> None:
        self._m, self._name, self._value = m, name, value
        self._every = words_of(value.shape())
        self._reached: dict[int, Signal] = {}

    def is_in(self, words: range) -> Value:
        if len(words) <= 1:
            return self._value == words.start if words else Const(0, 1)
        bounds = [self._reaches(words.start)] if words.start > self._every.start else []
        bounds += [~self._reaches(words.stop)] if words.stop < self._every.stop else []
        return reduce(and_, bounds or [Const(1, 1)])

    def _reaches(self, least: int) -> Value:
        if least not in self._reached:
            value, name = self._value, f"{self._name}_from_{least}".replace("-", "minus_")
            rank = Cat(value[:-1], ~value[-1]) if value.shape().signed else value
            self._reached[least] = reached = Signal(name=name)
            self._m.d.comb += reached.eq(exceeds(rank, least - self._every.start - 1))
        return self._reached[least]
