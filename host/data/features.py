"""The two codes for a table's column: one bit per value, or a complemented thermometer."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from math import floor, isfinite, log10

import numpy as np
from numpy.typing import NDArray

from art1.golden.bits import Bits
from art1.golden.errors import InputError
from art1.golden.parameters import MAX_INPUTS, check_count
from art1.host.data.cells import MISSING, fold, is_missing_number, parse_number, quoted
from art1.host.data.column import Column

__all__ = ["MOST_GRADES", "Feature", "Thermometer", "Values", "is_numeric"]

MOST_GRADES = 12  # in a column such as 2, 3, 4, 5more
_LISTED_VALUES = 6
_LEAST_TRIMMED_ROWS = 8
_FENCE = 3  # a number is wild this many times the others' range away from them


def is_numeric(column: Column) -> bool:
    """Whether it is meant as numbers, with more than two values. Stray words do not change that."""
    numbers, words = column.numbers[~np.isnan(column.numbers)], len(column.words)
    if words >= len(numbers):
        return False
    if words > max(1, len(column) // 20) and len(column.distinct[0]) <= MOST_GRADES:
        return False
    return bool(((numbers > numbers.min()) & (numbers < numbers.max())).any())


@dataclass(frozen=True)
class Values:
    """One bit for each value. Unless `exact`, other spellings of a value count as that value."""

    name: str
    values: tuple[str, ...]
    exact: bool = False

    def __post_init__(self) -> None:
        if not self.values or len(set(map(self._key, self.values))) < len(self.values):
            raise InputError(f"the values of {quoted(self.name)} must differ")

    @classmethod
    def fit(cls, column: Column, *, exact: bool) -> "Values":
        return cls(column.title, (MISSING,), exact)._with_values_of(column, ())

    def extended(self, column: Column) -> "Values":
        """With bits for any further values in `column`."""
        return self._with_values_of(column, self.values)

    @property
    def width(self) -> int:
        return len(self.values)

    def encode(self, column: Column, warnings: list[str]) -> Bits:
        texts, codes = self._spellings(column), column.distinct[1]
        bit_of = {self._key(value): bit for bit, value in enumerate(self.values)}
        bits = np.array([bit_of.get(self._key(text), -1) for text in texts], np.int16)[codes]
        if len(unseen := np.flatnonzero(bits < 0)):
            problem = f"the model has not seen {quoted(column.cell(unseen[0]))}"
            total = f"such values set no bit ({len(unseen):,} in this column)"
            warnings.append(str(column.error(f"{problem}; {total}", unseen[0])))
        return bits[:, None] == np.arange(self.width, dtype=np.int16)

    def describe(self) -> str:
        if self.width == 1:
            return f"always {self.values[0]}"
        more = ", ..." * (self.width > _LISTED_VALUES)
        return f"{self.width} values: {', '.join(self.values[:_LISTED_VALUES])}{more}"

    def shared(self, bits: Bits) -> str | None:
        """What the members of a category have in common, from its prototype's bits."""
        return " and ".join(self.values[bit] for bit in np.flatnonzero(bits)) or None

    def _key(self, text: str) -> str:
        if self.exact or not text:
            return text or MISSING
        return repr(number + 0.0) if isfinite(number := parse_number(text, ".")) else fold(text)

    def _spellings(self, column: Column) -> list[str]:
        """The column's different cells, with decimal points, and one spelling of 'missing'."""
        texts = [text or MISSING for text in column.distinct[0]]
        if self.exact or len(column.words) or np.isnan(column.numbers).all():
            return texts
        numbers = (parse_number(text, column.decimal or ".") for text in texts)
        return [
            MISSING if is_missing_number(text) else repr(number).removesuffix(".0")
            for text, number in zip(texts, numbers, strict=True)
        ]

    def _with_values_of(self, column: Column, known: tuple[str, ...]) -> "Values":
        spellings: defaultdict[str, list[str]] = defaultdict(list)
        texts, codes = self._spellings(column), column.distinct[1]
        by_frequency = np.argsort(-np.bincount(codes), kind="stable")
        for text in (*known, *(texts[i] for i in by_frequency)):
            spellings[self._key(text)].append(text)
        for key, (usual, *others) in spellings.items():
            # In a short code the case may be the meaning, as in the genotypes AA, Aa and aa.
            rival = next((text for text in others if text.swapcase() != usual.swapcase()), None)
            if rival and len(key) < 3 and key != "no" and rival.casefold() == usual.casefold():
                raise column.error(
                    f"{quoted(rival)} and {quoted(usual)} differ only in letter case: "
                    f"make them alike, or keep them apart with --text {column.position}",
                    int(np.argmax(codes == texts.index(rival))),
                )
        return Values(self.name, tuple(spellings[key][0] for key in sorted(spellings)), self.exact)


