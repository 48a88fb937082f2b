"""The link's one memory, and the sharing of its single port."""

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import memory, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from art1.rtl.link.protocol import LinkParameters

__all__ = ["ByteMemory", "SlotAccess", "SlotPort", "Slots"]


class ByteMemory(wiring.Component):
    """A single-port RAM. `read_data` follows `address` by a clock, and is undefined after a write.

    A board may subclass it to use a vendor's cell. The link needs no initial contents.
    """

    address: Signal
    write: Signal
    write_data: Signal
    read_data: Signal

    def __init__(self, depth: int) -> None:
        self.depth = depth
        super().__init__(
            {
                "address": In(exact_log2(depth)),
                "write": In(1),
                "write_data": In(8),
                "read_data": Out(8),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.bytes = storage = memory.Memory(shape=8, depth=self.depth, init=[])
        writer, reader = storage.write_port(), storage.read_port()
        m.d.comb += [
            writer.addr.eq(self.address),
            writer.data.eq(self.write_data),
            writer.en.eq(self.write),
            reader.addr.eq(self.address),
            reader.en.eq(~self.write),
            self.read_data.eq(reader.data),
        ]
        return m


class SlotPort(wiring.Signature):
    """Access to one byte of a frame. Hold `valid` and the rest until `done` pulses.

    That takes at least three clocks. The data of a read is there only during the pulse.
    """

    def __init__(self, parameters: LinkParameters, *, writes: bool) -> None:
        super().__init__(
            {
                "valid": Out(1),
                "sequence": Out(8),
                "offset": Out(range(parameters.frame_bytes)),
                "data": Out(8) if writes else In(8),
                "done": In(1),
            }
        )


class SlotAccess(wiring.PureInterface):
    """The members of a `SlotPort`, for type checkers."""

    valid: Signal
    sequence: Signal
    offset: Signal
    data: Signal
    done: Signal


class Slots(wiring.Component):
    """Four ports on one memory. Each has every fourth clock, so none can hold up another."""

    store_request: SlotAccess
    fetch_request: SlotAccess
    store_result: SlotAccess
    fetch_result: SlotAccess

    def __init__(self, parameters: LinkParameters, storage: ByteMemory) -> None:
        self._parameters, self._storage = parameters, storage
        super().__init__(
            {
                "store_request": In(SlotPort(parameters, writes=True)),
                "fetch_request": In(SlotPort(parameters, writes=False)),
                "store_result": In(SlotPort(parameters, writes=True)),
                "fetch_result": In(SlotPort(parameters, writes=False)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.storage = storage = self._storage
        ports = [self.store_request, self.fetch_request, self.store_result, self.fetch_result]
        slot_bits = exact_log2(self._parameters.slots)
        turn = Signal(range(len(ports)))
        m.d.sync += turn.eq(turn + 1)

        def in_turn(values: list[Value]) -> Value:
            return Mux(
                turn[1], Mux(turn[0], values[3], values[2]), Mux(turn[0], values[1], values[0])
            )

        # Block RAM is slow to drive and to read, so it has registers on both sides.
        address = Signal.like(storage.address, reset_less=True)
        write_data = Signal(8, reset_less=True)
        read_data = Signal(8, reset_less=True)
        addressed = Signal()
        accessed = Signal()
        m.d.sync += [
            address.eq(in_turn([Cat(port.offset, port.sequence[:slot_bits]) for port in ports])),
            write_data.eq(Mux(turn[1], self.store_result.data, self.store_request.data)),
            storage.write.eq(
                ~turn[0] & Mux(turn[1], self.store_result.valid, self.store_request.valid)
            ),
            addressed.eq(in_turn([port.valid for port in ports])),
            accessed.eq(addressed),
            read_data.eq(storage.read_data),
        ]
        m.d.comb += [
            storage.address.eq(address),
            storage.write_data.eq(write_data),
            self.fetch_request.data.eq(read_data),
            self.fetch_result.data.eq(read_data),
        ]
        for index, port in enumerate(ports):
            m.d.sync += port.done.eq(accessed & (turn == (index + 2) % len(ports)))
        return m
