"""The host's driver against the whole board at its RGMII pins, on a network that misbehaves."""

import random
from collections import Counter

import pytest

from art1.boards.client.link_backend import LinkBackend
from art1.boards.client.session import BusyBoard
from art1.golden.errors import ToolError
from art1.golden.operations import Clear, Present, Read
from art1.golden.parameters import Rule
from art1.rtl.link.protocol import Kind
from art1.sim.board.packets import arp_reply, datagram_in
from art1.sim.board.simulated_network import SimulatedDatagramLine, SimulatedNetwork
from art1.sim.scoreboard import Lockstep
from support.ethernet import (
    KINDS,
    KINDS_OUT,
    OTHER_HOST,
    OTHER_PROGRAM,
    Fault,
    FaultyNetwork,
    payload_of,
)
from support.link import BACK, OUT, clustered

WIDTH, CATEGORIES, RULE = 70, 6, Rule("0.6")
RUNS, FAULTS_A_RUN = 250, 4


def connect(network, *address):
    return LinkBackend(SimulatedDatagramLine(network, *address), WIDTH, RULE)


def settle(network):
    while not network.at_rest:
        network.advance()


def learn_in_lockstep(network, seed):
    """Connect, learn in three frames and read all back. Any difference raises a Mismatch."""
    with connect(network) as device:
        presents = map(Present, clustered(seed, 9, WIDTH).reshape(3, 3, WIDTH))
        Lockstep(device, RULE).execute([Clear(), *presents, *map(Read, range(CATEGORIES))])
    settle(network)
    return device.session.recoveries


def test_a_thousand_faults_change_no_label_and_no_prototype(board):
    learn_in_lockstep(SimulatedNetwork(board), 0)  # the board now knows the host's MAC address
    clean = FaultyNetwork(board)
    assert learn_in_lockstep(clean, 0) == 0
    places = [(way, k) for way in (OUT, BACK) for k in range(len(clean.frames[way]))]

    struck, recoveries, earlier = Counter(), 0, clean.frames[OUT]
    for seed in range(RUNS):
        chance = random.Random(seed)
        faults = [
            Fault(way, chance.choice(KINDS_OUT if way == OUT else KINDS), position)
            for way, position in chance.sample(places, FAULTS_A_RUN)
        ]
        network = FaultyNetwork(board, faults, seed, earlier)
        recoveries += learn_in_lockstep(network, seed)
        struck.update((fault.direction, fault.kind) for fault in network.struck)
        earlier = network.frames[OUT]
    assert struck.total() == RUNS * FAULTS_A_RUN
    assert len(struck) == len(KINDS_OUT) + len(KINDS)
    assert recoveries > RUNS


def test_faults_with_a_full_window(board):
    learn_in_lockstep(earlier := FaultyNetwork(board), 0)
    chance = random.Random(0)
    faults = [
        Fault(way, chance.choice(kinds), position)
        for way, kinds in ((OUT, KINDS_OUT), (BACK, KINDS))
        for position in chance.sample(range(2000), 60)
    ]
    network = FaultyNetwork(board, faults, 0, earlier.frames[OUT], delay=20e-6)
    lockstep = Lockstep(device := connect(network), RULE)
    for round_ in range(3):
        presents = map(Present, clustered(round_, 120, WIDTH).reshape(60, 2, WIDTH))
        lockstep.execute([Clear(), *presents])
        lockstep.read_prototypes()
    assert device.session.recoveries > 5


def test_a_datagram_that_is_256_frames_late_is_not_taken_for_a_new_one(board):
    lockstep = Lockstep(connect(network := FaultyNetwork(board)), RULE)
    lockstep.execute([Clear()])
    clear = network.frames[OUT][-1]
    lockstep.execute([Present(clustered(0, 5, WIDTH)), *[Read(0)] * 254])
    network.transmit(clear)
    assert len(lockstep.read_prototypes()) > 0


