from dataclasses import replace
from fractions import Fraction

import pytest

from art1.rtl.pipelined.score import score_tables
from art1.rtl.vigilance import encode_vigilance, fraction_bits
from art1.sim.formal.arithmetic import (
    Evaluation,
    evaluate_encoder,
    evaluate_scores,
    evaluate_thresholds,
)

L = Fraction(2)


def test_every_operand_is_counted():
    # 3 bits: 6 scores, each under 2 rules, of 5 values; 4 vigilances, 1/3, 1/2, 2/3 and 1.
    assert evaluate_scores(3, L, score_tables(3, L)) == Evaluation(12, 7, 0)
    assert evaluate_thresholds(3, fraction_bits(3)) == Evaluation(12, 6, 0)
    assert evaluate_encoder(3, encode_vigilance) == Evaluation(8, 4, 0)


@pytest.mark.parametrize("table", ["overlap", "weight", "lippmann_weight"])
def test_a_table_that_is_off_by_one_loses_a_tie(table):
    tables = score_tables(12, L)
    entries = list(getattr(tables, table))
    entries[3] += 1
    assert evaluate_scores(12, L, replace(tables, **{table: tuple(entries)})).wrong


def test_a_score_of_zero_is_wrong():
    """It would tie with the uncommitted category under `last`, and with a lane that is idle."""
    tables = score_tables(12, L)
    lowered = replace(tables, overlap=tuple(entry - 1 for entry in tables.overlap))
    assert evaluate_scores(12, L, lowered).wrong


def test_an_encoder_that_takes_the_nearest_fraction_is_wrong():
    def nearest(vigilance, inputs):
        return encode_vigilance(vigilance.limit_denominator(inputs), inputs)

    assert evaluate_encoder(12, nearest).wrong
