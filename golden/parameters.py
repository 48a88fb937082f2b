"""The parameters of the rule, held as exact fractions."""

from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from fractions import Fraction
from math import ceil, floor

from art1.golden.errors import InputError

__all__ = [
    "MAX_CATEGORIES",
    "MAX_CLASSES",
    "MAX_INPUTS",
    "Rule",
    "Uncommitted",
    "check_choice",
    "check_count",
    "exact",
    "simplest_choice",
]

MAX_INPUTS = 4096
MAX_CATEGORIES = 65535
MAX_CLASSES = 65535
_MAX_EXPONENT = 100  # Fraction("1e999999999") would compute for hours


class Uncommitted(StrEnum):
    """How the next unused category competes."""

    HAGAN = "hagan"
    LIPPMANN = "lippmann"
    LAST = "last"


def exact(name: str, value: Fraction | float | str) -> Fraction:
    """`value` as it was typed: 0.7 is 7/10, not the nearest binary float."""
    text = str(value)
    try:
        if all(abs(Decimal(term).adjusted()) <= _MAX_EXPONENT for term in text.split("/")):
            return Fraction(text)
    except ValueError, ArithmeticError:
        raise InputError(f"{name} must be a number such as 0.7 or 2/3, not {text!r}") from None
    raise InputError(f"{name} is out of range: {text}")


def check_count(name: str, value: int, most: int) -> None:
    if value not in range(1, most + 1):
        raise InputError(f"{name} must be from 1 to {most}, not {value}")


def check_choice(value: Fraction | float | str) -> Fraction:
    """The choice parameter L, exact and in range."""
    if (L := exact("L", value)) <= 1:
        raise InputError(f"L must be greater than 1, not {value}")
    return L


def simplest_choice(L: Fraction, inputs: int) -> Fraction:
    """An L with small terms that ranks all scores of `inputs`-bit patterns just as `L` does.

    Comparing two scores comes down to comparing L - 1 with a fraction whose denominator is at most
    `inputs` and whose value is at most `inputs` * (`inputs` + 1). All L between two neighbouring
    such fractions are alike, and the mediant of the neighbours is the simplest of them.
    """
    L = min(L, Fraction(inputs * (inputs + 1) + 2))
    if L.denominator <= inputs:
        return L
    below = max(Fraction(floor(L * k), k) for k in range(1, inputs + 1))
    above = min(Fraction(ceil(L * k), k) for k in range(1, inputs + 1))
    return Fraction(below.numerator + above.numerator, below.denominator + above.denominator)


@dataclass(frozen=True, init=False)
class Rule:
    """Vigilance, the choice parameter, the uncommitted rule and a limit on new categories.

    With `categories` None, the only limit is the back end's capacity. With `replace`, a full
    network replaces a category that has not won lately.
    """

    vigilance: Fraction
    L: Fraction
    uncommitted: Uncommitted
    categories: int | None
    replace: bool

    def __init__(
        self,
        vigilance: Fraction | float | str = "0.6",
        L: Fraction | float | str = 2,
        uncommitted: Uncommitted | str = Uncommitted.HAGAN,
        categories: int | None = None,
        replace: bool = False,
    ) -> None:
        if uncommitted not in list(Uncommitted):
            raise InputError(f"uncommitted must be {', '.join(Uncommitted)}, not {uncommitted!r}")
        object.__setattr__(self, "vigilance", exact("vigilance", vigilance))
        object.__setattr__(self, "L", check_choice(L))
        object.__setattr__(self, "uncommitted", Uncommitted(uncommitted))
        object.__setattr__(self, "categories", categories)
        object.__setattr__(self, "replace", bool(replace))
        if not 0 < self.vigilance <= 1:
            raise InputError(f"vigilance must be above 0 and at most 1, not {vigilance}")
        if self.uncommitted is Uncommitted.LIPPMANN and self.L > 2:
            raise InputError(f"L must be at most 2 under lippmann, or it never settles, not {L}")
        if categories is not None:
            check_count("categories", categories, MAX_CATEGORIES)
