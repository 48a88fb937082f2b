"""The host's driver against the board's RTL, over lines that misbehave. Time is simulated."""

import random
from collections import Counter

import pytest

from art1.boards.client.link_backend import LinkBackend
from art1.golden.errors import ToolError
from art1.golden.network import Network
from art1.golden.operations import Clear, Present, Read
from art1.golden.parameters import Rule
from art1.sim.board.simulated_line import SimulatedLine
from art1.sim.scoreboard import Lockstep
from support.link import BACK, KINDS, OUT, SMALL, Fault, FaultyLine, clustered

WIDTH, CATEGORIES = SMALL.parameters.inputs, SMALL.parameters.categories
RULE = Rule("0.6")
BATCHES, TRIALS = 4, 250


def learn_in_lockstep(line, seed):
    """Connect, learn in three frames and read all back. Any difference raises a Mismatch."""
    device = LinkBackend(line, WIDTH, RULE)
    patterns = clustered(seed, 9, WIDTH)
    presents = [Present(patterns[start : start + 3]) for start in (0, 3, 6)]
    Lockstep(device, RULE).execute([Clear(), *presents, *map(Read, range(CATEGORIES))])
    return device.session.recoveries


@pytest.mark.parametrize("batch", range(BATCHES))
def test_a_thousand_single_faults_change_no_label_and_no_prototype(board, batch):
    clean = SimulatedLine(board)
    assert learn_in_lockstep(clean, 0) == 0
    margin = 12  # another seed's frames may need fewer escapes
    traffic = {OUT: clean.bytes_sent - margin, BACK: clean.bytes_received - margin}

    line, recovered = SimulatedLine(board), Counter()
    for seed in range(batch * TRIALS, (batch + 1) * TRIALS):
        chance = random.Random(seed)
        direction, kind = (OUT, BACK)[seed % 2], KINDS[seed // 2 % len(KINDS)]
        length = chance.choice([1, 1, 2, chance.randrange(3, 60)])
        fault = Fault(direction, kind, chance.randrange(traffic[direction]), length)
        faulty = FaultyLine(line, [fault], seed)
        recovered[direction, kind] += learn_in_lockstep(faulty, seed)
        assert faulty.struck == [fault]
    assert len(+recovered) == 2 * len(KINDS)


@pytest.mark.parametrize("seed", range(3))
def test_faults_that_strike_during_recovery_and_with_a_full_window(board, seed):
    chance = random.Random(seed)
    faults = [
        Fault(direction, chance.choice(KINDS), position, chance.choice([1, 1, 30]))
        for direction in (OUT, BACK)
        for position in chance.sample(range(100_000), 400)
    ]
    line = FaultyLine(SimulatedLine(board, delay=0.0005), faults, seed)
    device = LinkBackend(line, WIDTH, RULE)
    operations = [
        operation
        for round_ in range(14)
        for operation in (Clear(), *map(Present, clustered(round_, 8, WIDTH).reshape(4, 2, -1)))
    ]
    lockstep = Lockstep(device, RULE)
    lockstep.execute(operations)
    lockstep.read_prototypes()
    assert len(operations) > 4 * device.session.identity.window
    assert device.session.recoveries > 2


@pytest.mark.parametrize("direction", [OUT, BACK])
def test_whole_frames_repeated_are_applied_once(board, direction):
    faults = [Fault(direction, "repeated", position, 100) for position in range(100, 260, 9)]
    line = FaultyLine(SimulatedLine(board), faults)
    learn_in_lockstep(line, 1)
    assert len(line.struck) > 5


class Killed(Exception):
    pass


class DyingLine(FaultyLine):
    """The host is killed once `life` more bytes have gone out."""

    life = None

    def write(self, data):
        self.line.write(data[: self.life])
        if self.life is not None:
            self.life -= len(data)
            if self.life < 0:
                raise Killed


def test_after_a_host_is_killed_anywhere_the_next_finds_whole_frames_applied(board):
    frames = clustered(3, 12, WIDTH).reshape(4, 3, WIDTH)
    golden = Network(WIDTH, RULE, CATEGORIES)
    states = [golden.read_prototypes().tolist()]
    for patterns in frames:
        golden.present(patterns)
        states.append(golden.read_prototypes().tolist())

    line, found = SimulatedLine(board), []
    for life in range(0, 80, 2):
        victim = LinkBackend(dying := DyingLine(line, []), WIDTH, RULE)
        victim.clear()
        dying.life = life
        with pytest.raises(Killed):
            victim.execute(list(map(Present, frames)))
        found.append(states.index(LinkBackend(line, WIDTH, RULE).read_prototypes().tolist()))
    assert found == sorted(found)
    assert set(found) == {0, 1, 2, 3}


def test_a_new_host_is_not_given_the_results_of_a_window_that_the_last_one_left(board):
    line = SimulatedLine(board)
    victim = LinkBackend(dying := DyingLine(line, []), WIDTH, RULE)
    dying.life = 3000
    with pytest.raises(Killed):
        victim.present(clustered(0, 2000, WIDTH))
    learn_in_lockstep(line, 5)


def test_a_back_end_that_was_interrupted_refuses_to_go_on(board):
    device = LinkBackend(dying := DyingLine(SimulatedLine(board), []), WIDTH, RULE)
    dying.life = 5
    with pytest.raises(Killed):
        device.present(clustered(0, 5, WIDTH))
    dying.life = None
    with pytest.raises(ToolError, match="connect again"):
        device.read_prototypes()


@pytest.mark.parametrize("answered", [1, 100, 290])
def test_a_reset_during_a_run_is_an_error_within_a_second(board, answered):
    line, times = SimulatedLine(board), []
    device = LinkBackend(line, WIDTH, RULE)

    def reset_once(count):
        if count >= answered and not times:
            times.append(line.now())
            board.reset()

    device.progress = reset_once
    with pytest.raises(ToolError, match="was reset during the run"):
        device.present(clustered(0, 500, WIDTH))
    assert line.now() - times[0] < 1


def test_a_reset_between_runs_is_noticed_though_the_sequence_number_fits(board):
    device = LinkBackend(SimulatedLine(board), WIDTH, RULE)
    device.execute([Clear()] * 255)  # with the CONFIGURE, back at 0, where a reset puts the board
    board.reset()
    with pytest.raises(ToolError, match="was reset"):
        device.present(clustered(0, 1, WIDTH))


@pytest.mark.parametrize("direction", [OUT, BACK])
def test_a_line_that_goes_dead_is_an_error_within_seconds(board, direction):
    line = FaultyLine(SimulatedLine(board), [Fault(direction, "dropped", 400, 10**9)])
    device = LinkBackend(line, WIDTH, RULE)
    with pytest.raises(ToolError, match="no answer from the board"):
        device.present(clustered(0, 500, WIDTH))
    assert line.now() < 5


def test_a_line_too_noisy_for_any_long_frame_is_an_error(board):
    class Choked(FaultyLine):
        def write(self, data):
            self.line.write(data if len(data) < 40 else b"")

    device = LinkBackend(Choked(SimulatedLine(board), []), WIDTH, RULE)
    with pytest.raises(ToolError, match="no results get through"):
        device.present(clustered(0, 50, WIDTH))
