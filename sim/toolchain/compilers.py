"""Verilog to a program that loads cocotb, for each simulator.

cocotb's own runner is not used: it compiles Verilator's runtime again for every design, and
can neither time out nor leave a simulator running beside its caller.
"""

import shutil
import subprocess
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from cocotb_tools import config

from art1.golden.errors import ToolError
from art1.sim.toolchain.cache import cached
from art1.sim.toolchain.tools import Simulator

__all__ = ["Design", "compile_design"]

_MAKEFILE = Path(__file__).with_name("verilator.mk")
_TIMESCALE = "1ns/1ps"


@dataclass(frozen=True)
class Design:
    """Verilog text, and the name of its top module."""

    top: str
    verilog: str


def compile_design(
    design: Design, simulator: Simulator, waves: bool, all_signals: bool
) -> list[str]:
    """The command that simulates `design`, and writes any waves to `waves.vcd`."""
    if simulator.name == "icarus":
        return _icarus(design, simulator, waves)
    return _verilator(design, simulator, waves, all_signals)


def _icarus(design: Design, simulator: Simulator, waves: bool) -> list[str]:
    text, tops = f"`timescale {_TIMESCALE}\n{design.verilog}\n", ["-s", design.top]
    if waves:
        text += (
            'module art1_waves; initial begin $dumpfile("waves.vcd");'
            f" $dumpvars(0, {design.top}); end endmodule\n"
        )
        tops += ["-s", "art1_waves"]
    command = [str(simulator.program), "-g2012", "-o", "simulation", *tops, "design.v"]

    def make(folder: Path) -> None:
        (folder / "design.v").write_text(text)
        _call(simulator, command, folder)

    program = cached("icarus", (simulator, command, text), make) / "simulation"
    vvp, library = simulator.program.with_name("vvp"), config.lib_entry("vpi", "icarus")
    return [str(vvp), "-n", "-m", library, str(program), "-vcd" if waves else "-none"]


def _verilator(design: Design, simulator: Simulator, waves: bool, all_signals: bool) -> list[str]:
    options = ["--cc", "--vpi", "--timing", "--assert", "--prefix", "Vtop", "-Mdir", "."]
    options += ["--timescale", _TIMESCALE, "-Wno-fatal", "-Wno-lint", "-Wno-style"]
    # Whole files save parsing, and the C++ compiler is slow on long functions.
    options += ["--output-split", "0", "--output-split-cfuncs", "1000"]
    toolchain = simulator, options, _MAKEFILE.read_text()

    def make_runtime(folder: Path) -> None:
        products = ["runtime.o", "O0.h", "O0.h.gch", "O1.h", "O1.h.gch"]
        empty = Design("empty", "module empty; endmodule")
        _verilate(empty, simulator, options, ["runtime"], {}, products, folder)

    def make_model(folder: Path) -> None:
        links = {
            "shared": cached("verilator-runtime", toolchain, make_runtime),
            "cocotb": config.libs_dir.parent,
        }
        extras = ["--public-flat-rw"] * all_signals + ["--trace"] * waves
        _verilate(
            design, simulator, options + extras, ["simulation"], links, ["simulation"], folder
        )

    inputs = toolchain, design, waves, all_signals, version("cocotb"), config.libs_dir
    program = cached("verilator", inputs, make_model) / "simulation"
    return [str(program), *["--trace", "--trace-file", "waves.vcd"] * waves]


def _verilate(
    design: Design,
    simulator: Simulator,
    options: list[str],
    goals: list[str],
    links: dict[str, Path],
    products: list[str],
    destination: Path,
) -> None:
    # Make cannot work with a space in a path, so it sees only links in a temporary folder.
    with TemporaryDirectory(prefix="art1-") as scratch:
        folder = Path(scratch)
        for name, target in (links | {"Makefile": _MAKEFILE}).items():
            (folder / name).symlink_to(target)
        (folder / "design.v").write_text(design.verilog)
        verilate = [str(simulator.program), *options, "--top-module", design.top, "design.v"]
        _call(simulator, verilate, folder)
        _call(simulator, ["make", "--jobs=2", "--silent", *goals], folder)
        for product in products:
            shutil.move(folder / product, destination)


def _call(simulator: Simulator, command: list[str], folder: Path) -> None:
    environment = simulator.environment() | {"COCOTB_LIBS": str(config.libs_dir), "MAKEFLAGS": ""}
    try:
        subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True, check=True
        )
    except OSError as error:
        raise ToolError(f"{simulator.name} needs {command[0]}: {error.strerror}") from error
    except subprocess.CalledProcessError as error:
        lines = error.stderr.splitlines() or [f"exit status {error.returncode}"]
        reason = next((line for line in lines if "error" in line.lower()), lines[0])
        raise ToolError(f"{simulator.name} could not build the design: {reason}") from error
