from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, load_wine
from sklearn.utils.estimator_checks import parametrize_with_checks

from art1.host import ART1, ARTMAP
from support.command import output, result
from support.datasets import FRUIT, write

DIGITS = load_digits()
INK, DIGIT = DIGITS.data >= 8, DIGITS.target


@parametrize_with_checks([ARTMAP()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_labels_equal_artlibs():
    artlib = pytest.importorskip("artlib", reason="artlib is not installed")
    peer = artlib.SimpleARTMAP(artlib.BinaryFuzzyART(0.5))
    peer.fit(np.hstack([INK, ~INK])[:300].astype(np.int32), DIGIT[:300])
    ours = ARTMAP(0.5, L=1 + Fraction(1, 129), epochs=1).fit(INK[:300], DIGIT[:300])
    assert ours.labels_.tolist() == peer.labels_a.tolist()


def test_real_numbers_sorted_by_class():
    X, y = load_wine(return_X_y=True)
    assert ARTMAP().fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.9


def test_pieces_equal_one_pass_and_may_bring_new_classes():
    order = np.argsort(-DIGIT[:400], kind="stable")
    X, y, pieces = INK[order], DIGIT[order], ARTMAP()
    for rows in np.split(np.arange(400), 8):
        pieces.partial_fit(X[rows], y[rows])
    whole = ARTMAP(0.75, epochs=1).fit(X, y)
    assert pieces.classes_.tolist() == list(range(10))
    assert np.array_equal(pieces.prototypes_, whole.prototypes_)
    assert np.array_equal(pieces.prototype_classes_, whole.prototype_classes_)


@pytest.mark.parametrize("y", [[3, -1], ["1", "2"], [True, False], [2.0, 1.0], ["Yes", "yes"]])
def test_classes_keep_their_type_through_a_file(y):
    ARTMAP().fit([[0, 1], [1, 0]], y).save("m.json")
    predicted = ARTMAP.load("m.json").predict([[0, 1], [1, 0]]).tolist()
    assert (predicted, type(predicted[0])) == (y, type(y[0]))


def test_a_table_of_numbers_and_text_is_learned_as_the_command_learns_it():
    frame = pd.read_csv(write("fruit.csv", FRUIT))
    ours = ARTMAP().fit(frame.drop(columns=["name", "kind"]), frame["kind"])
    found = result("fit", "fruit.csv", "--classify", "--label", "kind", "--save", "m.json")
    assert ours.prototype_classes_.tolist() == found["classes"]
    for model in ours, ARTMAP.load("m.json"):
        assert model.predict(frame[frame.columns[::-1]]).tolist() == frame["kind"].tolist()
    ours.save("python.json")
    assert result("predict", "python.json", "fruit.csv", "--label", "kind")["accuracy"] == 1


def test_a_model_of_another_job_is_refused():
    output("fit", write("fruit.csv", FRUIT), "--classify", "--label", "kind", "--save", "m.json")
    with pytest.raises(ValueError, match=r"is for ARTMAP\.load"):
        ART1.load(Path("m.json"))
