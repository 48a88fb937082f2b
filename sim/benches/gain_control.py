"""The gain control against its definition, on every input."""

from itertools import product

import cocotb
from cocotb.handle import HierarchyObject

from art1.sim.benches.blocks import SIZE, BlockPorts

__all__ = ["gains_follow_both_layers"]


@cocotb.test
async def gains_follow_both_layers(top: HierarchyObject) -> None:
    gain = BlockPorts(top, "gain_control")
    await gain.start(x=0, y=0)
    for x, y in product(range(2**SIZE.inputs), range(2**SIZE.categories)):
        await gain.clock(x=x, y=y)
        assert (gain["G2"], gain["G1"]) == (x != 0, x != 0 and y == 0), f"x = {x:b}, y = {y:b}"
