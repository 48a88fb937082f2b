"""The reset comparator against |c| < ρ·|x|, at and around every vigilance that matters."""

from fractions import Fraction
from itertools import product
from math import ceil

import cocotb
from cocotb.handle import HierarchyObject

from art1.sim.benches.blocks import SIZE, BlockPorts

__all__ = ["fires_below_vigilance_and_not_at_it"]

_STEPS = 120  # every fraction with a denominator up to 5 is a step, and so is a point between two


@cocotb.test
async def fires_below_vigilance_and_not_at_it(top: HierarchyObject) -> None:
    comparator = BlockPorts(top, "reset_comparator")
    await comparator.start(overlap=0, least_overlap=0)
    for step, size in product(range(1, _STEPS + 1), range(SIZE.inputs + 1)):
        needed = Fraction(step, _STEPS) * size
        for overlap in range(size + 1):
            await comparator.clock(overlap=overlap, least_overlap=ceil(needed))
            assert comparator["reset"] == (overlap < needed), f"|c| = {overlap}, ρ·|x| = {needed}"
