from dataclasses import replace

import numpy as np
import pytest

from art1.golden.parameters import Rule
from art1.host.data.encoding import BitEncoding
from art1.host.data.reader import read_data
from art1.host.model import Job, Model
from art1.host.training.backends import golden_runner
from art1.host.training.prediction import Learner, predict
from art1.host.training.trainer import Schedule

DIGITS = read_data("sample:digits")


def rows(start, stop):
    """Every seventh is outside, and every eleventh has no class."""
    return replace(
        DIGITS,
        patterns=DIGITS.patterns[start:stop],
        classes=[DIGITS.classes[row] if row % 11 else "?" for row in range(start, stop)],
        outside={row - start: ["bit 0"] for row in range(start, stop) if row % 7 == 6},
    )


@pytest.mark.parametrize("job", Job)
def test_a_learner_answers_each_row_as_the_network_stood_before_it(job):
    rule = Rule("0.8", uncommitted="last", categories=12, replace=True)
    model = replace(Model.untrained(rule, True, DIGITS.encoding), job=job)
    whole, single = golden_runner(model), golden_runner(model)
    at_once, learner = Learner(whole).answer(rows(0, 150)), Learner(single)
    for row in range(150):
        data, single.model = rows(row, row + 1), single.current()
        before, answer = predict(single, data), learner.answer(data)
        assert at_once.labels[row] == answer.labels[0]
        assert at_once.familiarity[row] == before.familiarity[0]
        assert at_once.predicted[row] == before.predicted[0]
        if at_once.novel[row] and before.novel[0]:
            assert at_once.differs[row] == before.differs[0]
        if data.outside:
            assert single.current().state == single.model.state
    assert whole.current().as_json() == single.current().as_json()
    assert 12 < np.count_nonzero(at_once.novel) < 150


@pytest.mark.parametrize("vigilance", ["0.3", "1/2", "0.7"])
def test_predictions_equal_those_of_presenting_every_row(vigilance):
    data = replace(
        DIGITS,
        patterns=DIGITS.patterns[:, :64] & DIGITS.patterns[::-1, :64],
        encoding=BitEncoding(64),
    )
    runner = golden_runner(Model.untrained(Rule(vigilance), True, data.encoding))
    runner.model = runner.train(data.patterns[:100], Schedule()).model
    assert (predict(runner, data).presented == runner.backend.predict(data.patterns)).all()
