from fractions import Fraction
from itertools import pairwise

import pytest

from art1.rtl.pipelined.score import score_tables


@pytest.mark.parametrize(
    ("n", "L"), [(1, "2"), (2, "3"), (7, "1.000001"), (33, "3/2"), (40, "1e6"), (128, "2")]
)
def test_the_tables_rank_every_score_as_fractions_do(n, L):
    L = Fraction(L)
    tables = score_tables(n, L)
    scored = sorted(
        (overlap / divisor, (tables.overlap[overlap] + weight) % 2**tables.bits)
        for size in range(1, n + 1)
        for divisor, weight in [
            (L - 1 + size, tables.weight[size]),
            (Fraction(1 + size), tables.lippmann_weight[size]),
        ]
        for overlap in range(1, size + 1)
    )
    assert scored[0][1] >= 1  # zero is left for the `last` rule
    for (lower, low_entry), (higher, high_entry) in pairwise(scored):
        assert low_entry == high_entry if lower == higher else low_entry < high_entry
