"""The benchmark's bookkeeping. How fast anything is is no test's business."""

import pytest

from art1.boards.presets import Preset
from art1.host.speed import hardware, software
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
    golden = by_name["golden model", "digits, first epoch"]
    peer = by_name[golden["peer"], "digits, first epoch"]
    assert golden["times_peer"] == golden["value"] / peer["value"]


def test_a_missing_data_folder_is_refused():
    assert "no such folder" in refusal("bench", "--data", "nowhere")
