"""The R layer against the golden scores, on random networks."""

import cocotb
import numpy as np
from cocotb.handle import HierarchyObject

from art1.golden.bits import Bits
from art1.golden.parameters import Rule, Uncommitted
from art1.golden.search import scores
from art1.rtl.ports import Divisor
from art1.sim.benches.blocks import SIZE, BlockPorts

__all__ = ["only_the_winner_learns", "resets_walk_down_the_ranking"]

_NETWORKS = 60
_ALL_ONES = 2**SIZE.inputs - 1
_QUIET = {"G2": 0, "reset": 0, "compete": 0, "store": 0}


def _number(bits: Bits) -> int:
    return sum(1 << int(index) for index in np.flatnonzero(bits))


async def _start(top: HierarchyObject) -> tuple[BlockPorts, np.random.Generator]:
    layer = BlockPorts(top, "r_layer")
    await layer.start(
        **_QUIET, c=0, committed=0, may_commit=0, divisor=0, width=1, address=0, replacement=0
    )
    return layer, np.random.default_rng(cocotb.RANDOM_SEED)


async def _load(layer: BlockPorts, prototypes: Bits) -> None:
    await layer.clock(**_QUIET, committed=len(prototypes))
    assert layer["y"] == layer["inhibit"] == layer["t"] == 0, "G2 = 0 did not clear the layer"
    for category, prototype in enumerate(prototypes):
        await layer.clock(store=1, address=category, replacement=_number(prototype))


async def _compete(layer: BlockPorts) -> None:
    await layer.clock(G2=1, reset=0, store=0)
    for _ in range(max(1, -(-layer["committed"] // SIZE.lanes))):
        assert layer["y"] == layer["exhausted"] == 0, "an answer before the last row"
        await layer.clock(compete=1)


@cocotb.test
async def resets_walk_down_the_ranking(top: HierarchyObject) -> None:
    layer, random = await _start(top)
    for network in range(_NETWORKS):
        width, committed = int(random.integers(2, SIZE.inputs + 1)), network % (SIZE.categories + 1)
        prototypes, pattern = random.random((committed, width)) < 0.6, random.random(width) < 0.6
        rule = Rule(1, SIZE.L, random.choice(list(Uncommitted)), SIZE.categories)
        found = scores(prototypes, pattern, rule, commit=random.random() < 0.7)
        await _load(layer, prototypes)
        await layer.clock(
            store=0,
            c=_number(pattern),
            may_commit=len(found) > committed,
            divisor=Divisor[rule.uncommitted.name].value,
            width=width,
        )

        inhibited = 0
        for category in sorted(range(len(found)), key=lambda j: -found[j]):  # a stable sort
            await _compete(layer)
            assert (layer["y"], layer["winner"]) == (1 << category, category), f"scores {found}"
            await layer.clock(compete=0)
            if category == committed:
                assert layer["t"] == _ALL_ONES  # which no pattern resets
                break
            assert layer["t"] == _number(prototypes[category])
            await layer.clock(reset=1)
            inhibited |= 1 << category
            assert (layer["y"], layer["inhibit"]) == (0, inhibited)
        else:
            await _compete(layer)
            assert (layer["y"], layer["exhausted"]) == (0, 1)


@cocotb.test
async def only_the_winner_learns(top: HierarchyObject) -> None:
    layer, random = await _start(top)
    for _ in range(_NETWORKS):
        prototypes = random.random((SIZE.categories, SIZE.inputs)) < 0.6
        pattern = random.random(SIZE.inputs) < 0.6
        await _load(layer, prototypes)
        await layer.clock(store=0, c=_number(pattern), may_commit=0)
        await _compete(layer)
        prototypes[layer["winner"]] &= pattern
        await layer.clock(compete=0, store=1, c=_number(prototypes[layer["winner"]]))
        for category, prototype in enumerate(prototypes):
            await layer.clock(**_QUIET, address=category)
            assert layer["stored"] == _number(prototype) | int(prototype.sum()) << SIZE.inputs
