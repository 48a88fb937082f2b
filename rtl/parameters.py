"""What is fixed when a core is built."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from amaranth.hdl import Shape, unsigned

from art1.golden.bits import Bits
from art1.golden.errors import InputError
from art1.golden.operations import NO_CLASS, check_bits
from art1.golden.parameters import (
    MAX_CATEGORIES,
    MAX_CLASSES,
    MAX_INPUTS,
    Rule,
    check_choice,
    check_count,
)
from art1.golden.state import State

__all__ = ["CoreParameters", "Preload"]

_MAX_LANES = 256
_MAX_TAG_BITS = 256


@dataclass(frozen=True)
class CoreParameters:
    """The size of a core. `lanes` and `word` set speed and area, and never change an answer."""

    inputs: int  # n
    categories: int  # m
    L: Fraction = Fraction(2)
    lanes: int = 8  # categories scored per cycle; more than `categories` are never built
    word: int = 128  # bits of each scored per cycle; more than `inputs` are never built
    tag_bits: int = 0
    classes: int = 0  # how many it can tell apart; 0 leaves match tracking out
    replacement: bool = False  # whether it has the marks and the hand

    def __post_init__(self) -> None:
        check_count("inputs", self.inputs, MAX_INPUTS)
        check_count("categories", self.categories, MAX_CATEGORIES)
        check_count("lanes", self.lanes, _MAX_LANES)
        check_count("word", self.word, MAX_INPUTS)
        if self.tag_bits not in range(_MAX_TAG_BITS + 1):
            raise InputError(f"tag bits must be from 0 to {_MAX_TAG_BITS}, not {self.tag_bits}")
        if self.classes not in range(MAX_CLASSES + 1):
            raise InputError(f"classes must be from 0 to {MAX_CLASSES}, not {self.classes}")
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

    @property
    def class_shape(self) -> Shape:
        """Holds a class as its index + 1, or 0 for none. No bits wide without classes."""
        return unsigned(self.classes.bit_length())

    @property
    def mark_shape(self) -> Shape:
        """One bit with replacement, and none without."""
        return unsigned(int(self.replacement))

    def check_serves(self, width: int, rule: Rule, classes: int = 0) -> None:
        """Refuse data, a rule or a number of classes that this core would answer wrongly."""
        if width > self.inputs:
            raise InputError(f"the data has {width} bits a pattern, and the core {self.inputs}")
        if rule.L != self.L:
            raise InputError(f"the core was built with L = {self.L}, not {rule.L}")
        self.check_features(classes, rule.replace)

    def check_features(self, classes: int, replacement: bool) -> None:
        """Refuse to use this many classes, or replacement, if the core lacks them."""
        if classes and not self.classes:
            raise InputError("the core was built without classes")
        if classes > self.classes:
            raise InputError(f"the core was built for {self.classes} classes, not {classes}")
        if replacement and not self.replacement:
            raise InputError("the core was built without replacement")


class Preload:
    """The model that a core powers up with. The prototypes' width is the data's width."""

    def __init__(self, state: State | Bits, rule: Rule | None = None) -> None:
        self.state = state if isinstance(state, State) else State(state)
        self.rule = rule or Rule()

    @classmethod
    def empty(cls, parameters: CoreParameters) -> Preload:
        return cls(State.empty(parameters.inputs), Rule(L=parameters.L))

    @property
    def prototypes(self) -> Bits:
        return self.state.prototypes

    @property
    def width(self) -> int:
        return self.prototypes.shape[1]

    @property
    def survives_reset(self) -> bool:
        """A core with built-in prototypes keeps its state through a reset. Any other empties."""
        return len(self.prototypes) > 0

    def check_fits(self, parameters: CoreParameters) -> None:
        state = self.state
        check_bits(self.prototypes, self.width)
        parameters.check_serves(self.width, self.rule)
        classes = int(state.classes.max(initial=NO_CLASS)) + 1
        parameters.check_features(classes, bool(state.hand or state.marks.any()))
        needed = max(len(self.prototypes), self.rule.categories or 0)
        if needed > parameters.categories:
            raise InputError(
                f"the model needs {needed} categories, and the core holds {parameters.categories}"
            )

    def as_integers(self) -> list[int]:
        """The prototypes as a core stores them: the first input in bit 0."""
        packed = np.packbits(self.prototypes, axis=1, bitorder="little")
        return [int.from_bytes(row.tobytes(), "little") for row in packed]
