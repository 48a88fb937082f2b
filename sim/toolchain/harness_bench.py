"""The cocotb side of a `Harness`: starts each batch, and says when it is done."""

import os
from functools import reduce
from multiprocessing.connection import Connection
from time import monotonic
from typing import Any

import cocotb
from cocotb.triggers import First, Timer

__all__ = ["serve"]

_HEARTBEAT = 0.25  # seconds


@cocotb.test()
async def serve(dut: Any) -> None:  # noqa: ANN401 (a handle's members come from the design)
    """Receives what to write and read, or None to end. Sends None while busy, then the values."""
    driver = Connection(int(os.environ["ART1_DRIVER_FD"]))
    clocks_a_beat = 16
    await Timer(10, "ns")  # past the registers' initial values
    while (batch := driver.recv()) is not None:
        registers, read = batch
        for path, value in registers.items():
            reduce(getattr, path.split("."), dut).value = value
        dut.start.value = start = 1 - int(dut.done.value)
        while int(dut.done.value) != start:
            began = monotonic()
            await First(dut.done.value_change, Timer(10 * clocks_a_beat, "ns"))
            if int(dut.done.value) != start:
                driver.send(None)
                clocks_a_beat *= 2 if monotonic() - began < _HEARTBEAT else 1
        driver.send([int(dut[name].value) for name in read])
