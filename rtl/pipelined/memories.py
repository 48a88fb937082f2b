"""The ports of a RAM, and the tables of `score.py` as ROMs."""

from collections.abc import Sequence

from amaranth.hdl import Cat, Module, Value, ValueLike
from amaranth.lib.memory import Memory
from amaranth.utils import ceil_log2

__all__ = ["look_up", "read_port", "write_port"]


def write_port(
    m: Module, memory: Memory, enable: ValueLike, address: ValueLike, value: ValueLike
) -> None:
    port = memory.write_port()
    m.d.comb += port.en.eq(enable), port.addr.eq(address), port.data.eq(value)


def read_port(m: Module, memory: Memory, address: ValueLike, enable: ValueLike = 1) -> Value:
    """The word at `address`, a cycle later.

    A block RAM needs extra logic unless Yosys can see that `enable` is off during every write.
    """
    port = memory.read_port()
    m.d.comb += port.en.eq(enable), port.addr.eq(address)
    return port.data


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
    return [read_port(m, rom, Cat(count[:index_bits], table)) for count in counts]
