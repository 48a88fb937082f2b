import numpy as np
import pytest

from art1.golden.bits import from_strings
from art1.golden.network import Network
from art1.golden.operations import RESULT, Present, Read
from art1.golden.parameters import Rule
from art1.sim import scoreboard
from art1.sim.scoreboard import Lockstep, Mismatch

PATTERNS = from_strings(["1100", "0011", "1000", "0001"])


class Misreporting(Network):
    """Adds one to a field of its result for 0001."""

    field = "category"

    def execute(self, operations):
        answers = super().execute(operations)
        for operation, answer in zip(operations, answers, strict=True):
            if isinstance(operation, Present):
                answer[self.field][(operation.patterns == PATTERNS[3]).all(axis=1)] += 1
        return answers


@pytest.mark.parametrize("field", RESULT.names)
def test_every_field_is_compared(field):
    device = Misreporting(4)
    device.field = field
    with pytest.raises(Mismatch):
        Lockstep(device, Rule()).present(PATTERNS)


def test_a_mismatch_names_the_first_differing_pattern_and_both_answers():
    lockstep = Lockstep(Misreporting(4), Rule())
    lockstep.present(PATTERNS[:2])
    with pytest.raises(Mismatch) as raised:
        lockstep.execute([Read(0), Present(PATTERNS[[2, 3, 3]])])
    assert str(raised.value) == (
        "pattern 4 of the run differs: "
        "the core gave LEARNED category 2 (input size 1, overlap 1, prototype size 2), and "
        "the golden model LEARNED category 1 (input size 1, overlap 1, prototype size 2)"
    )
    assert (len(raised.value.steps), raised.value.requests) == (2, 5)


def test_prototypes_are_compared():
    lockstep = Lockstep(device := Network(4), Rule())
    lockstep.present(PATTERNS[:2])
    device.present(PATTERNS[3:])
    with pytest.raises(Mismatch, match=r"read of category 1 .* 0001.* 0011"):
        lockstep.read_prototypes()


def test_a_long_history_gives_way_to_the_prototypes_it_led_to(monkeypatch):
    monkeypatch.setattr(scoreboard, "_MOST_HISTORY", 50)
    lockstep = Lockstep(Misreporting(4), Rule())
    lockstep.configure(Rule("1/2"))
    for _ in range(100):
        lockstep.present(PATTERNS[:3])
    with pytest.raises(Mismatch, match="pattern 301 ") as raised:
        lockstep.present(PATTERNS[3:])
    assert raised.value.requests < 60
    again = Network(4, raised.value.rule)
    for step in raised.value.steps:
        again.execute(step)
    assert again.rule == Rule("1/2")
    assert np.array_equal(again.read_prototypes(), lockstep.golden.read_prototypes())
