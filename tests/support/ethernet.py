"""A small simulated board with Ethernet, and a network that mistreats its frames."""

import random
from dataclasses import dataclass, replace

from art1.boards.presets import PRESETS
from art1.rtl.link.protocol import Kind
from art1.sim.board.packets import PREAMBLE, frame_of, on_wire
from art1.sim.board.simulated_network import SimulatedNetwork
from support.link import BACK, OUT

# A pattern takes three words, and the window is 22. A slow core clock simulates fastest.
SMALL_OPTIONS = "--preset colorlight --inputs 70 --categories 6 --lanes 6 --clock 37.5"
SMALL_ETHERNET = replace(
    PRESETS["colorlight"],
    parameters=replace(PRESETS["colorlight"].parameters, inputs=70, categories=6, lanes=6),
    clock_mhz=37.5,
)
OTHER_HOST = bytes([127, 0, 0, 9]), 50000
OTHER_PROGRAM = bytes([127, 0, 0, 1]), 50001

KINDS = "lost", "repeated", "delayed", "damaged", "cut short", "altered"
KINDS_OUT = *KINDS, "copied by another host", "behind an earlier run's"


@dataclass(frozen=True)
class Fault:
    """Strikes the `position`th frame that goes in its direction."""

    direction: str
    kind: str
    position: int


class FaultyNetwork(SimulatedNetwork):
    """Faults that have struck move to `struck`. `earlier` has frames of earlier runs."""

    def __init__(self, board, faults=(), seed=0, earlier=(), delay=0.0):
        super().__init__(board, delay)
        self.struck, self.frames, self._earlier = [], {OUT: [], BACK: []}, earlier
        self._faults = {(fault.direction, fault.position): fault for fault in faults}
        self._random, self._held = random.Random(seed), {OUT: {}, BACK: {}}

    def transmit(self, wire):
        for carried in self._carry(OUT, wire):
            super().transmit(carried)

    def deliver(self, wire):
        for carried in self._carry(BACK, wire):
            super().deliver(carried)

    def _carry(self, direction, wire):
        chance, position = self._random, len(self.frames[direction])
        self.frames[direction].append(wire)
        carried = [wire]
        if fault := self._faults.get((direction, position)):
            self.struck.append(fault)
            if fault.kind in ("repeated", "delayed"):
                later = position + chance.choice([1, 1, 2, 4, 8])
                self._held[direction].setdefault(later, []).append(wire)
            carried = self._mistreated(direction, fault.kind, wire)
        return carried + self._held[direction].pop(position, [])

    def _mistreated(self, direction, kind, wire):
        chance = self._random
        match kind:
            case "lost" | "delayed":
                return []
            case "repeated":
                return [wire]
            case "damaged":
                return [_flipped(wire, chance.randrange(len(wire)), chance)]
            case "cut short":
                return [wire[: chance.randrange(1, len(wire))]]
            case "altered":  # within a switch, which then gives it a good checksum
                place = chance.randrange(_HEADERS, _HEADERS + len(payload_of(wire)))
                return [on_wire(_flipped(wire, place, chance)[len(PREAMBLE) : -4])]
            case "copied by another host":
                other = chance.choice([OTHER_HOST, OTHER_PROGRAM])
                copy = frame_of(payload_of(wire), other, self.board.ip, self.board.mac)
                return [wire, copy] if is_hello(wire) else [copy, wire]
            case _:
                start = chance.randrange(len(self._earlier))
                return [*self._earlier[start : start + chance.randrange(1, 8)], wire]


_HEADERS = len(PREAMBLE) + 14 + 20 + 8


def payload_of(wire):
    return wire[_HEADERS : _HEADERS - 8 + int.from_bytes(wire[_HEADERS - 4 : _HEADERS - 2])]


def is_hello(wire):
    return payload_of(wire)[4] == Kind.HELLO


def _flipped(wire, place, chance):
    return wire[:place] + bytes([wire[place] ^ 1 << chance.randrange(8)]) + wire[place + 1 :]
