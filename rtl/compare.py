"""Comparisons, written so that they synthesise to short paths."""

from amaranth.hdl import Const, Value

__all__ = ["below", "exceeds"]


def below(left: Value, right: Value) -> Value:
    """`left < right`, as the sign of their difference.

    Yosys turns half of all plain comparisons round, and then needs a test for equality beside the
    carry chain. That is several levels of LUTs.
    """
    return (left - right)[-1]


def exceeds(value: Value, limit: int) -> Value:
    """`value > limit`, for a limit that `value` can hold: a few LUTs, and no carry chain."""
    result: Value = Const(0)
    for place in range(len(value)):
        result = value[place] & result if limit >> place & 1 else value[place] | result
    return result
