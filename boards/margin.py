"""Choosing a clock from the Fmax that routing reached.

nextpnr allows nothing for jitter, so a clock must stay some way below its Fmax.
"""

from collections.abc import Sequence
from fractions import Fraction
from statistics import fmean

from art1.boards.clocking import ClockSource

__all__ = ["MOST_TRIES", "fastest_safe", "is_settled", "next_try"]

MOST_TRIES = 10

_MOST_OF_FMAX, _LEAST_OF_FMAX = 0.97, 0.90
_AIM_OF_FMAX = 0.94
_TRIES_FOR_SPEED = 6  # after these, any safe clock will do

Tries = Sequence[tuple[Fraction, float]]
"""The clock of each route so far, and the Fmax that it reached."""


def fastest_safe(choices: Sequence[ClockSource], fmax_mhz: float) -> ClockSource | None:
    return _fastest(choices, _MOST_OF_FMAX * fmax_mhz)


def is_settled(choices: Sequence[ClockSource], tries: Tries) -> bool:
    """Whether the last try's clock is safe, and a faster one is not worth another route."""
    clock_mhz, fmax_mhz = tries[-1]
    best = fastest_safe(choices, fmax_mhz)
    if best is None or clock_mhz > best.core_mhz:
        return False
    return (
        clock_mhz >= min(_LEAST_OF_FMAX * fmax_mhz, best.core_mhz) or len(tries) >= _TRIES_FOR_SPEED
    )


def next_try(choices: Sequence[ClockSource], tries: Tries) -> ClockSource | None:
    """For a circuit that changes with its clock, so that each route gives a new Fmax."""
    clocks, fmaxes = zip(*tries, strict=True)
    aim_mhz = _AIM_OF_FMAX * (fmean(fmaxes) if len(tries) < _TRIES_FOR_SPEED else min(fmaxes))
    untried = [choice for choice in choices if choice.core_mhz not in clocks]
    return _fastest(untried, aim_mhz) or _fastest(choices, aim_mhz)


def _fastest(choices: Sequence[ClockSource], most_mhz: float) -> ClockSource | None:
    allowed = [choice for choice in choices if choice.core_mhz <= most_mhz]
    return max(allowed, key=lambda choice: choice.core_mhz, default=None)
