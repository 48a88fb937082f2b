from fractions import Fraction
from math import ceil

import pytest
from amaranth.hdl import Module, Signal
from amaranth.sim import Simulator

from art1.rtl.parameters import CoreParameters
from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.pipelined.threshold import threshold
from art1.rtl.vigilance import encode_vigilance, fraction_bits


@pytest.mark.parametrize("inputs", [1, 2, 3, 4, 7, 16])
@pytest.mark.parametrize("lanes", [1, 8])
def test_it_is_exact_for_every_vigilance_and_size(inputs, lanes):
    geometry = Geometry(CoreParameters(inputs, 8, lanes=lanes))
    m, clocks, sizes = Module(), geometry.schedule.intake.multiply.cycles, list(range(inputs + 1))
    vigilance, size = Signal(fraction_bits(inputs) + 1), Signal(geometry.parameters.size_shape)
    least = threshold(m, geometry, vigilance, size)
    vigilances = {Fraction(k, n) for n in sizes[1:] for k in range(1, n + 1)}
    found = {rho: [] for rho in vigilances}

    async def bench(ctx):
        for rho in vigilances:
            ctx.set(vigilance, encode_vigilance(rho, inputs))
            for each in sizes + [0] * clocks:
                ctx.set(size, each)
                found[rho].append(ctx.get(least))
                await ctx.tick()

    simulator = Simulator(m)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run()
    for rho in vigilances:
        assert found[rho][clocks:] == [ceil(rho * each) for each in sizes], rho
