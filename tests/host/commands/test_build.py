"""`art1 build` with cores so small that the tools take seconds."""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from art1.boards.client.link_backend import LinkBackend
from art1.boards.clocking import choose_clock
from art1.boards.ecp5 import Ecp5Pll
from art1.boards.parts import part_of
from art1.boards.platforms import find_platform
from art1.boards.presets import PRESETS
from art1.boards.synthesis import NEXTPNR_OPTIONS
from art1.boards.yowasp import run_tool
from art1.golden.bits import to_strings
from art1.golden.errors import ToolError
from art1.host.model import load_model
from art1.sim.board.simulated_board import SimulatedBoard
from art1.sim.board.simulated_line import SimulatedLine
from art1.sim.scoreboard import Lockstep
from support.builds import check_timing, pll_words
from support.command import output, refusal, result, run
from support.link import clustered
from support.netlist import icebreaker_netlist

WIDTH = 16
ICEBREAKER = PRESETS["icebreaker"]
WITH_MODEL = (
    *("build", "--preset", "icebreaker", "--inputs", WIDTH, "--categories", 64, "--lanes", 1),
    *("--model", "m.json"),
)
TINY = "--inputs", 1, "--categories", 1, "--core", "textbook"
FOLDER = Path("build/icebreaker")


@pytest.fixture(scope="module")
def first_build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first_build")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        Path("data").write_text("\n".join(to_strings(clustered(0, 30, WIDTH))))
        output("fit", "data", "--vigilance", 0.8, "--save", "m.json")
        return folder, result(*WITH_MODEL)


@pytest.fixture
def built(first_build):
    """Its JSON, with its files in the working folder."""
    folder, printed = first_build
    shutil.copytree(folder, ".", dirs_exist_ok=True)
    return printed


@pytest.fixture
def no_tools(monkeypatch):
    def fail(tool, *arguments, directory):
        raise ToolError(f"{tool} was run")

    monkeypatch.setattr("art1.boards.route.run_tool", fail)


def loadable(folder):
    return [path.name for path in folder.glob("*") if path.suffix in (".bin", ".asc", ".bit")]


def install_iceprog(monkeypatch, script):
    Path("iceprog").write_text(f"#!/bin/sh\n{script}\n")
    Path("iceprog").chmod(0o755)
    monkeypatch.setenv("ICEPROG", str(Path("iceprog").absolute()))


def test_it_prints_cells_and_timing(built):
    check_timing(built)
    assert (built["bitstream"], built["baud"]) == (str(FOLDER / "art1.bin"), 3_000_000)
    text = output(*WITH_MODEL)
    assert f"{built['cells']['ICESTORM_LC']:,} of 5,280" in text
    assert f"Clock {built['clock_mhz']:.2f} MHz, Fmax {built['fmax_mhz']:.2f} MHz" in text


def test_the_bitstream_is_what_nextpnr_makes_when_it_routes_for_the_chosen_clock(built):
    """The netlist in the folder has been given the clock too, and the next test runs it."""
    assert built["clock_mhz"] != part_of(find_platform("icebreaker")).usual_mhz
    options = f"{NEXTPNR_OPTIONS['ice40']} --seed 1 --up5k --package sg48 --log art1.tim"
    files = "--json art1.json --pcf art1.pcf --asc again.asc"
    run_tool("nextpnr-ice40", *options.split(), *files.split(), directory=FOLDER)
    run_tool("icepack", "again.asc", "again.bin", directory=FOLDER)
    assert (FOLDER / "again.bin").read_bytes() == Path(built["bitstream"]).read_bytes()
    [derived_mhz] = re.findall(
        r"Derived frequency constraint of (\S+)", (FOLDER / "art1.tim").read_text()
    )
    assert float(derived_mhz) == pytest.approx(built["clock_mhz"], abs=0.1)


def test_the_netlist_that_was_routed_starts_with_the_model_and_learns_on(built):
    model = load_model(Path("m.json"))
    assert len(model.prototypes) > 5
    assert built["cells"]["ICESTORM_RAM"] > 0
    preset = replace(ICEBREAKER, clock_mhz=built["clock_mhz"])
    with SimulatedBoard(preset, netlist=icebreaker_netlist(FOLDER)) as board:
        assert (board.lights.activity, board.lights.new_category) == (0, 0)
        lockstep = Lockstep(LinkBackend(SimulatedLine(board), WIDTH, model.rule), model.rule)
        lockstep.golden.write_prototypes(model.prototypes)
        assert np.array_equal(lockstep.read_prototypes(), model.prototypes)
        assert (board.lights.activity, board.lights.new_category) == (1, 0)
        lockstep.present(clustered(1, 100, WIDTH))
        assert len(lockstep.read_prototypes()) > len(model.prototypes)
        assert board.lights.new_category == 1

        board.reset()  # the PLL loses its lock
        with pytest.raises(ToolError, match="was reset"):
            lockstep.read_prototypes()


def test_the_same_build_is_not_made_again_and_any_other_is(built, no_tools):
    assert result(*WITH_MODEL) == built
    output("fit", "data", "--vigilance", 0.5, "--save", "m.json")
    assert run(*WITH_MODEL).err == "art1: yosys was run\n"
    assert loadable(FOLDER) == []


