import json

from art1.golden.errors import ToolError
from art1.host.cli.main import main
from art1.host.commands import verify
from art1.sim.checks.verdict import Verdict

SIZE = ["--inputs", "12", "--categories", "22", "--lanes", "10", "--classes", "5", "--replacement"]


def plant(monkeypatch, **checks):
    monkeypatch.setattr(verify, "_CHECKS", checks)


def test_the_chosen_checks_run_at_the_chosen_size(capsys):
    checks = ["--check", "soak", "--check", "exhaustive"]
    assert main(["verify", "--quick", "--json", "--jobs", "1", *checks, *SIZE]) == 0
    rows = json.loads(capsys.readouterr().out)["checks"]
    assert all(row["passed"] for row in rows)
    assert [row["check"] for row in rows] == [*["exhaustive"] * 8, "soak"]
    assert rows[-1]["subject"] == "pipelined, 12 × 22, lanes 10, classes 5, replacement"


def test_one_failure_fails_the_run_and_the_other_checks_go_on(monkeypatch, capsys):
    plant(
        monkeypatch,
        early=lambda executor, scope: [Verdict("a core", False, "wrong [bold]")],
        late=lambda executor, scope: [Verdict("a link", True, "right")],
    )
    assert main(["verify"]) == 1
    printed = capsys.readouterr()
    assert [line.split() for line in printed.out.splitlines()[1:]] == [
        ["early", "a", "core", "FAILED", "wrong", "[bold]"],
        ["late", "a", "link", "passed", "right"],
    ]
    assert "1 of 2 failed, first early (a core): wrong" in printed.err


def test_notes_follow_the_table(monkeypatch, capsys):
    plant(monkeypatch, only=lambda executor, scope: [Verdict("a core", True, "99%", ("a", "b"))])
    assert main(["verify"]) == 0
    assert capsys.readouterr().out.endswith("\n\na\nb\n")


def test_a_failed_tool_keeps_the_rows_so_far_and_is_no_pass(monkeypatch, capsys):
    def check(executor, scope):
        yield Verdict("a core", True, "right")
        raise ToolError("the simulator died")

    plant(monkeypatch, only=check)
    assert main(["verify"]) == 3
    assert "right" in capsys.readouterr().out
