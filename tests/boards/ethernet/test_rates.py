"""Rates in simulated time, at the RGMII pins, with 100 µs of delay each way."""

import os
from dataclasses import replace

import numpy as np
import pytest

from art1.boards.client.link_backend import LinkBackend
from art1.boards.presets import PRESETS
from art1.golden.operations import count_changes
from art1.golden.parameters import Rule
from art1.host.speed.hardware import RECORDED_MHZ
from art1.host.speed.workloads import find_workloads
from art1.sim.board.ethernet_board import EthernetBoard
from art1.sim.board.simulated_network import SimulatedDatagramLine, SimulatedNetwork
from art1.sim.scoreboard import Lockstep
from support.ethernet import SMALL_ETHERNET
from support.link import clustered

DELAY, PHY = 100e-6, "support.rgmii_bench"
LEAST_RATES = {"colorlight": 3e6, "ecpix5": 6.5e6}
EPOCHS = 15


def connect(board, width, rule, delay=DELAY):
    network = SimulatedNetwork(board, delay)
    return network, Lockstep(LinkBackend(SimulatedDatagramLine(network), width, rule), rule)


def test_a_fast_core_keeps_the_line_full(board):
    network, lockstep = connect(board, 70, Rule())
    lockstep.present(clustered(0, 30, 70))
    times = []
    lockstep.device.progress = lambda _: times.append(network.now())
    lockstep.predict(clustered(0, 50 * 121, 70))
    frame_bytes = 121 * 12 + 20 + 8 + 20 + 14 + 4 + 8 + 12  # with every header, and the gap
    assert (times[-1] - times[0]) / 49 == pytest.approx(frame_bytes * 8e-9, rel=0.01)


def test_an_independent_model_of_the_phy_agrees():
    with EthernetBoard(SMALL_ETHERNET, phy=PHY) as board:
        _, lockstep = connect(board, 70, Rule(), delay=0)
        lockstep.present(clustered(0, 250, 70))
        assert len(lockstep.read_prototypes()) > 1
        assert lockstep.device.session.recoveries == 0


@pytest.mark.bitstream
@pytest.mark.parametrize("name", os.environ.get("ART1_RATES", "colorlight").split())
def test_a_preset_learns_digits_at_its_rate(name):
    """Each time runs from the host's first request to its last result. `pytest -s` shows them."""
    digits = find_workloads(None)["digits"]
    with EthernetBoard(replace(PRESETS[name], clock_mhz=RECORDED_MHZ[name]), phy=PHY) as board:
        network, lockstep = connect(board, digits.patterns.shape[1], digits.rule)

        def learn(task, patterns):
            began = network.now()
            changes = count_changes(lockstep.present(patterns))
            rate = len(patterns) / (network.now() - began)
            print(f"{name} at {float(board.clock.core_mhz):.2f} MHz, {task}: {rate:,.0f} a second")
            return rate, changes

        learn("first epoch", digits.patterns)
        rate, changes = learn(f"{EPOCHS} more epochs", np.tile(digits.patterns, (EPOCHS, 1)))
        assert (changes, lockstep.device.session.recoveries) == (0, 0)
        assert rate >= LEAST_RATES[name]
