"""How a raw fixed-point word stands for a number."""

import re
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import count

from amaranth.hdl import Shape

from art1.golden.errors import InputError
from art1.rtl.encoder import words_of

__all__ = ["WordFormat"]

_MOST_BITS = 48  # so that a double tells every word from its neighbours
_LARGEST = Fraction(sys.float_info.max)
_NUMBER = r"[-+]?(?:\d{1,20}/[1-9]\d{0,19}|(?:\d{1,20}\.?\d{0,20}|\.\d{1,20})(?:e[-+]?\d{1,2})?)"
_FORMAT = re.compile(rf"([us])(\d\d?)(?::({_NUMBER})(?::({_NUMBER}))?)?", re.ASCII)


@dataclass(frozen=True)
class WordFormat:
    """The number is the word × `scale` + `offset`."""

    shape: Shape
    scale: Fraction = Fraction(1)
    offset: Fraction = Fraction(0)

    @classmethod
    def holding(cls, numbers: Sequence[float], decimals: int | None) -> WordFormat:
        """16 or 32 bits, with room beyond `numbers`. Decimal places that do not fit are dropped."""
        signed, reach = min(numbers) <= 0, max(abs(Fraction(number)) for number in numbers)
        finest = 9 + max(0, len(str(int(1 / (reach or 1))))) if decimals is None else decimals
        for places in count(finest, -1):
            scale = Fraction(10) ** -places
            for shape in Shape(16, signed), Shape(32, signed):
                if reach / scale + 1 < words_of(shape).stop - 1:
                    return cls(shape, scale)
        raise AssertionError

    def overridden(self, text: str) -> WordFormat:
        """By text such as `s12`, `u16:0.01` or `u10:1/4:-40`. What it leaves out stays."""
        if not (found := _FORMAT.fullmatch(text)):
            raise InputError(f"{text!r} is not a word's format, such as s16, u12:0.1 or u8:1/2:-40")
        sign, width, scale, offset = found.groups()
        if not 1 <= int(width) <= _MOST_BITS:
            raise InputError(f"a word has from 1 to {_MOST_BITS} bits, not {width}")
        if scale and Fraction(scale) <= 0:
            raise InputError(f"a word's scale must be above 0, not {scale}")
        shape = Shape(int(width), sign == "s")
        return WordFormat(shape, Fraction(scale or self.scale), Fraction(offset or self.offset))

    def number(self, word: int) -> float:
        """Rounded just as the host rounds that number when it reads it from text."""
        return float(max(-_LARGEST, min(word * self.scale + self.offset, _LARGEST)))

    def between(self, least: float, greatest: float) -> range:
        """The words whose numbers are from `least` to `greatest`, both included."""
        words = words_of(self.shape)
        first = bisect_left(words, least, key=self.number)
        return words[first : max(first, bisect_right(words, greatest, key=self.number))]

    def __str__(self) -> str:
        offset = f":{_brief(self.offset)}" * bool(self.offset)
        return f"{'us'[self.shape.signed]}{self.shape.width}:{_brief(self.scale)}{offset}"


def _brief(number: Fraction) -> str:
    decimal = f"{float(number):g}"
    return decimal if Fraction(decimal) == number else str(number)
