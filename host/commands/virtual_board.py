"""`art1 virtual-board`: a whole board in a simulator, until it is interrupted."""

import argparse
import signal
import sys
from contextlib import suppress
from dataclasses import replace

from art1.boards.clocking import choose_clock, highest_baud
from art1.boards.platforms import find_platform
from art1.boards.presets import STANDARD_BAUD
from art1.host.cli.board_options import add_board_options, board_from
from art1.host.cli.circuit_options import describe
from art1.sim.board.pseudo_terminal import VirtualBoard
from art1.sim.board.simulated_board import SimulatedBoard

__all__ = ["add_arguments", "run"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The first line of output is the port. SIGUSR1 resets the board."
    add_board_options(parser, "the highest that the clock allows, which simulates fastest")


def run(arguments: argparse.Namespace) -> None:
    preset, preload = board_from(arguments)
    if arguments.baud is None:
        clock = choose_clock(find_platform(preset.board), preset.clock_mhz, STANDARD_BAUD)
        preset = replace(preset, baud=highest_baud(clock.core_mhz))
    _tell(f"Building a {describe(preset.parameters, preset.core, preload)}")
    with SimulatedBoard(preset, preload) as board, VirtualBoard(board) as terminal:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        signal.signal(signal.SIGUSR1, lambda *_: terminal.press_reset())
        with suppress(KeyboardInterrupt):
            print(terminal.path, flush=True)
            _tell(f"Use --backend serial:{terminal.path} in another terminal. Ctrl-C stops it.")
            terminal.serve()


def _tell(message: str) -> None:
    """Only a person is told, so that a script finds the port first in either stream."""
    if sys.stderr.isatty():
        print(message, file=sys.stderr)
