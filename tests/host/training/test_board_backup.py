"""What becomes of the prototypes that a board holds. The golden model stands in for the board."""

from pathlib import Path

import numpy as np
import pytest

from art1.golden.backend import Backend
from art1.golden.bits import from_strings, to_strings
from art1.golden.network import Network
from art1.rtl.parameters import CoreParameters
from support.command import output, refusal, result, run
from support.datasets import BITS, FRUIT, write

SERIAL = "--backend", "serial:board"


@pytest.fixture
def board(monkeypatch):
    class Board(Backend):
        parameters, capacity = CoreParameters(8, 4), 4
        memory, baud, rates_asked = np.zeros((0, 8), bool), 9600, []

        def __init__(self, port, width, rule, baud):
            width = width or 8
            self.rates_asked.append(baud)
            self.inputs, self.network = width, Network(width, rule, 4)
            self.network.write_prototypes(Board.memory[:, :width])

        def execute(self, operations):
            before = self.network.read_prototypes()
            answers = self.network.execute(operations)
            if not np.array_equal(before, after := self.network.read_prototypes()):
                Board.memory = np.pad(after, [(0, 0), (0, 8 - self.inputs)])
            return answers

    monkeypatch.setattr("art1.host.training.board_backup.SerialBackend", Board)
    return Board


def backups():
    return list(Path().glob("art1/boards/*.json"))


@pytest.mark.parametrize("held", [["101010", "010101"], ["10101011"]])
@pytest.mark.parametrize("command", ["fit data", "cosim data", "predict m.json data"])
def test_what_the_board_held_is_saved_whole(board, command, held):
    output("fit", write("data", BITS), "--save", "m.json")
    board.memory = from_strings([bits.ljust(8, "0") for bits in held])
    finished = run(*command.split(), *SERIAL)
    [backup] = backups()
    assert (finished.status, str(backup) in finished.err) == (0, True)
    assert result("show", backup)["prototypes"] == held
    assert [bits[:6] for bits in to_strings(board.memory)] == result("show", "m.json")["prototypes"]


def test_nothing_is_saved_where_nothing_would_be_lost(board):
    output("fit", write("data", BITS), "--save", "m.json", *SERIAL)
    output("predict", "m.json", "data", *SERIAL)
    assert backups() == []


@pytest.mark.parametrize(("options", "first"), [((), None), (("--baud", 9600), 9600)])
def test_the_baud_rate_is_searched_for_once_at_most(board, options, first):
    output("fit", write("data", BITS), *SERIAL, *options)
    assert board.rates_asked == [first, 9600]


def test_resume_goes_on_from_the_board(board):
    output("fit", write("first", BITS[:21]), "--epochs", 1, *SERIAL)
    resumed = result("cosim", write("second", BITS[21:]), "--epochs", 1, "--resume", *SERIAL)
    assert resumed["prototypes"] == result("fit", write("data", BITS), "--epochs", 1)["prototypes"]


def test_a_refused_run_leaves_the_board_as_it_was(board):
    board.memory = from_strings(["10101011"])
    output("fit", write("data", BITS), "--vigilance", 1, "--save", "large.json")
    assert "wider than this data's 6 bits" in refusal("fit", "data", "--resume", *SERIAL)
    assert run("predict", "large.json", "data", *SERIAL).status == 2
    assert to_strings(board.memory) == ["10101011"]


def test_resuming_without_a_record_needs_bits_and_a_vigilance(board):
    board.memory = from_strings(["10100000"])
    assert "no record" in refusal(
        "fit", write("fruit", FRUIT), "--resume", "--vigilance", 1, *SERIAL
    )
    assert "or --vigilance" in refusal("fit", write("data", "0101"), "--resume", *SERIAL)
    resumed = result("fit", "data", "--resume", "--vigilance", 1, *SERIAL)
    assert resumed["prototypes"] == ["1010", "0101"]


def test_a_record_counts_only_while_the_board_still_holds_it(board):
    output("fit", write("colours", "red\nblue\nred\nblue\n"), *SERIAL)
    board.memory = from_strings(["11000000"])
    assert "no record" in refusal("fit", "colours", "--resume", *SERIAL)


def test_a_recipe_fills_no_more_than_a_small_board_holds(board):
    found = result("fit", write("data", BITS), "--detect", "--no-complement", *SERIAL)
    assert "fits in 4 categories" in found["notes"][0]
    assert found["epochs"][0]["statuses"]["FULL"] == 0
