from fractions import Fraction

from art1.golden.bits import from_strings
from art1.golden.parameters import Rule
from art1.golden.search import Attempt, bottom_up_weights, scores, top_down_weights, trace


def test_a_tie_is_searched_from_the_lowest_index():
    prototypes, [pattern] = from_strings(["010", "100"]), from_strings(["110"])
    half = Fraction(1, 2)
    assert trace(prototypes, pattern, Rule("3/5")) == [
        Attempt(0, 1, half, resonates=False),
        Attempt(1, 1, half, resonates=False),
        Attempt(2, 2, 1, resonates=True),
    ]


def test_the_subset_outscores_the_superset():
    prototypes = from_strings(["111", "110"])
    found = scores(prototypes, prototypes[1], Rule(), commit=False)
    assert found == [Fraction(2, 4), Fraction(2, 3)]


def test_both_weight_matrices():
    prototypes, third = from_strings(["110", "111"]), Fraction(1, 3)
    assert top_down_weights(prototypes).tolist() == [[1, 1, 0], [1, 1, 1]]
    assert bottom_up_weights(prototypes, Fraction(2)).tolist() == [
        [2 * third, 2 * third, 0],
        [Fraction(1, 2)] * 3,
    ]
