"""How rows become patterns. A model keeps this, so that later data is read the same way."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from math import isfinite, isqrt

import numpy as np
from numpy.typing import NDArray

from art1.golden.bits import Bits
from art1.golden.errors import InputError
from art1.golden.parameters import MAX_INPUTS, check_count
from art1.host.data.cells import printable
from art1.host.data.column import Column
from art1.host.data.features import Feature, Thermometer, Values
from art1.host.data.layout import Layout, Role
from art1.host.data.settings import ReadSettings

__all__ = ["BitEncoding", "Encoding", "Outside", "TableEncoding", "threshold_of"]

Outside = dict[int, list[str]]  # for each row that an encoding cannot hold, the columns at fault

_WIDEST_PICTURE = 32
_LISTED_NAMES = 6
_MOST_CHOSEN_LEVELS = 32


@dataclass(frozen=True)
class BitEncoding:
    """Rows of `bits` bits, or of as many numbers that are on from `threshold` upwards."""

    bits: int
    threshold: float | None = None
    complement: bool = False  # append each bit's complement
    paired: bool = False  # the data came with its complements appended; this shapes pictures only
    picture_width: int | None = None
    layout: Layout | None = None  # None if the rows held nothing else, and had no header
    decimal: str | None = None  # the data's decimal mark, if it showed one
    format: str | None = None  # the data's format, if an extension cannot show it

    def __post_init__(self) -> None:
        if self.complement and self.bits <= MAX_INPUTS < self.width:
            raise InputError(
                f"{self.bits} bits and their complements pass the limit of {MAX_INPUTS}: "
                "use --no-complement"
            )
        check_count("the bits in a pattern", self.width, MAX_INPUTS)
        if self.picture_width is not None:
            check_count("the picture width", self.picture_width, MAX_INPUTS)
        if self.threshold is not None and not isfinite(self.threshold):
            raise InputError(f"the threshold must be a finite number, not {self.threshold}")
        if self.paired and self.bits % 2:
            raise InputError(f"{self.bits} bits cannot be in pairs")

    @property
    def width(self) -> int:
        return self.bits * (1 + self.complement)

    @property
    def has_complements(self) -> bool:
        return self.complement or self.paired

    @property
    def picture_shape(self) -> tuple[int, int]:
        """Rows and columns: as given, or square, or else in lines. The last line may be short."""
        pixels = self.width // (1 + self.has_complements)
        side = isqrt(pixels)
        is_square = side * side == pixels and side > 2
        columns = self.picture_width or (side if is_square else min(pixels, _WIDEST_PICTURE))
        return -(-pixels // columns), columns

    @property
    def may_be_outside(self) -> bool:
        """Whether some row could be outside. Any item may turn up in an item list."""
        return self.format == "items"

    @cached_property
    def names(self) -> tuple[str, ...] | None:
        """The name of each bit, if each had a column of its own below a header."""
        names = self.layout.input_names if self.layout else None
        return names if names and len(names) == self.bits else None

    @cached_property
    def titles(self) -> list[str]:
        """The names, unless pictures say more: as for images, or for names such as x1, x2, x3."""
        stems = {re.sub(r"\d+", "", name) for name in self.names or ()}
        is_named = len(stems) > 1 or self.format == "items"
        return list(self.names or ()) if is_named and self.picture_width is None else []

    @property
    def columns(self) -> list[tuple[str, NDArray[np.intp]]]:
        """The name of each input, and its bits in a pattern."""
        inputs = self.width // (1 + self.has_complements) if not self.names else self.bits
        names = self.names or [f"bit {bit}" for bit in range(inputs)]
        return [(name, np.arange(bit, self.width, inputs)) for bit, name in enumerate(names)]

    def encode(self, bits: Bits) -> Bits:
        return np.hstack([bits, ~bits]) if self.complement else bits

    def carry_over(self, prototypes: Bits, earlier: Encoding) -> Bits:
        """Prototypes of the encoding that this one extends. No member had a new item."""
        if not isinstance(earlier, BitEncoding) or earlier.bits == self.bits:
            return prototypes
        absent = self.encode(np.zeros((len(prototypes), self.bits), np.bool_))
        absent[:, np.arange(self.width) % self.bits < earlier.bits] = prototypes
        return absent

    def shared(self, prototype: Bits) -> list[str | None]:
        """For each bit: 'yes' if all members of a category have it, and 'no' if none has."""
        off = prototype[self.bits :] if self.complement else np.zeros(self.bits, np.bool_)
        pairs = zip(prototype[: self.bits], off, strict=True)
        return ["yes" if is_on else "no" if is_off else None for is_on, is_off in pairs]

    def describe(self) -> list[str]:
        how = (
            "as given"
            if self.threshold is None
            else f"on where a number is {self.threshold:g} or more"
        )
        if self.names:
            more = ", ..." * (self.bits > _LISTED_NAMES)
            how += printable(f": {', '.join(self.names[:_LISTED_NAMES])}{more}")
        lines = [f"{_bit_range(slice(0, self.bits))}: {how}"]
        if self.complement:
            lines.append(f"{_bit_range(slice(self.bits, self.width))}: their complements")
        return lines


@dataclass(frozen=True)
class TableEncoding:
    """The codes of the input columns, side by side.

    All constant columns share one bit, which is on while each has its value. With a bit each, a
    few of them would make up so much of every match that vigilance could tell no rows apart.
    """

    features: tuple[Feature, ...]
    layout: Layout
    decimal: str | None = None  # the data's decimal mark, if it showed one

    def __post_init__(self) -> None:
        if len(self.features) != self.layout.roles.count(Role.INPUT) or not self.features:
            raise InputError("the encoding needs one feature for each input column")
        if self.width > MAX_INPUTS:
            widest = max(self.features, key=lambda feature: feature.width)
            raise InputError(
                f"the columns take {self.width} bits, and the limit is {MAX_INPUTS}: --ignore some "
                f"({printable(widest.name)} takes {widest.width}), use fewer --levels, "
                "or give --threshold 1 for counts and --threshold T for images"
            )

    @cached_property
    def spans(self) -> list[slice]:
        """Each feature's bits in a pattern."""
        spans, end, constants = [], 0, None
        for feature in self.features:
            if feature.width == 1 and constants:
                spans.append(constants)
                continue
            spans.append(slice(end, end := end + feature.width))
            if feature.width == 1:
                constants = spans[-1]
        return spans

    @property
    def width(self) -> int:
        return max(span.stop for span in self.spans)

    @property
    def may_be_outside(self) -> bool:
        return True

    @property
    def names(self) -> tuple[str, ...] | None:
        """The names of the input columns, if they had a header."""
        return self.layout.input_names

    @property
    def titles(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def columns(self) -> list[tuple[str, NDArray[np.intp]]]:
        """The name of each input, and its bits in a pattern."""
        pairs = zip(self.titles, self.spans, strict=True)
        return [(title, np.arange(span.start, span.stop)) for title, span in pairs]

    def encode(self, columns: list[Column], warnings: list[str]) -> tuple[Bits, Outside]:
        patterns, outside = np.ones((len(columns[0]), self.width), np.bool_), {}
        for feature, span, column in zip(self.features, self.spans, columns, strict=True):
            bits, is_outside = feature.encode(column, warnings)
            patterns[:, span] &= bits
            for row in is_outside.nonzero()[0].tolist():
                outside.setdefault(row, []).append(feature.name)
        return patterns, outside

    def extended(self, columns: list[Column], warnings: list[str]) -> TableEncoding:
        """One that holds every row of `columns`, with bits for the values that are new."""
        pairs = zip(self.features, columns, strict=True)
        features = (feature.extended(column, warnings) for feature, column in pairs)
        return replace(self, features=tuple(features))

    def filling(self, width: int) -> TableEncoding:
        """With as many more levels in every thermometer as fit in `width` bits."""
        thermometers = sum(isinstance(feature, Thermometer) for feature in self.features)
        if 2 * thermometers < len(self.features):  # long codes would outweigh the other columns
            return self
        more = max(0, width - self.width) // (2 * thermometers)
        features = (
            replace(f, levels=max(f.levels, min(f.levels + more, _MOST_CHOSEN_LEVELS)))
            if isinstance(f, Thermometer)
            else f
            for f in self.features
        )
        return replace(self, features=tuple(features))

    def carry_over(self, prototypes: Bits, earlier: Encoding) -> Bits:
        """Prototypes of the encoding that this one extends. No member had a new value."""
        if not isinstance(earlier, TableEncoding):
            return prototypes
        moved = np.zeros((len(prototypes), self.width), np.bool_)
        for old, old_span, new, span in zip(
            earlier.features, earlier.spans, self.features, self.spans, strict=True
        ):
            places = np.arange(span.start, span.stop)
            if isinstance(old, Values) and isinstance(new, Values):
                places = places[[new.values.index(value) for value in old.values]]
            moved[:, places] = prototypes[:, old_span]
        return moved

    def shared(self, prototype: Bits) -> list[str | None]:
        """For each feature, what all members of a category have in common, if anything."""
        pairs = zip(self.features, self.spans, strict=True)
        return [feature.shared(prototype[span]) for feature, span in pairs]

    def describe(self) -> list[str]:
        return [
            printable(f"{_bit_range(span)}: {feature.name}: {feature.describe()}")
            for feature, span in zip(self.features, self.spans, strict=True)
        ]


Encoding = BitEncoding | TableEncoding


def threshold_of(encoding: Encoding | None, settings: ReadSettings) -> float | None:
    """The model's, or for new data the option's."""
    return encoding.threshold if isinstance(encoding, BitEncoding) else settings.threshold


def _bit_range(span: slice) -> str:
    last = span.stop - 1
    return f"bit {last}" if span.start == last else f"bits {span.start}-{last}"
