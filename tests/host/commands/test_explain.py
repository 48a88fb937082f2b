import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from art1.golden.bits import from_strings
from art1.golden.parameters import Rule
from art1.golden.state import State
from art1.host.cli.main import main
from art1.host.data.encoding import BitEncoding
from art1.host.model import Model, save_model


@pytest.fixture
def explain(capsys, tmp_path, monkeypatch):
    def run(line, status=0):
        assert main(["explain", *line.split()]) == status
        printed = capsys.readouterr()
        return re.sub(" +", " ", printed.err if status else printed.out)

    monkeypatch.chdir(tmp_path)
    return run


def labels(text):
    return [int(label) for label in re.findall(r"(?:NEW|LEARNED|MATCHED): category (\d+)", text)]


def test_the_seven_patterns_until_settled(explain):
    text = explain("sample:seven")
    assert labels(text) == [0, 0, 0, 1, 1, 1, 2, *[2, 0, 0, 3, 3, 1, 2] * 2]
    weights = text.partition("The weights now")[2]
    assert re.findall("[01]{6}", weights) == ["000010", "100000", "000101", "110000"]


def test_one_pattern_shows_scores_gains_reset_and_weights(explain):
    text = explain("sample:seven --pattern 4")
    assert labels(text) == [1]
    for line in (
        "1 111000 2 4/7 = 0.571",
        "match 1 1 110110 0 category 0 wins",
        "compare 1 0 000010 1 match 1/4 < vigilance 1/2: reset",
        "search 1 1 110110 0 inhibited: 0",
        "compare 1 0 110000 0 match 2/4 >= vigilance 1/2: resonance",
        "1 110000 3/5 on each one",
    ):
        assert line in text


def test_match_tracking_raises_the_bar(explain):
    text = explain("10000:a 00111:b 10110:b 10000:b --vigilance 1/3 --uncommitted last --epochs 1")
    for line in (
        "x = 10110, |x| = 3, class b",
        "10000 2 1 match 1/3 >= vigilance 1/3, but class a: the bar rises to 2/3, reset",
        "00110 2 0 match 2/3 >= bar 2/3: resonance",
        "the bar rises to 2/1, reset\n\n CONFLICT",
    ):
        assert line in text


def test_a_files_label_is_taught_only_when_asked(explain):
    Path("data.csv").write_text("x,y,kind\n1,0,a\n1,0,b\n0,1,b\n")
    assert "CONFLICT" in explain("data.csv --label kind --classify")
    assert "CONFLICT" not in explain("data.csv --label kind")


def test_the_hand_spares_a_marked_category(explain):
    text = explain("100 010 100 001 --categories 2 --replace")
    assert re.findall("([A-Z]{3,}):", text) == ["NEW", "NEW", "MATCHED", "REPLACED"]
    assert "the hand unmarks 0 and takes category 1" in text
    assert "0 100 1 on each one no here" in text.partition("The weights now")[2]


def test_a_sample_takes_the_data_options(explain):
    assert "x = 000111111000" in explain("sample:seven --complement --pattern 0")


def test_a_range_of_a_later_epoch(explain):
    assert labels(explain("sample:seven --pattern 2-4 --epochs 2")) == [0, 3, 3]


def test_typed_patterns_equal_a_file(explain, tmp_path):
    (tmp_path / "bits.txt").write_text("110\n011\n000\n")
    text = explain("110 011 000 --categories 1 --epochs 1")
    assert text == explain("bits.txt --categories 1 --epochs 1")
    assert re.findall("([A-Z]{3,}):", text) == ["NEW", "FULL", "EMPTY"]


def test_typed_prototypes_and_no_refine(explain):
    assert "LEARNED: category 1" in explain("010 --prototypes 100,011")
    assert "MATCHED: category 1" in explain("010 --prototypes 100,011 --no-refine --epochs 1")


def test_a_saved_model_brings_its_rule_and_prototypes(explain):
    save_model(
        Model(Rule(0.9), True, BitEncoding(3), State(from_strings(["110", "011"]))), "model.json"
    )
    text = explain("011 --model model.json")
    assert "vigilance 0.9," in text
    assert labels(text) == [1]


def test_a_long_run_stops_and_says_so(explain):
    text = explain("1 --epochs 1000000")
    assert len(labels(text)) == 64
    assert "Stopped after 64 patterns" in text


def test_a_late_digit(explain):
    assert labels(explain("sample:digits --pattern 1500")) == [169]


def test_timing_diagram_and_waveform(explain, tmp_path):
    explain("sample:seven --pattern 4 --svg search.svg --waves search.vcd")
    svg = ElementTree.parse(tmp_path / "search.svg")
    texts = [text.text for text in svg.iterfind(".//{*}text")]
    assert {"G1", "G2", "reset", "inhibit", "search", "000010", "category 1"} <= set(texts)
    reset = svg.find(".//{*}path[@class='reset']").get("d")
    assert len(re.findall("[ML]", reset)) == 3  # low, high, low
    assert '"search.vcd"' in (tmp_path / "search.gtkw").read_text()
    assert (tmp_path / "search.vcd").stat().st_size


@pytest.mark.parametrize(
    ("name", "line"),
    [("search.svg", "sample:seven --pattern 4"), ("subset.svg", "sample:subset --pattern 0")],
)
def test_the_tutorials_diagrams_are_the_circuits(explain, name, line):
    explain(f"{line} --svg {name}")
    assert Path(name).read_text() == (Path(__file__).parents[3] / "docs/images" / name).read_text()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("110 01", "pattern 1 has 2 bits, where 3 are needed"),
        ("110 0x1", "pattern 1 must be made of 0 and 1"),
        ("110 --prototypes 11", "prototype 0 has 2 bits"),
        ("110 --classify", "needs --label"),
        ("110 --pattern 1", "go from 0 to 0"),
        ("110 --pattern 3-1", "a range such as"),
        ("110 --vigilance 2", "vigilance must be"),
        ("110 --waves w.fst", "must end in .vcd"),
        ("110 --svg none/t.svg", "no folder"),
        ("bits.txt --svg bits.txt", "would overwrite DATA"),
        ("sample:nine", "the samples are sample:seven"),
        ("missing.txt", "missing.txt"),
        (f"1 --prototypes {','.join('1' * 1024)}", "at most 1024 categories"),
    ],
    ids=lambda value: value[:24],
)
@pytest.mark.filterwarnings("ignore::amaranth.hdl.UnusedElaboratable")
def test_bad_input(explain, line, message):
    assert message in explain(line, status=2)
