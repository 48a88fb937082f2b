import json
import shlex
from pathlib import Path

import pytest
from amaranth.hdl import Module

from art1.rtl.cores import CORES
from art1.rtl.reset_comparator import ResetComparator
from art1.rtl.textbook import TextbookCore
from support.command import output, refusal, result, run
from support.datasets import BITS, MUSHROOMS, needs_public_data, write


def icarus(*options):
    return result("cosim", write("data", BITS), "--backend", "icarus", *options)


def learned(found):
    return [epoch["labels"] for epoch in found["epochs"]], found["prototypes"]


def cycles(found):
    return [epoch["cycles"] for epoch in found["epochs"]]


def test_the_digits():
    found = result("cosim", "sample:digits", "--report", "report.html")
    assert (found["mismatches"], len(found["prototypes"])) == (0, 191)
    assert learned(found) == learned(result("fit", "sample:digits"))
    assert "128 bits x 256 categories" in found["ran_on"]
    page = Path("report.html").read_text()
    assert "0 mismatches: 3,594 results and 191 prototypes" in page
    assert f"<td>{cycles(found)[1]:,}</td>" in page


@needs_public_data
def test_the_mushrooms():
    found = result("cosim", MUSHROOMS, "--label", 1, "--vigilance", 0.7, "--epochs", 1)
    assert (found["bits"], len(found["prototypes"]), found["mismatches"]) == (117, 73, 0)


@pytest.fixture
def plain():
    return icarus()


@pytest.mark.parametrize("options", ["--core textbook", "--lanes 1", "--word 2 --inputs 9"])
def test_the_shape_of_the_core_changes_cycles_and_no_answer(plain, options):
    found = icarus(*options.split())
    assert learned(found) == learned(plain)
    assert cycles(found) != cycles(plain)


def test_stalls_are_kept_out_of_the_cycles(plain):
    found = icarus("--stalls", 0, "--waves", "waves.vcd")
    assert cycles(found) == cycles(plain)
    assert sum(epoch["stalled_cycles"] for epoch in found["epochs"]) > sum(cycles(plain))
    assert "$enddefinitions" in Path("waves.vcd").read_text()


def test_every_back_end_writes_the_same_model():
    output("fit", write("start", "101010\n"), "--vigilance", 0.7, "--save", "start.json")
    icarus("--model", "start.json", "--save", "rtl.json")
    output("fit", "data", "--model", "start.json", "--save", "golden.json")
    assert Path("rtl.json").read_bytes() == Path("golden.json").read_bytes()


def test_an_unsized_core_has_room_for_everything():
    data = write("all", "".join(f"{number:06b}\n" for number in range(1, 18)))
    found = result("cosim", data, "--backend", "icarus", "--vigilance", 1, "--epochs", 1)
    assert (len(found["prototypes"]), found["epochs"][0]["statuses"]["FULL"]) == (17, 0)
    assert "6 bits x 64 categories" in found["ran_on"]


def test_a_small_core_fills_and_says_so():
    summary = output("cosim", write("data", BITS), "--backend", "icarus", "--categories", 2)
    assert "refused as FULL" in summary
    assert "cycles per pattern" in summary


def test_a_slow_build_is_announced(monkeypatch):
    monkeypatch.setattr("art1.host.system.progress._QUIET_SECONDS", 0)
    finished = run("cosim", write("data", BITS), "--backend", "icarus")
    assert "preparing the pipelined core (6 bits x 16 categories" in finished.err


def test_the_golden_model_against_itself_is_called_that():
    assert "no hardware was checked" in output("cosim", write("data", BITS), "--backend", "golden")


class ResetsOnEquality(ResetComparator):
    def elaborate(self, platform):
        m = Module()
        m.d.sync += self.reset.eq((self.overlap <= self.least_overlap) & self.overlap.any())
        return m


class BrokenCore(TextbookCore):
    def __init__(self, parameters, preload=None):
        super().__init__(parameters, preload)
        self.reset_comparator._MustUse__used = True
        self.reset_comparator = ResetsOnEquality(parameters.inputs)


def test_a_broken_core_is_caught_and_its_replay_runs(monkeypatch):
    data = write("data", "111111\n111100\n110011\n")
    arguments = "--backend", "icarus", "--core", "textbook", "--vigilance", 0.5, "--save", "m.json"
    arguments += "--uncommitted", "last"
    with monkeypatch.context() as patch:
        patch.setitem(CORES, "textbook", BrokenCore)
        failed = run("cosim", data, *arguments, "--json")
        assert (failed.status, json.loads(failed.out)["mismatches"]) == (1, 1)
        assert "pattern 3 " in failed.err
        assert "the golden model LEARNED category 0" in failed.err
        assert not Path("m.json").exists()
        _, *command = shlex.split(failed.err.split("To replay: ")[1])
        assert run(*command).status == 1
    assert result(*command)["mismatches"] == 0
    assert result("cosim", command[1], "--backend", "golden")["requests"] > 0
    assert "--epochs does not apply to a replay file" in refusal(*command, "--epochs", 2)
