import sys

import pytest

from art1.golden.errors import ToolError
from art1.host.cli.main import main
from art1.host.commands import setup
from art1.sim.toolchain import tools
from art1.sim.toolchain.tools import find_simulator


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """One with nothing installed. Gives a function that puts a program on it."""
    monkeypatch.setenv("PATH", str(tmp_path / "path"))
    monkeypatch.setattr(tools, "tools_prefix", lambda: tmp_path / "prefix")

    def put(place, banner):
        (program := tmp_path / place).parent.mkdir(parents=True, exist_ok=True)
        program.write_text(f"#!/bin/sh\necho '{banner}'\n")
        program.chmod(0o755)
        return program

    return put


def test_the_error_for_an_old_or_missing_simulator_names_the_remedy(machine):
    machine("path/verilator", "Verilator 5.006 2023-01-22")
    for name in tools.SIMULATORS:
        with pytest.raises(ToolError, match=f"{name} .* `art1 setup`"):
            find_simulator(name)


@pytest.mark.parametrize(("version", "wins"), [("5.006", False), ("5.036", True), ("6.0", True)])
def test_path_comes_first_if_it_is_new_enough(machine, version, wins):
    on_path = machine("path/verilator", f"Verilator {version} 2025-04-27")
    installed = machine("prefix/bin/verilator_bin", "Verilator 5.052")
    assert find_simulator("verilator").program == (on_path if wins else installed)


def test_setup_installs_only_what_is_missing_and_says_so(machine, monkeypatch, capsys):
    icarus, asked = machine("path/iverilog", "Icarus Verilog version 12.0 (stable)"), []

    def install(names):
        asked.append(names)
        machine("prefix/bin/verilator_bin", "Verilator 5.052")

    monkeypatch.setattr(setup, "install_simulators", install)
    assert (main(["setup"]), main(["setup"])) == (0, 0)
    assert asked == [["verilator"]]
    printed = capsys.readouterr().out
    assert printed.count("Installing verilator from") == 1
    assert f"icarus 12.0: {icarus}" in printed


def test_a_simulator_that_fails_has_its_own_reason_passed_on(machine):
    machine("path/verilator", "").write_text("#!/bin/sh\necho 'Cannot locate Pod/Usage.pm' >&2\n")
    machine("prefix/bin/verilator_bin", "Verilator 5.006")
    with pytest.raises(ToolError, match=r"failed: Cannot locate Pod/Usage.pm\n.* version 5\.006"):
        find_simulator("verilator")


def test_windows_is_told_to_use_wsl(machine, monkeypatch, capsys):
    monkeypatch.setattr(setup, "install_simulators", None)
    monkeypatch.setattr(sys, "platform", "win32")
    assert main(["setup"]) == 3
    assert "WSL" in capsys.readouterr().err
    with pytest.raises(ToolError, match="WSL"):
        find_simulator("icarus")
