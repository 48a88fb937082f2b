"""The two codes for a table's column: one bit per value, or a complemented thermometer."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import floor, isfinite, log10

import numpy as np
from numpy.typing import NDArray

from art1.golden.bits import Bits
from art1.golden.errors import InputError
from art1.golden.parameters import MAX_INPUTS, check_count
from art1.host.data.cells import BOOLEANS, MISSING, fold, is_missing_number, parse_number, quoted
from art1.host.data.column import Column

__all__ = ["Feature", "Thermometer", "Values"]

_LISTED_VALUES = 6
_LEAST_TRIMMED_ROWS = 8
_FENCE = 3  # a number is wild this many times the others' range away from them
_MOST_DECIMALS = 9
_SYNONYMS = {"false": "0.0", "true": "1.0", "0.0": "false", "1.0": "true"}  # as keys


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
    def fit(cls, column: Column, warnings: list[str], *, exact: bool) -> Values:
        texts = column.distinct[0]
        is_worded = exact or len(column.words) or BOOLEANS.keys() & map(str.lower, texts)
        as_numbers = not is_worded and not np.isnan(column.numbers).all()
        blank = cls(column.title, (MISSING,), exact)
        return blank._with_values_of(column, _spellings(column, as_numbers), {}, warnings)

    def extended(self, column: Column, warnings: list[str]) -> Values:
        """With bits for any further values in `column`."""
        known = {self._key(value): value for value in self.values}
        return self._with_values_of(column, _spellings(column, self._are_numbers), known, warnings)

    @property
    def width(self) -> int:
        return len(self.values)

    def encode(self, column: Column, warnings: list[str]) -> tuple[Bits, Bits]:
        """The bits of each row, and whether it is outside: whether its value is unseen."""
        keys = map(self._key, _spellings(column, self._are_numbers))
        bits = np.array([self._bits.get(key, -1) for key in keys], np.int16)[column.distinct[1]]
        outside = bits < 0
        if outside.any():
            problem = f"the model has not seen {quoted(column.cell(int(outside.argmax())))}"
            _warn(column, outside, f"{problem}, so the row is outside", warnings)
        return bits[:, None] == np.arange(self.width, dtype=np.int16), outside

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

    @cached_property
    def _bits(self) -> dict[str, int]:
        bits = {self._key(value): bit for bit, value in enumerate(self.values)}
        synonyms = {_SYNONYMS[key]: bit for key, bit in bits.items() if key in _SYNONYMS}
        return bits if self.exact else synonyms | bits

    @cached_property
    def _are_numbers(self) -> bool:
        numbers = [parse_number(value, ".") for value in self.values if value != MISSING]
        return not self.exact and bool(numbers) and all(map(isfinite, numbers))

    def _with_values_of(
        self, column: Column, texts: list[str], known: dict[str, str], warnings: list[str]
    ) -> Values:
        """`known` has the spelling of each key. A new value gets its commonest spelling."""
        codes, merged = column.distinct[1], []
        for code in np.argsort(-np.bincount(codes), kind="stable").tolist():
            text, key = texts[code], self._key(texts[code])
            if not self.exact and key not in known and _SYNONYMS.get(key) in known:
                key = _SYNONYMS[key]
            usual = known.setdefault(key, text)
            if text == usual:
                continue
            both, remedy = f"{quoted(text)} and {quoted(usual)}", f"--text {column.position}"
            # In a code of two letters the case may be the meaning, as in genotypes: AA, Aa, aa.
            if len(key) == 2 and key not in ("no", "ok") and text.lower() == usual.lower():
                raise column.error(
                    f"{both} differ only in letter case: "
                    f"make them alike, or keep them apart with {remedy}",
                    int(np.argmax(codes == code)),
                )
            merged.append((f"{both} are taken as one value: {remedy} keeps them apart", code))
        for problem, code in merged[:1]:
            warnings.append(str(column.error(problem, int(np.argmax(codes == code)))))
        return Values(self.name, tuple(known[key] for key in sorted(known)), self.exact)


@dataclass(frozen=True)
class Thermometer:
    """A number rounded to the nearest of `levels` equal steps up from `low`, and its complement."""

    name: str
    low: float
    high: float
    median: float  # stands in for a missing number
    levels: int
    least: float  # of all numbers seen in training, including wild ones
    greatest: float
    decimals: int | None = None  # the fewest decimal places that hold those numbers, if few do

    def __post_init__(self) -> None:
        check_count("levels", self.levels, MAX_INPUTS // 2)
        for low, high in (self.low, self.high), (self.least, self.greatest):
            if not all(map(isfinite, (low, high, self.median))) or low > high:
                raise InputError(f"{quoted(self.name)} cannot range from {low} to {high}")

    @classmethod
    def fit(cls, column: Column, levels: int, margin: float) -> Thermometer:
        """Steps in the `margin` set numbers beyond those in `column` apart from them all."""
        numbers = _checked_numbers(column)
        numbers = np.sort(numbers[~np.isnan(numbers)])
        if not len(numbers):
            raise column.error("there is no number in it")
        low, high = _tame_range(numbers)
        if reach := float(f"{margin * high - margin * low:.2g}"):  # short, so that it prints well
            low, high = _as_written(low - reach), _as_written(high + reach)
        median, least, greatest = map(float, (np.median(numbers), numbers[0], numbers[-1]))
        return cls(column.title, low, high, median, levels, least, greatest, _decimals(numbers))

    def extended(self, column: Column, warnings: list[str]) -> Thermometer:
        """With the same steps, having seen the numbers in `column` too."""
        numbers = _checked_numbers(column)
        seen = np.append(numbers[~np.isnan(numbers)], [self.least, self.greatest])
        decimals = None if self.decimals is None else _decimals(seen, self.decimals)
        return replace(self, least=float(seen.min()), greatest=float(seen.max()), decimals=decimals)

    @property
    def width(self) -> int:
        return 2 * self.levels

    @cached_property
    def thresholds(self) -> NDArray[np.float64]:
        """Bit i is on from the i-th of these upwards."""
        share = (np.arange(self.levels) + 0.5) / self.levels
        exact = self.low * (1 - share) + self.high * share
        return np.array(list(map(_as_written, exact)))

    @cached_property
    def limits(self) -> tuple[float, float]:
        """A number below the first of these, or above the second, is outside."""
        reach = self.greatest - self.least
        return (
            min(_as_written(self.least - reach), self.least),
            max(_as_written(self.greatest + reach), self.greatest),
        )

    def encode(self, column: Column, warnings: list[str]) -> tuple[Bits, Bits]:
        """The bits of each row, and whether it is outside."""
        numbers, step = _checked_numbers(column), (self.high - self.low) / self.levels
        missing, outside = np.isnan(numbers), np.zeros(len(numbers), np.bool_)
        if missing.any():
            _warn(column, missing, f"missing numbers take the median, {self.median:.10g}", warnings)
            numbers = np.where(missing, self.median, numbers)
        lowest, highest = self.limits
        far = (numbers < max(self.low - step, lowest)) | (numbers > min(self.high + step, highest))
        if far.any():
            outside = (numbers < lowest) | (numbers > highest)
            beyond = f"numbers beyond {lowest:.10g} to {highest:.10g} put their rows outside"
            clamped = f"numbers well beyond {self._range} count as the nearer end"
            _warn(column, outside, beyond, warnings)
            _warn(column, far & ~outside, clamped, warnings)
        above = (numbers >= self.thresholds[:, None]).T
        return np.concatenate([above, ~above], axis=1), outside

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


def _warn(column: Column, rows: Bits, problem: str, warnings: list[str]) -> None:
    if total := np.count_nonzero(rows):
        problem += f" ({total:,} in this column)"
        warnings.append(str(column.error(problem, int(rows.argmax()))))


def _spellings(column: Column, as_numbers: bool) -> list[str]:
    """The column's different cells. As numbers they have decimal points, and one 'missing'."""

    def as_number(text: str) -> str:
        if isfinite(number := parse_number(text, column.decimal)):
            return repr(number).removesuffix(".0")
        return MISSING if is_missing_number(text) else text

    return [as_number(text) if as_numbers else text or MISSING for text in column.distinct[0]]


def _as_written(number: float) -> float:
    """To 15 digits, so that a cell of 5.65 reaches a threshold of 5.65."""
    return float(f"{number:.15g}")


def _decimals(numbers: NDArray[np.float64], least: int = 0) -> int | None:
    fractional = numbers[numbers != np.rint(numbers)]
    places = range(least, _MOST_DECIMALS + 1)
    return next((n for n in places if (fractional.round(n) == fractional).all()), None)


def _checked_numbers(column: Column) -> NDArray[np.float64]:
    numbers = column.numbers
    if np.isnan(numbers).any() and len(column.words):
        row = column.words[0]
        raise column.error(
            f"{quoted(column.cell(row))} is not a number: mend it, write ? for a missing one, "
            f"or add --ignore {column.position} or --text {column.position}",
            row,
        )
    return numbers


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
