import itertools

import numpy as np
import pytest
from amaranth.hdl import ClockDomain, Module
from amaranth.sim import Simulator

from art1.rtl.parameters import CoreParameters, Preload
from art1.rtl.second_chance import SecondChance

CAPACITY = 4


def run(script, **options):
    """`script(ctx, dut, pulse)`, where `pulse` raises the named inputs, or reset, for one cycle."""
    parameters = CoreParameters(1, CAPACITY, replacement=True)
    m = Module()
    m.domains.sync = domain = ClockDomain("sync")
    m.submodules.dut = dut = SecondChance(parameters, Preload(np.ones((1, 1), bool)), **options)

    async def bench(ctx):
        async def pulse(**inputs):
            ports = [domain.rst if name == "reset" else getattr(dut, name) for name in inputs]
            for port, value in zip(ports, inputs.values(), strict=True):
                ctx.set(port, value)
            await ctx.tick()
            for port in ports:
                ctx.set(port, 0)

        await script(ctx, dut, pulse)

    simulator = Simulator(m)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run()


@pytest.mark.parametrize("in_reset", [False, True])
def test_every_state_gives_the_rules_victim_in_the_stated_time(in_reset):
    async def script(ctx, dut, pulse):
        for count in range(1, CAPACITY + 1):
            ctx.set(dut.committed, count)
            for *marks, hand in itertools.product(*[(0, 1)] * count, range(count)):
                for j, mark in enumerate(marks):
                    await pulse(category=j, store=1, mark=mark, point=j == hand)
                passed = 0
                while marks[hand]:
                    marks[hand], hand, passed = 0, (hand + 1) % count, passed + 1

                for cycle in range(4 + passed):
                    assert not ctx.get(dut.found)
                    await pulse(find=cycle == 0, reset=in_reset)
                assert (ctx.get(dut.found), ctx.get(dut.victim)) == (1, hand)
                await pulse(take=1, reset=in_reset)
                for _ in range(1 + passed):
                    assert ctx.get(dut.busy)
                    await pulse(reset=in_reset)
                assert not ctx.get(dut.busy)
                assert 4 + passed <= dut.find_latency
                assert 1 + passed <= dut.take_latency

                for j, mark in enumerate(marks):
                    await pulse(category=j)
                    await pulse()
                    assert ctx.get(dut.stored) == mark
                    assert ctx.get(dut.at_hand) == (j == (hand + 1) % count)

    run(script, finishes_search=in_reset)
