import numpy as np

from art1.golden.network import Network
from art1.golden.operations import Present, Status
from art1.golden.parameters import Rule
from art1.rtl.parameters import CoreParameters
from art1.sim.lockstep.replay import Replay
from art1.sim.lockstep.shrink import shrink

SIZE, RULE = CoreParameters(12, 8), Rule("0.7")
PATTERNS = np.random.default_rng(0).random((20_000, 12)) < 0.5


def failing_on(is_wrong):
    """A trial that fails at the first pattern whose result `is_wrong`."""

    def trial(replay):
        golden, done = Network(12, replay.rule, 8), 0
        for operation in replay.operations:
            [answer] = golden.execute([operation])
            if isinstance(operation, Present) and (wrong := is_wrong(answer)).any():
                return done + int(wrong.argmax()) + 1
            done += len(answer) if isinstance(operation, Present) else 1
        return None

    return trial


def shrunk(steps, trial, **options):
    replay = Replay(SIZE, 12, RULE, steps)
    result = shrink(replay, trial(replay), trial, **options)
    assert trial(result)
    return result


def test_only_what_the_failure_needs_is_left():
    trial = failing_on(lambda r: (r["status"] == Status.LEARNED) & (r["category"] == 2))
    steps = [[Present(PATTERNS[:5])], [Present(PATTERNS[5:2000])]]
    assert shrunk(steps, trial).requests == 4  # three categories, and one that learns


def test_a_late_failure_starts_from_written_prototypes():
    patterns = np.vstack([PATTERNS[PATTERNS.sum(axis=1) < 12], np.ones((1, 12), np.bool_)])
    trial = failing_on(lambda r: (r["status"] == Status.FULL) & (r["input_size"] == 12))
    assert shrunk([[Present(patterns)]], trial).requests == 9


def test_out_of_time_it_still_gives_a_failing_replay():
    trial = failing_on(lambda r: r["status"] == Status.FULL)
    assert shrunk([[Present(PATTERNS)]], trial, seconds=-1).requests == len(PATTERNS)
