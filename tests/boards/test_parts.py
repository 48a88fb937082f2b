"""Every board that `--board` offers, short of running the tools."""

import re
import subprocess
from dataclasses import replace

import pytest

from art1.boards.platforms import boards, find_platform
from art1.boards.presets import PRESETS, STANDARD_BAUD, Preset
from art1.boards.programmer import program
from art1.boards.synthesis import NAME
from art1.boards.top import Top
from art1.golden.errors import InputError, ToolError
from art1.rtl.parameters import CoreParameters

BOARDS = [board for board in boards() if board != "upduino-v1"]  # which has no clock pin
OWN_BOARD = """
from amaranth.build import Clock, Pins, Resource
from amaranth.vendor import LatticeICE40Platform


class Mine(LatticeICE40Platform):
    device, package, default_clk = "iCE40UP5K", "SG48", "clk"
    resources = [Resource("clk", 0, Pins("20", dir="i"), Clock(16e6))]
    connectors = []
"""


def constraints(board, uart_pins=None):
    preset = Preset(board, CoreParameters(1, 1), core="textbook", baud=STANDARD_BAUD)
    top = Top(replace(preset, uart_pins=uart_pins))
    files = top.platform.prepare(top, NAME, emit_src=False).files
    return files.get(f"{NAME}.pcf") or files[f"{NAME}.lpf"], files[f"{NAME}.il"]


def test_both_families_and_boards_with_no_uart_are_offered():
    without = {"orangecrab-r0-2-25f", "upduino-v3", "fomu-pvt", "tinyfpga-bx"}
    assert {"versa-ecp5", *without, *(p.board for p in PRESETS.values())} <= set(BOARDS)


@pytest.mark.parametrize("board", BOARDS)
def test_the_top_level_gets_its_pins_and_a_clock(board):
    platform = find_platform(board)
    pins, _ = constraints(board, None if ("uart", 0) in platform.resources else ("Y1", "Y2"))
    assert all(name in pins for name in (platform.default_clk, "uart_0__rx", "uart_0__tx"))


def test_given_pins_replace_the_boards_uart_and_any_led_on_them():
    pins, _ = constraints("icebreaker", ("pmod_0:1", "11"))
    assert {"set_io uart_0__rx__io 4", "set_io uart_0__tx__io 11"} <= set(pins.splitlines())
    assert ("led_0" in pins, "led_1" in pins) == (False, True)


def test_a_users_own_platform_file(tmp_path):
    (file := tmp_path / "mine.py").write_text(OWN_BOARD)
    assert "set_io clk_0__io 20" in constraints(str(file), ("2", "3"))[0]
    with pytest.raises(ToolError, match="names no programmer"):
        program(str(file), tmp_path / f"{NAME}.bin")
    (empty := tmp_path / "empty.py").touch()
    with pytest.raises(InputError, match="it defines 0"):
        find_platform(str(empty))


def test_the_esp32_pin_of_a_ulx3s_is_pulled_up_and_never_driven():
    pins, circuit = constraints("ulx3s-12f")
    assert re.search(r'"esp32_0__gpio0__io" .*PULLMODE=UP', pins)
    assert set(re.findall(r"(\w+put|inout) \d+ +\\esp32_0__gpio0__io", circuit)) == {"input"}


@pytest.mark.parametrize("board", BOARDS)
def test_a_missing_programmer_is_named(board, tmp_path, monkeypatch):
    def missing(command):
        raise FileNotFoundError(2, "No such file or directory", command[0])

    monkeypatch.setattr(subprocess, "check_call", missing)
    for suffix in ".bin", ".bit", ".svf", "-openocd.cfg":
        (tmp_path / f"{NAME}{suffix}").touch()
    with pytest.raises(ToolError, match=r"to program this board, install \w+|names no programmer"):
        program(board, tmp_path / f"{NAME}.bit")
