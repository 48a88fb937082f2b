"""The back end on a clean line, in simulated time."""

from fractions import Fraction

import numpy as np
import pytest

from art1.boards.client.frames import FLAG_BYTE, FrameReader, frame
from art1.boards.client.link_backend import LinkBackend
from art1.boards.presets import Preset
from art1.golden.bits import from_strings
from art1.golden.errors import InputError, ToolError
from art1.golden.operations import Clear, Present, Read, Status, Write
from art1.golden.parameters import Rule
from art1.golden.state import State
from art1.rtl.link.protocol import Kind
from art1.rtl.parameters import CoreParameters, Preload
from art1.sim.board.simulated_board import SimulatedBoard
from art1.sim.board.simulated_line import SimulatedLine
from art1.sim.lockstep.sequences import Reset
from art1.sim.scoreboard import Lockstep
from art1.sim.stimulus import Stimulus
from support.link import SMALL, FaultyLine, clustered

WIDTH = SMALL.parameters.inputs


def connect(board, width=WIDTH, rule=None):
    return LinkBackend(SimulatedLine(board), width, rule or Rule())


def test_the_board_identifies_itself(board):
    device = connect(board)
    identity = device.session.identity
    assert (device.parameters.inputs, device.capacity, device.parameters.L) == (20, 6, 2)
    assert (identity.window, identity.frame_bytes, identity.opcodes) == (15, 256, 0b111111)


@pytest.mark.parametrize("width", [WIDTH, 9, 1])
def test_every_operation_equals_the_golden_model_at_any_width(board, width):
    operations = Stimulus(SMALL.parameters, width, seed=width).operations(400)
    lockstep = Lockstep(connect(board, width), Rule())
    lockstep.execute([operation for operation in operations if not isinstance(operation, Reset)])
    assert len(lockstep.present(np.zeros((0, width), np.bool_))) == 0
    assert lockstep.device.session.recoveries == 0


def test_patterns_made_of_flags_and_escapes_get_through_both_ways(board):
    rows = np.array([[0x7E, 0x7D, 0x0E], [0x7D, 0x5E, 0x0D], [0x7E, 0x7E, 0x00]], np.uint8)
    prototypes = np.unpackbits(rows, axis=1, count=WIDTH, bitorder="little") == 1
    device = connect(board)
    device.write_prototypes(prototypes)
    assert np.array_equal(device.read_prototypes(), prototypes)


def test_connecting_keeps_the_prototypes(board):
    first = connect(board)
    first.present(clustered(0, 10, WIDTH))
    prototypes = first.read_prototypes()
    assert len(prototypes) > 1
    assert np.array_equal(connect(board).read_prototypes(), prototypes)


@pytest.mark.parametrize(
    ("width", "rule", "message"),
    [
        (21, Rule(), "the data has 21 bits a pattern, and the core 20"),
        (20, Rule(L="3/2"), "built with L = 2, not 3/2"),
        (20, Rule(categories=7), "holds 6 categories, not 7"),
        (20, Rule(replace=True), "built without replacement"),
    ],
)
def test_what_the_bitstream_cannot_serve_is_refused(board, width, rule, message):
    with pytest.raises(InputError, match=message):
        connect(board, width, rule)


def test_a_class_is_refused_by_a_board_that_has_none(board):
    with pytest.raises(InputError, match="built without classes"):
        connect(board).present(clustered(0, 2, WIDTH), classes=np.array([0, 1]))


def test_records_that_are_too_short_get_no_results_and_teach_nothing(board):
    device = connect(board)
    learn = bytes([0x30, 0])
    too_short = bytes([3, 0, 1, 0]) + learn + bytes([1, 2, 4])
    with_a_class = bytes([1, 1, 1, 0]) + learn + bytes([1])
    assert list(device.session.exchange([too_short, with_a_class])) == [b"", b""]
    assert len(device.read_prototypes()) == 0


def test_bad_input_late_in_a_run_leaves_the_board_as_it_was(board):
    device = connect(board)
    with pytest.raises(InputError):
        device.execute([Present(clustered(0, 3, WIDTH)), Present(clustered(0, 3, 5))])
    assert len(device.read_prototypes()) == 0


def test_another_version_of_the_protocol_is_refused(board):
    class Older(FaultyLine):
        reader = FrameReader()

        def read(self, *, wait):
            replies = self.reader.feed(self.line.read(wait=wait))
            return b"".join(FLAG_BYTE + frame(bytes([reply[0], 1])) for reply in replies)

    with pytest.raises(ToolError, match="version 1 of the link, and this program version 2"):
        LinkBackend(Older(SimulatedLine(board), []), WIDTH, Rule())


def test_frames_that_are_too_long_or_of_no_known_kind_are_dropped(board):
    line = SimulatedLine(board)
    LinkBackend(line, WIDTH, Rule()).present(clustered(0, 1, WIDTH))
    clear = bytes([1, 0, 0, 0, 2, 0])  # one request, no data, and the opcode

    def survivors(content):
        line.write(frame(content))
        return len(LinkBackend(line, WIDTH, Rule()).read_prototypes())

    def numbered(kind, padding=0):
        expected = LinkBackend(line, WIDTH, Rule()).session._oldest
        return bytes([kind, expected]) + clear + bytes(padding)

    assert survivors(numbered(0x04)) == 1
    assert survivors(numbered(Kind.REQUESTS, padding=245)) == 1
    assert survivors(numbered(Kind.REQUESTS)) == 0


def test_the_lights_show_activity_a_new_category_and_full(board):
    def lit():
        return {name for name in ("activity", "new_category", "full") if board.lights[name]}

    assert lit() == set()
    device = connect(board, 2, Rule(1, categories=1))
    assert lit() == {"activity"}
    assert device.present(from_strings(["10"]))["status"] == Status.NEW
    assert lit() == {"activity", "new_category"}
    assert device.present(from_strings(["01"]))["status"] == Status.FULL
    device.read_prototypes()
    assert lit() == {"activity", "new_category", "full"}
    device.clear()
    assert "full" not in lit()


def test_a_wide_ecp5_board_with_another_L_starts_with_its_model_and_has_every_feature():
    """Its frames are over 256 bytes and its classes over 255, so both take two bytes."""
    rule, patterns = Rule("0.7", Fraction(7, 4)), clustered(0, 6, 2050)
    parameters = CoreParameters(2050, 3, rule.L, lanes=1, word=64, classes=300, replacement=True)
    state = State(patterns[:2], np.array([299, -1]), np.array([False, True]), hand=1)
    with SimulatedBoard(Preset("ulx3s-12f", parameters, 33), Preload(state, rule)) as board:
        device = connect(board, 2050, rule)
        assert device.session.identity.frame_bytes == 512
        assert (device.parameters.classes, device.parameters.replacement) == (300, True)
        assert device.read_state() == state
        taught = Present(patterns, classes=np.array([0, 299, -1, 256, 0, 7]))
        operations = [Clear(), Write(0, patterns[5]), Present(patterns), taught, Read(1)]
        Lockstep(device, rule).execute(operations)

        learned = device.read_state()
        board.reset()
        assert LinkBackend(SimulatedLine(board)).read_state() == learned

        narrow = Lockstep(connect(board, 6, rule), rule)
        operations = Stimulus(parameters, 6, seed=1).operations(150)
        narrow.execute([Clear(), *(each for each in operations if not isinstance(each, Reset))])
