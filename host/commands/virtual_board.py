"""`art1 virtual-board`: a whole board in a simulator, until it is interrupted."""

import argparse
import signal
import sys
from contextlib import ExitStack, suppress
from dataclasses import replace

from art1.boards.clocking import choose_clock, highest_baud
from art1.boards.platforms import find_platform
from art1.boards.presets import STANDARD_BAUD
from art1.host.cli.board_options import add_board_options, board_from
from art1.host.cli.circuit_options import describe
from art1.sim.board.ethernet_board import EthernetBoard
from art1.sim.board.loopback_socket import LoopbackBoard
from art1.sim.board.pseudo_terminal import VirtualBoard
from art1.sim.board.simulated_board import SimulatedBoard

__all__ = ["add_arguments", "run"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The first line of output is the port or address. SIGUSR1 resets the board."
    add_board_options(parser, "the highest that the clock allows, which simulates fastest")


def run(arguments: argparse.Namespace) -> None:
    preset, preload = board_from(arguments)
    if arguments.baud is None and not preset.ethernet:
        clock = choose_clock(find_platform(preset.board), preset.clock_mhz, STANDARD_BAUD)
        preset = replace(preset, baud=highest_baud(clock.core_mhz))
    _tell(f"Building a {describe(preset.parameters, preset.core, preload)}")
    with ExitStack() as stack:
        if preset.ethernet:
            board = stack.enter_context(EthernetBoard(preset, preload))
            server = stack.enter_context(LoopbackBoard(board))
            kind, place = "udp", server.address
        else:
            board = stack.enter_context(SimulatedBoard(preset, preload))
            server = stack.enter_context(VirtualBoard(board))
            kind, place = "serial", server.path
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        signal.signal(signal.SIGUSR1, lambda *_: server.press_reset())
        with suppress(KeyboardInterrupt):
            print(place, flush=True)
            _tell(f"Use --backend {kind}:{place} in another terminal. Ctrl-C stops it.")
            server.serve()


def _tell(message: str) -> None:
    """Only a person is told, so that a script finds the port first in either stream."""
    if sys.stderr.isatty():
        print(message, file=sys.stderr)
