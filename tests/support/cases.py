"""Small networks with known answers, for every back end."""

import json
from dataclasses import dataclass
from pathlib import Path

import pytest

from art1.golden.bits import from_strings, to_strings
from art1.golden.parameters import Rule

OUTSIDE = Path(__file__).parents[3] / "shared" / "cases"


@dataclass(frozen=True)
class Case:
    name: str
    rule: Rule
    patterns: object  # bits, one pattern a row
    labels: list  # one list an epoch
    prototypes: list  # bit strings


def _case(name, rule, patterns, labels, prototypes):
    return Case(name, rule, from_strings(patterns.split()), labels, prototypes.split())


def _outside_case(path):
    found = json.loads(path.read_text())
    rule = Rule(found["vigilance"], found["L"], found["uncommitted"], found["categories"])
    patterns = from_strings(found["patterns"])
    return Case(path.stem, rule, patterns, found["labels"], found["prototypes"])


OWN_CASES = [
    # The inputs of example 5.1 in Fausett's Fundamentals of Neural Networks.
    _case(
        "fausett_5_1", Rule("2/5", categories=3), "1100 0001 1000 0011", [[0, 1, 0, 1]], "1000 0001"
    ),
    # The inputs of problems P16.5 (a three-way tie) and P16.6 in Hagan's Neural Network Design.
    _case("hagan_p16_5", Rule("2/5", categories=3), "010 100 110", [[0, 1, 0]], "010 100"),
    _case("hagan_p16_6", Rule("3/5", categories=3), "010 100 110", [[0, 1, 2]], "010 100 110"),
    _case("full_terminates", Rule("0.7", categories=2), "010 100 110", [[0, 1, -1]], "010 100"),
    _case(
        "lippmann_seven",
        Rule("1/2", "3/2", "lippmann"),
        "000111 000011 000110 111000 110110 101000 001101",
        [[0, 0, 0, 1, 1, 1, 2], [2, 0, 0, 3, 3, 1, 2], [2, 0, 0, 3, 3, 1, 2]],
        "000010 100000 000101 110000",
    ),
    _case(
        "own_size_in_score", Rule(1), "111100 110000 111100 110000", [[0, 0, 1, 0]], "110000 111100"
    ),
    _case("repeat_is_one_category", Rule("0.6"), "1100 1100 1100", [[0, 0, 0]], "1100"),
    _case("uncommitted_last", Rule("1/2", uncommitted="last"), "1110 0011", [[0, 0]], "0010"),
    _case("uncommitted_wins", Rule("1/2"), "1110 0011", [[0, 1]], "1110 0011"),
    # 7 of 25 resonates at 0.28, though 0.28 * 25 > 7 in floating point.
    _case(
        "vigilance_is_exact",
        Rule("0.28", uncommitted="last"),
        f"{'1' * 7:0<25} {'1' * 25}",
        [[0, 0]],
        f"{'1' * 7:0<25}",
    ),
    _case("zero_changes_nothing", Rule("0.5"), "1100 0000 1100", [[0, -1, 0]], "1100"),
]

CASES = OWN_CASES + [_outside_case(path) for path in sorted(OUTSIDE.glob("outside_*.json"))]
"""Our own, and the answers of other programs where ../shared has them."""

needs_outside_cases = pytest.mark.skipif(
    not OUTSIDE.is_dir(), reason="the answers of other programs, in ../shared/cases, are absent"
)


def check_case(backend, case):
    """`backend` must be as wide as the case's patterns, and built with its L."""
    backend.clear()
    backend.configure(case.rule)
    labels = [backend.present(case.patterns)["category"].tolist() for _ in case.labels]
    assert labels == case.labels, case.name
    assert to_strings(backend.read_prototypes()) == case.prototypes, case.name
