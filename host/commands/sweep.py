# amaranth: UnusedElaboratable=no
"""`art1 sweep`: every combination of some vigilances, core sizes and placer seeds."""

import argparse
import csv
import io
import json
from collections.abc import Callable
from dataclasses import replace
from hashlib import sha256
from itertools import product
from math import prod
from pathlib import Path

import numpy as np

from art1.boards.top import Top
from art1.golden.errors import InputError
from art1.golden.parameters import Uncommitted
from art1.host.cli.board_options import add_board_choice, board_from, frequency
from art1.host.cli.data_options import DATA_HELP, add_data_options, data_from
from art1.host.cli.option_types import whole_number
from art1.host.cli.options import core_from, rule_from
from art1.host.output.summary import warn
from art1.host.output.text_table import print_table
from art1.host.speed.journal import Findings, finish
from art1.host.speed.sweep_plot import plot_sweep
from art1.host.speed.sweep_point import Point, with_rates
from art1.host.system.jobs import add_executor_options, open_executor
from art1.host.system.safe_writes import write_atomically

__all__ = ["add_arguments", "run"]

_AXES: dict[str, tuple[Callable[[str], object], str]] = {
    "vigilance": (str, "such as 0.5,0.6,2/3 (default: 0.6, or 0.1 to 0.9 with no other list)"),
    "categories": (whole_number(1), "the most categories"),
    "inputs": (whole_number(1), "bits in a pattern of the core"),
    "lanes": (whole_number(1), "categories scored per cycle"),
    "word": (whole_number(1), "bits of each scored per cycle"),
    "seed": (whole_number(1, 2**31 - 1), "for the placer"),
    "clock": (frequency, "the most MHz that the core may run at"),
}
_TENTHS = [f"0.{tenth}" for tenth in range(1, 10)]
_CATEGORIES = 256
_MOST_POINTS = 10_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Run it again after an interrupt, and it goes on from the finished jobs."
    add = parser.add_argument
    add("data", metavar="DATA", help=DATA_HELP)
    add("--out", metavar="DIR", type=Path, default=Path("build/sweep"), help="(%(default)s)")
    add("--json", action="store_true", help="print one JSON object, and nothing else")
    add("--preset", metavar="P", help="also place and route each core on this preset's board")
    add_board_choice(parser)
    add("--L", metavar="L", help="the choice parameter, above 1 (default 2)")
    add("--uncommitted", choices=list(map(str, Uncommitted)), help="its rule (default hagan)")
    lists = parser.add_argument_group("lists, with commas between the values")
    for name, (parse, meaning) in _AXES.items():
        lists.add_argument(f"--{name}", metavar="A,B", type=_list_of(parse), help=meaning)
    add_data_options(parser)
    add_executor_options(parser)
    parser.set_defaults(model=None, core="pipelined", baud=None, ip=None)


def run(arguments: argparse.Namespace) -> None:
    data = data_from(arguments)
    warn(data)
    patterns, out = data.patterns, arguments.out
    points = _points(arguments, patterns.shape[1])
    content = np.packbits(patterns).tobytes() + repr(data.classes).encode()
    digest = f"{patterns.shape} {sha256(content).hexdigest()}"
    jobs = [
        list(point.jobs(patterns, data.classes, digest, out.resolve() / "builds"))
        for point in points
    ]
    with open_executor(arguments.jobs, arguments.scheduler) as executor:
        findings = finish((job for each in jobs for job in each), executor, out / "jobs")

    rows = []
    for point, each in zip(points, jobs, strict=True):
        found = {key: value for job in each[::-1] for key, value in findings[job.identity].items()}
        rows.append(with_rates(point.settings() | found))
    table, plot = out / "sweep.csv", out / "sweep.png"
    columns = list(dict.fromkeys(key for row in sorted(rows, key=len)[::-1] for key in row))
    write_atomically(table, _as_csv(columns, rows))
    plot_sweep(rows).savefig(plot)
    if arguments.json:
        print(json.dumps({"rows": rows, "table": str(table), "plot": str(plot)}))
        return
    shown = [column for column in columns if column != "log"]
    print_table(
        [column.replace("_", " ") for column in shown],
        [[_cell(row.get(column)) for column in shown] for row in rows],
    )
    print(f"\nWrote {table} and {plot}")


def _points(arguments: argparse.Namespace, width: int) -> list[Point]:
    routes = bool(arguments.preset or arguments.board)
    if not routes and (arguments.seed or arguments.clock):
        raise InputError("--seed and --clock need --preset or --board")
    simulates = routes or bool(arguments.inputs or arguments.lanes or arguments.word)
    axes = {name: getattr(arguments, name) or [None] for name in _AXES}
    if not (simulates or arguments.vigilance):
        axes["vigilance"] = _TENTHS
    if (count := prod(map(len, axes.values()))) > _MOST_POINTS:
        raise InputError(f"that is {count} combinations, and the limit is {_MOST_POINTS}")

    def point(chosen: argparse.Namespace) -> Point:
        rule, board = rule_from(chosen), None
        if not simulates:
            return Point(rule)
        if routes:
            board, _ = board_from(chosen)
            board = replace(board, seed=chosen.seed or board.seed)
            Top(board)  # refuses a board with no UART, and a clock that it cannot make
            core = board.parameters
        else:
            core = core_from(chosen, rule, inputs=width, categories=_CATEGORIES)
        core.check_serves(width, rule)
        return Point(replace(rule, categories=core.categories), core, board)

    combinations = (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))
    chosen = (argparse.Namespace(**vars(arguments) | values) for values in combinations)
    return list(dict.fromkeys(map(point, chosen)))


def _list_of(parse: Callable[[str], object]) -> Callable[[str], list[object]]:
    return lambda text: [parse(value.strip()) for value in text.split(",")]


def _as_csv(columns: list[str], rows: list[Findings]) -> str:
    writer = csv.DictWriter(text := io.StringIO(), columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _cell(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case float() if value < 1000:
            return f"{value:.5g}"
        case _:
            return f"{value:,.0f}"
