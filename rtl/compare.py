"""Comparing two numbers with one carry chain."""

from amaranth.hdl import Value, ValueLike

__all__ = ["below"]


def below(left: ValueLike, right: ValueLike) -> Value:
    """`left < right`, as the sign of their difference.

    Yosys turns half of all plain comparisons round, and then needs a test for equality beside the
    carry chain. That is several levels of LUTs.
    """
    return (Value.cast(left) - right)[-1]
