"""Classifying, detecting and replacing, through the commands."""

import csv
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from art1.golden.bits import to_strings
from art1.host.data.reader import read_data
from support.cases import EXTENDED_CASES
from support.command import output, refusal, result
from support.datasets import FRUIT, as_csv, write

DIGITS = read_data("sample:digits")
LINES = [
    f"{bits},{digit}\n"
    for bits, digit in zip(to_strings(DIGITS.patterns[:, :64]), DIGITS.classes, strict=True)
]
CLASSIFY = "--classify", "--label", 2, "--no-header"


def labelled(name, lines):
    return write(name, "".join(lines))


@pytest.mark.parametrize(
    "case", [case for case in EXTENDED_CASES if -1 not in (case.taught or ())], ids=lambda c: c.name
)
def test_cases(case):
    rule, rows = case.rule, to_strings(case.patterns)
    options = ["--vigilance", rule.vigilance, "--L", rule.L, "--uncommitted", rule.uncommitted]
    options += ["--categories", rule.categories] if rule.categories else []
    options += ["--replace"] * rule.replace + [*CLASSIFY, "--no-complement"] * bool(case.taught)
    data = write("data", as_csv(zip(rows, *filter(None, [case.taught]), strict=True)))
    found = result("fit", data, "--epochs", len(case.labels), *options)
    assert [epoch["labels"] for epoch in found["epochs"]] == case.labels
    assert found["prototypes"] == case.prototypes
    assert found.get("classes") == (
        case.classes and list(map(str, case.classes)) if case.taught else None
    )


def test_a_classifier_takes_the_highest_vigilance_that_fits():
    found = result("fit", labelled("train", LINES[:1200]), *CLASSIFY, "--save", "m.json")
    assert (found["bits"], found["uncommitted"]) == (128, "last")
    higher = Fraction(found["vigilance"]) + Fraction(1, 64)
    assert (
        found["categories"]
        <= 256
        < result("fit", "train", *CLASSIFY, "--vigilance", higher)["categories"]
    )
    predicted = result("predict", "m.json", labelled("test", LINES[1200:]))
    right = np.equal(predicted["predicted"], DIGITS.classes[1200:])
    assert predicted["accuracy"] == right.mean() > 0.88
    assert "accuracy" not in result("predict", "m.json", write("bits", LINES[0][:64]))


def test_the_commoner_class_of_a_pattern_wins_and_rows_without_one_are_not_learned():
    data = write("data", "1100,odd\n1100,usual\n1100,Usual\n0011,?\n0110,other\n")
    found = result("fit", data, *CLASSIFY)
    assert (found["classes"], found["epochs"][-1]["labels"]) == (
        ["usual", "other"],
        [-1, 0, 0, -1, 1],
    )
    assert found["epochs"][-1]["statuses"]["CONFLICT"] == 1
    assert found["advice"] == ["1 class with no category can never be predicted, such as 'odd'."]
    assert result("fit", data, *CLASSIFY, "--vigilance", 1)["classes"] == ["odd", "other"]


def test_sorted_classes_all_get_categories_when_no_vigilance_fits():
    data = labelled("data", sorted(LINES[:600], key=lambda line: line[-2]))
    found = result("fit", data, *CLASSIFY, "--categories", 25, "--no-refine")
    assert "No vigilance fits" in found["notes"][0]
    assert len(set(found["classes"])) == 10


def test_pieces_equal_one_run_with_classes_marks_and_hand():
    lines = [f"{line[18:24]},{'abc'[int(line[-2]) % 3]}\n" for line in LINES[:60]]
    options = *CLASSIFY, "--no-complement", "--vigilance", 0.6, "--categories", 4, "--replace"
    whole = result("fit", labelled("whole", lines), *options, "--save", "whole.json")
    assert [epoch["statuses"]["REPLACED"] > 0 for epoch in whole["epochs"]] == [True]
    for start, stop in (0, 2), (2, 33), (33, 60):
        piece = labelled("piece", lines[start:stop])
        backend = "icarus" if start == 2 else "golden"
        output("cosim", piece, *options, "--save", "m.json", "--backend", backend)
        options = "--model", "m.json"
    assert Path("m.json").read_text() == Path("whole.json").read_text()
    assert "1" in result("show", "m.json")["marks"]


