"""The cores after synthesis, against the golden model."""

import re
from dataclasses import replace

import numpy as np
import pytest

from art1.boards.presets import PRESETS
from art1.golden.operations import Clear, Configure, Present, Read, Status
from art1.golden.parameters import Rule
from art1.host.data.reader import read_data
from art1.rtl.parameters import CoreParameters
from art1.sim.scoreboard import Lockstep
from art1.sim.simulation import Simulation
from art1.sim.stimulus import Stimulus
from support.netlist import core_netlist


def resized(name, parameters):
    return replace(PRESETS[name], parameters=parameters)


def check_netlist(preset, netlist, requests, real=None):
    parameters, width = preset.parameters, preset.parameters.inputs
    for stalls in None, 1:
        simulation = Simulation(parameters, width, Rule(), core=netlist, stalls=stalls)
        with Lockstep(simulation, Rule()) as lockstep:
            wear_one_category_down(lockstep, width)
            stimulus = Stimulus(parameters, width, seed=stalls or 0, real=real)
            lockstep.execute(stimulus.operations(requests))
            lockstep.read_prototypes()


def wear_one_category_down(lockstep, width):
    """Back to back, each pattern takes another bit from the prototype that the last one changed."""
    patterns = ~np.eye(width, dtype=np.bool_)[: width // 2]
    rule = Rule("1/4", uncommitted="last")
    _, _, results, _ = lockstep.execute([Clear(), Configure(rule), Present(patterns), Read(0)])
    assert set(results["category"]) == {0}
    assert set(results["status"][1:]) == {Status.LEARNED}


def test_an_ice40_netlist_with_block_ram_and_a_multiplier(tmp_path):
    """A core of fewer lanes multiplies in LUTs."""
    preset = resized("icebreaker", CoreParameters(16, 160, lanes=5))
    netlist = core_netlist(preset, tmp_path, "-dsp")
    assert netlist.cells["SB_RAM40_4K"] >= 5
    assert netlist.cells["SB_MAC16"] > 0
    check_netlist(preset, netlist, 3000)


def test_an_ice40_netlist_with_its_logarithms_in_block_ram(tmp_path):
    """Their rows are only partly filled, which Yosys gets wrong unless it is helped."""
    preset = resized("icebreaker", CoreParameters(128, 4, lanes=1, word=16))
    netlist = core_netlist(preset, tmp_path)
    assert re.search(r"(?m)^  \) \S*logarithms\S*  \(\n    \.MASK", netlist.verilog)
    check_netlist(preset, netlist, 3000)


def test_an_ecp5_netlist_with_lut_ram(tmp_path):
    preset = resized("ulx3s-12f", CoreParameters(12, 40, lanes=5))
    netlist = core_netlist(preset, tmp_path)
    assert netlist.cells["TRELLIS_DPR16X4"] >= 15
    check_netlist(preset, netlist, 3000)


@pytest.mark.bitstream
@pytest.mark.parametrize(
    "preset",
    [
        PRESETS["icebreaker"],
        PRESETS["ulx3s-12f"],
        resized("ulx3s-85f", CoreParameters(16, 48, lanes=12)),  # enough lanes for its structure
    ],
    ids=lambda preset: preset.board,
)
def test_the_netlists_of_the_presets(preset, tmp_path):
    digits = read_data("sample:digits").patterns
    check_netlist(preset, core_netlist(preset, tmp_path), 5000, digits)
