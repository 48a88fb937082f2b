import pytest

from art1.golden.errors import CheckError
from art1.host.estimators.classifier import ARTMAP
from art1.host.quality.scores import check_rtl
from art1.host.quality.tasks import find_tasks
from support.command import output


def test_the_recipes_do_well_on_the_bundled_data(monkeypatch):
    monkeypatch.setattr("art1.host.quality.scores._SPLITS", 2)
    lines = output("bench", "--quality").splitlines()
    digits, cancer = ({line[:30].strip(): line[30:].split()[n] for line in lines} for n in (0, 1))
    for found in digits, cancer:
        assert float(found["detect: AUC"]) > 0.92
        assert float(found["detect: false alarms, 1% asked"].strip("%")) < 3
        assert float(found["classify: accuracy"].strip("%")) > 91
        assert int(found["most categories in either job"]) <= 256


def test_a_back_end_that_answers_otherwise_is_caught(monkeypatch):
    *_, iris = find_tasks(None)
    assert check_rtl(iris, "golden") == 125 + 50
    answers = iter([[0], [1]])
    monkeypatch.setattr(ARTMAP, "predict", lambda self, rows: next(answers))
    with pytest.raises(CheckError, match="differs from the golden model's"):
        check_rtl(iris, "golden")
