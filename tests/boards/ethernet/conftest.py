import pytest

from art1.sim.board.ethernet_board import EthernetBoard
from support.ethernet import SMALL_ETHERNET


@pytest.fixture(scope="package")
def running_board():
    with EthernetBoard(SMALL_ETHERNET) as board:
        yield board
