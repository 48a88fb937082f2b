"""Named stages, and the registers that carry values through them."""

from typing import NamedTuple, cast

from amaranth.hdl import Cat, Module, Mux, Signal, Value, ValueLike
from amaranth.lib import data

__all__ = [
    "ScheduleError",
    "Stage",
    "Staged",
    "Stages",
    "delayed",
    "delayed_pulse",
    "register",
    "require",
]


class ScheduleError(Exception):
    """The pipeline as described would give wrong answers."""


def require(holds: bool, rule: str) -> None:
    if not holds:
        raise ScheduleError(rule)


class Stage(NamedTuple):
    """Its logic takes its inputs in cycle `start`. The next stage takes the outputs in `end`."""

    start: int
    end: int

    @property
    def cycles(self) -> int:
        return self.end - self.start


class Stages:
    """Consecutive stages from cycle 0, each given as its name and its length in cycles.

    A stage that no logic uses, or that is longer than its logic needs, becomes plain registers.
    """

    def __init__(self, **lengths: int) -> None:
        self.cycles = 0
        for name, length in lengths.items():
            require(length >= 0, f"{name} must not end before it starts")
            setattr(self, name, Stage(self.cycles, self.cycles + length))
            self.cycles += length

    def __getattr__(self, name: str) -> Stage:
        raise AttributeError(f"there is no stage {name!r}")


class Staged[Carried: (Value, data.View)]:
    """A value that is known in `cycle` of a schedule, and can be had in any later one."""

    def __init__(self, m: Module, name: str, value: Carried, cycle: int) -> None:
        self._m, self._name, self._first = m, name, cycle
        self._copies: list[Carried] = [value]

    def at(self, cycle: int) -> Carried:
        """This adds the registers that are missing, so call it outside any `m.If`."""
        require(
            cycle >= self._first, f"{self._name} is needed in cycle {cycle}, before it is known"
        )
        for missing in range(self._first + len(self._copies), cycle + 1):
            self._copies.append(delayed(self._m, self._copies[-1], f"{self._name}_at{missing}"))
        return self._copies[cycle - self._first]


def register(layout: data.Layout, name: str) -> data.View:
    """Data needs no reset, as a pulse says when it counts. That spares the reset net its load."""
    return cast(data.View, Signal(layout, name=name, reset_less=True))


def delayed[Carried: (Value, data.View)](m: Module, value: Carried, name: str) -> Carried:
    """`value` as it was a cycle ago."""
    copy = Signal(value.shape(), name=name, reset_less=True)
    m.d.sync += copy.eq(value)
    return cast(Carried, copy)


def delayed_pulse(
    m: Module,
    pulse: Value,
    name: str,
    cycles: int = 1,
    *,
    flush: ValueLike = 0,
    reset_less: bool = False,
) -> Value:
    """`pulse`, `cycles` later, unless a `flush` or a reset came in between."""
    require(cycles >= 0, f"{name} is needed before it is known")
    if not cycles:
        return pulse
    in_flight = Signal(cycles, name=name, reset_less=reset_less)
    m.d.sync += in_flight.eq(Mux(flush, 0, Cat(pulse, in_flight[:-1])))
    return in_flight[-1]
