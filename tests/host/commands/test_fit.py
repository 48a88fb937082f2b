import argparse
import csv
from pathlib import Path

import numpy as np
import pytest

from art1.golden.bits import to_strings
from art1.host.commands import cosim, fit, predict, show
from art1.host.data.reader import read_data
from support.cases import CASES
from support.command import output, refusal, result, run
from support.datasets import BITS, FRUIT, write

DIGITS = "\n".join(to_strings(read_data("sample:digits").patterns[:150]))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_cases(case):
    rule, data = case.rule, write("data", "\n".join(to_strings(case.patterns)))
    options = ["--vigilance", rule.vigilance, "--L", rule.L, "--uncommitted", rule.uncommitted]
    options += ["--categories", rule.categories] if rule.categories else []
    found = result("fit", data, "--epochs", len(case.labels), *options)
    assert [epoch["labels"] for epoch in found["epochs"]] == case.labels
    assert found["prototypes"] == case.prototypes


def test_it_runs_until_settled_or_exactly_as_told():
    assert [e["changes"] for e in result("fit", "sample:digits")["epochs"]] == [736, 0]
    assert len(result("fit", write("data", BITS), "--epochs", 7)["epochs"]) == 7
    assert "191 categories, not yet settled" in output("fit", "sample:digits", "--epochs", 1)


# Each option, after the arguments of a run whose output it must change.
EFFECTS = {
    "--vigilance 0.8": "digits",
    "--L 100": "digits",
    "--uncommitted last": "sparse --vigilance 0.1",
    "--categories 3": "digits",
    "--no-refine": "digits",
    "--replace": "digits --categories 3 --epochs 1",
    "--no-replace": "digits --model replacing.json",
    "--refine": "digits --model frozen.json",
    "--epochs 1": "digits",
    "--model frozen.json": "digits",
    "--shuffle 1": "digits",
    "--target-categories 5": "digits",
    "--preset icebreaker": "sample:digits --vigilance 0.8 --epochs 1",
    "--classify": "fruit --label kind",
    "--detect": "digits",
    "--false-alarms 0.2": "digits --detect",
    "--label kind": "fruit",
    "--ignore colour": "fruit",
    "--text weight": "fruit",
    "--numeric stone": "fruit",
    "--levels 2": "fruit",
    "--threshold 2": "numbers",
    "--complement": "sparse",
    "--header": "numbers",
    "--no-header": "words",
    "--skip-lines 1": "numbers",
    "--decimal ,": "numbers",
}
# These change no label or prototype. The tests of cosim, the board and the outputs cover them.
OTHER_OPTIONS = {
    *("--format", "--sheet", "--no-complement"),
    *("--help", "--json", "--save", "--labels", "--report", "--picture-width", "--backend"),
    *("--core", "--inputs", "--lanes", "--word", "--stalls", "--waves", "--baud", "--resume"),
    *("--classes", "--replacement", "--no-replacement"),
}


@pytest.mark.parametrize("option", EFFECTS)
def test_each_option_changes_what_is_learned(option):
    write("digits", DIGITS)
    write("fruit", FRUIT)
    write("sparse", "111111000000\n100000111111\n")
    write("numbers", "1.500 7\n3 1\n2 4\n9 2\n")
    write("words", "colour\nred\nblue\nred\nblue\n")
    output("fit", "digits", "--no-refine", "--save", "frozen.json")
    output("fit", "digits", "--replace", "--categories", 3, "--save", "replacing.json")
    base = ["fit", *EFFECTS[option].split()]
    before, after = result(*base), result(*base, *option.split())
    assert (before["epochs"], before["prototypes"]) != (after["epochs"], after["prototypes"])


@pytest.mark.parametrize("command", [fit, cosim, predict, show])
def test_no_option_is_left_untested(command):
    command.add_arguments(parser := argparse.ArgumentParser())
    options = {name for name in parser._option_string_actions if name != "-h"}
    assert options <= {option.split()[0] for option in EFFECTS} | OTHER_OPTIONS


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--vigilance 1.5", "vigilance must be above 0 and at most 1, not 1.5"),
        ("--vigilance high", "vigilance must be a number"),
        (f"--L {'9' * 400}/1", "L is out of range"),
        ("--replace --no-replacement", "the core was built without replacement"),
        ("--L 3 --uncommitted lippmann", "at most 2 under lippmann"),
        ("--epochs -1", "--epochs: must be a whole number from 0 up"),
        ("--categories 65536", "from 1 to 65535"),
        ("--backend gpu", "golden, verilator, icarus, serial:PORT or udp:HOST[:PORT], not 'gpu'"),
        ("--backend serial:", "golden, verilator, icarus, serial:PORT or udp"),
        ("--backend udp:", "a board's address is HOST or HOST:PORT"),
        ("--preset big", "there is no preset 'big': choose from icebreaker"),
        ("--inputs 5", "the data has 6 bits a pattern, and the core 5"),
        ("--core textbook", "--core needs --backend verilator or icarus"),
        ("--baud 9600", "--baud needs --backend serial:PORT"),
        ("--resume", "--resume needs --backend serial:PORT"),
        ("--label 2", "there is no column '2'"),
        ("--levels 3", "--levels is for tables"),
        ("--threshold 0.5", "--threshold is for numbers"),
        ("--target-categories 2 --vigilance 0.5", "does not go with --vigilance"),
        ("--classify", "needs each row's class: give --label"),
        ("--classify --detect", "not allowed with"),
        ("--false-alarms 0.1", "needs --detect"),
        ("--detect --false-alarms 5", "a share above 0 and at most 0.5"),
        ("--model missing.json", "missing.json: No such file"),
    ],
)
def test_bad_options(options, message):
    assert message in refusal("fit", write("data", BITS), *options.split())


