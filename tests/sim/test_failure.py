import re
import shlex
from pathlib import Path

import numpy as np
import pytest

from art1.golden.bits import to_strings
from art1.golden.errors import CheckError
from art1.golden.network import Network
from art1.golden.parameters import Rule
from art1.host.cli.main import main
from art1.rtl.cores import CORES
from art1.rtl.parameters import CoreParameters
from art1.sim.failure import reporting_mismatches
from art1.sim.lockstep.replay import read_replay
from art1.sim.scoreboard import Lockstep, Mismatch
from art1.sim.simulation import Simulation
from art1.sim.toolchain import SIMULATORS
from support.broken_cores import Impatient, SometimesForgetful

PATTERNS = np.random.default_rng(0).random((200, 8)) < 0.5


@pytest.mark.parametrize("simulator", SIMULATORS)
def test_cosim_of_a_broken_core_leaves_a_short_replay(simulator, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("data.txt").write_text("\n".join(to_strings(PATTERNS)))
    size = ["--core", "textbook", "--categories", "12", "--lanes", "1"]
    with monkeypatch.context() as broken:
        broken.setitem(CORES, "textbook", SometimesForgetful)
        assert main(["cosim", "data.txt", "--backend", simulator, "--stalls", "1", *size]) == 1
        *_, first, second = capsys.readouterr().err.splitlines()  # a slow build says so first
        assert re.search(r"pattern \d+ .* core gave MATCHED .* golden model LEARNED", first)

        [path] = Path().glob("*.replay")
        replay, waves = read_replay(path), path.with_suffix(".vcd")
        assert (replay.requests, replay.stalls, replay.simulator) == (2, None, simulator)
        assert "G1" in waves.read_text()
        waves.unlink()
        program, *command = shlex.split(second.partition("To replay: ")[2])
        assert (program, main(command)) == ("art1", 1)
        assert "pattern 2 " in capsys.readouterr().err
        assert "G1" in waves.read_text()
    assert main(["cosim", str(path), "--backend", "icarus"]) == 0  # once the core is mended


def test_ones_own_core_keeps_its_stalls_and_replays_as_printed(tmp_path, capsys):
    size = CoreParameters(8, 3, lanes=1)
    simulation = Simulation(size, 8, Rule(), core=Impatient, simulator="icarus", stalls=1)
    with pytest.raises(CheckError, match=r"withdrew .*\nShrunk to") as failure:
        with reporting_mismatches(tmp_path), Lockstep(simulation, Rule()) as lockstep:
            lockstep.present(PATTERNS)
    [path] = tmp_path.glob("*.replay")
    replay = read_replay(path)
    assert replay.stalls == 1
    assert replay.requests < 40
    with pytest.raises(Mismatch, match="withdrew"):
        exec(str(failure.value).partition("in Python: ")[2], {"Impatient": Impatient})
    assert main(["cosim", str(path)]) == 2
    assert "art1.sim.failure.run_replay" in capsys.readouterr().err


def test_another_kind_of_device_leaves_its_whole_run(tmp_path):
    with pytest.raises(CheckError, match="same 200 requests in a simulator: art1 cosim"):
        with reporting_mismatches(tmp_path):
            Lockstep(Network(8, Rule(1), 20), Rule()).present(PATTERNS)
    parameters = read_replay(*tmp_path.glob("*.replay")).parameters
    assert (parameters.inputs, parameters.categories) == (8, 20)


def test_a_folder_that_cannot_be_written_does_not_hide_the_mismatch(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(CheckError, match=r"differs.*\nIt could not be saved"):
        with reporting_mismatches(tmp_path / "file"):
            Lockstep(Network(8, Rule(1)), Rule()).present(PATTERNS)
