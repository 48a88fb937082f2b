"""The least overlap that resonates, ceil(ρ·|x|), for a new pattern every cycle."""

from amaranth.hdl import Const, Module, Mux, Value

from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.pipelined.stages import Staged, delayed
from art1.rtl.vigilance import fraction_bits, round_up

__all__ = ["threshold"]


def threshold(m: Module, geometry: Geometry, vigilance: Value, size: Value) -> Value:
    """The intake's `multiply` stage, from its start to its end. `vigilance` must hold meanwhile."""
    inputs, stage = geometry.parameters.inputs, geometry.schedule.intake.multiply
    if not geometry.structure.serial_multiplier:  # a register on each side, to fit a DSP block
        product = Staged(m, "product", vigilance * delayed(m, size, "factor"), stage.start + 1)
        return round_up(product.at(stage.end), inputs)

    # Long multiplication, a row a cycle.
    bits, rows = fraction_bits(inputs), len(size)
    total: Value = Const(2**bits - 1) << 1  # so that dropping the fraction rounds up
    for row in range(rows):
        addend = delayed(m, Mux(size[0], vigilance, 0), f"addend{row}")
        total = delayed(m, (total[1:] + addend)[: bits + 1], f"total{row}")
        size = delayed(m, size[1:], f"factor{row}")
    return Staged(m, "threshold", total[bits + 1 - rows :], stage.start + rows + 1).at(stage.end)
