"""Scores as sums of tabulated logarithms, which rank exactly as the fractions do.

A number's entry is the sum of the rounded logarithms of its prime factors, so equal fractions get
equal scores by construction. That unequal ones keep their order is checked, over all operands,
when the tables are made.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import numpy as np
from numpy.typing import NDArray

from art1.golden.errors import InputError
from art1.golden.parameters import simplest_choice

__all__ = ["ScoreTables", "score_tables"]

Integers = NDArray[np.int64]

_MOST_BITS = 52  # what the floats that the logarithms come from can resolve
_SCALES_A_WIDTH = 256  # rounding luck varies with the scale, and a lucky one saves a bit or two
_CLOSEST_PAIRS = 2000  # nearly every bad scale already fails on these


@dataclass(frozen=True)
class ScoreTables:
    """overlap / (L - 1 + size) ranks as (`overlap[overlap]` + `weight[size]`) mod 2**`bits`.

    That is at least 1 whenever 1 <= overlap <= size <= n. `lippmann_weight[width]` stands for
    1 / (1 + width) in the same way.
    """

    bits: int
    overlap: tuple[int, ...]
    weight: tuple[int, ...]
    lippmann_weight: tuple[int, ...]


@cache
def score_tables(inputs: int, L: Fraction) -> ScoreTables:
    """The narrowest exact tables found for patterns of up to `inputs` bits."""
    p, q = simplest_choice(L, inputs).as_integer_ratio()
    counts = np.arange(inputs + 1)
    # Both divisors are multiplied by L's denominator, to make them integers.
    operands = np.concatenate([np.maximum(counts, 1), p - q + q * counts, q * (1 + counts)])
    logarithms = _rounded_logarithms(operands, inputs)

    overlaps, divisors = _distinct_scores(operands, inputs)
    exact = np.log(operands[overlaps] / operands[divisors])
    gaps = np.diff(exact)
    closest = np.argsort(gaps)[:_CLOSEST_PAIRS]
    span = max(exact[-1] - exact[0], 1.0)

    for bits in range(2, _MOST_BITS + 1):
        for step in range(_SCALES_A_WIDTH):
            table = logarithms(2 ** (bits - step / _SCALES_A_WIDTH / 2) / span)
            lower, higher = (
                table[overlaps[k]] - table[divisors[k]] for k in (closest, closest + 1)
            )
            if (lower >= higher).any():
                continue
            scores = table[overlaps] - table[divisors]
            if (np.diff(scores) > 0).all() and scores[-1] - scores[0] + 1 < 2**bits:
                overlap, weight, lippmann = table.reshape(3, -1)
                shifted = np.array([overlap, 1 - scores[0] - weight, 1 - scores[0] - lippmann])
                return ScoreTables(bits, *map(tuple, (shifted % 2**bits).tolist()))
    raise InputError(f"L = {L} leaves scores too close to tell apart: give it fewer digits")


def _distinct_scores(operands: Integers, inputs: int) -> tuple[Integers, Integers]:
    """For every score that can occur, in rising order: where in `operands` its two terms are."""
    overlaps, sizes = (index + 1 for index in np.triu_indices(inputs))
    divisors = sizes + inputs + 1
    _, ordinary, lippmann = operands.reshape(3, -1)
    if (ordinary != lippmann).any():
        overlaps, divisors = np.tile(overlaps, 2), np.append(divisors, divisors + inputs + 1)
    _, distinct = np.unique(operands[overlaps] / operands[divisors], return_index=True)
    return overlaps[distinct], divisors[distinct]


def _rounded_logarithms(numbers: Integers, inputs: int) -> Callable[[float], Integers]:
    """From a scale to the scaled logarithm of each number, rounded factor by factor.

    A factor above `inputs` cannot cancel against an overlap, so it need not be split further.
    """
    rest, owners, factors = numbers.copy(), [], []
    for prime in range(2, inputs + 1):
        while len(multiples := np.flatnonzero(rest % prime == 0)):
            rest[multiples] //= prime
            owners.append(multiples)
            factors.append(np.full(len(multiples), prime))
    owner = np.concatenate([*owners, np.arange(len(numbers))])
    logarithm = np.log(np.concatenate([*factors, rest]))

    def at_scale(scale: float) -> Integers:
        table = np.zeros(len(numbers), np.int64)
        np.add.at(table, owner, np.rint(scale * logarithm).astype(np.int64))
        return table

    return at_scale
