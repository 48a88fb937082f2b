import json
import sys
from pathlib import Path

import pytest

from art1.golden.bits import to_strings
from art1.golden.errors import InputError
from art1.host.model import load_model
from support.command import output, refusal, result
from support.datasets import BITS, FRUIT, MUSHROOMS, needs_public_data, write

# Files that users hold must stay readable: never change this text.
VERSION_1 = """{
 "format": "art1-model", "version": 1,
 "vigilance": "2/3", "L": "3/2", "uncommitted": "last", "categories": 5, "refine": false,
 "encoding": {
  "kind": "table",
  "features": [
   {"kind": "thermometer", "name": "size", "low": 0, "high": 10.0, "median": 4.0, "levels": 2},
   {"kind": "values", "name": "colour", "values": ["blue", "red"], "exact": false}
  ],
  "layout": {"roles": ["input", "label", "input"], "names": ["size", "kind", "colour"]}
 },
 "prototypes": ["001110", "110001"]
}"""


def test_a_version_1_file():
    assert result("predict", write("m.json", VERSION_1), write("d", "9,red\n1,blue\n"))[
        "labels"
    ] == [1, 0]
    assert "vigilance 2/3, L 1.5, uncommitted last, at most 5" in output("show", "m.json")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 3', "a newer art1 wrote it"),
        ('"version": 1', '"version": "1"', "'version' must be of type int"),
        ('"art1-model"', '"other"', "not a model file"),
        ('"110001"]\n}', '"1100', "damaged"),
        ('"110001"', '"11000"', "prototype 1 is not a string of 6 bits"),
        ('"110001"', '"11x001"', "prototype 1 is not a string of 6 bits"),
        ('"110001"', "110001", "'prototypes' must be a list of strings"),
        ('"2/3"', '"3/2"', "vigilance must be above 0 and at most 1"),
        ('"refine": false', '"refined": false', "'refine' is missing"),
        ('"levels": 2', '"levels": 2.5', "'levels' must be of type int"),
        ('"high": 10.0', '"high": NaN', "cannot range from"),
        ('"blue"', '"RED"', "must differ"),
        ('"label"', '"input"', "one feature for each input column"),
        ('"label"', '"lapel"', "there is no role"),
        ('"thermometer"', '"barometer"', "there is no feature of kind"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(old, new, message):
    assert old in VERSION_1
    assert message in refusal("show", write("m.json", VERSION_1.replace(old, new)))


# Written by art1 0.1.1, with the labels that it predicted for the data beside them.
@pytest.mark.parametrize(
    ("data", "labels"),
    [
        ("bits.txt", [0, 0, 1, 1, 0, 2, 1]),
        ("paired.txt", [0, 0, 1, 1]),
        ("grey.csv", [0, 0, 1, 1, 2]),
        ("named.csv", [0, 0, 1, 1]),
        ("table.csv", [0, 0, 0, 1, 1, 1, 1, 1, 1, 0]),
        ("words.csv", [0, 1, 2, 0, 3]),
    ],
)
def test_every_kind_of_version_1_file_opens_whole(data, labels):
    data = Path(__file__).with_name("version_1") / data
    model = data.with_suffix(".json")
    assert result("predict", model, data)["labels"] == labels
    output("fit", data, "--model", model, "--epochs", 0, "--save", "again.json")
    old, new = (json.loads(Path(path).read_text()) for path in (model, "again.json"))
    assert (old.pop("version"), new.pop("version")) == (1, 2)
    del old["crc32"]
    assert restricted(new, old) == old


def restricted(new, old):
    """`new`, without the keys that `old` lacks."""
    if isinstance(old, dict):
        return {key: restricted(new[key], value) for key, value in old.items()}
    if isinstance(old, list):
        return [restricted(*pair) for pair in zip(new, old, strict=True)]
    return new


# Files that users hold must stay readable: never change this text.
VERSION_2 = """{
 "format": "art1-model", "version": 2, "job": "classify",
 "vigilance": "1/2", "L": "2", "uncommitted": "last", "categories": 3,
 "refine": true, "replace": true,
 "calibration": {"false_alarms": "1/100", "held_out": 9, "alarms": 0, "learning_vigilance": "1"},
 "encoding": {"kind": "bits", "bits": 4},
 "prototypes": ["1100", "0011", "0110"],
 "class_names": ["7", "8"], "class_type": "int", "classes": ["8", null, "7"],
 "marks": "101", "hand": 2
}"""


def test_a_version_2_file():
    state = load_model(write("m.json", VERSION_2)).state
    assert (state.classes.tolist(), state.marks.tolist(), state.hand) == ([1, -1, 0], [1, 0, 1], 2)
    document = json.loads(VERSION_2)
    assert restricted(result("show", "m.json"), document) == document
    assert "0 of 9 rows held out, which supports a false-alarm rate of 10%" in output(
        "show", "m.json"
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"classify"', '"regress"', "there is no job"),
        ('"int"', '"complex"', "there is no class type"),
        ('["7", "8"]', '["7", "8", "7"]', "names must differ"),
        ("null", '"9"', "must be one of 'class_names'"),
        ("null", "[]", "must be one of 'class_names'"),
        ("null, ", "", "expected 3 integer classes"),
        ('"101"', '"10"', "'marks' is not a string of 3 bits"),
        ('"hand": 2', '"hand": 3', "the hand must be at one of the 3"),
        ('"alarms": 0', '"alarms": 10', "9 rows cannot have raised 10 alarms"),
        ('"1/100"', '"0"', "false_alarms must be"),
    ],
)
def test_a_damaged_version_2_model_is_refused(old, new, message):
    assert old in VERSION_2
    assert message in refusal("show", write("m.json", VERSION_2.replace(old, new)))


