import pickle
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Binarizer
from sklearn.utils.estimator_checks import parametrize_with_checks

from art1.golden.bits import to_strings
from art1.host import ART1
from support.cases import CASES
from support.command import output, result
from support.datasets import write

DIGITS = load_digits()
INK = DIGITS.data >= 8
X = INK[:200].astype(int)


@parametrize_with_checks([ART1(complement=True)])
def test_scikit_learns_checks(estimator, check, monkeypatch):
    """They feed real numbers, so here those above a half are taken for ones."""

    def binarise(matrix):
        return (matrix.toarray() if sparse.issparse(matrix) else matrix) > 0.5

    monkeypatch.setattr("art1.host.estimators.clusterer._to_bits", binarise)
    check(estimator)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_cases(case):
    rule = case.rule
    settings = {"L": rule.L, "uncommitted": rule.uncommitted, "categories": rule.categories}
    model = ART1(rule.vigilance, epochs=len(case.labels), **settings)
    assert model.fit_predict(case.patterns).tolist() == case.labels[-1]
    assert to_strings(model.cluster_centers_) == case.prototypes


@pytest.mark.parametrize(
    "convert",
    [np.float32, np.bool_, np.ndarray.tolist, sparse.csr_array, sparse.coo_matrix, pd.DataFrame],
)
def test_every_kind_of_input(convert):
    model, plain = ART1().fit(convert(X)), ART1().fit(X)
    assert (model.labels_ == plain.labels_).all()
    assert (model.predict(convert(X)) == plain.predict(X)).all()


@pytest.mark.parametrize("convert", [np.array, sparse.csr_array, pd.DataFrame])
@pytest.mark.parametrize("value", [0.5, 2, -1, 256, 1.0000001])
def test_a_value_that_is_not_binary_is_an_error(convert, value):
    bad = X.astype(float)
    bad[3, 5] = value
    model = ART1().fit(X)
    for method in model.partial_fit, model.predict, model.score_samples, model.fit:
        with pytest.raises(ValueError, match=r"only 0 and 1, and X\[3, 5\]"):
            method(convert(bad))


def test_sparse_duplicates_add_up():
    twice = sparse.csr_array(([1, 1], [0, 0], [0, 2]), shape=(1, 2))
    with pytest.raises(ValueError, match=r"X\[0, 0\] is 2"):
        ART1().fit(twice)


def test_a_refused_fit_leaves_the_earlier_one():
    model = ART1().fit(X)
    before = model.predict(X)
    with pytest.raises(ValueError, match="only 0 and 1"):
        model.fit([[1, 2]])
    assert (model.predict(X) == before).all()


@pytest.mark.parametrize(
    "parameter",
    [
        {"vigilance": 0},
        {"L": 1},
        {"epochs": 0},
        {"categories": 0},
        {"backend": "gpu"},
        {"preset": "x"},
    ],
    ids=str,
)
def test_bad_parameters(parameter):
    with pytest.raises(ValueError, match=r"must be|back end is|no preset"):
        ART1(**parameter).fit(X)


@pytest.mark.parametrize("parameters", [{}, {"categories": 20, "replace": True}])
def test_pieces_equal_one_pass(parameters):
    pieces = ART1(0.7, **parameters)
    labels = np.concatenate([pieces.partial_fit(piece).labels_ for piece in np.split(X, 4)])
    whole = ART1(0.7, epochs=1, **parameters).fit(X)
    assert (labels == whole.labels_).all()
    assert (pieces.cluster_centers_ == whole.cluster_centers_).all()


def test_predicting_never_learns():
    model = ART1(0.9).fit(X)
    before = pickle.dumps(model)
    assert -1 in model.predict(INK[200:400])
    model.score_samples(INK[200:400])
    assert pickle.dumps(model) == before


def test_familiarity_is_the_tanimoto_similarity_to_the_nearest_prototype():
    model = ART1(0.9).fit([[1, 1, 1, 0, 0, 0, 0], [0, 0, 0, 1, 1, 0, 0]])
    probes = [[1, 1, 1, 0, 0, 0, 0], [1] * 6 + [0], [0, 0, 1, 1, 0, 0, 0], [0] * 6 + [1], [0] * 7]
    assert model.score_samples(probes).tolist() == [1, 3 / 6, 1 / 3, 0, 0]


def test_a_saved_model_keeps_the_columns_names():
    frame = pd.DataFrame([[1, 1, 0], [0, 0, 1]], columns=["milk", "bread", "tea"])
    ART1().fit(frame).save("m.json")
    assert ART1.load("m.json").predict(frame).tolist() == [0, 1]
    with pytest.raises(ValueError, match="same order"):
        ART1.load("m.json").predict(frame[["tea", "milk", "bread"]])
    found = result("predict", "m.json", write("data.csv", "tea,milk,bread\n0,1,1\n1,0,0\n"))
    assert found["labels"] == [0, 1]


def test_in_a_pipeline_and_a_grid_search():
    pipeline = make_pipeline(Binarizer(threshold=7), ART1(complement=True))
    grid = {"art1__vigilance": [0.1, 0.6], "art1__categories": np.array([100])}
    search = GridSearchCV(pipeline, grid, scoring="adjusted_mutual_info_score", cv=2)
    search.fit(DIGITS.data[:400], DIGITS.target[:400])
    assert search.best_params_["art1__vigilance"] == 0.6


def test_model_files_pass_between_python_and_the_commands():
    data = write("data", "\n".join(to_strings(X)))
    model = ART1("2/3", complement=True, categories=np.int64(20)).fit(X)
    model.save("python.json")
    output(
        "fit", data, "--vigilance", "2/3", "--complement", "--categories", 20, "--save", "cli.json"
    )
    assert result("show", "python.json") == result("show", "cli.json")
    assert (
        ART1.load("cli.json").predict(X).tolist() == result("predict", "cli.json", data)["labels"]
    )
    assert model.n_full_ == np.count_nonzero(model.labels_ == -1) > 0


@pytest.mark.parametrize("vigilance", [0.5, 0.75, 0.875])
def test_labels_equal_artlibs(vigilance):
    artlib = pytest.importorskip("artlib", reason="artlib is not installed")
    peer = artlib.BinaryFuzzyART(vigilance).fit(np.hstack([X, 1 - X]).astype(np.int32))
    ours = ART1(vigilance, L=1 + Fraction(1, 129), uncommitted="last", complement=True, epochs=1)
    assert ours.fit_predict(X).tolist() == peer.labels_.tolist()


def test_the_rtl_gives_the_same_labels_and_scores():
    rows = X[:30, 18:24]
    golden = ART1(0.7).fit(rows)
    rtl = clone(golden).set_params(backend="icarus").fit(rows)
    assert (rtl.labels_ == golden.labels_).all()
    assert (rtl.score_samples(X[30:60, 18:24]) == golden.score_samples(X[30:60, 18:24])).all()


def test_the_commands_do_not_wait_for_slow_imports():
    script = (
        "import sys, art1.host.cli.main as c; c.main(['fit', 'sample:digits']); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "numpy" in loaded
    assert not {"sklearn", "pandas", "scipy", "amaranth", "jinja2"} & set(loaded)
