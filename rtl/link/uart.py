"""A UART with 8 data bits, no parity and one stop bit, at any ratio of clock to baud rate."""

from fractions import Fraction
from math import ceil

from amaranth.hdl import Cat, Const, Module, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.cdc import FFSynchronizer
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

__all__ = [
    "LEAST_CLOCKS_PER_BIT",
    "BitRate",
    "UartReceiver",
    "UartTransmitter",
    "phase_bits",
    "phase_step",
]

LEAST_CLOCKS_PER_BIT = 8  # leaves room for a 2% error in the other end's rate
_FRACTION_BITS = 8  # the rate is within 0.2%
_TIMER_LATENCY = 3  # clocks by which ticks trail the middles of the bits

BitRate = Fraction | Value
"""Cycles per bit, or a signal of `phase_bits` that holds their `phase_step`."""


def phase_bits(clocks_per_bit: Fraction) -> int:
    return ceil_log2(ceil(clocks_per_bit)) + _FRACTION_BITS


def phase_step(clocks_per_bit: Fraction, bits: int) -> int:
    return round(2**bits / clocks_per_bit)


class _BitTimer(wiring.Component):
    """A phase accumulator. `tick` pulses once a bit, and first half a bit after `hold` falls."""

    hold: Signal
    tick: Signal

    def __init__(self, rate: BitRate) -> None:
        self._rate = rate
        super().__init__({"hold": In(1), "tick": Out(1)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        if not isinstance(step := self._rate, Value):
            step = Const(phase_step(step, phase_bits(step)), phase_bits(step))
        phase = Signal(len(step))
        was_late = Signal()
        m.d.sync += phase.eq(phase + step), was_late.eq(phase[-1])
        m.d.sync += self.tick.eq(phase[-1] & ~was_late)
        with m.If(self.hold):
            m.d.sync += phase.eq(0)
        return m


class UartReceiver(wiring.Component):
    """Offers each byte for one clock.

    It does not wait to check the stop bit, and so is ready in time for a sender that runs fast.
    """

    rx: Signal
    received: stream.Interface

    def __init__(self, rate: BitRate) -> None:
        self._rate = rate
        super().__init__(
            {"rx": In(1, init=1), "received": Out(stream.Signature(8, always_ready=True))}
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        line = Signal(init=1)
        earlier = Signal(_TIMER_LATENCY, reset_less=True)
        idle = Signal(init=1)
        m.submodules.synchronizer = FFSynchronizer(self.rx, line, init=1)
        m.submodules.timer = timer = _BitTimer(self._rate)
        m.d.comb += timer.hold.eq(idle)
        m.d.sync += earlier.eq(Cat(line, earlier)), self.received.valid.eq(0)
        sample = earlier[-1]

        # The start bit is shifted in too, and says by reaching the far end that one bit is left.
        shifter = Signal(8, reset_less=True)
        started = Signal()
        m.d.comb += self.received.payload.eq(shifter)
        with m.If(idle):
            m.d.sync += idle.eq(line | ~earlier[0]), started.eq(0), shifter.eq(-1)
        with m.Elif(timer.tick):
            glitch = sample & ~started
            m.d.sync += shifter.eq(Cat(shifter[1:], sample)), started.eq(1)
            m.d.sync += idle.eq(~shifter[0] | glitch), self.received.valid.eq(~shifter[0])
        return m


class UartTransmitter(wiring.Component):
    """Sends bytes with no gap, if each is offered while the one before is on the line."""

    to_send: stream.Interface
    tx: Signal

    def __init__(self, rate: BitRate) -> None:
        self._rate = rate
        super().__init__({"to_send": In(stream.Signature(8)), "tx": Out(1, init=1)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.timer = timer = _BitTimer(self._rate)
        shifter = Signal(9)  # empty once the stop bit is on the line
        empty = Signal()
        shift = Signal()
        m.d.sync += [
            empty.eq(shifter == 0),
            shift.eq(timer.tick & ~empty),
            self.to_send.ready.eq(timer.tick & empty & self.to_send.valid),
        ]
        with m.If(self.to_send.ready):
            m.d.sync += Cat(self.tx, shifter).eq(Cat(0, self.to_send.payload, 1))
        with m.Elif(shift):
            m.d.sync += Cat(self.tx, shifter).eq(shifter)
        return m
