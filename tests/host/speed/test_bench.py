"""The benchmark's bookkeeping. How fast anything is is no test's business."""

import pytest

from art1.boards.presets import PRESETS, Preset
from art1.golden.network import Network
from art1.golden.operations import Status
from art1.host.speed import hardware, software
from art1.host.speed.workloads import find_workloads
from art1.rtl.parameters import CoreParameters
from support.command import refusal, result


@pytest.fixture(autouse=True)
def time_once(monkeypatch):
    monkeypatch.setattr(software, "_REPEATS", 1)


def test_a_rate_is_the_recorded_clock_over_the_clocks_that_cosim_counts(monkeypatch):
    core = CoreParameters(128, 256, lanes=8)  # the build that other tests share
    monkeypatch.setitem(hardware.DESIGNS, "ulx3s-12f", Preset("ulx3s-12f", core))
    monkeypatch.setitem(hardware.RECORDED_MHZ, "ulx3s-12f", 100)
    figures = result("bench", "--only", "ulx3s-12f", "--only", "software")["figures"]
    by_name = {(figure["subject"], figure["task"]): figure for figure in figures}
    cycles = result("cosim", "sample:digits")["epochs"][1]["cycles"]
    assert by_name["ulx3s-12f", "digits, second epoch"]["value"] == pytest.approx(
        1797 * 100e6 / cycles
    )
    assert ("ulx3s-12f", "labelled digits, teaching") not in by_name  # this core has no classes
    for task in "digits, first epoch", "labelled digits, teaching", "labelled digits, classifying":
        peers = [f["value"] for f in figures if f["task"] == task and "artlib" in f["subject"]]
        golden = by_name["golden model", task]
        assert golden["times_peer"] == golden["value"] / max(peers)


def test_the_workloads_do_what_they_are_named_for():
    workloads = find_workloads(None)
    labelled, drifting = workloads["labelled digits"], workloads["drifting digits"]
    _, named = Network(128, labelled.rule).execute(list(labelled.runs.values()))
    assert (named["class_"] == labelled.runs["teaching"].classes).mean() > 0.9
    [results] = Network(128, drifting.rule).execute(list(drifting.runs.values()))
    assert (results["status"] == Status.REPLACED).sum() > 256
    assert all(each.suits(PRESETS["hx8k"].parameters) for each in workloads.values())
    assert not drifting.suits(PRESETS["icebreaker"].parameters)


def test_a_missing_data_folder_is_refused():
    assert "no such folder" in refusal("bench", "--data", "nowhere")
