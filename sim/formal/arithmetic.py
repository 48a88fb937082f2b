"""The arithmetic that is done in Python when a core is built, evaluated for all its operands."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from art1.rtl.pipelined.score import ScoreTables
from art1.rtl.vigilance import fraction_bits

__all__ = ["Evaluation", "evaluate_encoder", "evaluate_scores", "evaluate_thresholds"]


@dataclass(frozen=True)
class Evaluation:
    operands: int
    equalities: int  # the cases that rounding would spoil first
    wrong: int


def evaluate_scores(inputs: int, L: Fraction, tables: ScoreTables) -> Evaluation:
    """Whether `tables` rank every score as its fraction does, ties included, and all above zero.

    Sorted by the tables, each score is compared with the next. Order is transitive, so that
    settles all pairs.
    """
    p, q = L.as_integer_ratio()
    overlaps, sizes = (index + 1 for index in np.triu_indices(inputs))
    logarithm = np.array(tables.overlap)[overlaps]
    weights = np.array([tables.weight, tables.lippmann_weight])[:, sizes]
    ranks = ((logarithm + weights) % 2**tables.bits).ravel()
    sizes = sizes.astype(np.int64 if (p + q * inputs) * inputs < 2**62 else object)
    order = np.argsort(ranks)
    above = np.tile(overlaps, 2)[order]
    below = np.concatenate([p - q + q * sizes, q * (1 + sizes)])[order]

    exact = np.sign(above[1:] * below[:-1] - above[:-1] * below[1:])
    wrong = np.count_nonzero(exact != np.sign(np.diff(ranks[order]))) + np.count_nonzero(ranks == 0)
    return Evaluation(len(ranks), int((exact == 0).sum()), int(wrong))


def evaluate_thresholds(inputs: int, bits: int) -> Evaluation:
    """Whether every distinct ρ, rounded down to `bits` places, asks ceil(ρ·|x|) of every size."""
    sizes, operands, equalities, wrong = np.arange(1, inputs + 1), 0, 0, 0
    for numerators, denominator in _distinct_vigilances(inputs):
        codes = (numerators[:, None] << bits) // denominator
        asked = (codes * sizes + (2**bits - 1)) >> bits
        excess = asked * denominator - numerators[:, None] * sizes  # right from 0, and below 1
        operands += excess.size
        equalities += np.count_nonzero(excess == 0)
        wrong += np.count_nonzero((excess < 0) | (excess >= denominator))
    return Evaluation(operands, int(equalities), int(wrong))


def evaluate_encoder(inputs: int, encode: Callable[[Fraction, int], int]) -> Evaluation:
    """Whether `encode` gives that code for each distinct ρ, and just above the one before."""
    fractions = sorted(
        Fraction(numerator, denominator)
        for numerators, denominator in _distinct_vigilances(inputs)
        for numerator in numerators.tolist()
    )
    nudge, wrong = Fraction(1, 2 * inputs**4), 0
    for before, at in zip([0, *fractions], fractions, strict=False):
        code = int(at * 2 ** fraction_bits(inputs))
        wrong += sum(encode(vigilance, inputs) != code for vigilance in (before + nudge, at))
    return Evaluation(2 * len(fractions), len(fractions), wrong)


def _distinct_vigilances(inputs: int) -> Iterator[tuple[NDArray[np.int64], int]]:
    """The fractions with denominators up to n. Any other ρ acts as the next of them up."""
    for denominator in range(1, inputs + 1):
        numerators = np.arange(1, denominator + 1)
        yield numerators[np.gcd(numerators, denominator) == 1], denominator
