"""The whole board at its RGMII pins, on a clean network and in simulated time."""

from dataclasses import replace
from importlib.metadata import PackageNotFoundError

import numpy as np
import pytest
from scapy.layers.inet import ICMP, IP, UDP
from scapy.layers.l2 import ARP, Ether

from art1.boards.client.frames import checked
from art1.boards.client.link_backend import LinkBackend
from art1.boards.ethernet.stack import stack_verilog
from art1.golden.errors import ToolError
from art1.golden.parameters import Rule
from art1.rtl.link.protocol import UDP_PORT, Kind
from art1.rtl.parameters import CoreParameters
from art1.sim.board.ethernet_board import EthernetBoard
from art1.sim.board.packets import PREAMBLE, datagram_in, frame_of, on_wire
from art1.sim.board.simulated_network import SimulatedDatagramLine, SimulatedNetwork
from art1.sim.lockstep.sequences import Reset
from art1.sim.scoreboard import Lockstep
from art1.sim.stimulus import Stimulus
from support.ethernet import SMALL_ETHERNET, FaultyNetwork
from support.link import BACK, clustered

CORE = SMALL_ETHERNET.parameters
BOARD_IP, BOARD_MAC = "192.168.177.2", "02:a1:c0:a8:b1:02"
HOST_IP, HOST_MAC = "127.0.0.1", "02:00:7f:00:00:01"
LEARN, READ = bytes([0x30, 0, 0, 0]), bytes([0x03, 0, 0, 0])


def connect(board, width=CORE.inputs, delay=0.0):
    return LinkBackend(SimulatedDatagramLine(SimulatedNetwork(board, delay)), width, Rule())


def answers(board, packet):
    """The frames that the board sends for one from scapy, which never sees a real network."""
    network = FaultyNetwork(board)
    network.transmit(on_wire(bytes(Ether(src=HOST_MAC, dst=BOARD_MAC) / packet)))
    while not network.at_rest:
        network.advance()
    return [Ether(checked(wire.removeprefix(PREAMBLE))) for wire in network.frames[BACK]]


def test_the_board_identifies_itself(board):
    device = connect(board)
    assert (device.session.identity.window, device.session.identity.frame_bytes) == (22, 1472)
    assert (device.parameters.classes, device.parameters.replacement) == (255, True)


@pytest.mark.parametrize("width", [CORE.inputs, 64, 33, 1])
def test_every_operation_equals_the_golden_model_at_any_width(board, width):
    operations = Stimulus(CORE, width, seed=width).operations(400)
    lockstep = Lockstep(connect(board, width), Rule())
    lockstep.execute([operation for operation in operations if not isinstance(operation, Reset)])
    assert len(lockstep.present(np.zeros((0, width), np.bool_))) == 0
    assert lockstep.device.session.recoveries == 0


@pytest.mark.bitstream
@pytest.mark.parametrize(
    "core",
    [
        CoreParameters(1, 1),
        CoreParameters(1100, 4096, lanes=1, word=1100, classes=4095, replacement=True),
    ],
    ids=["tiny results and no classes", "two control words and three-word results"],
)
def test_cores_of_other_shapes(core):
    operations = Stimulus(replace(core, categories=min(core.categories, 6)), core.inputs, seed=0)
    with EthernetBoard(replace(SMALL_ETHERNET, parameters=core)) as board:
        lockstep = Lockstep(connect(board, core.inputs), Rule())
        lockstep.execute(
            [each for each in operations.operations(200) if not isinstance(each, Reset)]
        )
        assert lockstep.device.session.recoveries == 0


def test_a_window_of_the_longest_frames_waits_for_a_slow_core(board):
    lockstep = Lockstep(connect(board), Rule())
    lockstep.present(clustered(0, 3500, CORE.inputs))
    assert lockstep.device.session.recoveries == 0
    assert (board.lights.activity, board.lights.new_category) == (1, 1)


