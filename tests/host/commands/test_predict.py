from pathlib import Path

import pytest

from support.command import output, refusal, result
from support.datasets import FRUIT, write


@pytest.fixture
def model():
    output("fit", write("known", "111000\n000110\n"), "--categories", 500, "--save", "m.json")
    before = Path("m.json").read_bytes()
    yield "m.json"
    assert Path("m.json").read_bytes() == before


ROWS = "110000\n100001\n000000\n100001\n000111\n"


@pytest.mark.parametrize("options", ["", "--preset icebreaker", "--backend icarus"])
def test_labels_and_familiarity(model, options):
    found = result("predict", model, write("data", ROWS), *options.split())
    assert found["labels"] == [0, -1, -1, -1, 1]
    assert found["familiarity"] == [2 / 4, 1 / 4, 0, 1 / 4, 2 / 3]
    assert found["statuses"] == {"MATCHED": 2, "NO_MATCH": 2, "EMPTY": 1}


def test_another_vigilance(model):
    assert result("predict", model, write("data", ROWS), "--vigilance", 0.5)["labels"][1] == 0


def test_rows_go_to_standard_output_or_to_a_file(model):
    rows = output("predict", model, write("data", ROWS))
    assert rows.startswith("line,label,status,familiarity\n1,0,MATCHED,0.5\n2,-1,NO_MATCH,0.25\n")
    assert "2 MATCHED, 2 NO_MATCH" in output("predict", model, "data", "--labels", "out.csv")
    assert Path("out.csv").read_text() == rows


def test_a_table_is_read_as_in_training():
    trained = result("fit", write("data", FRUIT), "--label", "kind", "--save", "m.json")
    found = result("predict", "m.json", "data")
    assert (found["labels"], found["purity"]) == (
        trained["epochs"][-1]["labels"],
        trained["purity"],
    )
    assert output("predict", "m.json", "data").splitlines()[1].endswith(",ap1,apple")


def test_a_model_too_large_for_the_preset():
    output("fit", "sample:digits", "--vigilance", 0.8, "--epochs", 1, "--save", "m.json")
    line = refusal("predict", "m.json", "sample:digits", "--preset", "icebreaker")
    assert "and the core holds 256" in line
