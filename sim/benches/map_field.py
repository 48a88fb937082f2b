"""The map field against match tracking, for every pair of classes and every overlap."""

from itertools import product

import cocotb
from cocotb.handle import HierarchyObject

from art1.sim.benches.blocks import SIZE, BlockPorts

__all__ = ["only_a_wrong_class_raises_the_bar"]


@cocotb.test
async def only_a_wrong_class_raises_the_bar(top: HierarchyObject) -> None:
    field, classes = BlockPorts(top, "map_field"), range(SIZE.classes + 1)  # 0 is none
    await field.start(G2=0, category=0, taught=0, store=0, passes=0, overlap=0, least_overlap=1)
    for class_ in classes:
        await field.clock(store=1, category=class_, taught=class_)
    for stored, taught, overlap in product(classes, classes, range(1, SIZE.inputs + 1)):
        await field.clock(G2=0, store=0, category=stored, taught=taught, overlap=overlap)
        await field.clock(G2=1)
        assert (field["stored"], field["bar"]) == (stored, 1), "before vigilance is passed"
        await field.clock(passes=1)
        await field.clock(passes=0, overlap=0)
        assert field["bar"] == (1 if taught in (0, stored) else overlap + 1)
