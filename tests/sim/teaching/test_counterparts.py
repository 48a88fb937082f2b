from collections import Counter
from fractions import Fraction

import numpy as np

from art1.golden.bits import from_strings
from art1.golden.parameters import Rule, Uncommitted
from art1.sim.teaching.counterparts import Part, compare_search, worked_examples


def test_the_worked_examples_equal_the_circuit():
    examples = worked_examples()
    assert [example.circuit for example in examples[:3]] == [[0, 1], [0, 1], [1]]
    assert {example.part for example in examples if example.agrees} == set(Part)


def test_steady_states_equal_the_blocks_on_random_networks():
    random, compared = np.random.default_rng(0), Counter()
    for trial in range(24):
        width = int(random.integers(3, 11))
        vigilance = Fraction(int(random.integers(2, 7)), 6)
        rule = Rule(vigilance, random.choice(["1.1", "3/2", "2"]), list(Uncommitted)[trial % 3])
        prototypes, pattern = random.random((4, width)) < 0.5, random.random(width) < 0.6
        for comparison in compare_search(prototypes, pattern, rule):
            if comparison.part is not Part.LAYER_2 or not comparison.excuse:
                assert comparison.agrees, comparison
                compared[comparison.part, any(comparison.circuit)] += 1
    assert all(compared[part, True] >= 10 for part in Part)
    assert compared[Part.ORIENTING, False] >= 10


def test_only_the_circuit_breaks_a_tie():
    [layer2, *_] = compare_search(
        from_strings(["10", "01"]), np.ones(2, bool), Rule(0.5, 2, "last")
    )
    assert layer2.circuit == [1, 0, 0]
    assert "tie" in layer2.excuse
