"""The C layer against the two-out-of-three rule, on every input."""

from itertools import product

import cocotb
from cocotb.handle import HierarchyObject

from art1.sim.benches.blocks import SIZE, BlockPorts

__all__ = ["each_bit_takes_two_votes_of_three"]


@cocotb.test
async def each_bit_takes_two_votes_of_three(top: HierarchyObject) -> None:
    layer = BlockPorts(top, "c_layer")
    await layer.start(x=0, t=0, G1=0)
    for x, t, G1 in product(range(2**SIZE.inputs), range(2**SIZE.inputs), range(2)):
        await layer.clock(x=x, t=t, G1=G1)
        votes = [(x >> bit & 1) + (t >> bit & 1) + G1 for bit in range(SIZE.inputs)]
        expected = sum(1 << bit for bit, count in enumerate(votes) if count >= 2)
        assert layer["c"] == expected, f"x = {x:b}, t = {t:b}, G1 = {G1}"
