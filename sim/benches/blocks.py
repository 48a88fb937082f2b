"""The textbook core's blocks side by side in one top, so that their benches share a build."""

from fractions import Fraction
from typing import cast

from amaranth.hdl import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import Out
from cocotb.clock import Clock
from cocotb.handle import HierarchyObject, LogicArrayObject, LogicObject
from cocotb.triggers import FallingEdge

from art1.rtl.c_layer import CLayer
from art1.rtl.gain_control import GainControl
from art1.rtl.map_field import MapField
from art1.rtl.parameters import CoreParameters, Preload
from art1.rtl.r_layer import RLayer
from art1.rtl.reset_comparator import ResetComparator

__all__ = ["SIZE", "BlockPorts", "Blocks"]

# Small enough to try every input, with a part-filled last row and an L that is no integer.
SIZE = CoreParameters(inputs=5, categories=5, L=Fraction(3, 2), lanes=2, classes=2)


class Blocks(wiring.Component):
    """Each block's ports, under the block's name. The blocks are not connected to each other."""

    def __init__(self) -> None:
        self.blocks = {
            "c_layer": CLayer(SIZE.inputs),
            "gain_control": GainControl(SIZE.inputs, SIZE.categories),
            "map_field": MapField(SIZE, Preload.empty(SIZE)),
            "r_layer": RLayer(SIZE),
            "reset_comparator": ResetComparator(SIZE.inputs),
        }
        super().__init__({name: Out(block.signature) for name, block in self.blocks.items()})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        for name, block in self.blocks.items():
            m.submodules[name] = block
            wiring.connect(m, wiring.flipped(getattr(self, name)), block)
        return m


class BlockPorts:
    """Drives and reads one block of `Blocks`, half a clock away from the edge that it uses."""

    def __init__(self, top: HierarchyObject, block: str) -> None:
        self._top, self._block = top, block
        self._clk, self._rst = cast(LogicObject, top.clk), cast(LogicObject, top.rst)

    def __getitem__(self, port: str) -> int:
        return int(self._port(port).value)

    async def start(self, **inputs: int) -> None:
        """Start the clock, and reset the block with `inputs` applied."""
        Clock(self._clk, 10, "ns").start()
        self._rst.value = 1
        for _ in range(2):  # the first falling edge may come before any rising one
            await self.clock(**inputs)
        self._rst.value = 0

    async def clock(self, **inputs: int) -> None:
        """Change `inputs`, keep the others, and wait for one clock."""
        for port, value in inputs.items():
            self._port(port).value = value
        await FallingEdge(self._clk)

    def _port(self, name: str) -> LogicArrayObject:
        return cast(LogicArrayObject, self._top[f"{self._block}__{name}"])
