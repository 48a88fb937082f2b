from concurrent.futures import ThreadPoolExecutor

import pytest

from art1.golden.errors import ToolError
from art1.rtl.parameters import CoreParameters
from art1.sim.checks.verdict import Scope
from art1.sim.core_design import Edit
from art1.sim.mutation import classic
from art1.sim.mutation.classic import check_classic_errors


def run():
    with ThreadPoolExecutor(1) as executor:
        return list(check_classic_errors(executor, Scope(CoreParameters(4, 3))))


def test_every_classic_error_is_caught():
    pipelined, textbook = run()
    assert pipelined.passed, pipelined.detail
    assert textbook.passed, textbook.detail


def test_an_edit_that_is_no_error_is_missed(monkeypatch):
    harmless = Edit("r_layer.py", "self.inhibit | self.y", "self.y | self.inhibit")
    monkeypatch.setattr(classic, "ERRORS", {"textbook": {"none": harmless}})
    monkeypatch.setattr(classic, "_MOST_EPISODES", 2)
    [verdict] = run()
    assert (verdict.passed, verdict.detail) == (False, "missed: none")


def test_an_error_that_can_no_longer_be_planted_is_not_counted_as_caught(monkeypatch):
    monkeypatch.setattr(classic, "ERRORS", {"textbook": {"old": Edit("r_layer.py", "gone!", "")}})
    with pytest.raises(ToolError, match="no longer occurs"):
        run()
