import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits
from sklearn.utils.estimator_checks import parametrize_with_checks

from art1.host import NoveltyDetector
from support.command import result

INK = load_digits().data >= 8


@parametrize_with_checks([NoveltyDetector()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "parameters", [{}, {"refine": True}, {"complement": False}, {"vigilance": 0.875}], ids=str
)
def test_a_score_below_the_offset_is_the_cores_own_alarm(parameters):
    detector = NoveltyDetector(0.1, categories=30, **parameters).fit(INK[:200])
    predicted = detector.predict(INK[200:600])
    assert set(predicted) == {-1, 1}
    assert np.array_equal(predicted == -1, detector.decision_function(INK[200:600]) < 0)


def test_outside_rows_are_flagged_here_and_by_the_command():
    rng = np.random.default_rng(0)
    normal = pd.DataFrame({"heat": rng.normal(25, 2, 300), "fan": rng.choice(["low", "high"], 300)})
    new = pd.DataFrame({"heat": [25, 9999, 25], "fan": ["low", "low", "stuck"]})
    NoveltyDetector().fit(normal).save("m.json")
    detector = NoveltyDetector.load("m.json")
    assert detector.predict(new).tolist() == [1, -1, -1]
    assert (detector.score_samples(new) > 0).tolist() == [True, False, False]
    assert detector.n_held_out_ == 300
    new.to_csv("new.csv", index=False)
    assert result("predict", "m.json", "new.csv")["novel"] == [False, True, True]
