"""The long checks, on a small part of their work. Each passes, and each can fail."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from art1.rtl.cores import CORES
from art1.rtl.parameters import CoreParameters
from art1.rtl.pipelined import PipelinedCore
from art1.sim.checks import random_runs
from art1.sim.checks.exhaustive import check_exhaustively
from art1.sim.checks.random_runs import STRUCTURES, check_coverage, check_soak
from art1.sim.checks.verdict import Scope, describe_size
from support.broken_cores import SometimesForgetful


def run(check, parameters, folder):
    with ThreadPoolExecutor(1) as executor:
        return list(check(executor, Scope(parameters, quick=True, folder=folder)))


@pytest.mark.parametrize("parameters", STRUCTURES, ids=describe_size)
def test_every_point_of_the_plan_is_hit(parameters, tmp_path):
    [verdict] = run(check_coverage, parameters, tmp_path)
    assert verdict.passed, verdict.detail


def test_a_missed_point_fails(tmp_path, monkeypatch):
    monkeypatch.setattr(random_runs, "_STEP", 1)
    monkeypatch.setattr(random_runs, "_COVERAGE_STEPS", 1)
    [verdict] = run(check_coverage, STRUCTURES[0], tmp_path)
    assert not verdict.passed
    assert "missed: " in verdict.detail


@pytest.mark.parametrize("check", [check_exhaustively, check_soak])
def test_a_broken_core_fails_with_a_replay(check, tmp_path, monkeypatch):
    monkeypatch.setitem(CORES, "pipelined", SometimesForgetful)
    verdicts = run(check, CoreParameters(4, 3, lanes=2, classes=2, replacement=True), tmp_path)
    failed = next(verdict for verdict in verdicts if not verdict.passed)
    assert failed.subject.startswith("pipelined")
    assert any(str(path) in failed.detail for path in tmp_path.glob("*.replay"))


@pytest.mark.parametrize(
    ("bound", "too_low"), [("worst_latency", 20), ("cycles_per_pattern", lambda *_: 1)]
)
def test_the_soak_fails_a_core_that_is_slower_than_it_says(bound, too_low, tmp_path, monkeypatch):
    monkeypatch.setattr(PipelinedCore, bound, too_low)
    monkeypatch.setattr(random_runs, "_QUICK_PATTERNS", 100)
    [verdict] = run(check_soak, STRUCTURES[0], tmp_path)
    assert not verdict.passed
    assert f"{bound} allows" in verdict.detail
