import subprocess
import sys
from importlib.metadata import version

import pytest

from art1.host.cli.main import main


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
