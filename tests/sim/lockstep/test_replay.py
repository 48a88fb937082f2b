import re
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from art1.golden.errors import InputError
from art1.golden.network import Network
from art1.golden.operations import Status
from art1.golden.parameters import Rule
from art1.rtl.parameters import CoreParameters
from art1.sim.lockstep.replay import Replay, is_replay, parse_replay, replay_text
from art1.sim.lockstep.sequences import Reset
from art1.sim.stimulus import Stimulus

SIZE = CoreParameters(6, 4, Fraction(3, 2), 3, 5, 2, classes=3, replacement=True)
RULE = Rule("2/3", "3/2", "lippmann", 3, replace=True)
HEADER = replay_text(Replay(SIZE, 5, RULE, []))


def golden_answers(replay):
    answers = Network(5, replay.rule, 4).execute(replay.operations)
    return [a for answer in answers for a in np.atleast_1d(answer).tolist()]


def test_a_replay_survives_its_file():
    stimulus = Stimulus(SIZE, 5, 0)
    steps = [stimulus.operations(2000), stimulus.operations(2000)]
    replay = Replay(SIZE, 5, RULE, steps, "textbook", "icarus", 7)
    assert any(isinstance(operation, Reset) for operation in replay.operations)
    content = replay_text(replay).encode()
    parsed = parse_replay(content, "file")
    assert is_replay(content)
    assert not is_replay(b"0101\n")
    assert vars(parsed) | {"steps": 2} == vars(replay) | {"steps": len(parsed.steps)}
    assert golden_answers(parsed) == golden_answers(replay)
    assert replay_text(parsed).encode() == content


def test_a_file_that_names_no_feature_runs_on_a_core_without_them():
    header = re.sub(r', "(classes|replacement|replace)": \w+', "", HEADER)
    line = '{"op": "present", "bits": "01010", "commit": true, "refine": true}'
    replay = parse_replay(f"{header}{line}".encode(), "file")
    assert replay.parameters == replace(SIZE, classes=0, replacement=False)
    assert golden_answers(replay) == [(Status.NEW, 0, 2, 0, 0, -1)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER, "file holds no operation"),
        (HEADER.replace('replay": 1', 'replay": 2'), "line 1: this is version 2"),
        (HEADER.replace('"width": 5', '"width": 7'), "line 1: width"),
        (HEADER.replace('"lanes": 3', '"lanes": 0'), "line 1: lanes"),
        (HEADER.replace('"lanes": 3', '"lanes": 3.0'), "line 1: 'lanes'"),
        (HEADER + "{", "line 2: Expecting"),
        (HEADER + "[]", "line 2"),
        (HEADER + '\n{"op": "jump"}', "line 3: there is no operation 'jump'"),
        (HEADER + '{"op": "read"}', "line 2: 'category' is missing"),
        (HEADER + '{"op": "read", "category": "0"}', "line 2: 'category' must be of type int"),
        (HEADER + '{"op": "write", "category": 0, "bits": "0101"}', "line 2: bits must be 5"),
        (HEADER + '{"op": "write", "category": 0, "bits": "01012"}', "line 2: bits must be 5"),
        (HEADER + '{"op": "configure", "rule": {"L": 2}}', "line 2: the core was built with L"),
        (HEADER + '{"op": "reset", "after": -1, "doomed": []}', "line 2: after"),
        (HEADER + '{"op": "write", "category": 0, "bits": "01010", "class": 3}', "for 3 classes"),
        (HEADER + '{"op": "write", "category": 0, "bits": "01010", "marked": 1}', "type bool"),
        (HEADER.replace('"replacement": true', '"replacement": false'), "without replacement"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_damaged_file_is_refused_by_line(text, message):
    with pytest.raises(InputError, match=message):
        parse_replay(text.encode(), "file")