def test_a_late_sync_brings_no_flood_of_old_results(board):
    network = FaultyNetwork(board, [Fault(OUT, "lost", 3)])
    device = connect(network)
    [sync] = [wire for wire in network.frames[OUT] if payload_of(wire)[4:5] == bytes([Kind.SYNC])]
    device.execute([Read(0)] * 40)
    before = len(network.frames[BACK])
    network.transmit(sync)
    settle(network)
    assert len(network.frames[BACK]) == before + 1


def test_a_whole_earlier_run_played_again_changes_nothing_even_after_a_reset(board):
    learn_in_lockstep(earlier := FaultyNetwork(board), 0)
    network = SimulatedNetwork(board)
    for prepare in lambda: connect(network).close(), board.reset:
        with connect(network) as device:
            device.clear()
        settle(network)
        prepare()
        for wire in earlier.frames[OUT]:
            network.transmit(wire)
            settle(network)
        with connect(network) as device:
            assert len(device.read_prototypes()) == 0


@pytest.mark.parametrize("other", [OTHER_HOST, OTHER_PROGRAM])
def test_a_second_host_finds_the_board_busy_and_gets_no_results(board, other):
    network = FaultyNetwork(board)
    first = Lockstep(connect(network), RULE)

    class Interleaved(SimulatedDatagramLine):
        def write(self, datagram):
            super().write(datagram)
            first.present(clustered(len(network.frames[OUT]), 2, WIDTH))

    with pytest.raises(BusyBoard, match="busy with another host"):
        LinkBackend(Interleaved(network, other), WIDTH, RULE)
    assert network.now() < 2
    sent = filter(None, map(datagram_in, network.frames[BACK]))
    assert {datagram[4] for address, datagram in sent if address == other} == {Kind.STATUS}

    prototypes = first.read_prototypes()
    first.device.close()
    began = network.now()
    assert (connect(network, other).read_prototypes() == prototypes).all()
    assert network.now() - began < 0.1


def test_the_board_of_a_killed_host_is_free_in_seconds_and_that_host_cannot_go_on(board):
    killed = connect(network := SimulatedNetwork(board))
    second = Lockstep(connect(network, OTHER_HOST), RULE)
    assert 2 < network.now() < 3
    second.present(clustered(0, 5, WIDTH))
    with pytest.raises(ToolError, match="taken by another host"):
        killed.clear()
    assert len(second.read_prototypes()) > 0


@pytest.mark.parametrize("answered", [1, 30, 59])
def test_a_reset_during_a_run_is_an_error_though_the_greeting_comes_again(board, answered):
    device = connect(network := FaultyNetwork(board))
    greeting = list(network.frames[OUT])

    def reset(count):
        if count == answered:
            board.reset()
            for wire in greeting:
                network.transmit(wire)

    device.progress = reset
    with pytest.raises(ToolError, match="was reset during the run"):
        device.execute(list(map(Present, clustered(0, 100, WIDTH)[:, None])))


def test_a_damaged_arp_reply_is_not_believed(board):
    class Damaging(SimulatedNetwork):
        def deliver(self, wire):
            if reply := arp_reply(wire):
                self.transmit(reply[:33] + b"\xff" + reply[34:])  # in the sender's MAC address
            super().deliver(wire)

    assert learn_in_lockstep(Damaging(board), 0) == 0


def test_a_lost_arp_reply_is_asked_for_again(board):
    network = FaultyNetwork(board, [Fault(OUT, "lost", 1)])
    assert learn_in_lockstep(network, 0) == 0
    assert len(list(filter(arp_reply, network.frames[BACK]))) == 2


@pytest.mark.bitstream
def test_a_late_hello_from_a_host_that_has_gone_only_delays_a_run(board):
    class Deserted(SimulatedNetwork):
        def deliver(self, wire):
            if not (arp_reply(wire) and OTHER_HOST[0] in wire):
                super().deliver(wire)

    lockstep = Lockstep(connect(network := Deserted(board)), RULE)
    SimulatedDatagramLine(network, OTHER_HOST).send(bytes([Kind.HELLO, *bytes(7)]))
    lockstep.present(clustered(0, 200, WIDTH))
    assert 0.03 < network.now() < 0.05
