"""The flat Verilog, against Amaranth's own simulation of the same circuit."""

import operator
import re
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from amaranth.hdl import (
    Array,
    Cat,
    ClockDomain,
    ClockSignal,
    Module,
    Mux,
    ResetSignal,
    Signal,
    Value,
)
from amaranth.lib import data, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out
from amaranth.sim import Simulator

from art1.golden.parameters import Rule
from art1.host.export.flat_module import flat_module
from art1.rtl.pipelined import PipelinedCore
from art1.sim.checks.random_runs import STRUCTURES
from art1.sim.checks.verdict import describe_size
from art1.sim.core_design import CoreDesign
from art1.sim.scoreboard import Lockstep
from art1.sim.simulation import Simulation
from art1.sim.stimulus import Stimulus
from support.exports import check_lint, printed

BINARY = "add sub mul and_ or_ xor eq ne lt le gt ge".split()  # noqa: SIM905


def operators(m, a, b, c):
    for left, right in (a, b), (a.as_signed(), b), (a, b.as_signed()), (c.as_signed(), -3), (c, 0):
        yield from (getattr(operator, name)(left, right) for name in BINARY)
    for value in a, a.as_signed(), a[:0]:
        yield from (~value, -value, value.any(), value.all(), value.xor(), value.bool())
        yield from (value << c, value >> c, value >> c[:0], (value >> c) + b, Mux(c, value, b))
    for value in a, a.as_signed():
        yield from (value.bit_select(c, 3), value.word_select(c, 3), value.bit_select(c, 9))
    yield from (c <= 7, c > 7, (a + b)[:3], (a * b)[2:5], a[0].replicate(3), a[::-1])
    yield from (a.matches("1-0--", 3), Array([a, b, 5])[c], a.matches())


def choices(m, a, b, c):
    word = Signal(data.StructLayout({"low": 3, "high": 4}), init={"low": 5})
    state = Signal(7, init=9)
    m.d.comb += ResetSignal().eq(a == 30)
    with m.Switch(c):
        with m.Case(1, 2):
            m.d.comb += word.high.eq(a)
        with m.Case("-1-"), m.If(a[0]):
            m.d.comb += word.eq(b)
        with m.Default():
            m.d.sync += state.word_select(b[:2], 2).eq(a)
    with m.If(a[1]):
        m.d.sync += state[2:5].eq(word.low)
    with m.Elif(b):
        m.d.sync += state.eq(state + 1)
    with m.Else():
        m.d.comb += word.low.eq(0)
    return word, state


def memories(m, a, b, c):
    for depth in 1, 8:
        memory = Memory(shape=4, depth=depth, init=range(depth), attrs={"ram_style": "block"})
        m.submodules[f"memory{depth}"] = memory
        write = memory.write_port(granularity=2)
        m.d.comb += write.addr.eq(c), write.data.eq(a), write.en.eq(b)
        for options in {}, {"transparent_for": [write]}, {"domain": "comb"}:
            read = memory.read_port(**options)
            m.d.comb += read.addr.eq(a[2:])
            if "domain" not in options:
                m.d.comb += read.en.eq(b[2])
            yield read.data


class Circuit(wiring.Component):
    clock: In(1)
    x: In(14)
    y: Out(1000)

    def __init__(self, outputs):
        self._outputs = outputs
        super().__init__()

    def elaborate(self, platform):
        m = Module()
        m.domains.sync = ClockDomain()
        m.d.comb += ClockSignal().eq(self.clock)
        outputs = Cat(*self._outputs(m, self.x[:5], self.x[5:9], self.x[9:12]))
        assert len(outputs) <= len(self.y)
        m.d.comb += self.y.eq(outputs)
        return m


BENCH = """
module bench;
  reg clock = 0;
  reg [13:0] inputs[0:499], x = 0;
  wire [999:0] y;
  integer i;
  flat flat (.clock(clock), .x(x), .y(y));
  initial begin
    $readmemh("inputs", inputs);
    for (i = 0; i < 500; i = i + 1) begin
      #1 x = inputs[i];
      #1 $display("%h", y);
      clock = 1;
      #1 clock = 0;
    end
  end
endmodule
"""


def simulated(circuit, inputs):
    outputs = []

    async def bench(context):
        for x in inputs:
            context.set(circuit.x, x)
            outputs.append(f"{context.get(circuit.y):0250x}")
            context.set(circuit.clock, 1)
            context.set(circuit.clock, 0)

    simulator = Simulator(circuit)
    simulator.add_testbench(bench)
    simulator.run()
    return outputs


@pytest.mark.parametrize("outputs", [operators, choices, memories])
def test_it_is_the_same_circuit_and_passes_lint(outputs):
    inputs = [0x80, *Random(0).choices(range(1 << 14), k=499)]  # a RAM's output is X until a read
    Path("inputs").write_text("\n".join(f"{x:x}" for x in inputs))
    Path("flat.v").write_text(text := flat_module(Circuit(outputs), "flat") + "\n")
    Path("bench.v").write_text(BENCH)
    lines = printed("iverilog flat.v bench.v && vvp a.out").splitlines()
    assert lines[1:] == simulated(Circuit(outputs), inputs)[1:]
    check_lint("flat.v")
    assert not re.search(r"\\|\$(?!signed)|\b[n_]\d", text)


def test_what_it_cannot_write_is_an_error():
    with pytest.raises(NotImplementedError, match="division"):
        flat_module(Circuit(lambda m, a, b, c: [a // b]), "flat")


class FlatCore(wiring.Component):
    """A core with the flat ports that the lockstep harness drives."""

    def __init__(self, core):
        self.core = core
        self.inner = {
            "__".join(path): (member, Value.cast(value))
            for path, member, value in core.signature.flatten(core)
        }
        ports = {name: member.flow(len(value)) for name, (member, value) in self.inner.items()}
        super().__init__({"clk": In(1), "rst": In(1)} | ports)

    def elaborate(self, platform):
        m = Module()
        m.domains.sync = ClockDomain()
        m.submodules.core = self.core
        m.d.comb += ClockSignal().eq(self.clk), ResetSignal().eq(self.rst)
        for name, (member, inner) in self.inner.items():
            outer = getattr(self, name)
            m.d.comb += inner.eq(outer) if member.flow is In else outer.eq(inner)
        return m


@pytest.mark.parametrize("parameters", STRUCTURES, ids=describe_size)
def test_each_structure_of_the_core_passes_the_random_bench(parameters):
    core = PipelinedCore(replace(parameters, classes=3, replacement=True))
    design = CoreDesign("flat", flat_module(FlatCore(core), "flat"), core.worst_latency)
    width, rule = parameters.inputs, Rule(L=parameters.L)
    simulation = Simulation(core.parameters, width, rule, core=design, simulator="icarus", stalls=1)
    with Lockstep(simulation, rule) as lockstep:
        lockstep.execute(Stimulus(core.parameters, width, seed=0).operations(500))
