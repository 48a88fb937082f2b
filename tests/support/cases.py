"""Small networks with known answers, for every back end."""

import json
from dataclasses import dataclass
from pathlib import Path

import pytest

from art1.golden.bits import from_strings, to_strings
from art1.golden.operations import Status
from art1.golden.parameters import Rule

OUTSIDE = Path(__file__).parents[3] / "shared" / "cases"


@dataclass(frozen=True)
class Case:
    name: str
    rule: Rule
    patterns: object  # bits, one pattern a row
    labels: list  # one list an epoch
    prototypes: list  # bit strings
    statuses: list | None = None  # their names, one list an epoch
    taught: list | None = None  # each pattern's class
    classes: list | None = None  # each category's


def _case(name, rule, patterns, labels, prototypes, statuses=None, **classes):
    patterns, statuses = from_strings(patterns.split()), statuses and [statuses.split()]
    return Case(name, rule, patterns, labels, prototypes.split(), statuses, **classes)


def _outside_case(path):
    found = json.loads(path.read_text())
    settings = [found[key] for key in ("vigilance", "L", "uncommitted", "categories")]
    rule, patterns = Rule(*settings, found.get("replace")), from_strings(found["patterns"])
    extras = [found.get(key) for key in ("statuses", "taught", "classes")]
    return Case(path.stem, rule, patterns, found["labels"], found["prototypes"], *extras)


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

OWN_EXTENDED_CASES = [
    # 10110 scores best on category 0, with an overlap of 1. Category 1 has 2, and the right class.
    # 01100 has an overlap of 1 with category 2, and category 1 has no more than that.
    _case(
        "the_bar_rises_by_one",
        Rule("1/3", uncommitted="last"),
        "10000 00111 10110 01000 01100",
        [[0, 1, 1, 2, 3]],
        "10000 00110 01000 01100",
        "NEW NEW LEARNED NEW NEW",
        taught=[0, 1, 1, 0, 1],
        classes=[0, 1, 0, 1],
    ),
    # No class is a class like any other, and a pattern without one takes any category.
    _case(
        "a_subset_conflicts",
        Rule("1/2", uncommitted="last", categories=2),
        "1110 0110 0001 0001 0011 0110",
        [[0, -1, 1, -1, -1, 0]],
        "0110 0001",
        "NEW CONFLICT NEW CONFLICT FULL LEARNED",
        taught=[2, 0, -1, 0, 0, -1],
        classes=[2, -1],
    ),
    # The hand spares category 0 once. Then both are marked, and it goes round to where it was.
    _case(
        "the_hand_goes_round",
        Rule(1, categories=2, replace=True),
        "1000 0100 1000 0010 1000 0010 0001 0100",
        [[0, 1, 0, 1, 0, 1, 0, 1]],
        "0001 0100",
        "NEW NEW MATCHED REPLACED MATCHED MATCHED REPLACED REPLACED",
        taught=[0, 0, 0, 1, 0, 1, 2, -1],
        classes=[2, -1],
    ),
]

CASES = OWN_CASES + [_outside_case(path) for path in sorted(OUTSIDE.glob("outside_*.json"))]
"""Our own, and the answers of other programs where ../shared has them."""

EXTENDED_CASES = OWN_EXTENDED_CASES + [
    _outside_case(path) for path in sorted(OUTSIDE.glob("extended/*.json"))
]
"""Likewise, with classes or replacement."""

needs_outside_cases = pytest.mark.skipif(
    not OUTSIDE.is_dir(), reason="the answers of other programs, in ../shared/cases, are absent"
)


def check_case(backend, case):
    """`backend` must be as wide as the case's patterns, and built with its L and features."""
    backend.clear()
    backend.configure(case.rule)
    epochs = [backend.present(case.patterns, classes=case.taught) for _ in case.labels]
    assert [results["category"].tolist() for results in epochs] == case.labels, case.name
    if case.statuses:
        names = [[Status(code).name for code in results["status"]] for results in epochs]
        assert names == case.statuses, case.name
    state = backend.read_state()
    assert to_strings(state.prototypes) == case.prototypes, case.name
    assert state.classes.tolist() == (case.classes or [-1] * len(case.prototypes)), case.name
