"""What is fixed when a core is built."""

from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np
from amaranth.hdl import Shape

from art1.golden.bits import Bits
from art1.golden.errors import InputError
from art1.golden.operations import check_bits
from art1.golden.parameters import MAX_CATEGORIES, MAX_INPUTS, Rule, check_choice, check_count

__all__ = ["CoreParameters", "Preload"]

_MAX_LANES = 256
_MAX_TAG_BITS = 256


@dataclass(frozen=True)
class CoreParameters:
    """The size of a core. `lanes` and `word` set speed and area, and never change an answer."""

    inputs: int  # n
    categories: int  # m
    L: Fraction = Fraction(2)
    lanes: int = 8  # categories scored a clock; more than `categories` are never built
    word: int = 128  # bits of each scored a clock; more than `inputs` are never built
    tag_bits: int = 0

    def __post_init__(self) -> None:
        check_count("inputs", self.inputs, MAX_INPUTS)
        check_count("categories", self.categories, MAX_CATEGORIES)
        check_count("lanes", self.lanes, _MAX_LANES)
        check_count("word", self.word, MAX_INPUTS)
        if self.tag_bits not in range(_MAX_TAG_BITS + 1):
            raise InputError(f"tag bits must be from 0 to {_MAX_TAG_BITS}, not {self.tag_bits}")
        object.__setattr__(self, "L", check_choice(self.L))

    @property
    def built_lanes(self) -> int:
        return min(self.lanes, self.categories)

    @property
    def built_word(self) -> int:
        return min(self.word, self.inputs)

    @property
    def size_shape(self) -> Shape:
        """Holds a count of ones, 0 to n."""
        return Shape.cast(range(self.inputs + 1))

    @property
    def category_shape(self) -> Shape:
        """Holds an index or a count of categories, 0 to m."""
        return Shape.cast(range(self.categories + 1))

    def check_serves(self, width: int, rule: Rule) -> None:
        """Refuse data or a rule that this core would answer wrongly."""
        if width > self.inputs:
            raise InputError(f"the data has {width} bits a pattern, and the core {self.inputs}")
        if rule.L != self.L:
            raise InputError(f"the core was built with L = {self.L}, not {rule.L}")


@dataclass(frozen=True, eq=False)
class Preload:
    """The model that a core powers up with. The prototypes' width is the data's width."""

    prototypes: Bits
    rule: Rule = field(default_factory=Rule)

    @classmethod
    def empty(cls, parameters: CoreParameters) -> "Preload":
        return cls(np.zeros((0, parameters.inputs), np.bool_), Rule(L=parameters.L))

    @property
    def width(self) -> int:
        return self.prototypes.shape[1]

    def check_fits(self, parameters: CoreParameters) -> None:
        check_bits(self.prototypes, self.width)
        parameters.check_serves(self.width, self.rule)
        needed = max(len(self.prototypes), self.rule.categories or 0)
        if needed > parameters.categories:
            raise InputError(
                f"the model needs {needed} categories, and the core holds {parameters.categories}"
            )

    def as_integers(self) -> list[int]:
        """The prototypes as a core stores them: the first input in bit 0."""
        packed = np.packbits(self.prototypes, axis=1, bitorder="little")
        return [int.from_bytes(row.tobytes(), "little") for row in packed]
