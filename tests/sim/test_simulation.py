import gc
from dataclasses import replace

import numpy as np
import pytest

from art1.golden.bits import from_strings
from art1.golden.errors import InputError, ToolError
from art1.golden.operations import Configure, Present, Read, Receipt, Status
from art1.golden.parameters import Rule
from art1.rtl.parameters import CoreParameters
from art1.sim import simulation as simulation_module
from art1.sim.checks.random_runs import STRUCTURES
from art1.sim.core_design import CoreDesign, core_design
from art1.sim.lockstep.driver import PortFault
from art1.sim.lockstep.sequences import Reset
from art1.sim.scoreboard import Lockstep, Mismatch
from art1.sim.simulation import Simulation
from art1.sim.stimulus import Stimulus
from art1.sim.toolchain import SIMULATORS, harness
from support import broken_cores

SIZE, SMALL = STRUCTURES[0], CoreParameters(6, 3, lanes=1, tag_bits=2)
PATTERNS = np.random.default_rng(0).random((300, SIZE.inputs)) < 0.5


def simulate(**options):
    return Simulation(SIZE, SIZE.inputs, Rule(), **options)


def process_of(simulation):
    return simulation.driver.harness.process


def with_statement(statement):
    """A small core, with one more statement in its top module."""
    design = core_design("textbook", SMALL)
    verilog = design.verilog.replace("endmodule", f"{statement}\nendmodule", 1)
    return replace(design, verilog=verilog)


def test_batches_change_no_answer_and_cost_no_clock(monkeypatch):
    operations = [Present(PATTERNS), Read(0), Present(PATTERNS[:0]), Present(PATTERNS[:14])]
    with simulate() as simulation:
        whole, cycles = simulation.execute(operations), simulation.cycles
        simulation.restart(SIZE.inputs, Rule())
        monkeypatch.setattr(simulation_module, "_BATCH", 7)
        simulation.progress = (progress := []).append
        pieces = simulation.execute(operations)
        assert all(map(np.array_equal, whole, pieces, strict=True))
        assert simulation.cycles == cycles
        assert len(progress) > 40
        assert progress == sorted(progress)
        assert progress[-1] == 315
        assert simulation.execute([]) == []


def test_stalls_cost_the_same_clocks_for_the_same_seed_on_either_simulator():
    def cycles(**options):
        with simulate(**options) as simulation:
            simulation.present(PATTERNS)
            return simulation.cycles

    assert cycles() < cycles(stalls=0) == cycles(stalls=0, simulator="icarus") != cycles(stalls=1)


def test_cycles_run_from_the_first_request_to_the_last_result():
    """A core that takes a request in one clock and offers DONE in the next."""
    verilog = """
        module echo(input clk, rst, requests__valid, results__ready, input [255:0] requests__payload,
                    output requests__ready, output reg results__valid = 0, output [255:0] results__payload);
          assign requests__ready = 1, results__payload = 6;
          always @(posedge clk) results__valid <= requests__valid;
        endmodule"""  # noqa: E501
    core = CoreDesign("echo", verilog, worst_latency=1)
    with Simulation(CoreParameters(4, 2), 4, Rule(), core=core, simulator="icarus") as simulation:
        simulation.execute([Configure(Rule())] * 10)
        assert simulation.cycles == 11
        assert simulation.in_flight.tolist() == [2] * 9 + [1]


def test_a_reset_at_any_clock_empties_the_core_and_restores_the_default_rule():
    doomed = Configure(Rule(1)), Present(PATTERNS[:8]), Read(0)
    with Lockstep(simulation := simulate(), Rule()) as lockstep:
        dropped = 0
        for after in range(150):
            lockstep.execute([Reset(doomed, after), Present(PATTERNS[after : after + 6])])
            dropped += int(simulation.in_flight[0])
    assert dropped > 100


def test_bad_input_is_refused_before_anything_is_sent():
    with simulate() as simulation:
        for bad in Present(PATTERNS[:, :5]), Configure(Rule(L=3)):
            with pytest.raises(InputError):
                simulation.execute([Present(np.tile(PATTERNS, (10, 1))), bad])
        assert simulation.execute([Read(0)]) == [Receipt(Status.REFUSED, 0)]
    for width, rule in (13, Rule()), (0, Rule()), (12, Rule(L=3)), (12, Rule(categories=8)):
        with pytest.raises(InputError):
            Simulation(SIZE, width, rule)


@pytest.mark.parametrize(
    ("core", "message"),
    [
        (broken_cores.Impatient, "withdrew a result"),
        (broken_cores.WaitsForReady, "stopped answering"),
        (broken_cores.Mute, "stopped answering"),
        (broken_cores.Echoing, "no request asked for"),
        (broken_cores.LosesTags, "tag"),
        (broken_cores.Leaky, "field that its result does not use"),
        (broken_cores.Nosy, "differs"),
    ],
)
def test_a_core_that_breaks_the_rules_of_its_ports_is_caught(core, message):
    stalls = None if core is broken_cores.Echoing else 1
    simulation = Simulation(SMALL, 6, Rule(), core=core, simulator="icarus", stalls=stalls)
    with Lockstep(simulation, Rule()) as lockstep, pytest.raises(Mismatch, match=message):
        lockstep.execute(Stimulus(SMALL, 6, 0).operations(300))


@pytest.mark.parametrize("port", ["requests__ready", "results__payload"])
def test_an_unknown_value_is_caught(port):
    core = with_statement(f"initial force {port} = 'bx;")
    with Simulation(SMALL, 6, Rule(), core=core, simulator="icarus") as simulation:
        with pytest.raises(PortFault, match="unknown value"):
            simulation.clear()


@pytest.mark.parametrize("simulator", SIMULATORS)
def test_a_killed_simulator_is_a_tool_error(simulator):
    with simulate(simulator=simulator) as simulation:
        process_of(simulation).kill()
        with pytest.raises(ToolError, match="died"):
            simulation.present(PATTERNS)
        with pytest.raises(ToolError, match="has ended"):
            simulation.clear()


@pytest.mark.parametrize(
    ("action", "message"), [("$finish", "ended prematurely"), ("forever #0", "hung")]
)
def test_a_design_that_ends_or_stops_time_is_a_tool_error(action, message, monkeypatch):
    core = with_statement(f"always @(posedge requests__valid) {action};")
    with Simulation(SMALL, 6, Rule(), core=core, simulator="icarus") as simulation:
        if message == "hung":
            monkeypatch.setattr(harness, "_HANG_SECONDS", 1)
        with pytest.raises(ToolError, match=message):
            simulation.present(from_strings(["110011"]))
        assert process_of(simulation).poll() is not None


def test_a_forgotten_simulation_leaves_no_process():
    process = process_of(simulate())
    gc.collect()
    assert process.poll() is not None
