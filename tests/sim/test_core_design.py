import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from art1 import golden, rtl, sim
from art1.golden.errors import InputError
from art1.rtl.parameters import CoreParameters
from art1.sim.core_design import core_design

TINY = CoreParameters(2, 1)


def test_a_cached_core_is_not_elaborated_again(monkeypatch):
    first = core_design("textbook", TINY)
    monkeypatch.delattr(subprocess, "run")
    assert core_design("textbook", TINY) == first


def test_an_edit_to_any_source_reaches_the_verilog(tmp_path):
    for package in golden, rtl, sim:
        shutil.copytree(Path(*package.__path__), tmp_path.joinpath(*package.__name__.split(".")))
    (tmp_path / "art1" / "__init__.py").touch()
    program = (
        "from art1.sim.core_design import *; from art1.rtl.parameters import *;"
        "print('art1_planted' in core_design('textbook', CoreParameters(2, 1)).verilog)"
    )

    def is_planted():
        return subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)

    assert is_planted() == "False\n"
    with (tmp_path / "art1" / "rtl" / "verilog.py").open("a") as source:
        source.write("to_verilog = lambda component, name: 'art1_planted'\n")
    assert is_planted() == "True\n"


def test_what_a_core_refuses_is_an_input_error():
    with pytest.raises(InputError, match="1024"):
        core_design("textbook", CoreParameters(4, 1025))
    with pytest.raises(InputError, match="pipelined or textbook"):
        core_design("systolic", TINY)
