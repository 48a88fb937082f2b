"""What both cores promise at their ports, beyond the answers that the scoreboard checks."""

import pytest
from amaranth.hdl import ClockDomain, Module
from amaranth.sim import Simulator

from art1.golden.bits import from_strings
from art1.golden.operations import Status
from art1.golden.parameters import Rule
from art1.rtl.cores import CORES
from art1.rtl.parameters import CoreParameters, Preload
from art1.rtl.ports import Opcode, StatusCode, settings_fields

SIZES = [
    ("textbook", CoreParameters(6, 5)),
    ("pipelined", CoreParameters(6, 5, lanes=2, word=4)),
    ("pipelined", CoreParameters(6, 18, lanes=9)),
]
each_core = pytest.mark.parametrize(("name", "parameters"), SIZES)


def converse(core, script):
    """Run `script(ask, reset)`. `ask` gives a request's result and the clocks that it took."""
    m = Module()
    m.domains.sync, m.submodules.core = (domain := ClockDomain("sync")), core

    async def bench(ctx):
        async def ask(opcode, pattern=0, **fields):
            ctx.set(
                core.requests.payload, {"opcode": opcode, "data": {"pattern": pattern}} | fields
            )
            ctx.set(core.requests.valid, 1)
            for clocks in range(2 * core.worst_latency):
                *_, taken, valid, result = await ctx.tick().sample(
                    core.requests.ready, core.results.valid, core.results.payload
                )
                if taken:
                    ctx.set(core.requests.valid, 0)
                if valid:
                    await ctx.tick().repeat(20)
                    return result, clocks
            raise AssertionError("no answer")

        async def reset():
            ctx.set(domain.rst, 1)
            await ctx.tick()
            ctx.set(domain.rst, 0)

        ctx.set(core.results.ready, 1)
        await script(ask, reset)

    simulator = Simulator(m)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run()


def test_the_status_codes_are_the_golden_models():
    assert {code.name: code.value for code in StatusCode} == {s.name: s.value for s in Status}


@each_core
def test_a_reset_restores_the_settings_and_keeps_what_a_built_in_model_learned(name, parameters):
    async def script(ask, reset):
        lax = settings_fields(parameters, 6, Rule("0.1"))
        await ask(Opcode.CONFIGURE, data={"settings": lax})
        await reset()
        result, _ = await ask(Opcode.READ, category=1)
        assert (result.category, result.prototype) == (2, 0b111000)
        result, _ = await ask(Opcode.PRESENT, 0b011001)  # 2 of 3 passes the default vigilance
        assert result.status == StatusCode.NO_MATCH
        await reset()
        result, _ = await ask(Opcode.PRESENT, 0b011000, refine=1)
        assert (result.status, result.category, result.prototype_size) == (StatusCode.LEARNED, 1, 3)
        await reset()
        result, _ = await ask(Opcode.READ, category=1)
        assert (result.category, result.prototype) == (2, 0b011000)

    converse(CORES[name](parameters, Preload(from_strings(["110000", "000111"]), Rule(1))), script)


@each_core
def test_settings_out_of_range_are_refused(name, parameters):
    good = settings_fields(parameters, 6, Rule(1))
    bad = [
        {"vigilance": 0},
        {"vigilance": good["vigilance"] + 1},
        {"limit": parameters.categories + 1},
        {"width": 0},
        {"width": 7},
    ]

    async def script(ask, reset):
        for fields in bad:
            result, _ = await ask(Opcode.CONFIGURE, data={"settings": good | fields})
            assert result.status == StatusCode.REFUSED, fields
        await ask(Opcode.PRESENT, 0b011, commit=1)
        result, _ = await ask(Opcode.PRESENT, 0b111)
        assert result.status == StatusCode.MATCHED  # so the vigilance is not 1
        result, _ = await ask(Opcode.CONFIGURE, data={"settings": good})
        assert result.status == StatusCode.DONE

    converse(CORES[name](parameters), script)


@each_core
def test_no_request_takes_longer_than_the_worst_latency(name, parameters):
    core, taken = CORES[name](parameters), []

    async def script(ask, reset):
        for category in range(parameters.categories):
            taken.append((await ask(Opcode.WRITE, 0b000011, category=category))[1])
        taken.append((await ask(Opcode.PRESENT, 0b111110, commit=1, refine=1))[1])
        taken.append((await ask(Opcode.READ, category=1))[1])

    converse(core, script)
    assert max(taken) <= core.worst_latency
