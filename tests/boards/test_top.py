from dataclasses import replace
from fractions import Fraction
from math import ceil, floor

import pytest

from art1.boards.top import System
from art1.golden.errors import CheckError, InputError
from art1.rtl.link.protocol import LinkParameters
from art1.sim.runner import run_bench
from support.link import SMALL


def run_against_uart_model(clock_mhz, error):
    system = System(replace(SMALL, clock_mhz=clock_mhz))
    assert system.clock.core_mhz == clock_mhz
    bit_ns = (floor if error > 0 else ceil)(10**9 / (SMALL.baud * (1 + error)))
    environment = {"CLOCK_MHZ": str(clock_mhz), "BIT_NS": str(bit_ns)}
    run_bench(system, "support.uart_bench", environment=environment)


@pytest.mark.parametrize("error", [-0.02, 0.02])
@pytest.mark.parametrize("clock_mhz", [24, 40.5])
def test_a_host_whose_baud_rate_is_off_by_two_percent_loses_no_byte(clock_mhz, error):
    run_against_uart_model(clock_mhz, error)


def test_that_bench_fails_when_the_rate_is_off_by_far_more():
    with pytest.raises(CheckError):
        run_against_uart_model(24, 0.1)


def test_a_baud_rate_that_the_clock_cannot_sample_is_refused():
    with pytest.raises(InputError, match="at most 3093750 baud, not 12000000"):
        System(replace(SMALL, baud=12_000_000))


def test_an_L_that_a_board_cannot_report_is_refused():
    parameters = replace(SMALL.parameters, L=1 + Fraction(1, 10**20))
    with pytest.raises(InputError, match="so many digits"):
        LinkParameters(parameters, memory_bytes=4096)


def test_the_longest_patterns_fit_the_smallest_link():
    link = LinkParameters(replace(SMALL.parameters, inputs=4096), memory_bytes=4096)
    assert (link.frame_bytes, link.window) == (1024, 3)
