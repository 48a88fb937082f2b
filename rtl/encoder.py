"""Raw words to a pattern, by comparing each with constants."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import and_, or_

from amaranth.hdl import Cat, Const, Module, Shape, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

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
                word = getattr(self, source.port).word_select(index, source.shape.width)
                word = word.as_signed() if source.shape.signed else word
                for bit, words in source.bits.items():
                    tests[bit + index].append(_is_in(word, words))
                if source.inside != (words_of(source.shape),):
                    strays.append(~reduce(or_, (_is_in(word, words) for words in source.inside)))
        m.d.comb += self.pattern.eq(Cat(reduce(and_, bit or [Const(0, 1)]) for bit in tests))
        m.d.comb += self.outside.eq(Cat(strays).any())
        return m


def _is_in(word: Value, words: range) -> Value:
    if len(words) <= 1:
        return word == words.start if words else Const(0, 1)
    every = words_of(word.shape())
    bounds = [word >= words.start] * (words.start > every.start)
    bounds += [~(word >= words.stop)] * (words.stop < every.stop)  # as in its complement's test
    return reduce(and_, bounds or [Const(1, 1)])
