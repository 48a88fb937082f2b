import random

import pytest
from amaranth.hdl import ClockDomain, Module
from amaranth.sim import Simulator

from art1.rtl.popcount import Popcount, Staging


@pytest.mark.parametrize("width", [1, 2, 3, 7, 8, 100, 128, 1025])
@pytest.mark.parametrize("staging", [None, Staging(4, 3), Staging(3, 2, span=32)])
def test_it_counts_a_vector_every_clock(width, staging):
    popcount, draw = Popcount(width, staging), random.Random(width)
    vectors = [
        sum(1 << bit for bit in draw.sample(range(width), draw.randint(0, width)))
        for _ in range(30)
    ]
    vectors += [0, 2**width - 1]
    counts = []

    async def bench(ctx):
        for vector in vectors + [0] * popcount.latency:
            ctx.set(popcount.bits, vector)
            counts.append(ctx.get(popcount.count))
            await ctx.tick()

    m = Module()
    m.domains.sync, m.submodules.popcount = ClockDomain("sync"), popcount
    simulator = Simulator(m)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run()
    assert counts[popcount.latency :] == [vector.bit_count() for vector in vectors]