@pytest.mark.parametrize(
    ("count", "taught", "size", "control", "words"),
    [
        (0, 0, 12, LEARN, 0),
        (2, 0, 12, LEARN, 5),
        (2, 0, 12, LEARN, 7),
        (2, 0, 4, LEARN, 2),  # shorter than a result
        (1, 0, 16, LEARN, 4),  # longer than a pattern
        (1, 1, 20, LEARN, 5),
        (1, 0, 12 + 256, LEARN, 3),
        (2, 0, 10, LEARN, 4),
        (1, 2, 12, LEARN, 3),
        (2, 0, 8, READ, 4),
        (129, 0, 8, LEARN, 258),  # more results than a slot holds
    ],
)
def test_a_malformed_frame_gets_no_results_and_teaches_nothing(
    board, count, taught, size, control, words
):
    def frame(count, taught, size, control, words):
        header = bytes([count, taught]) + size.to_bytes(2, "little") + control
        return header + bytes([1, 0, 0, 0]) * words

    device = connect(board)
    assert list(device.session.exchange([frame(count, taught, size, control, words)])) == [b""]
    assert len(device.read_prototypes()) == 0
    [results] = device.session.exchange([frame(2, 0, 12, LEARN, 6)])
    assert len(results) == 2 * 8


def test_datagrams_of_any_other_size_or_kind_change_nothing(board):
    device = connect(board)
    line, number = device._line, device.session._oldest.to_bytes(3, "little")
    learn = number + bytes([1, 0, 4, 0]) + LEARN + bytes([1, 0, 0, 0])
    for size in range(24):
        line.write(bytes(size))
    for content in b"\x03" + learn[:7], b"\x03" + learn + b"\0", b"\x06" + learn, b"":
        line.send(content)
    line.send(b"\x03" + learn + bytes(1452))
    assert len(device.read_prototypes()) == 0
    assert device.session.recoveries == 0


def test_the_board_answers_arp_and_ping(board):
    [reply] = answers(board, ARP(hwsrc=HOST_MAC, psrc=HOST_IP, pdst=BOARD_IP))
    assert (reply[ARP].op, reply[ARP].hwsrc, reply.dst) == (2, BOARD_MAC, HOST_MAC)
    connect(board)  # a ping's reply waits for ARP too, and `busy` does not show that
    *_, reply = answers(board, IP(src=HOST_IP, dst=BOARD_IP) / ICMP(seq=7) / bytes(range(56)))
    assert (reply[ICMP].type, reply[ICMP].seq, reply.load) == (0, 7, bytes(range(56)))


def test_only_the_boards_own_address_and_port_are_served(board):
    (line := SimulatedDatagramLine(network := FaultyNetwork(board))).write = (sent := []).append
    line.send(bytes([Kind.HELLO, *bytes(7)]))

    def hello(ip, port):
        return IP(src=HOST_IP, dst=ip, id=0) / UDP(sport=50000, dport=port, chksum=0) / sent[0]

    assert answers(board, hello("192.168.177.3", UDP_PORT)) == []
    assert answers(board, hello(BOARD_IP, UDP_PORT + 1)) == []
    *_, reply = answers(board, hello(BOARD_IP, UDP_PORT))
    assert (reply[UDP].sport, reply[UDP].dport, reply.load[4]) == (UDP_PORT, 50000, Kind.STATUS)

    # The simulated hosts write and read frames as scapy does.
    ours = frame_of(sent[0], line.address, network.board.ip, network.board.mac)
    assert ours == on_wire(bytes(Ether(src=HOST_MAC, dst=BOARD_MAC) / hello(BOARD_IP, UDP_PORT)))
    assert datagram_in(on_wire(bytes(reply))) == (line.address, reply.load)


def test_without_liteeth_the_error_names_the_extra(monkeypatch):
    def missing(package):
        raise PackageNotFoundError(package)

    monkeypatch.setattr("art1.boards.ethernet.stack.version", missing)
    with pytest.raises(ToolError, match=r"pip install '\.\[ethernet\]'"):
        stack_verilog(SMALL_ETHERNET.ethernet)
