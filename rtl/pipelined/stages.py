"""Registers and tables for a datapath that never stalls."""

from collections.abc import Sequence
from typing import TypeVar, cast

from amaranth.hdl import Cat, Module, Mux, Signal, Value, ValueLike
from amaranth.lib import data
from amaranth.lib.memory import Memory
from amaranth.utils import ceil_log2

__all__ = ["delayed", "delayed_pulse", "look_up", "register"]

Carried = TypeVar("Carried", Value, data.View)


def register(layout: data.Layout, name: str) -> data.View:
    """Data needs no reset, as a pulse says when it counts. That spares the reset net its load."""
    return cast(data.View, Signal(layout, name=name, reset_less=True))


def delayed(m: Module, value: Carried, clocks: int, name: str) -> Carried:
    """`value` as it was `clocks` clocks ago."""
    assert clocks >= 0, name
    for clock in range(1, clocks + 1):
        stage = Signal(value.shape(), name=f"{name}_{clock}", reset_less=True)
        m.d.sync += stage.eq(value)
        value = cast(Carried, stage)
    return value


def delayed_pulse(m: Module, pulse: Value, clocks: int, name: str, drop: ValueLike = 0) -> Value:
    """`pulse`, `clocks` clocks later, unless `drop` or a reset came in between."""
    if not clocks:
        return pulse
    in_flight = Signal(clocks, name=name)
    m.d.sync += in_flight.eq(Mux(drop, 0, Cat(pulse, in_flight[:-1])))
    return in_flight[-1]


def look_up(
    m: Module,
    name: str,
    tables: Sequence[Sequence[int]],
    *counts: Value,
    table: ValueLike = 0,
) -> list[Value]:
    """`tables[table][count]` from one ROM, for each of `counts`, which run from 1 to n.

    A count of zero never scores. So when n is a power of two, n takes its place and halves the ROM.
    """
    index_bits = ceil_log2(len(tables[0]) - 1)
    depth = 2**index_bits
    entries = [0] * (depth * len(tables))
    for number, values in enumerate(tables):
        for index in range(1, len(values)):
            entries[number * depth + index % depth] = values[index]
    m.submodules[name] = rom = Memory(
        shape=max(*entries, 1).bit_length(), depth=len(entries), init=entries
    )
    ports = [rom.read_port() for _ in counts]
    for port, count in zip(ports, counts, strict=True):
        m.d.comb += port.addr.eq(Cat(count[:index_bits], table))
    return [port.data for port in ports]
