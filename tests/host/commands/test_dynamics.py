import pytest

from art1.golden import continuous
from art1.host.cli.main import main


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_worked_examples_by_default(capsys, tmp_path):
    assert main(["dynamics"]) == 0
    assert capsys.readouterr().out.count("equal") == 5
    assert (tmp_path / "dynamics.png").read_bytes().startswith(b"\x89PNG")


def test_a_search_with_a_reset(capsys, tmp_path):
    assert (
        main(["dynamics", "1110", "--prototypes", "1100", "--vigilance", ".9", "--out", "a.svg"])
        == 0
    )
    assert capsys.readouterr().out.count("equal") == 3 + 3 + 2
    assert "match 2/3, vigilance 0.9" in (tmp_path / "a.svg").read_text()


def test_a_model_that_differs_from_the_circuit_fails(capsys, monkeypatch):
    monkeypatch.setattr(continuous, "outstar", lambda w, a1: continuous.instar(w, a1, 2))
    assert main(["dynamics", "110"]) == 1
    assert "outstar and the circuit differ" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--vigilance 0.5", "needs a pattern"),
        ("000", "no ones"),
        ("12", "made of 0 and 1"),
        ("1" * 11, "take 10 bits"),
        ("11 --L 1e9", "at most 1000"),
        ("--out plot.txt", "must end in"),
    ],
)
def test_bad_input(capsys, line, message):
    assert main(["dynamics", *line.split()]) == 2
    assert message in capsys.readouterr().err
