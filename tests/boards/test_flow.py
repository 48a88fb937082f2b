"""The choice of a clock for a given Fmax, with no tool run."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from art1.boards.clocking import clock_choices
from art1.boards.flow import _settle_clock
from art1.boards.platforms import find_platform
from art1.boards.presets import PRESET_BAUD, PRESETS, STANDARD_BAUD
from art1.boards.route import Report


def settle(board, fmax_mhz, **changes):
    """The failure, and the clock and baud rate that were set."""
    settings = []
    route = SimpleNamespace(log="log", set_clock=lambda *setting: settings.append(setting))
    preset = replace(PRESETS["icebreaker"], board=board, **changes)
    return _settle_clock(route, Report({}, {}, fmax_mhz), preset).failure, settings


@pytest.mark.parametrize("board", ["icebreaker", "ulx3s-12f", "ecpix5-85f", "supercon19badge"])
def test_the_clock_is_3_to_10_percent_below_any_fmax(board):
    for fmax_mhz in range(27, 280, 23):
        failure, [(clock, baud)] = settle(board, fmax_mhz)
        assert (failure, baud) == (None, PRESET_BAUD)
        assert 0.90 <= clock.core_mhz / fmax_mhz <= 0.97


def test_every_clock_of_an_ecp5_leaves_the_link_alone():
    choices = clock_choices(find_platform("ulx3s-12f"), PRESET_BAUD)
    assert {(c.input_divider, c.feedback_divider, c.link_mhz) for c in choices} == {(1, 1, 25)}


def test_an_ice40_too_slow_for_its_baud_rate_gets_the_standard_one_unless_it_was_asked_for():
    failure, [(_, baud)] = settle("icebreaker", 20)
    assert (failure, baud) == (None, STANDARD_BAUD)
    failure, settings = settle("icebreaker", 20, baud_is_fixed=True)
    assert ("too slow for 3000000 baud" in failure, settings) == (True, [])


def test_a_design_slower_than_any_clock_fails():
    failure, settings = settle("icebreaker", 15)
    assert ("no clock is that slow" in failure, settings) == (True, [])
