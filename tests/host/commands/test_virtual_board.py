"""The unmodified serial back end, on a pseudo-terminal with a simulated iCEBreaker behind it."""

import signal
from pathlib import Path

import pytest

from art1.boards.client.frames import frame
from art1.boards.client.serial_backend import SerialBackend
from art1.boards.presets import PRESET_BAUD
from art1.golden.bits import to_strings
from art1.golden.errors import ToolError
from art1.golden.parameters import Rule
from art1.host.data.reader import read_data
from art1.rtl.link.protocol import Kind
from support.command import output, refusal, result, run
from support.datasets import FRUIT, write
from support.link import clustered, virtual_board

ICEBREAKER = "--preset", "icebreaker", "--baud", str(PRESET_BAUD)


@pytest.fixture(scope="module")
def board():
    with virtual_board(*ICEBREAKER) as running:
        yield running


@pytest.fixture
def port(board):
    """Of a board with no prototypes."""
    _, port = board
    with SerialBackend(port, 1, Rule()) as device:
        device.clear()
    return port


@pytest.fixture(scope="module")
def digits():
    return read_data("sample:digits").patterns


def test_digits(port):
    learned = result("cosim", "sample:digits", "--backend", f"serial:{port}")
    assert (learned["mismatches"], len(learned["prototypes"])) == (0, 191)
    assert [epoch["changes"] > 0 for epoch in learned["epochs"]] == [True, False]


@pytest.mark.parametrize("uncommitted", ["hagan", "lippmann"])
def test_narrower_data_gets_the_answers_of_its_own_width(port, uncommitted):
    patterns = to_strings(clustered(0, 60, 21))
    options = "--uncommitted", uncommitted, "--vigilance", 0.3, "--epochs", 1
    write("narrow", "\n".join(patterns))
    learned = result("cosim", "narrow", *options, "--backend", f"serial:{port}")
    assert learned["mismatches"] == 0
    write("padded", "\n".join(bits.ljust(128, "0") for bits in patterns))
    assert (
        learned["epochs"][0]["labels"] != result("fit", "padded", *options)["epochs"][0]["labels"]
    )


def test_a_model_is_saved_from_the_board_and_restored_to_it(port):
    serial, table = ("--backend", f"serial:{port}"), (write("fruit.csv", FRUIT), "--label", "kind")
    output("fit", *table, "--save", "board.json", *serial)
    output("fit", *table, "--save", "golden.json")
    assert Path("board.json").read_text() == Path("golden.json").read_text()
    output("fit", write("other", "101\n"), *serial)
    labels = output("predict", "board.json", "fruit.csv", *serial)
    assert labels == output("predict", "golden.json", "fruit.csv")


MONDAY = "colour,size\nred,small\nred,small\ngreen,big\ngreen,big\nblue,big\n"
TUESDAY = "colour,size\namber,big\namber,big\ngreen,big\nred,small\n"


def test_resuming_a_table_equals_going_on_from_its_model(port):
    serial = "--backend", f"serial:{port}"
    output("fit", write("monday", MONDAY), "--vigilance", 0.9, "--save", "m.json", *serial)
    resumed = result("fit", write("tuesday", TUESDAY), "--resume", "--save", "r.json", *serial)
    assert (resumed["epochs"][0]["labels"], resumed["vigilance"]) == ([3, 3, 1, 0], "9/10")
    output("fit", "tuesday", "--model", "m.json", "--save", "m.json")
    assert Path("r.json").read_text() == Path("m.json").read_text()


def test_a_backup_has_the_encoding_and_the_rule_of_its_own_run(port):
    serial = "--backend", f"serial:{port}"
    output("fit", write("monday", MONDAY), "--vigilance", 0.9, "--save", "m.json", *serial)
    output("fit", write("fruit.csv", FRUIT), *serial)
    [backup] = Path().glob("art1/boards/*.json")
    assert backup.read_text() == Path("m.json").read_text()


def test_pieces_equal_one_run_with_classes_marks_and_hand(digits):
    rows = [f"{bits},{row % 3}\n" for row, bits in enumerate(to_strings(digits[:60, 18:24]))]
    options = ["--classify", "--label", 2, "--no-complement", "--vigilance", 0.6, "--replace"]
    output(
        "fit", write("whole", "".join(rows)), *options, "--categories", 4, "--save", "whole.json"
    )
    core = "--inputs 8 --categories 4 --lanes 1 --classes 3 --replacement"
    with virtual_board(*ICEBREAKER, *core.split()) as (_, port):
        serial = "--backend", f"serial:{port}"
        first, second, third = (write(f"{n}", "".join(rows[n : n + 20])) for n in (0, 20, 40))
        output("cosim", first, *options, "--categories", 4, "--save", "m.json", *serial)
        output("fit", write("other", "101\n"), *serial)
        output("cosim", second, "--model", "m.json", "--save", "m.json", *serial)
        assert output("predict", "m.json", third, *serial) == output("predict", "m.json", third)
        output("cosim", third, "--resume", "--save", "m.json", *serial)
    assert Path("m.json").read_text() == Path("whole.json").read_text()


def test_a_feature_that_the_board_lacks_is_refused(port):
    fit = "fit", write("fruit.csv", FRUIT), "--label", "kind", "--backend", f"serial:{port}"
    assert "built without classes" in refusal(*fit, "--classify")
    assert "built without replacement" in refusal(*fit, "--replace")


def test_wider_data_and_another_L_are_refused(port):
    serial = "--backend", f"serial:{port}"
    assert "the core 128" in refusal("fit", write("wide", "1" * 129), *serial)
    assert "built with L = 2" in refusal("fit", write("data", "101"), "--L", 3, *serial)


def test_a_host_that_died_in_the_middle_of_a_frame_leaves_the_prototypes_whole(port, digits):
    with SerialBackend(port, 128, Rule()) as device:
        device.present(digits[:30])
        learned = device.read_prototypes()
    with Path(port).open("wb", buffering=0) as line:
        line.write(frame(bytes([Kind.REQUESTS, 0]) + bytes(range(100)))[:50])
    with SerialBackend(port, 128, Rule()) as device:
        assert device.read_prototypes().tolist() == learned.tolist()


def test_a_second_program_cannot_break_in(port):
    with SerialBackend(port, 1, Rule()):
        finished = run("fit", write("data", "101"), "--backend", f"serial:{port}")
    assert (finished.status, finished.out) == (3, "")
    assert "another program is using it" in finished.err


def learn_until(process, port, patterns, signal_number):
    """The board gets the signal at the first results."""
    with SerialBackend(port, 128, Rule()) as device:

        def interrupt(count):
            device.progress = None
            process.send_signal(signal_number)

        device.progress = interrupt
        device.present(patterns)
        device.read_prototypes()


def test_a_reset_in_the_middle_of_a_run_is_an_error(board, digits):
    """The run is short: a simulator takes so long to ignore a whole window that it seems dead."""
    with pytest.raises(ToolError, match="was reset during the run"):
        learn_until(*board, digits[:30], signal.SIGUSR1)


def test_a_board_that_is_unplugged_in_the_middle_of_a_run_is_an_error(digits):
    with virtual_board(*ICEBREAKER) as (process, port):
        with pytest.raises(ToolError, match="was it unplugged"):
            learn_until(process, port, digits, signal.SIGTERM)
        process.wait()
