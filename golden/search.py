"""The search as the textbooks tell it, in exact fractions, and the two weight matrices."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from art1.golden.bits import Bits
from art1.golden.operations import NO_CLASS, Classes
from art1.golden.parameters import Rule, Uncommitted

__all__ = ["Attempt", "bottom_up_weights", "scores", "top_down_weights", "trace"]


@dataclass(frozen=True)
class Attempt:
    """One winner of the R layer, and the reset comparator's verdict on it."""

    category: int
    overlap: int
    match: Fraction  # overlap / |x|
    resonates: bool  # otherwise it is reset
    raises_bar: bool = False  # it passed vigilance, and was reset for its class


def scores(prototypes: Bits, pattern: Bits, rule: Rule, *, commit: bool = True) -> list[Fraction]:
    """Each competing category's score. The uncommitted one comes last, and scores -1 under `last`.

    Only `rule.categories` limits the network here.
    """
    found = [int((w & pattern).sum()) / (rule.L - 1 + int(w.sum())) for w in prototypes]
    if commit and (rule.categories is None or len(prototypes) < rule.categories):
        size, n = int(pattern.sum()), len(pattern)
        uncommitted = {
            Uncommitted.HAGAN: size / (rule.L - 1 + n),
            Uncommitted.LIPPMANN: Fraction(size, 1 + n),
            Uncommitted.LAST: Fraction(-1),
        }
        found.append(uncommitted[rule.uncommitted])
    return found


def trace(
    prototypes: Bits,
    pattern: Bits,
    rule: Rule,
    *,
    commit: bool = True,
    classes: Classes | None = None,
    taught: int = NO_CLASS,
) -> list[Attempt]:
    """Each winner in turn, until one resonates or all are inhibited. None for a zero pattern.

    `classes` are the categories' and `taught` is the pattern's. The search also ends, in a
    conflict, once match tracking raises the bar above the size of the pattern.
    """
    size = int(pattern.sum())
    contenders = dict(enumerate(scores(prototypes, pattern, rule, commit=commit))) if size else {}
    attempts, bar = [], rule.vigilance * size
    while contenders and bar <= size:
        winner = max(contenders, key=contenders.__getitem__)  # the first of equals
        overlap, class_ = size, taught  # of the uncommitted category
        if winner < len(prototypes):
            overlap = int((prototypes[winner] & pattern).sum())
            class_ = NO_CLASS if classes is None else int(classes[winner])
        passes, agrees = overlap >= bar, taught in (NO_CLASS, class_)
        attempt = Attempt(
            winner, overlap, Fraction(overlap, size), passes and agrees, passes and not agrees
        )
        attempts.append(attempt)
        if attempt.resonates:
            break
        if attempt.raises_bar:
            bar = overlap + 1
        del contenders[winner]
    return attempts


def top_down_weights(prototypes: Bits) -> NDArray[np.uint8]:
    """One row a category: its prototype."""
    return prototypes.astype(np.uint8)


def bottom_up_weights(prototypes: Bits, L: Fraction) -> NDArray[np.object_]:
    """One row a category, in fractions: L·w / (L - 1 + |w|)."""
    w = top_down_weights(prototypes).astype(object)
    return L * w / (L - 1 + w.sum(axis=1, keepdims=True))
