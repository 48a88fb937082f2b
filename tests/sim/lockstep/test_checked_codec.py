from fractions import Fraction
from math import ceil

import pytest

from art1.golden.operations import Configure, Read
from art1.golden.parameters import Rule
from art1.rtl.codec import field_values
from art1.rtl.parameters import CoreParameters
from art1.rtl.ports import settings_layout
from art1.sim.lockstep.checked_codec import CheckedCodec

SIZE = CoreParameters(5, 5)
SETTINGS = settings_layout(SIZE)


def sent(operation, *fields):
    codec = CheckedCodec(SIZE, 5, junk=0)
    words = codec.encode([operation] * 500)
    layout = dict(codec.request_layout) | dict(SETTINGS)
    return [set(field_values(words, layout[field]).tolist()) for field in fields]


@pytest.mark.parametrize("vigilance", ["1/100", "1/2", "0.6", "0.61", "1"])
def test_junk_sends_every_code_that_asks_the_same_overlaps(vigilance):
    def overlaps(rho):
        return [ceil(rho * size) for size in range(1, 6)]

    same = {
        code for code in range(65) if overlaps(Fraction(code, 64)) == overlaps(Fraction(vigilance))
    }
    assert sent(Configure(Rule(vigilance)), "vigilance") == [same]


def test_junk_sends_every_kind_of_request_that_must_be_refused():
    fields = "opcode", "vigilance", "limit", "width", "divisor"
    opcodes, vigilances, *others = sent(Configure(Rule(categories=6)), *fields)
    assert opcodes == {1, *range(6, 16)}
    assert {0, 65} < vigilances
    assert others == [set(range(8)), set(range(8)), set(range(4))]
    assert sent(Read(99), "category") == [{5, 6, 7}]
