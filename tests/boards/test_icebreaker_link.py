"""The link of the icebreaker preset as it is built, in simulated time."""

import re
from pathlib import Path

import pytest

from art1.boards.client.line import BITS_PER_BYTE
from art1.boards.client.link_backend import LinkBackend
from art1.boards.presets import PRESETS
from art1.golden.parameters import Rule
from art1.host.data.reader import read_data
from art1.sim.board.simulated_board import SimulatedBoard
from art1.sim.board.simulated_line import SimulatedLine
from art1.sim.scoreboard import Lockstep

MANUAL = Path(__file__).parents[2] / "docs" / "link.md"


@pytest.fixture
def board():
    with SimulatedBoard(PRESETS["icebreaker"]) as board:
        yield board


def test_digits_keep_the_line_full_of_patterns_though_usb_delays_it(board):
    digits, line = read_data("sample:digits").patterns, SimulatedLine(board, delay=0.002)
    lockstep = Lockstep(LinkBackend(line, 128, Rule()), Rule())
    began, sent_before = line.now(), line.bytes_sent
    lockstep.present(digits)
    seconds, sent = line.now() - began, line.bytes_sent - sent_before
    occupied, patterns = sent * BITS_PER_BYTE / line.baud / seconds, digits.size / 8 / sent
    print(f"{occupied:.1%} occupied, {patterns:.1%} patterns, {len(digits) / seconds:.0f} a second")
    assert line.bytes_received < sent
    assert 0.9 <= occupied <= 1
    assert patterns >= 0.8


def test_the_conversation_in_the_manual_is_the_boards_own(board):
    turns = re.findall(r"(?m)^(host|board) +((?:\s+[0-9a-f]{2}\b)+)", MANUAL.read_text())
    assert [speaker for speaker, _ in turns] == ["host", "board"] * 4
    for (_, question), (_, answer) in zip(turns[::2], turns[1::2], strict=True):
        received = board.run([*bytes.fromhex(question), *[None] * 100])
        assert bytes(byte for _, byte in received) == bytes.fromhex(answer)
