import os
import shlex
import subprocess
import sys
import time
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import psutil
import pytest

from art1.host.cli.main import main
from support.command import refusal


def test_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"art1 {version('art1')}\n"


def test_help_lists_the_commands_without_loading_them():
    script = (
        "import atexit, sys, art1.host.cli.main as c\n"
        "atexit.register(lambda: print(*sys.modules)); c.main(['--help'])"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"cosim", "explain", "argparse"} <= set(printed)
    assert "numpy" not in printed


def in_a_shell(command, **environment):
    """`art1` is the command, in a process of its own."""
    art1 = Path(sys.executable).with_name("art1")
    return subprocess.run(
        command.replace("art1", shlex.quote(str(art1))),
        shell=True,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        errors="replace",
    )


@pytest.mark.parametrize(
    ("redirection", "message"), [(">&-", "is closed"), (">/dev/full", "No space left")]
)
def test_output_that_cannot_be_written_is_one_line_of_error(redirection, message):
    finished = in_a_shell(f"echo 0110 | art1 fit - {redirection}")
    [line] = finished.stderr.splitlines()
    assert (finished.returncode, message in line) == (2, True)


def test_closed_input_is_empty_and_closed_errors_are_dropped():
    finished = in_a_shell("art1 fit - <&- 2>&-")
    assert (finished.returncode, finished.stdout) == (2, "")


def test_text_that_the_terminals_encoding_lacks_is_escaped():
    Path("pets.csv").write_text("size,kind\n1,猫\n9,狗\n", "utf-8")
    finished = in_a_shell("art1 fit pets.csv", PYTHONIOENCODING="cp1252")
    assert (finished.returncode, "\\u732b" in finished.stdout) == (0, True)
    in_a_shell("art1 fit pets.csv > out", LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    assert "猫" in Path("out").read_text("utf-8")


def test_running_out_of_memory_is_bad_input(monkeypatch):
    monkeypatch.setattr("art1.host.commands.fit.run", lambda _: bytearray(1 << 60))
    assert "out of memory" in refusal("fit", "sample:digits")


def test_no_command_needs_a_unix_module_to_start():
    script = """
import importlib, pkgutil, sys
import art1.host.commands as commands, filelock, multiprocessing, serial  # portable by themselves
sys.modules.update(dict.fromkeys(["fcntl", "pty", "termios", "tty"]))
for found in pkgutil.iter_modules(commands.__path__):
    importlib.import_module(f"{commands.__name__}.{found.name}")
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_sigterm_leaves_no_compiler_and_no_temporary_folder(tmp_path):
    for name in "tools", "scratch", "cache":
        (tmp_path / name).mkdir()
    compiler = tmp_path / "tools/iverilog"
    compiler.write_text('#!/bin/sh\n[ "$1" = -V ] && exec echo 13.0\nsleep 600 & wait\n')
    compiler.chmod(0o755)
    Path("data").write_text("0110\n")
    environment = os.environ | {
        "PATH": f"{compiler.parent}{os.pathsep}{os.environ['PATH']}",
        "TMPDIR": str(tmp_path / "scratch"),
        "ART1_BUILD_CACHE": str(tmp_path / "cache"),
    }
    command = ["cosim", "data", "--backend", "icarus", "--core", "textbook", "--categories", "1"]
    art1 = psutil.Popen([Path(sys.executable).with_name("art1"), *command], env=environment)
    sleepers = []
    while not sleepers:
        assert art1.poll() is None
        time.sleep(0.05)
        with suppress(psutil.NoSuchProcess):
            sleepers = [child for child in art1.children(True) if child.name() == "sleep"]
    art1.terminate()
    assert art1.wait(60) == 143
    with suppress(psutil.NoSuchProcess):
        assert sleepers[0].status() == psutil.STATUS_ZOMBIE
    assert list((tmp_path / "scratch").iterdir()) == []
