"""A circuit under proof, with its free inputs, its claims and its covers."""

import re
from collections.abc import Callable
from typing import Any

from amaranth.back import rtlil  # pyright: ignore[reportAttributeAccessIssue]
from amaranth.hdl import (
    Cat,
    ClockDomain,
    Const,
    Fragment,
    Module,
    Mux,
    ResetInserter,
    Signal,
    Value,
    ValueLike,
)
from amaranth.lib import memory, wiring

__all__ = ["Builder", "Spec"]

Builder = Callable[["Spec"], None]


class Spec:
    """`build` places the circuit, and puts what drives and watches it in `m`.

    Each claim and cover is a flag, raised when the claim is broken or the cover is reached. So a
    prover only ever has to say whether a flag can be raised. All obey any `m.If` around them.
    """

    def __init__(self, build: Builder) -> None:
        self.m = Module()
        self._domain: Any = ClockDomain("sync", reset_less=True)  # the stubs lack its `clk`
        self.m.domains.sync = self._domain
        self.depth = 3  # clocks that a prover looks at, in a bounded search or an induction
        self.bound = ""  # how far a bounded search gets, in words
        self.cases = 1
        self.case_bits: list[Signal] = []
        self.inputs: list[Signal] = []
        self.claims: dict[str, Signal] = {}
        self.covers: dict[str, Signal] = {}
        self._unlawful = Signal()
        self.m.d.comb += self._unlawful.eq(self.past(self._unlawful))
        build(self)

    def place[Device: wiring.Component](self, device: Device, reset: Value | None = None) -> Device:
        self.device = device
        placed: Any = device if reset is None else ResetInserter(reset)(device)
        self.m.submodules.device = placed
        return device

    def free(self, name: str, width: int = 1) -> Signal:
        """An input that the prover chooses anew in every clock."""
        self.inputs.append(Signal(width, name=f"free_{name}"))
        return self.inputs[-1]

    def constant(self, name: str, width: int) -> Value:
        """An input that the prover chooses once. Call this outside any `m.If`."""
        held = Signal(width, name=name)
        chosen = Mux(self.past(Const(1)), held, self.free(name, width))
        self.m.d.sync += held.eq(chosen)
        return chosen

    def drive_freely(self, *ports: Signal) -> None:
        for port in map(Value.cast, ports):
            self.m.d.comb += port.eq(self.free(str(len(self.inputs)), len(port)))

    def peek(self, stored: memory.Memory, address: int) -> Any:  # noqa: ANN401 (of the memory's shape)
        """A word of one of the device's memories, through a port that only the proof has."""
        read = stored.read_port(domain="comb")
        self.m.d.comb += read.addr.eq(address)
        return read.data

    def split(self, cases: int) -> Value:
        """A constant below `cases`. A bounded search is run once for each value."""
        self.cases = cases
        self.case_bits = [self.free(f"case{bit}") for bit in range((cases - 1).bit_length())]
        return Cat(self.case_bits)

    def past(self, value: ValueLike) -> Signal:
        """`value` one clock ago, and zero at first. Call this outside any `m.If`."""
        held = Signal(len(Value.cast(value)), name="past")
        self.m.d.sync += held.eq(value)
        return held

    def once(self, happens: Value) -> Signal:
        """`happens` in this clock or any before. Call this outside any `m.If`."""
        seen = Signal(name="once")
        self.m.d.comb += seen.eq(happens | self.past(seen))
        return seen

    def assume(self, holds: Value) -> None:
        """From the first clock in which this is false, nothing is claimed or covered."""
        with self.m.If(~holds.bool()):
            self.m.d.comb += self._unlawful.eq(1)

    def claim(self, name: str, holds: Value) -> None:
        """Claims with the same name count as one."""
        with self.m.If(~holds.bool() & ~self._unlawful):
            self.m.d.comb += _flag(self.claims, "broken", name).eq(1)

    def cover(self, name: str, happens: Value) -> None:
        """Its flag stays raised, so that a prover need only look at the last clock."""
        with self.m.If(happens.bool() & ~self._unlawful):
            self.m.d.sync += _flag(self.covers, "reached", name).eq(1)

    def to_rtlil(self) -> str:
        """The module `top`. Bit 0 of its output is any broken claim. The rest are the covers."""
        broken, holds = Signal(name="broken"), Signal(name="holds")
        raised = Signal(1 + len(self.covers), name="raised")
        self.m.d.comb += [
            broken.eq(Cat(self.claims.values()).any()),
            holds.eq(~broken),
            raised.eq(Cat(broken, *self.covers.values())),
        ]
        ports: list[Any] = [self._domain.clk, *self.inputs, raised]
        return rtlil.convert(Fragment.get(self.m, None), ports=ports)


def _flag(flags: dict[str, Signal], kind: str, name: str) -> Signal:
    words = re.findall("[A-Za-z0-9]+", name)  # SymbiYosys fails on names beyond ASCII
    return flags.setdefault(name, Signal(name="_".join([kind, *words])))
