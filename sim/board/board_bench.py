"""The cocotb side of `board_harness.sv`, which does its own talking."""

from typing import Any

import cocotb

__all__ = ["serve"]


@cocotb.test()
async def serve(dut: Any) -> None:  # noqa: ANN401 (a handle's members come from the design)
    await dut.done.rising_edge
