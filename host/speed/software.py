"""Timing what runs on this computer: artlib, the golden model, the simulator and the command."""

import subprocess
import sys
import sysconfig
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from time import perf_counter, process_time
from timeit import repeat
from typing import cast

import numpy as np

from art1.golden.errors import ToolError
from art1.golden.network import Network
from art1.golden.operations import Present
from art1.host.speed.figure import RATE, Figure
from art1.host.speed.workloads import Workload
from art1.rtl.parameters import CoreParameters
from art1.sim.simulation import Simulation

__all__ = ["time_artlib", "time_software"]

_REPEATS = 5  # the best counts, so the first also serves to warm up


def time_artlib(workloads: dict[str, Workload]) -> Iterator[Figure]:
    """artlib has no replacement, so the drifting stream has no peer."""
    try:
        from artlib import ART1
        from artlib.optimized.backends.cpp.ART1 import ART1 as CppART1
        from artlib.optimized.backends.cpp.BinaryFuzzyART import BinaryFuzzyART
        from artlib.optimized.backends.cpp.BinaryFuzzyARTMAP import BinaryFuzzyARTMAP
    except ImportError:
        print("art1: artlib is not installed: the extra `bench` adds it", file=sys.stderr)
        return
    digits = workloads["digits"]
    vigilance = float(digits.rule.vigilance)
    halved = vigilance / 2  # its ART1 divides the overlap by n, and |x| is n / 2 here
    for name, peer, kind in [
        ("artlib BinaryFuzzyART, C++", partial(BinaryFuzzyART, vigilance), np.bool_),
        ("artlib ART1, C++", partial(CppART1, halved, 2.0), np.int16),
        ("artlib ART1, Python", partial(ART1, halved, 2.0), np.int16),
    ]:
        patterns = digits.patterns.astype(kind)
        basis = f"{peer().fit(patterns).n_clusters} categories"
        seconds = _best_seconds(lambda peer=peer, patterns=patterns: peer().fit(patterns))
        yield Figure(name, "digits, first epoch", len(patterns) / seconds, RATE, basis)

    labelled = workloads["labelled digits"]
    patterns, classes = labelled.patterns, cast(Present, labelled.runs["teaching"]).classes
    artmap = BinaryFuzzyARTMAP(float(labelled.rule.vigilance))
    for task, run in [
        ("teaching", partial(artmap.fit, patterns, np.asarray(classes))),
        ("classifying", partial(artmap.predict, patterns)),
    ]:
        rate, basis = len(patterns) / _best_seconds(run), f"{artmap.module_a.n_clusters} categories"
        yield Figure("artlib BinaryFuzzyARTMAP, C++", f"labelled digits, {task}", rate, RATE, basis)


def time_software(workloads: dict[str, Workload]) -> Iterator[Figure]:
    for data, workload in workloads.items():
        network = Network(workload.patterns.shape[1], workload.rule)
        for task, run in workload.runs.items():
            rewind = partial(network.write_state, network.read_state())
            seconds = _best_seconds(partial(network.execute, [run]), rewind)
            yield Figure("golden model", f"{data}, {task}", len(run.patterns) / seconds, RATE)

    patterns, rule = workloads["digits"].patterns, workloads["digits"].rule
    width = patterns.shape[1]
    with Simulation(CoreParameters(width, 256, lanes=8), width, rule) as simulation:
        seconds = _best_seconds(
            lambda: simulation.present(patterns), simulation.clear, perf_counter
        )
        basis = f"{simulation.cycles / seconds:,.0f} cycles/s"
    yield Figure("Verilator, 8 lanes", "digits, first epoch", len(patterns) / seconds, RATE, basis)

    for command in "cosim sample:digits", "--help":
        seconds = _best_seconds(partial(_run, command), timer=perf_counter)
        yield Figure(f"art1 {command}", "in all", seconds, "s")


def _best_seconds(
    task: Callable[[], object],
    before: Callable[[], object] = lambda: None,
    timer: Callable[[], float] = process_time,
) -> float:
    """CPU time ignores other programs, but a task that uses a child process needs another timer."""
    return min(repeat(task, before, timer, repeat=_REPEATS, number=1))


def _run(command: str) -> None:
    art1 = Path(sysconfig.get_path("scripts"), "art1")
    finished = subprocess.run([art1, *command.split()], capture_output=True, text=True)
    if finished.returncode:
        raise ToolError(f"`art1 {command}` failed: {finished.stderr.strip()}")
