"""A board's top level in Verilator, seen only through its RGMII pins and its LEDs."""

import struct
from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path

from art1.boards.ethernet.stack import mac_address, stack_verilog
from art1.boards.indicators import LIGHTS
from art1.boards.presets import Preset
from art1.boards.top import System
from art1.rtl.parameters import Preload
from art1.rtl.verilog import to_verilog
from art1.sim.board.piped_harness import PipedHarness
from art1.sim.runner import Design

__all__ = ["COMMAND", "CYCLE_SECONDS", "Command", "EthernetBoard"]

CYCLE_SECONDS = 8e-9  # which is also the time of a byte
COMMAND = struct.Struct("<BH")

_RESET_CYCLES = 200
_TRANSIT_CYCLES = 400  # for a frame to pass LiteEth, beyond the time that it is stored there


class Command(IntEnum):
    """Those of ethernet_harness.sv."""

    IDLE = 0
    SEND = 1
    RESET = 2
    REPORT = 3


class EthernetBoard(PipedHarness):
    """Time moves only in `run`. Frames are as on the wire, from the preamble to the checksum.

    The PLL, which has no model, is replaced by clocks at its rates. `phy` names a cocotb bench
    that is to obey the commands in place of the harness.
    """

    def __init__(
        self, preset: Preset, preload: Preload | None = None, *, phy: str | None = None
    ) -> None:
        assert preset.ethernet
        stack, system = stack_verilog(preset.ethernet), System(preset, preload)
        self.ip, self.mac = preset.ethernet.ip.packed, mac_address(preset.ethernet)
        self.link, self.clock = system.link.parameters, system.clock
        self.cycle = self._busy_until = 0
        self.lights = LIGHTS.const({})
        verilog = (
            f"{to_verilog(system, 'art1_board')}\n{stack}\n"
            f"`define ART1_LINK_NS {float(1000 / system.clock.link_mhz):.3f}\n"
            f"`define ART1_CORE_NS {float(1000 / system.clock.core_mhz):.3f}\n"
            f"{Path(__file__).with_name('ethernet_harness.sv').read_text()}"
        )
        super().__init__(Design("art1_ethernet_harness", verilog), phy)

    @property
    def at_rest(self) -> bool:
        """Nothing more will happen until a frame is sent."""
        return self.cycle > self._busy_until

    def run(self, frames: Sequence[bytes], idle_cycles: int = 0) -> list[tuple[int, bytes]]:
        """Send up to 16 `frames` back to back, then idle. Gives each (cycle, frame) that ended."""
        sends = [COMMAND.pack(Command.SEND, len(frame)) + frame for frame in frames]
        received = self._command(*sends, COMMAND.pack(Command.IDLE, idle_cycles))
        if frames:
            self._busy_until = self.cycle + max(map(len, frames)) + _TRANSIT_CYCLES
        return received

    def reset(self) -> None:
        self._command(*(COMMAND.pack(c, _RESET_CYCLES) for c in (Command.RESET, Command.IDLE)))

    def _command(self, *commands: bytes) -> list[tuple[int, bytes]]:
        report = self._exchange(b"".join([*commands, COMMAND.pack(Command.REPORT, 0)]))
        self.cycle, busy, lights = map(int, report[-3:])
        self.lights = LIGHTS.from_bits(lights)
        if busy:
            self._busy_until = max(self._busy_until, self.cycle + _TRANSIT_CYCLES)
        pairs = zip(report[:-3:2], report[1:-3:2], strict=True)
        return [(int(cycle), bytes.fromhex(frame.decode())) for cycle, frame in pairs]
