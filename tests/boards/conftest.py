import pytest

from art1.sim.board.simulated_board import SimulatedBoard
from support.link import SMALL


@pytest.fixture(scope="session")
def running_board():
    with SimulatedBoard(SMALL) as board:
        yield board


@pytest.fixture
def board(running_board):
    """The small board, just out of reset."""
    running_board.reset()
    return running_board
