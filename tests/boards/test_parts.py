"""Every board that `--board` offers, short of running the tools."""

import subprocess

import pytest

from art1.boards.parts import boards, find_platform, part_of
from art1.boards.presets import PRESETS, STANDARD_BAUD, Preset
from art1.boards.programmer import program
from art1.boards.synthesis import NAME
from art1.boards.top import Top
from art1.golden.errors import ToolError
from art1.rtl.parameters import CoreParameters


def test_both_families_and_the_presets_boards_are_offered():
    assert {"blackice", "versa-ecp5", *(p.board for p in PRESETS.values())} <= set(boards())
    assert "orangecrab-r0-2" not in boards()  # it has no UART


@pytest.mark.parametrize("board", boards())
def test_the_top_level_gets_its_pins_and_a_clock(board):
    platform = find_platform(board)
    most_mhz = part_of(platform).easy_clock_mhz
    top = Top(Preset(board, CoreParameters(1, 1), most_mhz, core="textbook", baud=STANDARD_BAUD))
    files = platform.prepare(top, NAME, emit_src=False).files
    pins = files.get(f"{NAME}.pcf") or files[f"{NAME}.lpf"]
    assert all(name in pins for name in (platform.default_clk, "uart_0__rx", "uart_0__tx"))
    assert 12 <= top.system.clock.output_mhz <= most_mhz


@pytest.mark.parametrize("board", boards())
def test_a_missing_programmer_is_named(board, tmp_path, monkeypatch):
    def missing(command):
        raise FileNotFoundError(2, "No such file or directory", command[0])

    monkeypatch.setattr(subprocess, "check_call", missing)
    for suffix in ".bin", ".bit", ".svf", "-openocd.cfg":
        (tmp_path / f"{NAME}{suffix}").touch()
    with pytest.raises(ToolError, match=r"to program this board, install \w+"):
        program(board, tmp_path / f"{NAME}.bit")
