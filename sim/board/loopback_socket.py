"""A simulated board behind a UDP socket on the loopback address."""

import select
import socket
from contextlib import suppress
from typing import NoReturn, Self

from art1.sim.board.ethernet_board import EthernetBoard
from art1.sim.board.simulated_network import SimulatedNetwork

__all__ = ["LoopbackBoard"]

_LONGEST_DATAGRAM = 1472
_MOST_BACKLOG = 256  # frames; more than any window
_REST_SECONDS = 0.2


class LoopbackBoard:
    """Serves `address`. Each datagram enters the board's pins with its sender's own address."""

    def __init__(self, board: EthernetBoard) -> None:
        self._network, self._reset_wanted = SimulatedNetwork(board), False
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", 0))
        self._socket.setblocking(False)
        self.address = "{}:{}".format(*self._socket.getsockname())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._socket.close()

    def press_reset(self) -> None:
        """Safe to call from a signal handler."""
        self._reset_wanted = True

    def serve(self) -> NoReturn:
        network = self._network
        while True:
            if network.at_rest:
                select.select([self._socket], [], [], _REST_SECONDS)
            if self._reset_wanted:
                self._reset_wanted = False
                network.board.reset()
            with suppress(BlockingIOError):
                while network.backlog < _MOST_BACKLOG:
                    datagram, (ip, port) = self._socket.recvfrom(_LONGEST_DATAGRAM + 1)
                    if len(datagram) <= _LONGEST_DATAGRAM:  # others would need fragments
                        network.send((socket.inet_aton(ip), port), datagram)
            network.advance()
            while network.arrived:
                (ip, port), datagrams = network.arrived.popitem()
                for datagram in datagrams:
                    with suppress(OSError):  # lost, as on any network
                        self._socket.sendto(datagram, (socket.inet_ntoa(ip), port))