@dataclass(frozen=True)
class Thermometer:
    """A number rounded to the nearest of `levels` equal steps up from `low`, and its complement."""

    name: str
    low: float
    high: float
    median: float  # stands in for a missing number
    levels: int

    def __post_init__(self) -> None:
        check_count("levels", self.levels, MAX_INPUTS // 2)
        if not all(map(isfinite, (self.low, self.high, self.median))) or self.low > self.high:
            raise InputError(f"{quoted(self.name)} cannot range from {self.low} to {self.high}")

    @classmethod
    def fit(cls, column: Column, levels: int) -> "Thermometer":
        numbers = _checked_numbers(column)
        numbers = np.sort(numbers[~np.isnan(numbers)])
        if not len(numbers):
            raise column.error("there is no number in it")
        low, high = _tame_range(numbers)
        return cls(column.title, low, high, float(np.median(numbers)), levels)

    @property
    def width(self) -> int:
        return 2 * self.levels

    @cached_property
    def thresholds(self) -> NDArray[np.float64]:
        """Bit i is on from the i-th of these upwards."""
        share = (np.arange(self.levels) + 0.5) / self.levels
        exact = self.low * (1 - share) + self.high * share
        # To 15 digits, so that a cell of 5.65 reaches a threshold of 5.65.
        return np.array([float(f"{threshold:.15g}") for threshold in exact])

    def encode(self, column: Column, warnings: list[str]) -> Bits:
        numbers = _checked_numbers(column)
        missing, margin = np.isnan(numbers), (self.high - self.low) / self.levels
        outside = (numbers < self.low - margin) | (numbers > self.high + margin)
        for rows, treatment in (
            (missing, f"missing numbers take the median, {self.median:.10g}"),
            (outside, f"numbers far outside {self._range} count as the nearer end"),
        ):
            if total := np.count_nonzero(rows):
                problem = f"{treatment} ({total:,} in this column)"
                warnings.append(str(column.error(problem, int(rows.argmax()))))
        above = np.where(missing, self.median, numbers)[:, None] >= self.thresholds
        return np.hstack([above, ~above])

    def describe(self) -> str:
        return f"numbers from {self._range}, in {self.levels} steps"

    def shared(self, bits: Bits) -> str | None:
        least = self.thresholds[bits[: self.levels]].max(initial=-np.inf)
        below = self.thresholds[bits[self.levels :]].min(initial=np.inf)
        if isfinite(least) and isfinite(below):
            return f"{self._brief(least)} to {self._brief(below)}"
        if isfinite(least):
            return f"{self._brief(least)} or more"
        return f"below {self._brief(below)}" if isfinite(below) else None

    def _brief(self, threshold: float) -> str:
        """To about a thousandth of a step."""
        step = self.high / self.levels - self.low / self.levels
        decimals = 3 - floor(log10(step)) if 0 < step < np.inf else 15
        return f"{round(float(threshold), decimals):.15g}"

    @property
    def _range(self) -> str:
        return f"{self.low:.10g} to {self.high:.10g}"


Feature = Values | Thermometer


def _checked_numbers(column: Column) -> NDArray[np.float64]:
    if len(column.words):
        row = column.words[0]
        raise column.error(
            f"{quoted(column.cell(row))} is not a number: mend it, write ? for a missing one, "
            f"or add --ignore {column.position} or --text {column.position}",
            row,
        )
    return column.numbers


def _tame_range(ordered: NDArray[np.float64]) -> tuple[float, float]:
    """The least and the greatest number that is not wild, judging by all but 1% at each end."""
    for numbers in ordered, np.unique(ordered):  # a column may be one value nearly throughout
        trim = max(1, len(numbers) // 100)
        low, high = numbers[min(trim, len(numbers) - 1)], numbers[max(-1 - trim, -len(numbers))]
        if len(ordered) >= _LEAST_TRIMMED_ROWS and low < high:
            reach = _FENCE * (high - low)
            tame = numbers[(numbers >= low - reach) & (numbers <= high + reach)]
            return float(tame[0]), float(tame[-1])
    return float(ordered[0]), float(ordered[-1])