def test_program_loads_the_bitstream_and_leaves_the_json_alone(built, monkeypatch, capfd):
    install_iceprog(monkeypatch, 'echo chatter; cp "$1" loaded')
    assert result(*WITH_MODEL, "--program") == built
    assert Path("loaded").read_bytes() == Path(built["bitstream"]).read_bytes()
    assert capfd.readouterr() == ("", "chatter\n")


def test_a_programmer_that_is_missing_or_fails_costs_no_bitstream(built, monkeypatch):
    monkeypatch.delenv("ICEPROG", raising=False)
    monkeypatch.setenv("PATH", str(Path.cwd()))
    missing = run(*WITH_MODEL, "--program")
    install_iceprog(monkeypatch, "exit 2")
    failed = run(*WITH_MODEL, "--program")
    assert (missing.status, failed.status) == (3, 3)
    assert "install iceprog (part of IceStorm)" in missing.err
    assert "is the board plugged in" in failed.err
    assert Path(built["bitstream"]).exists()


def test_missed_timing_leaves_no_bitstream_and_programs_nothing(built, monkeypatch):
    install_iceprog(monkeypatch, "touch loaded")
    finished = run("build", "--preset=icebreaker", *TINY, "--clock", 200, "--program", "--json")
    printed = json.loads(finished.out)
    assert (finished.status, printed["bitstream"]) == (1, None)
    assert printed["fmax_mhz"] < printed["clock_mhz"]
    assert "misses timing" in finished.err
    assert "--clock" in finished.err
    assert (loadable(FOLDER), Path("loaded").exists()) == ([], False)


def test_a_design_that_does_not_fit_says_what_to_shrink():
    finished = run("build", "--board", "icestick", "--inputs", 16, "--categories", 4)
    assert finished.status == 1
    assert "ICESTORM_LC, and the part has 1280" in finished.err
    assert "--lanes, --word or --inputs" in finished.err
    assert loadable(Path("build/icestick")) == []


def test_prototypes_beyond_all_memory_are_refused_with_no_tool_run(built, no_tools):
    finished = run("build", "--preset", "icebreaker", "--categories", 2000)
    assert (finished.status, loadable(FOLDER)) == (1, [])
    assert "lower --categories or --inputs" in finished.err


def test_an_ecp5_with_no_uart_gets_the_very_pll_that_nextpnr_writes_for_its_clock():
    options = "build", "--board", "orangecrab_r0_2-25f", "--uart", "io_0:0,M18", *TINY
    built = result(*options, "--out", "some where")
    check_timing(built)
    assert (built["bitstream"], built["baud"]) == ("some where/art1.bit", 115_200)

    with pytest.MonkeyPatch.context() as patch:
        patch.delattr(Ecp5Pll, "set_in")
        fixed = result(*options, "--clock", built["clock_mhz"], "--out", "fixed")
    routed_for = choose_clock(find_platform("orangecrab-r0-2-25f"), None, 115_200).core_mhz
    assert fixed["clock_mhz"] == built["clock_mhz"] != routed_for
    assert pll_words(Path("some where")) == pll_words(Path("fixed"))


def test_a_hold_violation_leaves_no_bitstream(built, monkeypatch):
    def route_with_a_violation(tool, *arguments, directory):
        """The reports of the first build stand for this one's."""
        with (directory / "art1.tim").open("a") as log:
            log.write("Warning: Hold/min time violation for clock 'posedge clk':\n")

    monkeypatch.setattr("art1.boards.route.run_tool", route_with_a_violation)
    finished = run(*WITH_MODEL, "--seed", 2)
    assert (finished.status, loadable(FOLDER)) == (1, [])
    assert "violates a hold time" in finished.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "either --preset"),
        (("--preset", "hx8k", "--board", "icestick"), "either --preset"),
        (("--preset", "nexys"), "choose from icebreaker"),
        (("--preset", "hx8k", "--clock", "nan"), "a number of MHz"),
        (("--preset", "hx8k", "--clock", 1), "slowest clock"),
        (("--preset", "hx8k", "--baud", 50_000_000), "allows at most"),
        (("--preset", "ulx3s-12f", "--baud", 10**9), "no clock that is fast enough"),
        (("--board", "arty-a7"), "has the FPGA xc7a"),
        (("--board", "icebraker"), "Did you mean icebreaker"),
        (("--board", "upduino"), "upduino-v2 or upduino-v3"),
        (("--board", "qqq"), "icestick, icesugar"),
        (("--board", "fomu-pvt"), "has no UART. Give --uart RX,TX"),
        (("--board", "upduino-v1", "--uart", "2,3"), "too inexact for a UART"),
        (("--board", "upduino-v3", "--uart", "2"), "two pins"),
        (("--board", "upduino-v3", "--uart", "2,j_1:20"), "two different pins"),
        (("--board", "upduino-v3", "--uart", "2,20"), "already"),
        (("--board", "upduino-v3", "--uart", "2,3\nset_io"), "which are: j_0:1, "),
        (("--board", "missing.py"), "cannot load missing.py"),
    ],
)
def test_bad_options_are_refused(options, message, no_tools):
    assert message in refusal("build", *options)
