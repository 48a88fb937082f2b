"""Each part of the continuous model beside the block of the textbook core that stands for it."""

from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction

import numpy as np

from art1.golden import continuous, search
from art1.golden.bits import Bits, from_strings, to_strings
from art1.golden.parameters import Rule
from art1.golden.state import State
from art1.rtl.textbook import Phase
from art1.sim.teaching.probe import Episode, Sample, watch

__all__ = ["Comparison", "Part", "compare_search", "worked_examples"]

_WEAKEST, _STRONGEST = 0.1, 5  # between these, layer 2 picks out its largest input
_TOLERANCE = 1e-6


class Part(StrEnum):
    LAYER_1 = "layer 1"
    LAYER_2 = "layer 2"
    ORIENTING = "orienting subsystem"
    INSTAR = "instar"
    OUTSTAR = "outstar"

    @property
    def learns(self) -> bool:
        return self in (Part.INSTAR, Part.OUTSTAR)


@dataclass(frozen=True)
class Comparison:
    part: Part
    situation: str
    names: list[str]  # of the neurons or weights
    response: continuous.Response
    circuit: list[Fraction]
    excuse: str | None = None  # why the two need not agree here

    @property
    def model(self) -> list[float]:
        """Steady weights, or the outputs of steady neurons."""
        steady = self.response.steady if self.part.learns else self.response.output
        return steady.astype(float).tolist()

    @property
    def rounded(self) -> list[float]:
        return [round(value, 3) + 0 for value in self.model]  # adding 0 turns -0.0 into 0.0

    @property
    def agrees(self) -> bool:
        return np.allclose(self.model, np.array(self.circuit, float), rtol=0, atol=_TOLERANCE)


def compare_search(prototypes: Bits, pattern: Bits, rule: Rule) -> list[Comparison]:
    """Both layers and the orienting subsystem for each winner in turn, then both learning laws."""
    [episode] = watch(State(prototypes), pattern[None], rule)
    W12, W21 = _weights(episode, rule)
    comparisons = []
    for step in episode.steps:
        if step.phase is Phase.COMPARE:
            comparisons += [_layer2(step, W12), _layer1(step, W21), _orienting(step, rule)]
        elif step.phase is Phase.LEARN:
            comparisons += _learning(episode, _bits(step.c), W12, W21, rule)
    return comparisons


def worked_examples() -> list[Comparison]:
    """Hagan's examples of the three subsystems, and a prototype that loses a bit."""

    def first_step(prototypes: list[str], pattern: str) -> Sample:
        [episode] = watch(State(from_strings(prototypes)), from_strings([pattern]), rule)
        return next(step for step in episode.steps if step.phase is Phase.COMPARE)

    rule = Rule("3/4", uncommitted="last")
    return [
        _layer2(first_step(["11", "10"], "10"), np.array([[0.5, 0.5], [1, 0]])),
        _layer1(first_step(["10", "11"], "01"), np.array([[1, 1], [0, 1]])),
        _orienting(first_step(["10"], "11"), rule),
        *compare_search(from_strings(["1110"]), _bits("1100"), rule)[-2:],
    ]


def _weights(episode: Episode, rule: Rule) -> tuple[np.ndarray, np.ndarray]:
    """W12 and W21 before learning, with the uncommitted category if it competes."""
    prototypes, pattern = episode.before.prototypes, episode.pattern
    W12 = search.bottom_up_weights(prototypes, rule.L).astype(float)
    W21 = search.top_down_weights(prototypes).T
    for score in search.scores(prototypes, pattern, rule)[len(prototypes) :]:
        weight = rule.L * max(score, 0) / max(int(pattern.sum()), 1)
        W12 = np.vstack([W12, np.full(len(pattern), float(weight))])
        W21 = np.column_stack([W21, np.ones(len(pattern))])
    return W12, W21


def _layer2(step: Sample, W12: np.ndarray) -> Comparison:
    rivals = [j for j in range(len(W12)) if step.inhibit[j] == "0"]
    inputs = W12[rivals] @ _bits(step.x)
    excuse = None
    if np.isclose(inputs, inputs.max(), rtol=_TOLERANCE).sum() > 1:
        excuse = "a tie, and only the circuit has a rule for those"
    elif not _WEAKEST <= inputs.max() <= _STRONGEST:
        excuse = "inputs too weak or too strong for the model"
    return Comparison(
        Part.LAYER_2,
        f"inputs {', '.join(f'{value:.2f}' for value in inputs)}",
        [f"category {j}" for j in rivals],
        continuous.layer2(W12[rivals], _bits(step.x)),
        [Fraction(step.y[j]) for j in rivals],
        excuse,
    )


def _layer1(step: Sample, W21: np.ndarray) -> Comparison:
    response = continuous.layer1(_bits(step.x), W21, _bits(step.y)[: W21.shape[1]])
    situation = f"pattern {step.x}, prototype {step.t}"
    return Comparison(Part.LAYER_1, situation, _bit_names(step.x), response, _fractions(step.c))


def _orienting(step: Sample, rule: Rule) -> Comparison:
    # β is brought to between 4 and 8 by a power of two, which keeps an equality exact.
    scale = 2 ** rule.vigilance.denominator.bit_length()
    alpha, beta = (8 * term / scale for term in rule.vigilance.as_integer_ratio())
    overlap, size = step.c.count("1"), step.x.count("1")
    unresolved = 0 < abs(Fraction(overlap, size) - rule.vigilance) < _TOLERANCE
    return Comparison(
        Part.ORIENTING,
        f"match {overlap}/{size}, vigilance {float(rule.vigilance):g}",
        ["reset"],
        continuous.orienting(_bits(step.x), _bits(step.c), alpha, beta),
        _fractions(step.reset),
        "too near vigilance for floating point" if unresolved else None,
    )


def _learning(
    episode: Episode, a1: Bits, W12: np.ndarray, W21: np.ndarray, rule: Rule
) -> list[Comparison]:
    j = episode.category
    [stored], [c] = to_strings(episode.after.prototypes[[j]]), to_strings(a1[None])
    situation, names = f"category {j} learns {c}", _bit_names(c)
    instar = continuous.instar(W12[j], a1, float(rule.L))
    bottom_up = search.bottom_up_weights(episode.after.prototypes, rule.L)[j].tolist()
    return [
        Comparison(Part.INSTAR, situation, names, instar, bottom_up),
        Comparison(
            Part.OUTSTAR, situation, names, continuous.outstar(W21[:, j], a1), _fractions(stored)
        ),
    ]


def _bits(text: str) -> Bits:
    return from_strings([text])[0]


def _fractions(bits: str) -> list[Fraction]:
    return [Fraction(bit) for bit in bits]


def _bit_names(bits: str) -> list[str]:
    return [f"bit {index}" for index in range(len(bits))]
