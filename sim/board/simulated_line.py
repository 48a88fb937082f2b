"""A line to a simulated board, on which the host's driver runs in simulated time."""

from collections import deque

from art1.boards.client.line import BITS_PER_BYTE, Line
from art1.sim.board.simulated_board import SimulatedBoard

__all__ = ["SimulatedLine"]

_STEPS = 24  # byte times that pass while the host waits
_IDLE_SECONDS = 0.01  # that pass at once when nothing can happen


class SimulatedLine(Line):
    """Bytes take `delay` seconds each way, as through a USB bridge. The host takes no time."""

    def __init__(self, board: SimulatedBoard, delay: float = 0.0) -> None:
        self.name, self.baud = "a simulated line", board.baud
        self.bytes_sent = self.bytes_received = 0
        self._board, self._byte_seconds = board, BITS_PER_BYTE / board.baud
        self._delay, self._step = round(delay / self._byte_seconds), 0
        self._outward: deque[tuple[int, int]] = deque()  # (the step when it is due, a byte)
        self._inward: deque[tuple[int, int]] = deque()

    def now(self) -> float:
        return self._step * self._byte_seconds

    def write(self, data: bytes) -> None:
        self._outward += ((self._step + self._delay, byte) for byte in data)
        self.bytes_sent += len(data)

    def read(self, *, wait: bool) -> bytes:
        if wait and not _is_due(self._inward, self._step):
            self._advance()
        arrived = bytearray()
        while _is_due(self._inward, self._step):
            arrived.append(self._inward.popleft()[1])
        self.bytes_received += len(arrived)
        return bytes(arrived)

    def _advance(self) -> None:
        if self._board.at_rest and not self._outward and not self._inward:
            self._step += round(_IDLE_SECONDS / self._byte_seconds)
            return
        line = [
            self._outward.popleft()[1] if _is_due(self._outward, step) else None
            for step in range(self._step, self._step + _STEPS)
        ]
        start = self._step + 1 + self._delay
        self._inward += ((start + step, byte) for step, byte in self._board.run(line))
        self._step += _STEPS


def _is_due(queue: deque[tuple[int, int]], step: int) -> bool:
    return bool(queue) and queue[0][0] <= step
