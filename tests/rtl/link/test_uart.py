from fractions import Fraction

import pytest
from amaranth.sim import Simulator

from art1.rtl.link.uart import LEAST_CLOCKS_PER_BIT, UartReceiver, UartTransmitter

BYTES = [0x00, 0xFF, 0x55, 0xAA, 0x80, 0x7F, 0x01, 0x00, 0x00, 0xFE]
RATIOS = [LEAST_CLOCKS_PER_BIT, Fraction(33, 4), Fraction(17, 2), Fraction(47, 4), Fraction(140, 3)]


def levels(data):
    return [bit for byte in data for bit in (0, *(byte >> k & 1 for k in range(8)), 1)]


def simulate(component, bench):
    simulator = Simulator(component)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run()


def receive(clocks_per_bit, samples):
    receiver, received = UartReceiver(clocks_per_bit), []

    async def bench(context):
        for level in [1] * 8 + samples + [1] * 8:
            context.set(receiver.rx, level)
            *_, valid, byte = await context.tick().sample(
                receiver.received.valid, receiver.received.payload
            )
            received.extend([byte] * valid)

    simulate(receiver, bench)
    return received


@pytest.mark.parametrize("error", [-0.025, 0, 0.025])
@pytest.mark.parametrize("clocks_per_bit", RATIOS, ids=str)
def test_the_receiver_follows_a_sender_that_is_fast_or_slow(clocks_per_bit, error):
    bits, bits_per_clock = levels(BYTES), (1 + error) / clocks_per_bit
    samples = [
        bits[int(clock * bits_per_clock)] for clock in range(int(len(bits) / bits_per_clock))
    ]
    assert receive(clocks_per_bit, samples) == BYTES


def test_a_glitch_is_no_byte_and_a_break_is_only_one():
    byte = [level for level in levels([0x5A]) for _ in range(12)]
    assert receive(12, [0] * 3 + [1] * 20 + byte) == [0x5A]
    assert receive(12, [0] * 500 + [1] * 20 + byte) == [0, 0x5A]


@pytest.mark.parametrize("clocks_per_bit", RATIOS, ids=str)
def test_the_transmitter_leaves_no_gap_and_keeps_the_rate(clocks_per_bit):
    transmitter, line = UartTransmitter(clocks_per_bit), []

    async def bench(context):
        unsent, port = list(BYTES), transmitter.to_send
        for _ in range(int(clocks_per_bit * (10 * len(BYTES) + 4))):
            context.set(port.valid, bool(unsent))
            context.set(port.payload, unsent[0] if unsent else 0)
            *_, ready, level = await context.tick().sample(port.ready, transmitter.tx)
            unsent = unsent[ready:]
            line.append(level)

    simulate(transmitter, bench)
    # A hundred bits are read from the first edge alone.
    middles = [line.index(0) + int((k + 0.5) * clocks_per_bit) for k in range(10 * len(BYTES))]
    assert [line[middle] for middle in middles] == levels(BYTES)
