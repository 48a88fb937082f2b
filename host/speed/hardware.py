"""The hardware's figures: simulated cycles, at the clock rate of a complete board build."""

import sys
from collections.abc import Iterator
from pathlib import Path

from art1.boards.flow import build
from art1.boards.presets import PRESETS, Preset
from art1.host.speed.cycles import cycles_per_pattern
from art1.host.speed.figure import RATE, Figure
from art1.host.speed.workloads import Workload
from art1.rtl.parameters import CoreParameters
from art1.rtl.pipelined.core import PipelinedCore

__all__ = ["DESIGNS", "measure_design"]

_LATENCY_DESIGNS = {  # of the size of Serrano-Gotarredona and Linares-Barranco's chip of 1996
    "icebreaker-100x18": Preset("icebreaker", CoreParameters(100, 18, lanes=2)),
    "ulx3s-85f-100x18": Preset("ulx3s-85f", CoreParameters(100, 18, lanes=8)),
}

RECORDED_MHZ = {  # the clocks that `art1 bench --route` last found
    "icebreaker": 57.75,
    "hx8k": 132,
    "ulx3s-12f": 120.83,
    "ulx3s-85f": 96.88,
    "ulx3s-85f-wide": 75,
    "colorlight": 121.88,
    "ecpix5": 159.38,
    "ecpix5-wide": 131.25,
    "icebreaker-100x18": 57.75,
    "ulx3s-85f-100x18": 120.83,
}
DESIGNS = {name: (PRESETS | _LATENCY_DESIGNS)[name] for name in RECORDED_MHZ}


def measure_design(
    name: str, workloads: dict[str, Workload], route_in: Path | None
) -> Iterator[Figure]:
    """Without `route_in`, the recorded clock is taken on trust."""
    design, clock_mhz = DESIGNS[name], RECORDED_MHZ[name]
    if route_in:
        result = build(design, route_in / name, on_step=_announce)
        result.check()
        clock_mhz = result.clock_mhz
        cells = ", ".join(f"{used:,} {cell}" for cell, used in result.cells.items())
        yield Figure(name, "Fmax after routing", result.fmax_mhz or 0, "MHz", cells)
    if name in _LATENCY_DESIGNS:
        clocks = PipelinedCore(design.parameters).worst_latency
        basis = f"{clocks} cycles at {clock_mhz:.2f} MHz"
        yield Figure(name, "worst latency", clocks / clock_mhz, "µs", basis)
        return
    for data, workload in workloads.items():
        if workload.suits(design.parameters):
            runs = workload.runs
            cycles = cycles_per_pattern(design.parameters, workload.rule, list(runs.values()))
            for task, each in zip(runs, cycles, strict=True):
                basis = f"{each:.3f} cycles at {clock_mhz:.2f} MHz"
                yield Figure(name, f"{data}, {task}", clock_mhz * 1e6 / each, RATE, basis)


def _announce(step: str) -> None:
    print(f"  {step}", file=sys.stderr)
