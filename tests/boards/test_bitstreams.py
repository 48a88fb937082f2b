"""The presets, placed and routed. ART1_PRESETS names others, with spaces between."""

import json
import os
from dataclasses import replace
from pathlib import Path

import pytest

from art1.boards.client.link_backend import LinkBackend
from art1.boards.presets import PRESETS
from art1.boards.synthesis import NAME
from art1.golden.parameters import Rule
from art1.host.data.reader import read_data
from art1.host.speed.hardware import RECORDED_MHZ
from art1.sim.board.simulated_board import SimulatedBoard
from art1.sim.board.simulated_line import SimulatedLine
from art1.sim.scoreboard import Lockstep
from support.builds import check_timing
from support.command import result
from support.netlist import icebreaker_netlist

BUILDS = Path(__file__).parents[2] / "build"  # where `art1 build` looks for an unchanged one
RAM_BITS = {"SB_RAM40_4K": 4096, "DP16KD": 18432, "TRELLIS_DPR16X4": 64}


@pytest.mark.bitstream
@pytest.mark.parametrize("name", os.environ.get("ART1_PRESETS", "icebreaker ulx3s-12f").split())
def test_a_preset_meets_timing_with_its_prototypes_in_ram(name):
    built = result("build", "--preset", name, "--out", BUILDS / name)
    check_timing(built)
    assert built["clock_mhz"] > 0.9 * RECORDED_MHZ[name]
    check_prototypes_are_in_ram(PRESETS[name].parameters, built["cells"], BUILDS / name)
    if name == "icebreaker":  # the ECP5's block RAM has no model
        check_the_netlist_learns_digits(BUILDS / name, built["clock_mhz"])


def check_prototypes_are_in_ram(parameters, placed, folder):
    """The memories named for the prototypes became RAM cells, with room for every bit."""
    cells = json.loads((folder / f"{NAME}.json").read_text())["modules"][NAME]["cells"]
    kinds = [cell["type"] for name, cell in cells.items() if ".prototypes" in name]
    bits = parameters.inputs * parameters.categories
    assert sum(RAM_BITS.get(kind, 0) for kind in kinds) >= bits
    placed_as = {"SB_RAM40_4K": "ICESTORM_RAM", "TRELLIS_DPR16X4": "TRELLIS_RAMW"}
    for kind in RAM_BITS:
        assert placed.get(placed_as.get(kind, kind), 0) >= kinds.count(kind)


def check_the_netlist_learns_digits(folder, clock_mhz):
    preset = replace(PRESETS["icebreaker"], clock_mhz=clock_mhz)
    with SimulatedBoard(preset, netlist=icebreaker_netlist(folder)) as board:
        lockstep = Lockstep(LinkBackend(SimulatedLine(board), 128, Rule()), Rule())
        lockstep.present(read_data("sample:digits").patterns)
        assert len(lockstep.read_prototypes()) == 191
