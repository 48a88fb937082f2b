import numpy as np
import pytest

from art1.golden.bits import from_strings
from art1.golden.network import Network
from art1.golden.operations import Configure, Present, Write
from art1.golden.parameters import Rule
from art1.rtl.parameters import CoreParameters
from art1.sim.checks.coverage import Coverage

SIZE, RULE = CoreParameters(8, 6, lanes=5), Rule("1/2", uncommitted="last")
ZERO = "00000000"


def hits(prototypes, *operations, held=8):
    """Operations may be strings of patterns. The core is taken to hold `held` requests always."""
    operations = [
        *(Write(*numbered) for numbered in enumerate(from_strings(prototypes.split()))),
        *(Present(from_strings(o.split())) if isinstance(o, str) else o for o in operations),
    ]
    coverage = Coverage(SIZE, RULE)
    coverage.sample(operations, Network(8, RULE, 6).execute(operations), np.full(99, held))
    return {point for point in coverage.points if coverage.hits[point]}


@pytest.mark.parametrize(
    ("prototypes", "patterns", "point"),
    [
        (ZERO, f"11000000 {ZERO} 11000000", "a new category wins at distance 2"),
        ("11110000", "11000000 11000000", "a refined winner wins again at distance 1"),
        ("11110000", f"11000000 {ZERO} {ZERO} 00110000", "a refined winner loses at distance 3"),
        ("11110000 11000011", "10110000 10000000", "a refined winner wins again at distance 1"),
        ("11000011 11110000", "10110000 10000000", "a refined category overtakes at distance 1"),
        ("11110000", "11100000 11000000", "a category changes again at distance 1"),
        (f"{ZERO} " * 5, "11000000 00110000", "the capacity is reached in flight"),
    ],
)
def test_a_hazard_counts_only_while_both_patterns_are_in_the_core(prototypes, patterns, point):
    count = len(patterns.split())
    assert point in hits(prototypes, patterns, held=count)
    assert point not in hits(prototypes, patterns, held=count - 1)


@pytest.mark.parametrize(
    ("prototypes", "operations", "point"),
    [
        ("11000000 10100000", ["10000000"], "a tie across lanes"),
        (f"11000000 {f'{ZERO} ' * 4} 10100000", ["10000000"], "a tie across rows"),
        ("11000000", ["11110000"], "vigilance met exactly"),
        ("10000000", ["11110000"], "vigilance missed by one"),
        ("11111111", [Configure(Rule()), "11000000"], "the uncommitted category ties"),
        ("11111100", [Configure(Rule("1/2")), "00000110"], "the uncommitted category wins"),
        ("11000000", [Configure(Rule()), "11000000"], "the uncommitted category loses"),
        ("11000000", [ZERO, Configure(Rule(1)), "11100000"], "new settings change the next answer"),
    ],
)
def test_a_point_needs_its_situation(prototypes, operations, point):
    assert point in hits(prototypes, *operations)
    assert point not in hits("11100000", "11100000", Configure(RULE), "11100000")
