from fractions import Fraction
from itertools import product

import pytest

from art1.golden.errors import InputError
from art1.golden.parameters import Rule, simplest_choice


@pytest.mark.parametrize("typed", [0.7, "0.7", "7/10", " 0.70 ", "7e-1", Fraction(7, 10)])
def test_vigilance_is_taken_as_typed(typed):
    assert Rule(typed).vigilance == Fraction(7, 10)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"vigilance": 0}, "above 0 and at most 1, not 0"),
        ({"vigilance": "1.5"}, "above 0 and at most 1, not 1.5"),
        ({"vigilance": "0,7"}, "a number such as"),
        ({"vigilance": "nan"}, "a number such as"),
        ({"vigilance": "1/0"}, "a number such as"),
        ({"vigilance": "1e-999999999"}, "out of range"),
        ({"L": "9" * 400 + "/1"}, "out of range"),
        ({"L": 1}, "greater than 1"),
        ({"L": 3, "uncommitted": "lippmann"}, "at most 2 under lippmann"),
        ({"uncommitted": "first"}, "hagan, lippmann, last"),
        ({"categories": 0}, "from 1 to 65535"),
        ({"categories": 65536}, "from 1 to 65535"),
    ],
)
def test_bad_parameters_name_their_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        Rule(**arguments)


@pytest.mark.parametrize("L", ["1.000001", "1.3334", "1.99999", "3.14159", "30.5", "43.01", "1e9"])
def test_the_simplest_choice_ranks_every_score_alike(L):
    n = 6

    def ranks(choice):
        overlaps = range(1, n + 1)
        found = [overlap / (choice - 1 + size) for overlap, size in product(overlaps, overlaps)]
        found += [Fraction(overlap, 1 + size) for overlap, size in product(overlaps, overlaps)]
        order = sorted(set(found))
        return [order.index(score) for score in found]

    simplest = simplest_choice(Fraction(L), n)
    assert simplest.denominator <= 2 * n
    assert ranks(simplest) == ranks(Fraction(L))