def test_nesting_of_any_depth_is_refused():
    """There is a depth that can still be parsed, but not written out again for the CRC."""
    limit = sys.getrecursionlimit()
    for depth in [*range(limit - 150, limit), 100_000]:
        nested = f', "crc32": 0, "x": {"[" * depth}{"]" * depth}}}'
        with pytest.raises(InputError, match="damaged"):
            load_model(write("m.json", VERSION_1.removesuffix("}") + nested))


def test_one_flipped_bit_is_noticed():
    output("fit", write("d", BITS), "--save", "m.json")
    document = json.loads(Path("m.json").read_text())
    first = document["prototypes"][0]
    document["prototypes"][0] = "10"[int(first[0])] + first[1:]
    assert "crc32 does not match" in refusal("show", write("m.json", json.dumps(document)))


def test_data_of_another_width_is_refused():
    output("fit", write("d", BITS), "--save", "m.json")
    assert "have 4 bits, and the model's 6" in refusal("predict", "m.json", write("e", "0110\n"))
    assert "the model learned bit patterns" in refusal("predict", "m.json", write("e", FRUIT))


def train_in_pieces(lines, cut, *options, later=()):
    first, second = write("a", "".join(lines[:cut])), write("b", "".join(lines[cut:]))
    early = result("fit", first, "--epochs", 1, "--save", "m.json", *options)
    late = result("fit", second, "--epochs", 1, "--model", "m.json", "--save", "m.json", *later)
    return early["epochs"][0]["labels"] + late["epochs"][0]["labels"]


def test_pieces_equal_one_run():
    options = "--vigilance", "2/3", "--L", "1.5", "--uncommitted", "lippmann", "--complement"
    whole = result("fit", write("d", BITS), "--epochs", 1, "--save", "whole.json", *options)
    assert train_in_pieces(BITS.splitlines(True), 3, *options) == whole["epochs"][0]["labels"]
    assert Path("m.json").read_bytes() == Path("whole.json").read_bytes()


def test_pieces_of_a_table_equal_one_run_under_one_encoding():
    output("fit", write("d", FRUIT), "--epochs", 1, "--save", "whole.json")
    output("fit", "d", "--epochs", 0, "--save", "empty.json")
    train_in_pieces(FRUIT.splitlines(True), 4, "--model", "empty.json")
    assert Path("m.json").read_bytes() == Path("whole.json").read_bytes()


def test_new_values_widen_the_model():
    rows = ["red,box,old\n", "red,box,new\n", "blue,bag,new\n", "red,bag,old\n"]
    options = "--no-header", "--vigilance", 1
    assert train_in_pieces(rows, 2, *options, later=["--no-header"]) == [0, 1, 2, 3]
    assert to_strings(load_model("m.json").prototypes) == ["010101", "010110", "101010", "011001"]


@needs_public_data
def test_mushrooms_in_pieces_equal_one_run():
    options = "--label", 1, "--vigilance", 0.7
    output("fit", MUSHROOMS, "--epochs", 1, "--save", "whole.json", *options)
    train_in_pieces(MUSHROOMS.read_text().splitlines(True), 4000, *options)
    assert Path("m.json").read_bytes() == Path("whole.json").read_bytes()
