"""The least overlap that resonates, ceil(ρ·|x|), for a new pattern every clock."""

from amaranth.hdl import Const, Module, Mux, Value

from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.pipelined.stages import delayed
from art1.rtl.vigilance import fraction_bits, round_up

__all__ = ["threshold", "threshold_clocks"]


def threshold_clocks(geometry: Geometry) -> int:
    return geometry.parameters.size_shape.width + 1 if geometry.unhurried else 2


def threshold(m: Module, geometry: Geometry, vigilance: Value, size: Value) -> Value:
    """For the `size` of `threshold_clocks` ago. `vigilance` must have held since."""
    inputs = geometry.parameters.inputs
    if not geometry.unhurried:  # a register on each side, so that it fits a DSP block
        return round_up(delayed(m, vigilance * delayed(m, size, 1, "size"), 1, "product"), inputs)

    # Long multiplication, a row a clock: small parts have no DSP block, or a slow one.
    bits, rows = fraction_bits(inputs), len(size)
    total: Value = Const(2**bits - 1) << 1  # so that dropping the fraction rounds up
    for row in range(rows):
        addend = delayed(m, Mux(size[0], vigilance, 0), 1, f"addend{row}")
        total = delayed(m, (total[1:] + addend)[: bits + 1], 1, f"total{row}")
        size = delayed(m, size[1:], 1, f"size{row}")
    return total[bits + 1 - rows :]
