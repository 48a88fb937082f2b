"""Exporting into the current folder, and running tools on what was written."""

import re
import subprocess
from pathlib import Path

from art1.sim.toolchain.tools import find_simulator
from support.command import output


def export(*options):
    return output("export", "--out", ".", *options)


def options_for(parameters):
    names = "inputs", "categories", "lanes", "tag_bits", "classes"
    sizes = [f"--{name.replace('_', '-')}={getattr(parameters, name)}" for name in names]
    return *sizes, *["--replacement"] * parameters.replacement


def shell(command, simulator="icarus"):
    environment = find_simulator(simulator).environment()
    return subprocess.run(
        command, shell=True, env=environment, capture_output=True, text=True, timeout=120
    )


def printed(command, simulator="icarus"):
    """By a command that must succeed with no warning."""
    finished = shell(command, simulator)
    assert (finished.returncode, finished.stderr) == (0, ""), finished.stdout
    return finished.stdout


def check_lint(*files):
    for file in files:
        assert "verilator" not in Path(file).read_text()
        printed(f"verilator --lint-only -Wall {file}", "verilator")


def page_block(language, page="art1.md"):
    return re.search(rf"(?s)```{language}\n(.*?)\n```", Path(page).read_text())[1]
