"""Runs any cocotb bench on any component or Verilog, with builds cached by content."""

import os
import re
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self
from xml.etree import ElementTree

from amaranth.lib import wiring
from cocotb_tools import config
from find_libpython import find_libpython

from art1.golden.errors import CheckError, InputError, ToolError
from art1.rtl.verilog import to_verilog
from art1.sim.toolchain.compilers import Design, compile_design
from art1.sim.toolchain.tools import find_simulator, python_path
from art1.sim.toolchain.waves import keep_named_signals

__all__ = ["BenchRun", "Design", "run_bench"]


class BenchRun:
    """A simulator that is running the cocotb tests of the module `bench`, in a folder of its own.

    `tests` is a regular expression that picks some of them. The bench inherits `environment` and
    the descriptors `pass_fds`. `waves` is a .vcd file, complete once the run has ended.

    Without `all_signals` Verilator is much faster, but shows the bench only the signals that are
    marked `verilator public_flat_rw`.
    """

    def __init__(
        self,
        design: wiring.Component | Design,
        bench: str,
        *,
        simulator: str = "icarus",
        tests: str = "",
        environment: Mapping[str, str] | None = None,
        plusargs: Sequence[str] = (),
        pass_fds: Sequence[int] = (),
        waves: Path | None = None,
        all_signals: bool = True,
    ) -> None:
        tool = find_simulator(simulator)
        if waves and waves.suffix != ".vcd":
            raise InputError(f"{waves}: a waveform's name must end in .vcd")
        if waves and not waves.parent.is_dir():
            raise InputError(f"{waves}: its folder does not exist")
        if not (libpython := find_libpython()):
            raise ToolError(f"cocotb needs a shared libpython, and {sys.executable} has none")
        if not isinstance(design, Design):
            design = Design("top", to_verilog(design, "top"))
        command = compile_design(design, tool, bool(waves), all_signals)

        self._simulator, self._bench, self._waves = simulator, bench, waves and waves.absolute()
        self._scratch = TemporaryDirectory(prefix="art1-")
        self.folder = Path(self._scratch.name)
        cocotb_settings = {
            "COCOTB_ANSI_OUTPUT": "0",
            "COCOTB_RANDOM_SEED": os.environ.get("COCOTB_RANDOM_SEED", "0"),
            "COCOTB_RESULTS_FILE": "results.xml",
            "COCOTB_TEST_FILTER": tests,
            "COCOTB_TEST_MODULES": bench,
            "COCOTB_TOPLEVEL": design.top,
            "COCOTB_TRUST_INERTIAL_WRITES": str(int(simulator == "verilator")),
            "GPI_USERS": f"{libpython};{config.pygpi_entry_point()}",
            "PYGPI_PYTHON_BIN": sys.executable,
            "PYTHONPATH": python_path(),
        }
        with (self.folder / "log").open("w") as log:
            self.process = subprocess.Popen(
                [*command, *plusargs],
                cwd=self.folder,
                env=tool.environment() | cocotb_settings | dict(environment or {}),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=pass_fds,
                process_group=0,  # it outlives Ctrl-C, so that its network can still be saved
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def wait(self, timeout: float | None) -> None:
        """Return only if a test ran and all passed. An error carries the log as a note."""
        try:
            self.process.wait(timeout)
        except subprocess.TimeoutExpired:
            raise self._noted(ToolError(f"{self._simulator} hung in {self._bench}")) from None
        results = self.folder / "results.xml"
        cases = list(ElementTree.parse(results).iter("testcase")) if results.exists() else []
        for case in cases:
            for failure in *case.iter("failure"), *case.iter("error"):
                reason = failure.get("message", "").partition("\n")[0] or failure.get("type")
                # cocotb reports a simulator that ended under a test as that test's failure.
                kind = ToolError if failure.get("type") == "SimFailure" else CheckError
                raise self._noted(kind(f"{case.get('name')} failed on {self._simulator}: {reason}"))
        if status := self.process.returncode:
            raise self._tool_error(f"died with exit status {status}")
        if all(case.find("skipped") is not None for case in cases):
            raise self._tool_error(f"ran no test of {self._bench}")

    def close(self) -> None:
        """Stop the simulator if it still runs, keep the waves and remove the folder."""
        self.process.kill()
        self.process.wait()
        if self._waves and (written := self.folder / "waves.vcd").exists():
            keep_named_signals(written, self._waves)
        self._scratch.cleanup()

    def _log(self) -> str:
        return (self.folder / "log").read_text(errors="replace")

    def _noted(self, error: Exception) -> Exception:
        error.add_note(self._log())
        return error

    def _tool_error(self, what: str) -> Exception:
        """A Python exception in the log says most, and otherwise the last words before the end."""
        lines = re.findall(r"\w+Error: .*", self._log()) or self._log().strip().splitlines()
        reason = [" ".join(line.split()) for line in lines[-1:]]
        return self._noted(ToolError(": ".join([f"{self._simulator} {what}", *reason])))


def run_bench(
    design: wiring.Component | Design,
    bench: str,
    *,
    simulator: str = "icarus",
    tests: str = "",
    environment: Mapping[str, str] | None = None,
    plusargs: Sequence[str] = (),
    waves: Path | None = None,
    timeout: float = 600,
) -> None:
    """Run the cocotb tests of the module `bench` to their end. The options are `BenchRun`'s.

    A failed test is a `CheckError`. A simulator that dies, hangs or runs no test is a `ToolError`.
    """
    with BenchRun(
        design,
        bench,
        simulator=simulator,
        tests=tests,
        environment=environment,
        plusargs=plusargs,
        waves=waves,
    ) as run:
        run.wait(timeout)
