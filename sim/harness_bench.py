"""The cocotb side of `harness.sv`: runs each batch that a `StreamDriver` hands over."""

import os
from multiprocessing.connection import Connection
from time import monotonic
from typing import Any

import cocotb
from cocotb.triggers import First, Timer

__all__ = ["serve"]

_HEARTBEAT = 0.25  # seconds


@cocotb.test()
async def serve(dut: Any) -> None:  # noqa: ANN401 (a handle's members come from the design)
    """Receives register values, or None to end. Sends None while busy, then the outcome."""
    driver = Connection(int(os.environ["ART1_DRIVER_FD"]))
    clocks_a_beat = 16
    await Timer(10, "ns")  # past the registers' initial values
    while (registers := driver.recv()) is not None:
        for name, value in registers.items():
            dut[name].value = value
        dut.start.value = start = 1 - int(dut.done.value)
        while int(dut.done.value) != start:
            began = monotonic()
            await First(dut.done.value_change, Timer(10 * clocks_a_beat, "ns"))
            if int(dut.done.value) != start:
                driver.send(None)
                clocks_a_beat *= 2 if monotonic() - began < _HEARTBEAT else 1
        driver.send([int(dut[name].value) for name in ("fault", "clocks", "dropped")])
