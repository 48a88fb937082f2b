"""A small simulated board, and lines that damage what they carry."""

import random
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from art1.boards.client.line import Line
from art1.boards.presets import Preset
from art1.rtl.link.protocol import ESCAPE, FLAG
from art1.rtl.parameters import CoreParameters

# At 8.25 clocks a bit the UART has its least margin, and simulates fastest. The window is 15.
SMALL = Preset("ice40-hx8k-b-evn", CoreParameters(20, 6, lanes=1), clock_mhz=24.75)
OUT, BACK = "to the board", "from the board"
KINDS = "flipped", "dropped", "repeated", "inserted"


@contextmanager
def virtual_board(*options):
    """The process, and its port or address."""
    command = [Path(sys.executable).with_name("art1"), "virtual-board", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.terminate()
    assert process.returncode == 0


def clustered(seed, count, width):
    """Noisy copies of a few templates, so that a pattern applied twice changes its result."""
    rng = np.random.default_rng(seed)
    templates = rng.random((5, width)) < 0.6
    return templates[rng.integers(len(templates), size=count)] ^ (rng.random((count, width)) < 0.08)


@dataclass(frozen=True)
class Fault:
    """Strikes `length` bytes, from the `position`th that goes in its direction."""

    direction: str
    kind: str
    position: int
    length: int = 1


class FaultyLine(Line):
    """`line`, with `faults`. Those that have struck move to `struck`."""

    def __init__(self, line, faults, seed=0):
        self.line, self.name, self.baud = line, line.name, line.baud
        self.struck, self._random = [], random.Random(seed)
        self._faults = {(fault.direction, fault.position): fault for fault in faults}
        self._history = {OUT: bytearray(), BACK: bytearray()}
        self._active = {OUT: (None, 0), BACK: (None, 0)}

    def now(self):
        return self.line.now()

    def write(self, data):
        self.line.write(self._carry(OUT, data))

    def read(self, *, wait):
        return self._carry(BACK, self.line.read(wait=wait))

    def _carry(self, direction, data):
        history, carried = self._history[direction], bytearray()
        for byte in data:
            if fault := self._faults.get((direction, len(history))):
                self.struck.append(fault)
                self._active[direction] = fault.kind, len(history) + fault.length
                if fault.kind == "repeated":
                    carried += history[-fault.length :] or bytes([byte])
                if fault.kind == "inserted":
                    choices = [FLAG, ESCAPE, 0, self._random.randrange(256)]
                    carried += bytes(self._random.choices(choices, k=fault.length))
            kind, until = self._active[direction]
            if len(history) >= until or kind in ("repeated", "inserted"):
                carried.append(byte)
            elif kind == "flipped":
                carried.append(byte ^ 1 << self._random.randrange(8))
            history.append(byte)
        return bytes(carried)
