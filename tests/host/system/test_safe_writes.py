import resource
import subprocess
import sys
from pathlib import Path

import pytest

from art1.host.system.safe_writes import reserved, write_atomically
from support.command import output, refusal, result, run
from support.datasets import BITS, write

ART1 = Path(sys.executable).with_name("art1")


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
        [ART1, "fit", "sample:digits", "--save", "m.json"],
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
        ("cosim data --waves -", "needs a file"),
        ("fit data --labels - --save -", "cannot both go to standard output"),
        ("fit data --labels - --json", "cannot both go to standard output"),
        ("fit missing --save /proc/m.json", "cannot be written"),
    ],
)
def test_outputs_are_checked_before_the_run(arguments, message):
    assert message in refusal(*arguments.split())


def test_links_and_permissions_survive():
    Path(write("real", "old")).chmod(0o600)
    Path("link").symlink_to("real")
    write_atomically("link", "new")
    assert (Path("real").read_text(), Path("real").stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.usefixtures("earlier")
def test_a_read_only_model_is_not_replaced():
    Path("m.json").chmod(0o444)
    assert "read-only" in refusal("fit", "sample:digits", "--save", "m.json")
    with pytest.raises(PermissionError):
        write_atomically("m.json", "new")


@pytest.mark.usefixtures("earlier")
def test_two_runs_cannot_save_one_model():
    with reserved(Path("m.json").resolve()):
        line = refusal("fit", "data", "--model", "m.json", "--save", "m.json")
        assert "another run is going to save m.json" in line
        output("predict", "m.json", "data")
    output("fit", "data", "--model", "m.json", "--save", "m.json")


@pytest.mark.parametrize("target", ["/dev/stdout >>", "/dev/fd/3 3>>", "log >>"])
def test_a_log_behind_a_stream_is_appended_to(target):
    write("log", "earlier\n")
    command = f"'{ART1}' fit {write('data', '10')} --labels {target} log"
    subprocess.run(command, shell=True, check=True, capture_output=True)
    assert Path("log").read_text() == "earlier\nline,label,status\n1,0,MATCHED\n"


def test_a_dash_is_standard_output_and_the_summary_makes_way():
    finished = run("fit", write("data", "10"), "--save", "-")
    assert "1 category" in finished.err
    assert result("show", write("m.json", finished.out))["prototypes"] == ["10"]


def test_a_name_that_is_not_unicode_is_spelled_out():
    write_atomically("page", "caf\udce9")
    assert Path("page").read_text() == r"caf\udce9"
