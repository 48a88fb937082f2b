import resource
import subprocess
import sys
from pathlib import Path

import pytest

from art1.host.system.safe_writes import write_atomically
from support.command import output, refusal, run
from support.datasets import BITS, write


@pytest.fixture
def earlier():
    output("fit", write("data", BITS), "--save", "m.json")
    before = Path("m.json").read_bytes()
    yield
    assert Path("m.json").read_bytes() == before
    assert Path("data").read_text() == BITS
    assert sorted(path.name for path in Path().iterdir()) == ["data", "m.json"]


@pytest.mark.usefixtures("earlier")
def test_a_write_that_runs_out_of_room_leaves_the_earlier_model():
    finished = subprocess.run(
        [Path(sys.executable).with_name("art1"), "fit", "sample:digits", "--save", "m.json"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        capture_output=True,
        text=True,
    )
    assert (finished.returncode, finished.stderr) == (2, "art1: m.json: File too large\n")


@pytest.mark.usefixtures("earlier")
def test_an_interrupt_leaves_the_earlier_model(monkeypatch):
    def interrupt(descriptor):
        raise KeyboardInterrupt

    monkeypatch.setattr("os.fsync", interrupt)
    assert run("fit", "sample:digits", "--save", "m.json").status == 130


@pytest.mark.usefixtures("earlier")
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("fit data --save ./data", "would overwrite DATA"),
        ("fit data --labels data", "would overwrite DATA"),
        ("fit data --model m.json --report m.json", "would overwrite --model"),
        ("fit data --save x --labels x", "would overwrite --save"),
        ("cosim data --waves data", "would overwrite DATA"),
        ("predict m.json data --labels m.json", "would overwrite MODEL"),
        ("fit data --save nowhere/m.json", "there is no folder nowhere"),
        ("fit data --save .", "that is a folder"),
        ("fit data --labels -", "needs a file"),
    ],
)
def test_outputs_are_checked_before_the_run(arguments, message):
    assert message in refusal(*arguments.split())


def test_links_and_permissions_survive():
    Path(write("real", "old")).chmod(0o600)
    Path("link").symlink_to("real")
    write_atomically("link", "new")
    assert (Path("real").read_text(), Path("real").stat().st_mode & 0o777) == ("new", 0o600)
