"""`art1 bench`: speed, or the quality of results, beside other programs in the same run."""

import argparse
import json
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from art1.golden.errors import InputError
from art1.host.output.text_table import print_table
from art1.host.speed.figure import RATE, Figure
from art1.host.speed.hardware import DESIGNS, measure_design
from art1.host.speed.software import time_artlib, time_software
from art1.host.speed.workloads import FILES, Workload, find_workloads
from art1.sim.toolchain import SIMULATORS

__all__ = ["add_arguments", "run"]

_SOFTWARE = "software"
_PARTS = [_SOFTWARE, *DESIGNS]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--data",
        metavar="DIR",
        type=Path,
        help="a folder with public data sets, to measure those too",
    )
    add("--quality", action="store_true", help="measure the three jobs' results, in place of speed")
    add("--backend", choices=SIMULATORS, help="with --quality: compare this RTL's answers too")
    add("--only", metavar="PART", action="append", choices=_PARTS, help="%(choices)s (repeatable)")
    add("--route", action="store_true", help="place and route each design, to find its clock")
    add("--out", metavar="DIR", type=Path, default=Path("build"), help="for those builds")
    add("--json", action="store_true", help="print one JSON object, and nothing else")


def run(arguments: argparse.Namespace) -> None:
    if arguments.data and not arguments.data.is_dir():
        raise InputError(f"--data {arguments.data}: there is no such folder")
    if arguments.quality:
        from art1.host.quality.quality_table import print_quality  # scikit-learn is slow to import

        if arguments.only or arguments.route:
            raise InputError("--quality does not go with --only or --route")
        print_quality(arguments.data, arguments.backend, as_json=arguments.json)
        return
    if arguments.backend:
        raise InputError("--backend needs --quality")
    workloads = find_workloads(arguments.data)
    for name, file in FILES.items():
        if name not in workloads:
            print(f"art1: leaving out {name}: give --data DIR with {file}", file=sys.stderr)
    peers, figures = list(time_artlib(workloads)), []
    try:
        for figure in _measure(arguments, workloads):
            figures.append(figure)
    finally:  # an interrupt or a failed route does not cost the figures before it
        if peers or figures:
            _report(peers, figures, arguments)


def _measure(arguments: argparse.Namespace, workloads: dict[str, Workload]) -> Iterator[Figure]:
    for part in dict.fromkeys(arguments.only or _PARTS):
        print(f"Measuring {part}", file=sys.stderr)
        if part == _SOFTWARE:
            yield from time_software(workloads)
        else:
            yield from measure_design(part, workloads, arguments.out if arguments.route else None)


def _report(peers: list[Figure], figures: list[Figure], arguments: argparse.Namespace) -> None:
    """Each of our rates stands beside that of the fastest peer at the same task."""
    fastest = {peer.task: peer for peer in sorted(peers, key=lambda peer: peer.value)}
    rows = [(peer, None) for peer in peers] + [(f, fastest.get(f.task)) for f in figures]
    if arguments.json:
        listed = [
            asdict(f) | {"peer": peer and peer.subject, "times_peer": peer and f.value / peer.value}
            for f, peer in rows
        ]
        print(json.dumps({"routed": arguments.route, "figures": listed}))
        return
    print_table(
        ["what", "task", "figure", "beside", "from"],
        [(f.subject, f.task, _quantity(f), _beside(f, peer), f.basis) for f, peer in rows],
    )
    if any(figure.subject in DESIGNS for figure in figures):
        clock = "routed in this run" if arguments.route else "as recorded (--route finds it anew)"
        print(f"\nHardware figures are simulated cycles, with 0 mismatches, at a clock {clock}.")
        print("They are not measurements on silicon.")


def _quantity(figure: Figure) -> str:
    if figure.unit != RATE:
        return f"{figure.value:.4g} {figure.unit}"
    scale, prefix = (1e6, "M") if figure.value >= 1e5 else (1e3, "k")
    return f"{figure.value / scale:.3g} {prefix} {RATE}"


def _beside(figure: Figure, peer: Figure | None) -> str:
    return f"{figure.value / peer.value:.3g} × {peer.subject}" if peer else ""
