"""A board's top level in Verilator, seen only through its UART pins and its LEDs."""

from collections.abc import Sequence
from math import ceil
from pathlib import Path

from art1.boards.client.line import BITS_PER_BYTE
from art1.boards.indicators import LIGHTS
from art1.boards.presets import Preset
from art1.boards.top import System
from art1.rtl.parameters import Preload
from art1.rtl.verilog import to_verilog
from art1.sim.board.piped_harness import PipedHarness
from art1.sim.board.uart_sampler import uart_package
from art1.sim.runner import Design

__all__ = ["SimulatedBoard"]

_IDLE, _SEND, _RESET, _REPORT = range(4)  # the commands of board_harness.sv
_LINK_CLOCKS_PER_BYTE = 16  # at most, to fetch a byte of a request and store a byte of its result
_CROSSING_CLOCKS = 10  # there and back


class SimulatedBoard(PipedHarness):
    """Time moves only in `run`, in steps of one byte on the line.

    The PLL, which has no model, is replaced by clocks at its rates. `netlist` is Verilog for a
    module `art1_board` with the ports of a `System`, to simulate in place of the RTL.
    """

    def __init__(
        self, preset: Preset, preload: Preload | None = None, *, netlist: str | None = None
    ) -> None:
        system = System(preset, preload)
        self.baud, self.link = preset.baud, system.link.parameters
        records = self.link.records
        requests = self.link.frame_bytes // records.short_result_bytes
        ratio = system.clock.core_mhz / system.clock.link_mhz
        clocks = (system.core.worst_latency + _CROSSING_CLOCKS) / min(ratio, 1)
        clocks += _LINK_CLOCKS_PER_BYTE * (records.data_bytes + 4)
        self._longest_quiet = ceil(requests * clocks / (BITS_PER_BYTE * system.clocks_per_bit))
        self._quiet = 0
        self.lights = LIGHTS.const({})

        source = to_verilog(system, "art1_board")  # Amaranth warns of a circuit left unused
        verilog = (
            f"{netlist or source}\n"
            f"`define ART1_CORE_CYCLES {round(ratio * 65536) if system.has_core_clock else 0}\n"
            f"{uart_package(system.clocks_per_bit)}"
            f"{Path(__file__).with_name('board_harness.sv').read_text()}"
        )
        super().__init__(Design("art1_board_harness", verilog))

    @property
    def at_rest(self) -> bool:
        """Nothing more will happen: both lines have been idle for longer than any frame takes."""
        return self._quiet > self._longest_quiet

    def run(self, line: Sequence[int | None]) -> list[tuple[int, int]]:
        """Send a byte, or None, in each of up to 1024 steps. Gives each (step, byte) that came."""
        received = self._command([(_IDLE, 0) if byte is None else (_SEND, byte) for byte in line])
        busy = received or any(byte is not None for byte in line)
        self._quiet = 0 if busy else self._quiet + len(line)
        return received

    def reset(self) -> None:
        self._command([(_RESET, 0), (_IDLE, 0)])

    def _command(self, commands: list[tuple[int, int]]) -> list[tuple[int, int]]:
        report = self._exchange(b"".join(map(bytes, [*commands, (_REPORT, 0)])))
        *numbers, lights = map(int, report)
        self.lights = LIGHTS.from_bits(lights)
        return list(zip(numbers[::2], numbers[1::2], strict=True))
