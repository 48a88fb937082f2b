"""The C driver in $DRIVER, on an independent master of either bus, beside the golden model.

The peripheral must have the size of `MAPPED`, and start empty.
"""

import os
import random

import cocotb
from cocotb.clock import Clock
from cocotb.task import bridge, resume
from cocotb.triggers import ClockCycles, RisingEdge
from cocotbext.axi import AxiLiteBus, AxiLiteMaster
from cocotbext.wishbone.driver import WBOp, WishboneMaster

from art1.golden.operations import Present, Status
from art1.golden.parameters import Rule
from art1.rtl.buses.peripheral import QUEUE_WORDS, Flag, Register
from art1.rtl.buses.startup import STARTUP_CYCLES
from art1.rtl.parameters import CoreParameters
from art1.rtl.ports import Opcode
from art1.sim.scoreboard import Lockstep
from art1.sim.stimulus import Stimulus
from support.c_driver import BASE, Driver, Error, Request, Result
from support.link import clustered

MAPPED = CoreParameters(83, 5, lanes=5, classes=31, replacement=True)
REQUEST_WORDS = 4  # and a short result has 2, with the class across them
LIMIT = {"timeout_time": 2, "timeout_unit": "ms"}


class AxiLite:
    def __init__(self, dut):
        self.clock, self.reset, self.active = dut.aclk, dut.aresetn, 0
        self.responses = dut.s_axi_bvalid, dut.s_axi_rvalid
        bus = AxiLiteBus.from_prefix(dut, "s_axi")
        self.master = master = AxiLiteMaster(bus, dut.aclk, dut.aresetn, False)
        for side in master.write_if, master.read_if:
            side.log.setLevel("ERROR")

    def stall(self):
        write, read = self.master.write_if, self.master.read_if
        channels = write.aw_channel, write.w_channel, write.b_channel
        for channel in *channels, read.ar_channel, read.r_channel:
            channel.set_pause_generator(iter(lambda: random.random() < 0.3, None))

    async def read(self, offset):
        return await self.master.read_dword(offset)

    async def write(self, offset, word, size=4):
        response = await self.master.write(offset, word.to_bytes(size, "little"))
        assert response.resp == 0


class Wishbone:
    def __init__(self, dut):
        self.clock, self.reset, self.active = dut.wb_clk_i, dut.wb_rst_i, 1
        self.responses, self.idle = [dut.wb_ack_o], 0
        names = {name: f"{name}_i" for name in ("cyc", "stb", "we", "adr", "sel")}
        names |= {"datwr": "dat_i", "datrd": "dat_o", "ack": "ack_o"}
        self.master = WishboneMaster(dut, "wb", self.clock, signals_dict=names)

    def stall(self):
        self.idle = 2

    async def read(self, offset):
        [reply] = await self.master.send_cycle([WBOp(offset, idle=random.randint(0, self.idle))])
        return int(reply.datrd)

    async def write(self, offset, word, size=4):
        operation = WBOp(offset, word, idle=random.randint(0, self.idle), sel=2**size - 1)
        await self.master.send_cycle([operation])


async def reset(bus):
    bus.reset.value = bus.active
    for _ in range(random.choice([1, 3])):
        await RisingEdge(bus.clock)
        assert not any(response.value for response in bus.responses)
    bus.reset.value = 1 - bus.active


async def start(dut):
    bus = (AxiLite if hasattr(dut, "aclk") else Wishbone)(dut)
    Clock(bus.clock, 10, "ns", impl="gpi").start(start_high=False)
    await reset(bus)
    driver = Driver(os.environ["DRIVER"], MAPPED, resume(bus.read), resume(bus.write))
    assert await bridge(driver.call)("init") == Error.OK
    return bus, driver


def a_request(driver):
    return Request(Opcode.PRESENT.value, driver.pattern(clustered(5, 1, MAPPED.inputs)[0]))


