from pathlib import Path

import pytest

from support.command import output, refusal, result, run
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
    assert found["familiarity"] == [2 / 3, 1 / 4, 0, 1 / 4, 2 / 3]
    assert found["statuses"] == {"MATCHED": 2, "NO_MATCH": 2, "EMPTY": 1}


def test_another_vigilance(model):
    assert result("predict", model, write("data", ROWS), "--vigilance", 0.5)["labels"][1] == 0


def test_rows_go_to_standard_output_or_to_a_file(model):
    rows = output("predict", model, write("data", ROWS))
    assert rows.startswith(
        f"line,label,status,familiarity\n1,0,MATCHED,{2 / 3}\n2,-1,NO_MATCH,0.25\n"
    )
    assert "2 MATCHED, 2 NO_MATCH" in output("predict", model, "data", "--labels", "out.csv")
    assert Path("out.csv").read_text() == rows


def test_a_table_is_read_as_in_training():
    trained = result("fit", write("data", FRUIT), "--label", "kind", "--save", "m.json")
    found = result("predict", "m.json", "data")
    assert (found["labels"], found["purity"]) == (
        trained["epochs"][-1]["labels"],
        trained["purity"],
    )
    assert output("predict", "m.json", "data").splitlines()[1].endswith(",ap1,apple,")


def test_a_model_too_large_for_the_preset():
    output("fit", "sample:digits", "--vigilance", 0.8, "--epochs", 1, "--save", "m.json")
    line = refusal("predict", "m.json", "sample:digits", "--preset", "icebreaker")
    assert "and the core holds 256" in line


def test_a_number_far_from_all_those_seen_is_outside():
    seen = "temp\n20.2\n21\n22.1\n23.2\n24\n25.1\n26.2\n27\n28.1\n29.2\n"
    output("fit", write("seen", seen), "--save", "m.json")
    found = result("predict", "m.json", write("new", "temp\n25\n29\n9999\n"))
    assert (found["outside"], found["statuses"]["MATCHED"]) == ([[], [], ["temp"]], 2)
    assert output("predict", "m.json", "new").splitlines()[3] == "4,-1,NO_MATCH,0.0,temp"


def test_unseen_values_are_outside():
    seen = "proto,service,flag\ntcp,http,SF\ntcp,http,SF\nudp,dns,SF\nudp,dns,REJ\ntcp,http,REJ\n"
    output("fit", write("seen", seen), "--vigilance", 1, "--save", "m.json")
    rows = output("predict", "m.json", write("new", "tcp,http,SF\nicmp,backdoor,SF\n"))
    assert rows.splitlines()[1:] == ["1,0,MATCHED,1.0,", "2,-1,NO_MATCH,0.0,proto;service"]


def test_no_cell_sends_an_escape_code_to_the_terminal():
    data = write("data", FRUIT.replace("apple", "\x1b[2Japple").replace("colour", "\x9bcolour"))
    output("fit", data, "--classify", "--label", "kind", "--save", "m.json")
    finished = run("predict", "m.json", write("new", Path(data).read_text().replace("red", "\a")))
    assert r"\x1b[2Japple,ap1,\x1b[2Japple,\x9bcolour" in finished.out
    assert (finished.out + finished.err + output("show", "m.json")).replace("\n", "").isprintable()
