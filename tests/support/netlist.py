"""What Yosys makes of a circuit, as Verilog that simulates on Yosys's own models of the cells."""

import json
import re
from collections import Counter
from dataclasses import dataclass

from amaranth.back import rtlil

from art1.boards.parts import part_of
from art1.boards.platforms import find_platform
from art1.boards.synthesis import NAME, synthesis_overrides
from art1.boards.yowasp import run_tool, yosys_share
from art1.rtl.cores import CORES
from art1.sim.core_design import CoreDesign

# Yosys has no models of the ECP5's block RAM and multiplier, so LUTs must do their work.
_ONLY_MODELLED_CELLS = {
    "ice40": "synth_ice40",
    "ecp5": "setattr -unset ram_style m:*; synth_ecp5 -nobram -nodsp",
}
_MODELS = {
    "ice40": ["ice40/cells_sim.v"],
    "ecp5": ["lattice/common_sim.vh", "lattice/ccu2c_sim.vh"],
}

# A block RAM's model reads the old word while it is being written, which the chip does not
# promise. Ours reads its complement, so that a circuit that relies on either word fails.
_READ = "RDATA_I <= memory[RADDR[7:0]] & ~RMASK_I;"
_SPOILT_READ = """RDATA_I <= ~RMASK_I & (memory[RADDR[7:0]]
    ^ (WE && WCLKE && WADDR[7:0] == RADDR[7:0] ? ~WMASK_I : 16'h0));"""

# The PLL has no model. This one passes its input on, and the harness's reset unlocks it.
_ICEBREAKER = f"""
module art1_pll (input PACKAGEPIN, RESETB, BYPASS, output PLLOUTGLOBAL, LOCK);
  parameter FEEDBACK_PATH = "", DIVR = 0, DIVF = 0, DIVQ = 0, FILTER_RANGE = 0;
  assign PLLOUTGLOBAL = PACKAGEPIN, LOCK = RESETB && !BYPASS && !art1_board_harness.rst;
endmodule

module art1_board (input clk, rst, rx, output tx, output [2:0] lights);
  wire clock_pin = clk, rx_pin = rx, tx_pin, red_pin, green_pin;
  {NAME} top (
      .clk12_0__io(clock_pin), .uart_0__rx__io(rx_pin), .uart_0__tx__io(tx_pin),
      .led_0__io(red_pin), .led_1__io(green_pin)
  );
  assign tx = tx_pin, lights = {{1'b0, !green_pin, !red_pin}};  // the LEDs light when low
endmodule
"""


@dataclass(frozen=True)
class CoreNetlist(CoreDesign):
    cells: Counter


def core_netlist(preset, folder, *more_options):
    """The preset's core alone, synthesised as `art1 build` would, to run in a `Simulation`."""
    core = CORES[preset.core](preset.parameters)
    family = part_of(find_platform(preset.board)).family
    (folder / "core.il").write_text(rtlil.convert(core, name=NAME, emit_src=False))
    overrides = synthesis_overrides(family, more_options)
    synthesis = f"{_ONLY_MODELLED_CELLS[family]} {overrides['synth_opts']} -top {NAME}"
    script = f"read_rtlil core.il; {overrides['script_after_read']}; {synthesis}"
    verilog = simulatable(family, f"{script}; tee -q -o cells.json stat -json", folder)
    cells = json.loads((folder / "cells.json").read_text())["design"]["num_cells_by_type"]
    return CoreNetlist(NAME, verilog, core.worst_latency, Counter(cells))


def icebreaker_netlist(folder):
    """The very netlist that a build in `folder` placed and routed, for a `SimulatedBoard`."""
    script = f"read_json {NAME}.json; chtype -map SB_PLL40_PAD art1_pll"
    return simulatable("ice40", script, folder) + _ICEBREAKER


def simulatable(family, script, folder):
    """The design that a Yosys script leaves, with the models of its cells."""
    # A simulator takes a bus whose bits feed one another for a loop, and crawls.
    writing = "splitnets; opt_clean -purge; write_verilog -noattr netlist.v"
    run_tool("yosys", "-q", "-p", f"{script}; {writing}", directory=folder)
    models = "".join((yosys_share() / name).read_text() for name in _MODELS[family])
    if family == "ice40":
        assert models.count(_READ) == 1
        models = models.replace(_READ, _SPOILT_READ)
        models = models.replace("|| CLOCK_ENABLE === 1'bz", "")  # Verilator refuses it; unused here
    models = re.sub(r"(?m)^`timescale.*", "", models)  # it would reach the harness
    macros = "`define NO_ICE40_DEFAULT_ASSIGNMENTS\n`define NO_INCLUDES\n"
    return macros + models + (folder / "netlist.v").read_text()