@cocotb.test(**LIMIT)
async def the_driver_equals_the_golden_model(dut):
    bus, driver = await start(dut)
    await ClockCycles(bus.clock, STARTUP_CYCLES)  # polling through it would only be slow
    bus.stall()

    @bridge
    def run():
        lockstep = Lockstep(driver, Rule())
        lockstep.execute(Stimulus(MAPPED, MAPPED.inputs, seed=3, run=4).operations(40))
        patterns, classes = clustered(2, 12, MAPPED.inputs), [0, 17, 30, -1] * 3
        lockstep.clear()
        lockstep.configure(Rule("9/10", replace=True))
        assert Status.REPLACED in lockstep.present(patterns, classes=classes)["status"]
        lockstep.present(patterns[-2:])
        lockstep.predict(patterns[:3])
        lockstep.nearest(patterns[:3])

        state, saved = lockstep.read_state(), driver.save()
        assert driver.read_state() == state
        assert state.hand and state.marks.any()  # noqa: PT018
        driver.clear()
        assert driver.call("load", saved) == Error.OK
        assert lockstep.read_state() == state

        saved.categories[4].class_ = MAPPED.classes + 1
        assert driver.call("load", saved) == Error.INVALID
        assert driver.call("load", driver.State()) == Error.INVALID
        assert driver.call("learn", driver.Pattern(0, 0, 1 << 19), Result()) == Error.INVALID
        assert driver.read_state() == state

    await run()


@cocotb.test(**LIMIT)
async def full_queues_lose_nothing(dut):
    _, driver = await start(dut)
    driver.queued = True
    await bridge(Lockstep(driver, Rule()).execute)([Present(clustered(0, 220, MAPPED.inputs))])
    assert 220 > driver.most_in_flight > QUEUE_WORDS // REQUEST_WORDS + QUEUE_WORDS // 2


@cocotb.test(**LIMIT)
async def the_interrupt_follows_its_flags(dut):
    bus, driver = await start(dut)
    call = bridge(driver.call)
    await call("interrupt_on", int(Flag.RESULT))
    assert await bus.read(Register.INTERRUPTS) == Flag.RESULT
    assert dut.irq.value == 0
    assert await call("send", a_request(driver)) == Error.OK
    await RisingEdge(dut.irq)
    assert await call("clear") == Error.AGAIN  # or it would take that result for its own
    assert await call("receive", Result(), None) == Error.OK
    await ClockCycles(bus.clock, 2)
    assert dut.irq.value == 0


@cocotb.test(**LIMIT)
async def a_fault_stops_requests_until_a_flush_which_keeps_the_network(dut):
    bus, driver = await start(dut)
    call, lockstep = bridge(driver.call), Lockstep(driver, Rule())
    await bridge(lockstep.present)(clustered(0, 2, MAPPED.inputs))
    for fault in bus.read(Register.RESULT), bus.write(Register.REQUEST, 1, size=2):
        await fault
        for word in 1, 1, 3 << 23, 0:  # would learn a new category
            await bus.write(Register.REQUEST, word)
        assert await call("send", a_request(driver)) == Error.FAULT
        assert await call("init") == Error.OK
    for _ in range(6):
        assert await call("send", a_request(driver)) == Error.OK
    await bus.write(Register.REQUEST, 1)  # a part of a request, as from a CPU that restarts
    assert await call("init") == Error.OK
    await bridge(lockstep.read_state)()
    assert await call("init", base=BASE + 4) == Error.DEVICE


@cocotb.test(**LIMIT)
async def a_reset_in_the_middle_of_an_access_empties_everything(dut):
    bus, driver = await start(dut)
    patterns = clustered(0, 2, MAPPED.inputs)
    for delay in range(1, 5):
        await bridge(driver.call)("interrupt_on", int(Flag.RESULT))
        for _ in range(3):
            await bridge(driver.call)("send", a_request(driver))
        await bus.write(Register.REQUEST, 1)
        access = cocotb.start_soon(bus.write(Register.IDENTITY, 1) if delay % 2 else bus.read(0))
        await ClockCycles(bus.clock, delay)
        if isinstance(bus, AxiLite):  # whose master drops the access, where Wishbone's waits
            access.cancel()
        await reset(bus)
        await access.complete
        assert (await bus.read(Register.FLAGS), dut.irq.value) == (Flag.ROOM | Flag.IDLE, 0)
        await bridge(Lockstep(driver, Rule()).present)(patterns)
