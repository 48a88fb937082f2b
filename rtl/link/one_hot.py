"""State machines with a register for each state.

Yosys keeps the binary code of Amaranth's own, and decoding that is what would limit an iCE40.
"""

from collections.abc import Sequence

from amaranth.hdl import Cat, Module, Value

__all__ = ["one_hot"]


def one_hot(m: Module, transitions: Sequence[tuple[Value, Value | int, Value]]) -> None:
    """Drive the states from rows of (state, condition, next state).

    One state must have `init=1`, and the conditions for leaving a state must exclude each other.
    """
    for state in {id(source): source for source, _, _ in transitions}.values():
        enters = Cat(source & when for source, when, target in transitions if target is state)
        leaves = Cat(when for source, when, _ in transitions if source is state)
        m.d.sync += state.eq(enters.any() | state & ~leaves.any())
