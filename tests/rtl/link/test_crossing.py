"""The crossing, between a host that numbers its requests and a core that echoes the numbers."""

import random

import pytest
from amaranth.hdl import ClockDomain, Module
from amaranth.sim import Simulator

from art1.rtl.link.crossing import CORE_DOMAIN, ClockCrossing
from art1.rtl.parameters import CoreParameters

RATIOS = [0.1, 0.41, 0.97, 1, 1.03, 4.6, 16]  # of the core's clock to the link's


class Bench:
    def __init__(self, ratio, eagerness):
        self.crossing = crossing = ClockCrossing(CoreParameters(1, 1, tag_bits=16))
        self.ratio, self.eagerness, self.random = ratio, eagerness, random.Random(1)
        self.top = m = Module()
        m.domains.sync = self.sync = ClockDomain()
        m.domains += ClockDomain(CORE_DOMAIN)
        m.submodules.crossing = crossing
        self.served, self.answered, self.sent = [], [], 0

    def run(self, host):
        simulator = Simulator(self.top)
        simulator.add_clock(1e-6)
        simulator.add_clock(1e-6 / self.ratio, phase=0.137e-6, domain=CORE_DOMAIN)
        simulator.add_testbench(self.core, background=True)
        simulator.add_testbench(host)
        simulator.run()

    def eager(self):
        return self.random.random() < self.eagerness

    async def core(self, context):
        requests, results, held = self.crossing.core_requests, self.crossing.core_results, []
        while True:
            context.set(requests.ready, ready := len(held) < 4 and self.eager())
            context.set(results.valid, bool(held))
            context.set(results.payload.tag, held[0] if held else 0)
            _, reset, offered, tag, taken = await context.tick(CORE_DOMAIN).sample(
                requests.valid, requests.payload.tag, results.ready
            )
            held = [] if reset else held[taken:]
            if offered and ready and not reset:
                held.append(tag)
                self.served.append(tag)

    async def cycle(self, context, *, sending=True, listening=True):
        requests, results = self.crossing.requests, self.crossing.results
        context.set(requests.valid, valid := sending and self.eager())
        context.set(requests.payload.tag, self.sent)
        context.set(results.ready, ready := listening and self.eager())
        *_, taken, offered, tag = await context.tick().sample(
            requests.ready, results.valid, results.payload.tag
        )
        self.sent += valid and taken
        self.answered += [tag] * (offered and ready)

    async def reset(self, context):
        """For the least time that the crossing allows."""
        context.set(self.sync.rst, 1)
        for _ in range(round(5 / min(self.ratio, 1) + 0.49)):
            await context.tick()
        context.set(self.sync.rst, 0)


@pytest.mark.parametrize("ratio", RATIOS)
def test_it_moves_a_word_in_every_cycle_of_the_slower_clock(ratio):
    bench, slower = Bench(ratio, eagerness=1), min(ratio, 1)

    async def host(context):
        for _ in range(round(20 / slower)):
            await bench.cycle(context)
        before = len(bench.answered)
        for _ in range(round(60 / slower)):
            await bench.cycle(context)
        assert len(bench.answered) - before >= 59

    bench.run(host)
    assert bench.answered == list(range(len(bench.answered)))


@pytest.mark.parametrize("ratio", RATIOS)
def test_full_queues_lose_nothing_and_a_reset_repeats_nothing(ratio):
    bench, slower = Bench(ratio, eagerness=0.7), min(ratio, 1)

    async def host(context):
        for round_ in range(6):
            first, bench.answered = bench.sent, []
            for _ in range(round(80 * (round_ % 2) / slower)):
                await bench.cycle(context, listening=False)
            assert bench.sent - first >= 30 * (round_ % 2)  # both queues are full
            while len(bench.answered) < 40 + round_:
                await bench.cycle(context)
                assert bench.sent < first + 200
            assert bench.answered == list(range(first, first + len(bench.answered)))
            await bench.reset(context)

    bench.run(host)
    assert bench.served == sorted(set(bench.served))
