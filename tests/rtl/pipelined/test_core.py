# amaranth: UnusedElaboratable=no
"""What the manual and the core's methods say about its timing."""

from pathlib import Path

import numpy as np
import pytest
from amaranth.sim import Simulator

from art1.golden.parameters import Rule
from art1.rtl.parameters import CoreParameters, Preload
from art1.rtl.pipelined import PipelinedCore
from art1.sim.simulation import Simulation

MANUAL = Path(__file__).parents[3] / "docs" / "architecture.md"


@pytest.mark.parametrize(
    "parameters",
    [
        CoreParameters(8, 12, lanes=2, word=3),
        CoreParameters(8, 12, lanes=6, word=4),
        CoreParameters(8, 12, lanes=9),
    ],
    ids=["narrow", "medium", "wide"],
)
def test_cycles_per_pattern(parameters):
    with Simulation(parameters, 8, Rule(), simulator="icarus") as simulation:
        for committed in 1, parameters.categories:
            simulation.write_prototypes(np.ones((committed, 8), np.bool_))
            cycles = []
            for patterns in 32, 64:
                simulation.predict(np.ones((patterns, 8), np.bool_))
                cycles.append(simulation.cycles)
            stated = PipelinedCore(parameters).cycles_per_pattern(committed)
            assert (cycles[1] - cycles[0]) / 32 == stated


def test_the_manual_shows_a_real_replay():
    names, pattern = "ABC", 0b0011
    core = PipelinedCore(CoreParameters(4, 16, lanes=16), Preload(np.array([[1, 1, 1, 0]]) == 1))
    scanner, issued, resolver = core.scanner.scans, core.issue_queue.candidates, core.resolver
    tagged = {
        "scan": (scanner.finishes, scanner.slot),
        "issue": (issued.valid, issued.slot),
        "resolve": (resolver.verdicts.valid, resolver.feedback.head),
    }
    pulses = {
        "flush": resolver.feedback.flush,
        "updater busy": core.updater.updates.busy,
        "recent lane loads": core.updater.updates.valid,
        "result": core.results.valid,
    }
    rows = {name: [] for name in ["request", *tagged, *pulses]}

    async def bench(ctx):
        ctx.set(core.results.ready, 1)
        ctx.set(core.requests.payload, {"data": {"pattern": pattern}, "commit": 1, "refine": 1})
        waiting = list(names)
        while rows["result"].count("#") < len(names):
            name = waiting.pop(0) if waiting else "."
            ctx.set(core.requests.valid, name != ".")
            rows["request"].append(name)
            for row, (valid, slot) in tagged.items():
                rows[row].append(names[ctx.get(slot)] if ctx.get(valid) else ".")
            for row, pulse in pulses.items():
                rows[row].append(".#"[ctx.get(pulse)])
            await ctx.tick()

    simulator = Simulator(core)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run()
    rows = {"cycle": [str(n % 10) for n in range(len(rows["result"]))]} | rows
    diagram = "\n".join(f"{name:18}{''.join(row)}" for name, row in rows.items())
    assert diagram in MANUAL.read_text(), f"\n{diagram}"
