"""An exported core between cocotbext-axi's models of a source and a sink, beside the golden model.

The core must have the size of `EXPORTED`. It starts empty, or with the model in $MODEL.
"""

import os
import random
from dataclasses import replace
from itertools import repeat

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb.task import bridge, resume
from cocotb.triggers import ClockCycles, FallingEdge, RisingEdge
from cocotbext.axi import AxiStreamBus, AxiStreamFrame, AxiStreamSink, AxiStreamSource

from art1.golden.backend import Backend
from art1.golden.network import Network
from art1.golden.operations import Configure, Present
from art1.golden.parameters import Rule
from art1.host.model import load_model
from art1.rtl.buses.startup import STARTUP_CYCLES
from art1.rtl.codec import Codec, byte_count
from art1.rtl.parameters import CoreParameters
from art1.sim.scoreboard import Lockstep
from art1.sim.stimulus import Stimulus
from support.link import clustered

EXPORTED = CoreParameters(12, 10, lanes=5, tag_bits=6)
WIDTH = EXPORTED.inputs


class AxiBackend(Backend):
    """Each operation is one packet, so TLAST must come back where it was sent."""

    inputs, capacity = WIDTH, EXPORTED.categories

    def __init__(self, dut):
        self.dut, self.codec = dut, Codec(replace(EXPORTED, tag_bits=0), WIDTH)
        self.source, self.sink = (
            model(AxiStreamBus.from_prefix(dut, port), dut.aclk, dut.aresetn, False, byte_lanes=1)
            for model, port in ((AxiStreamSource, "s_axis"), (AxiStreamSink, "m_axis"))
        )
        for model in self.source, self.sink:
            model.log.setLevel("ERROR")

    async def reset(self):
        self.dut.aresetn.value = 0
        await ClockCycles(self.dut.aclk, random.choice([1, 2]))
        self.dut.aresetn.value = 1

    def send(self, operation):
        """Gives the tags."""
        words = [int.from_bytes(word, "little") for word in self.codec.encode([operation])]
        tags = [random.getrandbits(EXPORTED.tag_bits) for _ in words]
        if words:
            self.source.send_nowait(AxiStreamFrame(words, tuser=tags))
        return tags

    @resume
    async def execute(self, operations):
        size, results = byte_count(self.codec.result_layout), bytearray()
        for tags in filter(None, list(map(self.send, operations))):
            packet = await self.sink.recv(compact=False)
            assert packet.tuser == tags
            results += b"".join(word.to_bytes(size, "little") for word in packet.tdata)
        return self.codec.decode(operations, np.frombuffer(results, np.uint8).reshape(-1, size))


def pauses(share):
    """In spells, some long enough to fill the core or to drain it."""
    while True:
        yield from repeat(random.random() < share, random.choice([1, 1, 1, 2, 3, 40]))


async def start(dut):
    device = AxiBackend(dut)
    Clock(dut.aclk, 10, "ns").start(start_high=False)
    await device.reset()
    return device


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def nothing_is_taken_while_block_ram_may_read_zero(dut):
    """This test comes first, so that it sees the core power up."""
    device = await start(dut)
    device.send(Present(clustered(0, 1, WIDTH), commit=False, refine=False))
    for _ in range(STARTUP_CYCLES - 3):
        await RisingEdge(dut.aclk)
        assert dut.s_axis_tready.value == 0
    await device.sink.recv()


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def neither_stream_makes_a_transfer_in_reset(dut):
    Clock(dut.aclk, 10, "ns").start(start_high=False)
    dut.s_axis_tdata.value, dut.s_axis_tvalid.value, dut.m_axis_tready.value = 1, 1, 1
    for port in dut.s_axis_tready, dut.m_axis_tvalid:
        await FallingEdge(dut.aclk)
        dut.aresetn.value = 1
        await FallingEdge(dut.aclk)
        while port.value != 1:
            await FallingEdge(dut.aclk)
        dut.aresetn.value = 0
        for _ in range(5):
            await RisingEdge(dut.aclk)
            assert (dut.s_axis_tready.value, dut.m_axis_tvalid.value) == (0, 0)


@cocotb.test(timeout_time=1, timeout_unit="ms", skip="MODEL" not in os.environ)
async def a_built_in_model_and_all_that_it_learns_outlive_a_reset(dut):
    device, model = await start(dut), load_model(os.environ["MODEL"])
    golden = Network(WIDTH, model.rule, EXPORTED.categories)
    golden.write_state(model.state)
    outcomes = set()
    for delay, pattern in enumerate(clustered(1, 24, WIDTH)):
        before = golden.read_state()
        golden.present(pattern[None])
        after = golden.read_state()
        device.send(Present(pattern[None]))
        await ClockCycles(dut.aclk, 3 * delay)
        await device.reset()
        device.source.clear()
        device.sink.clear()
        state = await bridge(device.read_state)()
        assert state in (before, after)
        outcomes |= {state == after} if before != after else set()
        await bridge(device.write_state)(model.state)
        golden.write_state(model.state)
    assert outcomes == {False, True}


@cocotb.test(timeout_time=1, timeout_unit="ms")
@cocotb.parametrize(idle=[0, 0.4], back_pressure=[0, 0.7])
async def equals_the_golden_model(dut, idle, back_pressure):
    device = await start(dut)
    device.source.set_pause_generator(pauses(idle))
    device.sink.set_pause_generator(pauses(back_pressure))
    operations = Stimulus(EXPORTED, WIDTH, random.getrandbits(32)).operations(150)
    await bridge(Lockstep(device, Rule()).execute)(operations)
    await ClockCycles(dut.aclk, 200)
    assert device.sink.empty()
    assert device.sink.idle()


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def a_reset_drops_what_is_in_flight_and_restores_the_settings(dut):
    device, patterns = await start(dut), clustered(0, 40, WIDTH)
    await bridge(device.execute)([Configure(Rule(1, categories=2))])
    device.sink.pause = True
    device.send(Present(patterns))
    await ClockCycles(dut.aclk, 200)
    assert (dut.m_axis_tvalid.value, dut.s_axis_tready.value) == (1, 0)
    await device.reset()
    device.sink.pause = False
    await bridge(Lockstep(device, Rule()).present)(patterns)
