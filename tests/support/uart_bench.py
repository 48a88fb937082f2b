"""The host's driver on a board's pins, through cocotbext-uart's model of a UART."""

import os

import cocotb
from cocotb.clock import Clock
from cocotb.simtime import get_sim_time
from cocotb.task import bridge, resume
from cocotb.triggers import ClockCycles, Timer
from cocotbext.uart import UartSink, UartSource

from art1.boards.client.line import Line
from art1.boards.client.link_backend import LinkBackend
from art1.golden.operations import Present, Read
from art1.golden.parameters import Rule
from art1.sim.scoreboard import Lockstep
from support.link import SMALL, clustered


class ModelLine(Line):
    name, baud = "cocotbext-uart", SMALL.baud

    def __init__(self, dut, baud):
        self.source, self.sink = UartSource(dut.rx, baud=baud), UartSink(dut.tx, baud=baud)
        self._seconds = 0

    def now(self):
        return self._seconds

    @resume
    async def write(self, data):
        await self.source.write(data)

    @resume
    async def read(self, *, wait):
        if wait:
            await Timer(20, "us")
        self._seconds = get_sim_time("sec")
        return bytes(self.sink.read_nowait())


@cocotb.test(timeout_time=1.5, timeout_unit="ms")  # too soon for any retry
async def learns_with_no_byte_lost(dut):
    period = 2 * round(5e5 / float(os.environ["CLOCK_MHZ"]))
    Clock(dut.clk, period, "ps").start()
    # The model keeps whole nanoseconds, so it is told the rate that comes to at least this error.
    line = ModelLine(dut, 1e9 / (int(os.environ["BIT_NS"]) + 0.01))
    dut.rst.value = 1
    await ClockCycles(dut.clk, 4)
    dut.rst.value = 0

    @bridge
    def learn():
        rule, width = Rule(), SMALL.parameters.inputs
        patterns = clustered(0, 20, width)
        patterns[-2:] = [[False], [True]]  # the longest runs without an edge
        Lockstep(LinkBackend(line, width, rule), rule).execute([Present(patterns), Read(0)])

    await learn()