def test_unknown_data():
    assert "missing.csv: No such file" in refusal("fit", "missing.csv")
    assert "the built-in sample is sample:digits" in refusal("fit", "sample:iris")
    assert "has no columns" in refusal("fit", "sample:digits", "--label", 1)


def test_shuffled_labels_are_in_input_order():
    rows = DIGITS.split()
    order = np.random.default_rng(5).permutation(len(rows))
    shuffled = result("fit", write("a", DIGITS), "--shuffle", 5)
    by_hand = result("fit", write("b", "\n".join(rows[i] for i in order)))
    assert shuffled["prototypes"] == by_hand["prototypes"]
    for ours, theirs in zip(shuffled["epochs"], by_hand["epochs"], strict=True):
        assert [ours["labels"][i] for i in order] == theirs["labels"]


@pytest.mark.parametrize("wanted", [1, 10, 40, 1000])
def test_the_vigilance_found_is_the_best_there_is(wanted):
    data = write("data", DIGITS)
    found = result("fit", data, "--target-categories", wanted, "--refine", "--uncommitted", "hagan")
    counts = [result("fit", data, "--vigilance", f"{k}/64")["categories"] for k in range(1, 65)]
    assert abs(found["categories"] - wanted) == min(abs(count - wanted) for count in counts)
    assert any("nearest" in line for line in found["advice"]) == (found["categories"] != wanted)
    assert result("fit", data, "--vigilance", found["vigilance"])["epochs"] == found["epochs"]


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ("--vigilance 0.05", "one category: raise --vigilance"),
        ("--vigilance 0.95", "singletons: lower --vigilance"),
        ("--categories 2", "refused as FULL in an epoch, with all 2 categories in use: raise"),
        ("", None),
    ],
)
def test_advice(options, advice):
    arguments = "fit", write("data", DIGITS), *options.split()
    assert len(result(*arguments)["advice"]) == (advice is not None)
    assert advice is None or advice in output(*arguments)


def test_a_target_that_needs_the_last_rule_gets_it_unless_another_is_given():
    arguments = "fit", write("data", "111111000000\n100000111111\n"), "--target-categories", 1
    assert "--uncommitted last" in result(*arguments, "--uncommitted", "hagan")["advice"][0]
    found = result(*arguments)
    assert (found["categories"], found["uncommitted"]) == (1, "last")


def test_a_small_target_keeps_whole_prototypes_and_says_how_to_repeat_it():
    found = result("fit", "sample:digits", "--target-categories", 10)
    assert {bits.count("1") for bits in found["prototypes"]} == {64}
    chosen = found["notes"][0].removeprefix("Chose ").split(":")[0].split()
    assert result("fit", "sample:digits", *chosen)["prototypes"] == found["prototypes"]


def test_a_wide_table_is_abridged_in_the_summary_only():
    data = write("data", "".join(",".join([value] * 130) + "\n" for value in "xyxy"))
    assert "and 30 more columns" in output("fit", data)
    assert len(result("fit", data)["columns"]) == 130


def test_the_label_file_lines_up_with_the_data():
    data = write("data", "1100\n\n0000\n0011\n1010\n")
    summary = output("fit", data, "--categories", 2, "--labels", "labels.csv")
    assert "1 pattern with no bit on" in summary
    assert Path("labels.csv").read_text().splitlines() == [
        *("line,label,status", "1,0,MATCHED", "3,-1,EMPTY", "4,1,MATCHED", "5,-1,FULL")
    ]


def test_users_text_stays_text():
    classes = ["=1+1", "@SUM(A1)", "-5", 'a "b", c', "\x1b[31m"]
    with Path("data").open("w", newline="") as file:
        csv.writer(file).writerows([["bits", "class"], *(["0110", name] for name in classes[::-1])])
    summary = output("fit", "data", "--label", "class", "--labels", "labels.csv")
    with Path("labels.csv").open(newline="") as file:
        written = [row["class"] for row in csv.DictReader(file)]
    assert written[::-1] == ["'=1+1", "'@SUM(A1)", *classes[2:]]
    assert r"\x1b[31m" in summary


def test_pictures():
    data = write("data", "110100\n110110\n")
    assert "\n# # .\n# + .\n" in output("fit", data, "--complement", "--picture-width", 3)
    assert "\n# # . # . .\n" in output("fit", data, "--save", "m.json")
    assert "category 0\n# # . # . .\n" in output("show", "m.json")


def test_a_long_run_shows_progress(monkeypatch):
    assert not run("fit", "sample:digits").err
    monkeypatch.setattr("art1.host.system.progress._LOG_SECONDS", 0)
    finished = run("fit", "sample:digits", "--json")
    assert "epoch 2: 100%" in finished.err
    assert finished.out.startswith("{")