def test_replacement_has_a_size_even_if_none_is_given():
    found = result("fit", "sample:digits", "--vigilance", 0.9, "--replace")
    assert (found["categories"], found["epochs"][0]["statuses"]["FULL"]) == (256, 0)


def test_a_model_keeps_its_job_and_needs_its_features():
    output("fit", write("data", FRUIT), "--classify", "--label", "kind", "--save", "m.json")
    assert "cannot change its job" in refusal("fit", "data", "--model", "m.json", "--detect")
    assert "built for 2 classes, not 3" in refusal("predict", "m.json", "data", "--classes", 2)


def readings(seed, rows):
    """Four sensors that move together."""
    rng = np.random.default_rng(seed)
    return (rng.normal(size=(rows, 1)) + rng.normal(size=(rows, 4)) / 4).round(3).tolist()


@pytest.mark.parametrize("rate", [0.01, 0.1])
def test_a_detector_keeps_to_its_rate_on_fresh_rows(rate):
    normal = write("normal", as_csv(readings(0, 1000)))
    found = result("fit", normal, "--detect", "--false-alarms", rate, "--save", "m.json")
    assert found["categories"] <= 256
    assert found["calibration"]["held_out"] == 1000
    assert 0 < found["calibration"]["alarms"] <= rate * 1000
    fresh = result("predict", "m.json", write("fresh", as_csv(readings(1, 3000))))
    one_bit_more = Fraction(found["vigilance"]) + Fraction(2, found["bits"])
    stricter = result("predict", "m.json", "fresh", "--vigilance", one_bit_more)
    assert 0 < np.mean(fresh["novel"]) < 2 * rate
    assert np.mean(stricter["novel"]) > rate / 2  # the model has learned more than the folds had
    assert fresh["novel"] == [label < 0 for label in fresh["labels"]]


def test_a_detector_names_the_columns_that_differ_and_keeps_its_threshold():
    normal = write("normal", "a,b,c,d\n" + as_csv(readings(0, 500)))
    found = result("fit", normal, "--detect", "--save", "m.json")
    new = write("new", "a,b,c,d\n0,0,0,0\n-1,-1,3,-1\n0,99,0,0\n")
    rows = list(csv.DictReader(output("predict", "m.json", new).splitlines()))
    assert [(row["novel"], row["differs"][:1], row["outside"]) for row in rows] == [
        *(("0", "", ""), ("1", "c", ""), ("1", "b", "b"))
    ]
    later = result("fit", new, "--model", "m.json", "--save", "m.json")
    assert (later["vigilance"], later["calibration"]) == (found["vigilance"], found["calibration"])
    assert not any(result("predict", "m.json", new)["novel"])


def test_a_given_vigilance_is_the_threshold_and_few_rows_are_called_few():
    normal = write("normal", as_csv(readings(0, 40)))
    assert result("fit", normal, "--detect", "--vigilance", 0.9)["vigilance"] == "9/10"
    summary = output("fit", normal, "--detect")
    assert "0 of 40 rows held out, which supports a false-alarm rate of 2.44%" in summary
    assert "To support 1% takes 99 rows" in summary
    assert "at least 2 rows" in refusal("fit", write("one", "0101"), "--detect")


def test_values_that_occur_once_count_as_false_alarms():
    hosts = [f"h{row}" if row % 10 == 0 else "usual" for row in range(200)]
    rows = [[host, *row] for host, row in zip(hosts, readings(0, 200), strict=True)]
    found = result("fit", write("normal", "host,a,b,c,d\n" + as_csv(rows)), "--detect")
    assert 20 <= found["calibration"]["alarms"] <= 21
    assert (
        "10.0% of the rows have a value that no other row has, most often in host"
        in found["notes"][-2]
    )


def test_rows_with_nothing_in_common_make_no_detector():
    data = write("data", "\n".join(to_strings(np.eye(8, dtype=bool))))
    assert "too little in common" in refusal(
        "fit", data, "--detect", "--no-complement", "--categories", 4
    )
