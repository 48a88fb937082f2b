"""The choice of a clock, with a stand-in for the tools whose Fmax varies as a placer's does."""

import random
from dataclasses import replace

import pytest

from art1.boards import flow
from art1.boards.clocking import choose_clock, clock_choices
from art1.boards.margin import fastest_safe
from art1.boards.platforms import find_platform
from art1.boards.presets import PRESET_BAUD, PRESETS, STANDARD_BAUD
from art1.boards.route import Report


def search(typical_mhz, seed=0, **changes):
    """The last route, its report, and how many routes there were."""
    platform, routes = find_platform("icebreaker"), []

    class Route:
        log = "log"

        def __init__(self, preset):
            self.preset, self.clock = preset, choose_clock(platform, preset.clock_mhz, preset.baud)

        def run(self):
            routes.append(self)
            luck = random.Random(f"{seed} {self.clock}").uniform(0.95, 1.05)
            return Report({}, {}, typical_mhz * luck)

    first = Route(replace(PRESETS["icebreaker"], **changes))
    return *flow._route_and_choose_clock(first, Route), len(routes)


@pytest.mark.parametrize("typical_mhz", [20, 33, 61, 90])
def test_an_ice40_ends_3_to_10_percent_below_its_fmax(typical_mhz):
    counts = []
    for seed in range(10):
        route, report, count = search(typical_mhz, seed)
        assert report.failure is None
        assert 0.90 <= route.clock.core_mhz / report.fmax_mhz <= 0.97
        assert route.preset.baud == (PRESET_BAUD if typical_mhz > 30 else STANDARD_BAUD)
        counts.append(count)
    assert sum(counts) <= 30


def test_a_design_too_slow_for_the_pll_runs_from_the_oscillator():
    route, report, _ = search(14.5)
    assert (route.clock.core_mhz, report.failure) == (12, None)


@pytest.mark.parametrize(
    ("typical_mhz", "changes"), [(9, {}), (20, {"baud_is_fixed": True}), (50, {"clock_mhz": 60})]
)
def test_what_no_allowed_clock_can_meet_fails_at_once(typical_mhz, changes):
    _, report, count = search(typical_mhz, **changes)
    assert ("misses timing" in report.failure, count) == (True, 1)


@pytest.mark.parametrize("board", ["ulx3s-12f", "ecpix5-85f", "orangecrab-r0-1", "supercon19badge"])
def test_an_ecp5_has_a_clock_in_that_range_for_any_fmax_and_one_clock_for_its_link(board):
    choices = clock_choices(find_platform(board), PRESET_BAUD)
    assert len({(c.input_divider, c.feedback_divider) for c in choices}) == 1
    for fmax_mhz in range(12, 400, 11):
        assert 0.90 <= fastest_safe(choices, fmax_mhz).core_mhz / fmax_mhz <= 0.97
