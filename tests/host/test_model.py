import json
from pathlib import Path

import pytest

from art1.golden.bits import to_strings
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
        ('"version": 1', '"version": 2', "a newer art1 wrote it"),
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
