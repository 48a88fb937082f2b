"""cocotb tests that end in every way that a test can. The design has `a`, and `y` = `a` + 1."""

import os
import time

import cocotb
from cocotb.triggers import RisingEdge, Timer


@cocotb.test()
async def passes(dut):
    dut.a.value = int(os.environ["OPERAND"])
    await Timer(1, "ns")
    assert dut.y.value == int(os.environ["OPERAND"]) + 1


@cocotb.test()
async def fails(dut):
    await Timer(1, "ns")
    raise AssertionError("a planted failure")


@cocotb.test()
async def dies(dut):
    os._exit(0)


@cocotb.test()
async def hangs(dut):
    time.sleep(600)


@cocotb.test()
async def starves(dut):
    await RisingEdge(dut.never)
