import csv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from art1.golden.errors import ToolError
from art1.host.speed import journal
from art1.host.speed.journal import Job, finish
from art1.host.speed.sweep_plot import plot_sweep
from art1.host.speed.sweep_point import with_rates
from support.command import output, refusal, result
from support.datasets import BITS, FRUIT, write


def test_vigilances_give_the_categories_of_fit_in_a_table_and_a_plot():
    data = write("bits.txt", BITS)
    swept = result("sweep", data, "--vigilance", "0.3, 2/3,1", "--jobs", 1)
    fitted = [result("fit", data, "--vigilance", rho) for rho in ("0.3", "2/3", "1")]
    counts = [len(fit["prototypes"]) for fit in fitted]
    assert [row["categories"] for row in swept["rows"]] == counts
    assert counts[0] < counts[-1]
    with Path(swept["table"]).open() as table:
        assert [int(row["categories"]) for row in csv.DictReader(table)] == counts
    assert Path(swept["plot"]).read_bytes().startswith(b"\x89PNG")


def test_a_core_takes_the_clocks_that_cosim_counts():
    data, size = write("bits.txt", BITS), ["--inputs", 12, "--categories", 22, "--lanes", 10]
    [row] = result("sweep", data, *size, "--jobs", 1)["rows"]
    cycles = [epoch["cycles"] for epoch in result("cosim", data, *size, "--epochs", 2)["epochs"]]
    assert [round(7 * row[f"{epoch}_epoch_clocks"]) for epoch in ("first", "second")] == cycles


def test_it_runs_on_a_dask_cluster():
    from distributed import LocalCluster

    with LocalCluster(n_workers=1, processes=False, protocol="tcp", dashboard_address=None) as dask:
        table = output("sweep", write("bits.txt", BITS), "--scheduler", dask.scheduler_address)
    for line, vigilance in zip(table.splitlines()[1:10:4], ["0.1", "0.5", "0.9"], strict=True):
        fitted = result("fit", "bits.txt", "--vigilance", vigilance)
        assert line.split()[:2] == [vigilance, str(len(fitted["prototypes"]))]


def test_finished_jobs_survive_and_are_not_run_again(tmp_path):
    ran, broken = [], {"b"}

    def job(name):
        def work():
            ran.append(name)
            if name in broken:
                raise ToolError("it died")
            return {"name": name}

        return Job(name, work)

    with ThreadPoolExecutor(1) as executor:
        with pytest.raises(ToolError):
            finish(map(job, "abca"), executor, tmp_path)
        broken.clear()
        assert finish(map(job, "abc"), executor, tmp_path) == {n: {"name": n} for n in "abc"}
    assert ran == list("abcb")


def test_a_new_version_of_a_tool_starts_anew(tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "_makers", journal._makers.__wrapped__)
    for release in "1", "2":
        monkeypatch.setattr(journal, "version", lambda tool, release=release: release)
        with ThreadPoolExecutor(1) as executor:
            job = Job("route", lambda release=release: {"by": release})
            assert finish([job], executor, tmp_path) == {"route": {"by": release}}


def test_a_label_gives_the_agreement_of_fit():
    data = write("fruit.csv", FRUIT), "--label", "kind"
    rows = result("sweep", *data, "--vigilance", "0.1,0.9", "--jobs", 1)["rows"]
    for row in rows:
        fitted = result("fit", *data, "--vigilance", row["vigilance"])
        assert all(row[key] == fitted[key] for key in ("purity", "adjusted_rand_index"))
    assert rows[0]["purity"] < rows[1]["purity"]


def test_other_data_is_not_answered_from_the_journal():
    for text, categories in (BITS, 7), ("110000\n110000\n", 1):
        [row] = result("sweep", write("bits.txt", text), "--vigilance", 1, "--jobs", 1)["rows"]
        assert row["categories"] == categories


def test_only_a_design_that_meets_timing_has_a_rate_and_is_plotted():
    row = {"vigilance": 0.6, "lanes": 2, "word": 8, "clock_mhz": 50, "logic_cells": 900}
    row |= {"first_epoch_clocks": 20, "second_epoch_clocks": 10}
    met, missed = (with_rates(row | {"meets_timing": meets}) for meets in (True, False))
    assert (met["second_epoch_rate"], missed.get("second_epoch_rate")) == (5e6, None)
    [axes] = plot_sweep([met, missed]).axes
    assert [dots.get_offsets().tolist() for dots in axes.collections] == [[[900, 2.5]], [[900, 5]]]


@pytest.mark.bitstream
def test_seeds_are_placed_and_routed():
    size = ["--inputs", 8, "--categories", 4, "--lanes", 1]
    rows = result("sweep", write("bits.txt", BITS), "--preset", "hx8k", *size, "--seed", "1,2")[
        "rows"
    ]
    assert [(row["seed"], row["meets_timing"]) for row in rows] == [(1, True), (2, True)]
    assert rows[0]["fmax_mhz"] != rows[1]["fmax_mhz"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--vigilance", "0.5,1.5"], "1.5"),
        (["--lanes", "2,x"], "'x'"),
        (["--seed", "1,2"], "--preset"),
        (["--inputs", "4,8"], "6 bits"),
        (["--preset", "icebreaker", "--clock", "20"], "baud"),
        (["--board", "tinyfpga-bx"], "no UART"),
        ([f"--{axis}={'1,' * 30}1" for axis in ("lanes", "word", "inputs")], "limit"),
    ],
)
def test_bad_lists_are_refused_before_any_job_runs(options, cause):
    assert cause in refusal("sweep", write("bits.txt", BITS), *options)
    assert not Path("build").exists()
