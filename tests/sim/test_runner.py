import tempfile
from time import time_ns

import pytest
from amaranth.hdl import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from vcd.reader import TokenKind as Kind
from vcd.reader import tokenize

from art1.golden.errors import CheckError, InputError, ToolError
from art1.sim.runner import Design, run_bench
from art1.sim.toolchain import SIMULATORS

BENCH, OPERAND = "support.sample_bench", {"OPERAND": "5"}
both_simulators = pytest.mark.parametrize("simulator", SIMULATORS)


def adder(step=1):
    ports = "input [3:0] a, input never, output [3:0] y"
    return Design("adder", f"module adder({ports}); assign y = a + {step}; endmodule")


@both_simulators
def test_a_passing_bench_returns_and_leaves_its_waves(simulator, tmp_path):
    waves = tmp_path / "a b.vcd"
    run_bench(adder(), BENCH, simulator=simulator, tests="passes", environment=OPERAND, waves=waves)
    assert "110 " in waves.read_text()


@both_simulators
def test_an_edited_design_is_built_again(simulator):
    run_bench(adder(1), BENCH, simulator=simulator, tests="passes", environment=OPERAND)
    with pytest.raises(CheckError, match=f"passes failed on {simulator}"):
        run_bench(adder(2), BENCH, simulator=simulator, tests="passes", environment=OPERAND)


@both_simulators
def test_spaces_and_another_projects_settings_do_no_harm(simulator, tmp_path, monkeypatch):
    (spaced := tmp_path / "a b").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(spaced))
    for name in "TMPDIR", "VERILATOR_ROOT", "COCOTB_TESTCASE", "COCOTB_LIST_TESTS", "GPI_EXTRA":
        monkeypatch.setenv(name, str(spaced))
    never_built = Design("adder", f"{adder().verilog} // {time_ns()}")
    run_bench(never_built, BENCH, simulator=simulator, tests="passes", environment=OPERAND)
    assert list(spaced.iterdir()) == []


def test_one_failure_among_passes_fails_and_carries_the_log():
    with pytest.raises(CheckError, match="fails failed on icarus: a planted failure") as raised:
        run_bench(adder(), BENCH, tests="passes|fails", environment=OPERAND)
    assert "sample_bench.py" in raised.value.__notes__[0]


@both_simulators
@pytest.mark.parametrize(
    ("tests", "message"),
    [("dies", "ran no test"), ("starves", "ended prematurely"), ("absent", "ran no test")],
)
def test_a_run_that_checks_nothing_is_a_tool_error(simulator, tests, message):
    with pytest.raises(ToolError, match=message):
        run_bench(adder(), BENCH, simulator=simulator, tests=tests)


def test_a_hang_is_a_tool_error():
    with pytest.raises(ToolError, match="hung"):
        run_bench(adder(), BENCH, tests="hangs", timeout=1)


def test_a_bench_that_does_not_import_is_a_tool_error():
    with pytest.raises(ToolError, match="No module named 'support"):
        run_bench(adder(), "support.no_such_bench")


@both_simulators
def test_bad_verilog_is_a_tool_error_of_one_line(simulator):
    with pytest.raises(ToolError, match=r"^\w+ could not build the design: .*design\.v.*\Z"):
        run_bench(Design("bad", "module bad(; endmodule"), BENCH, simulator=simulator)


@pytest.mark.parametrize("name", ["waves.fst", "absent/waves.vcd"])
def test_waves_that_could_not_be_written_are_refused_at_once(name, tmp_path):
    with pytest.raises(InputError, match=name):
        run_bench(adder(), BENCH, waves=tmp_path / name)


class Six(wiring.Component):
    """Yosys writes `y` in two kinds of `always @*`, and no input of either ever changes."""

    a: In(4)
    y: Out(4)

    def elaborate(self, platform):
        m = Module()
        two = Signal(2, init=2, reset_less=True)
        m.d.sync += two.eq(two | two)
        m.d.comb += self.y[:2].eq(two)
        with m.If(two[1]):
            m.d.comb += self.y[2:].eq(1)
        return m


def test_a_component_starts_with_no_unknown_output_and_shows_only_named_signals(tmp_path):
    run_bench(Six(), BENCH, tests="passes", environment=OPERAND, waves=tmp_path / "six.vcd")
    with (tmp_path / "six.vcd").open("rb") as waves:
        tokens = list(tokenize(waves))
    names = {token.var.id_code: token.var.reference for token in tokens if token.kind == Kind.VAR}
    changes = Kind.CHANGE_SCALAR, Kind.CHANGE_VECTOR
    changed = {token.data.id_code for token in tokens if token.kind in changes}
    assert {names[code] for code in changed} == {"a", "y", "two", "clk", "rst"}
