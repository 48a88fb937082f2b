"""ART1 as differential equations, whose steady states are the digital circuit's outputs.

The names are those of Hagan, Demuth and Beale, *Neural Network Design*, chapter 16: p is the input,
a1 and a2 are the layers' outputs, W12 has a row for each category and W21 a column.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.integrate import solve_ivp

from art1.golden.bits import Bits
from art1.golden.errors import ToolError

__all__ = ["Response", "instar", "layer1", "layer2", "orienting", "outstar"]

Vector = NDArray[np.float64]
_EPSILON = 0.1  # the neurons' time constant; that of the weights is 1
_SETTLED = 40  # time constants: what decays for so long is below a float's precision


@dataclass(frozen=True)
class Response:
    """How some neurons or weights move from time 0 until they have settled."""

    at: Callable[[ArrayLike], Vector]  # one row for each, at the given times
    duration: float

    @property
    def steady(self) -> Vector:
        return self.at(self.duration)

    @property
    def output(self) -> Bits:
        """hardlim+ of the steady state."""
        return self.steady > 0


def layer1(
    p: ArrayLike, W21: ArrayLike, a2: ArrayLike, upper: float = 1, lower: float = 1.5
) -> Response:
    """The C layer. It ANDs `p` with the active prototype if `upper` < `lower` < 2·`upper`."""
    excitation, inhibition = _floats(p) + _floats(W21) @ _floats(a2), _floats(a2).sum()
    return _shunt(len(excitation), lambda _: (excitation, inhibition), upper, lower)


def layer2(W12: ArrayLike, a1: ArrayLike) -> Response:
    """The R layer. Each neuron excites itself and inhibits the others, so the largest input wins.

    Several can stay active on a tie, and on inputs that are very weak or very strong.
    """
    inputs = _floats(W12) @ _floats(a1)

    def drive(n: Vector) -> tuple[Vector, Vector]:
        feedback = 10 * np.maximum(n, 0) ** 2
        return feedback + inputs, feedback.sum() - feedback

    return _shunt(len(inputs), drive)


def orienting(p: ArrayLike, a1: ArrayLike, alpha: float, beta: float) -> Response:
    """The reset comparator, at a vigilance of `alpha` / `beta`. Its output is the reset."""
    return _shunt(1, lambda _: (alpha * _floats(p).sum(), beta * _floats(a1).sum()))


def instar(w: ArrayLike, a1: ArrayLike, L: float) -> Response:
    """The active category's row of W12, from `w` on. It settles at L·a1 / (L - 1 + |a1|)."""
    own = _floats(a1)
    others = own.sum() - own
    return _integrate(lambda w: (1 - w) * L * own - w * others, _floats(w), _SETTLED)


def outstar(w: ArrayLike, a1: ArrayLike) -> Response:
    """The active category's column of W21, from `w` on. It settles at a1."""
    return _integrate(lambda w: _floats(a1) - w, _floats(w), _SETTLED)


def _shunt(
    neurons: int,
    drive: Callable[[Vector], tuple[Vector | float, Vector | float]],
    upper: float = 1,
    lower: float = 1,
) -> Response:
    """From rest: excitation pulls each neuron towards `upper`, and inhibition towards -`lower`."""

    def slope(n: Vector) -> Vector:
        excitation, inhibition = drive(n)
        return (-n + (upper - n) * excitation - (n + lower) * inhibition) / _EPSILON

    return _integrate(slope, np.zeros(neurons), _SETTLED * _EPSILON)


def _integrate(slope: Callable[[Vector], Vector], start: Vector, duration: float) -> Response:
    # LSODA turns implicit once the fast terms have died away, where the equations are stiff.
    solution = solve_ivp(
        lambda _, state: slope(state),
        (0, duration),
        start,
        method="LSODA",
        dense_output=True,
        rtol=1e-9,
        atol=1e-12,
    )
    if not solution.success:
        raise ToolError(f"SciPy could not integrate the model: {solution.message}")
    return Response(solution.sol, duration)


def _floats(values: ArrayLike) -> Vector:
    return np.asarray(values, np.float64)
