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

from art1.boards.build_cache import cached
from art1.golden.errors import ToolError
from art1.sim.toolchain.tools import Simulator, failure_reason, tools_prefix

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
    if simulator.is_ours:  # its own programs by way of the link, and vvp's modules without it
        command[1:1] = ["-B", "tools/lib/ivl", f"-BM{tools_prefix() / 'lib/ivl'}"]

    def make(folder: Path) -> None:
        _build(simulator, text, [command], {}, ["simulation"], folder)

    program = cached("icarus", (simulator, command, text), make) / "simulation"
    vvp, library = simulator.program.with_name("vvp"), config.lib_entry("vpi", "icarus")
    return [str(vvp), "-n", "-m", library, str(program), "-vcd" if waves else "-none"]


def _verilator(design: Design, simulator: Simulator, waves: bool, all_signals: bool) -> list[str]:
    options = ["--cc", "--vpi", "--timing", "--assert", "--prefix", "Vtop", "-Mdir", "."]
    options += ["--no-MMD", "--timescale", _TIMESCALE, "-Wno-fatal", "-Wno-lint", "-Wno-style"]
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
    verilate = [str(simulator.program), *options, "--top-module", design.top, "design.v"]
    commands = [
        ["sh", "-c", 'ulimit -s unlimited 2>/dev/null; exec "$@"', "sh", *verilate],  # it recurses
        # Verilator's makefile refuses a folder with a space in its name, though ours never uses it.
        ["make", "--jobs=2", "--silent", "CURDIR=.", *goals],
    ]
    links = links | {"Makefile": _MAKEFILE}
    _build(simulator, design.verilog, commands, links, products, destination)


def _build(
    simulator: Simulator,
    verilog: str,
    commands: list[list[str]],
    links: dict[str, Path],
    products: list[str],
    destination: Path,
) -> None:
    """Make and Icarus split a path at its spaces, so they see only links in a temporary folder."""
    environment = simulator.environment() | dict.fromkeys(["TMP", "TMPDIR"], ".")
    environment |= {"COCOTB_LIBS": str(config.libs_dir), "MAKEFLAGS": ""}
    if simulator.is_ours:
        links = links | {"tools": tools_prefix()}
        environment["VERILATOR_ROOT"] = "tools/share/verilator"
    with TemporaryDirectory(prefix="art1-") as scratch:
        folder = Path(scratch)
        for name, target in links.items():
            (folder / name).symlink_to(target)
        (folder / "design.v").write_text(verilog, "utf-8")
        for command in commands:
            try:
                finished = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
            except OSError as error:
                raise ToolError(f"{simulator.name} needs {command[0]}: {error.strerror}") from error
            if status := finished.returncode:
                reason = failure_reason(finished.stderr.decode(errors="replace"), status)
                raise ToolError(f"{simulator.name} could not build the design: {reason}")
        for product in products:
            shutil.move(folder / product, destination)
