"""The network around a simulated board, and a line on it that runs in simulated time."""

from collections import defaultdict, deque

from art1.boards.client.datagram_line import DatagramLine
from art1.sim.board.ethernet_board import CYCLE_SECONDS, EthernetBoard
from art1.sim.board.packets import Address, arp_reply, datagram_in, frame_of

__all__ = ["SimulatedDatagramLine", "SimulatedNetwork"]

_STEP_CYCLES = 200
_REST_CYCLES = round(0.01 / CYCLE_SECONDS)  # that pass at once when nothing can happen


class SimulatedNetwork:
    """Frames take `delay` seconds each way. Every host answers ARP, and takes no time."""

    def __init__(self, board: EthernetBoard, delay: float = 0.0) -> None:
        self.board, self._delay = board, round(delay / CYCLE_SECONDS)
        self.arrived: defaultdict[Address, list[bytes]] = defaultdict(list)
        self._rested = 0  # cycles that were not simulated
        self._outward: deque[tuple[int, bytes]] = deque()  # (the cycle when it is due, a frame)
        self._inward: deque[tuple[int, bytes]] = deque()

    @property
    def at_rest(self) -> bool:
        return self.board.at_rest and not self._outward and not self._inward

    @property
    def backlog(self) -> int:
        """Frames that have yet to reach the board."""
        return len(self._outward)

    def now(self) -> float:
        return (self.board.cycle + self._rested) * CYCLE_SECONDS

    def send(self, source: Address, datagram: bytes) -> None:
        self.transmit(frame_of(datagram, source, self.board.ip, self.board.mac))

    def transmit(self, wire: bytes) -> None:
        self._outward.append((self.board.cycle + self._delay, wire))

    def deliver(self, wire: bytes) -> None:
        if reply := arp_reply(wire):
            self.transmit(reply)
        elif found := datagram_in(wire):
            self.arrived[found[0]].append(found[1])

    def advance(self) -> None:
        """Let one frame's time pass, or less."""
        if self.at_rest:
            self._rested += _REST_CYCLES
            return
        wait = self._outward[0][0] - self.board.cycle if self._outward else _STEP_CYCLES
        frames = [self._outward.popleft()[1]] if wait <= 0 else []
        received = self.board.run(frames, min(max(wait, 0), _STEP_CYCLES))
        self._inward += ((cycle + self._delay, wire) for cycle, wire in received)
        while self._inward and self._inward[0][0] <= self.board.cycle:
            self.deliver(self._inward.popleft()[1])


class SimulatedDatagramLine(DatagramLine):
    """The host at `address`. It keeps hold of the board only by using it."""

    def __init__(
        self, network: SimulatedNetwork, address: Address = (bytes([127, 0, 0, 1]), 50000)
    ) -> None:
        super().__init__("a simulated network")
        self.network, self.address = network, address

    def now(self) -> float:
        return self.network.now()

    def write(self, datagram: bytes) -> None:
        self.network.send(self.address, datagram)

    def read(self, *, wait: bool) -> list[bytes]:
        if wait and self.address not in self.network.arrived:
            self.network.advance()
        return self.network.arrived.pop(self.address, [])
