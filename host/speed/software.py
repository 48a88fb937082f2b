"""Timing what runs on this computer: artlib, the golden model, the simulator and the command."""

import subprocess
import sys
import sysconfig
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path
from time import perf_counter, process_time
from timeit import repeat

import numpy as np

from art1.golden.errors import ToolError
from art1.golden.network import Network
from art1.host.speed.figure import RATE, Figure
from art1.host.speed.workloads import Workload
from art1.rtl.parameters import CoreParameters
from art1.sim.simulation import Simulation

__all__ = ["FASTEST_PEER", "time_artlib", "time_software"]

FASTEST_PEER = "artlib BinaryFuzzyART, C++"
_CPP_PEER, _PYTHON_PEER = "artlib ART1, C++", "artlib ART1, Python"
_TASK = "digits, first epoch"
_REPEATS = 5  # the best counts, so the first also serves to warm up


def time_artlib(digits: Workload) -> Iterator[Figure]:
    try:
        from artlib import ART1
        from artlib.optimized.backends.cpp.ART1 import ART1 as CppART1
        from artlib.optimized.backends.cpp.BinaryFuzzyART import BinaryFuzzyART
    except ImportError:
        print("art1: artlib is not installed: the extra `bench` adds it", file=sys.stderr)
        return
    vigilance = digits.rule.vigilance
    # Its ART1 divides the overlap by n, and |x| is n / 2 here.
    halved = float(vigilance * Fraction(1, 2))
    for name, peer, kind in [
        (FASTEST_PEER, partial(BinaryFuzzyART, float(vigilance)), np.bool_),
        (_CPP_PEER, partial(CppART1, halved, 2.0), np.int16),
        (_PYTHON_PEER, partial(ART1, halved, 2.0), np.int16),
    ]:
        patterns = digits.patterns.astype(kind)
        basis = f"{peer().fit(patterns).n_clusters} categories"
        seconds = _best_seconds(lambda peer=peer, patterns=patterns: peer().fit(patterns))
        yield Figure(name, _TASK, len(patterns) / seconds, RATE, basis)


def time_software(digits: Workload) -> Iterator[Figure]:
    patterns, rule = digits.patterns, digits.rule
    width = patterns.shape[1]
    seconds = _best_seconds(lambda: Network(width, rule).present(patterns))
    yield Figure("golden model", _TASK, len(patterns) / seconds, RATE, peer=_CPP_PEER)

    core = CoreParameters(width, 256, lanes=8)
    with Simulation(core, width, rule) as simulation:
        seconds = _best_seconds(
            lambda: simulation.present(patterns), simulation.clear, perf_counter
        )
        basis = f"{simulation.cycles / seconds:,.0f} cycles/s"
    yield Figure("Verilator, 8 lanes", _TASK, len(patterns) / seconds, RATE, basis, _PYTHON_PEER)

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
