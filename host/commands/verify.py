"""`art1 verify`: the long checks, and one table of what they found."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from time import monotonic

from rich.console import Console
from rich.text import Text

from art1.golden.errors import CheckError
from art1.host.cli.option_types import whole_number
from art1.host.cli.options import add_core_options, core_from, rule_from
from art1.host.data.reader import read_data
from art1.host.output.text_table import print_table
from art1.host.system.jobs import add_executor_options, open_executor
from art1.sim.checks.exhaustive import check_exhaustively
from art1.sim.checks.random_runs import check_coverage, check_soak
from art1.sim.checks.verdict import Check, Scope, Verdict
from art1.sim.formal.proof_check import check_formal
from art1.sim.mutation.classic import check_classic_errors
from art1.sim.mutation.mutant_check import check_mutation

__all__ = ["add_arguments", "run"]

_CHECKS: dict[str, Check] = {  # those that fail soonest come first
    "coverage": check_coverage,
    "exhaustive": check_exhaustively,
    "classic": check_classic_errors,
    "mutation": check_mutation,
    "formal": check_formal,
    "soak": check_soak,
}
_INPUTS, _CATEGORIES = 128, 256


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = f"The size is {_INPUTS} inputs × {_CATEGORIES} categories unless one is given."
    add = parser.add_argument
    add("--check", action="append", choices=_CHECKS, help="run only this one (repeatable)")
    add("--quick", action="store_true", help="a small part of each check")
    add("--seed", type=whole_number(0), default=0, metavar="N", help="of all that is random")
    add("--out", type=Path, default=Path(), metavar="DIR", help="for the files of a failure")
    add("--json", action="store_true", help="print one JSON object and nothing else")
    add_core_options(parser)
    add_executor_options(parser)


def run(arguments: argparse.Namespace) -> None:
    parameters = core_from(arguments, rule_from(arguments), inputs=_INPUTS, categories=_CATEGORIES)
    digits = read_data("sample:digits").patterns
    scope = Scope(parameters, arguments.seed, arguments.quick, arguments.out, digits)
    names = [name for name in _CHECKS if name in (arguments.check or _CHECKS)]
    rows: list[tuple[str, Verdict]] = []
    progress, began = Console(stderr=True, markup=False, highlight=False), monotonic()
    try:
        with open_executor(arguments.jobs, arguments.scheduler) as executor:
            for number, name in enumerate(names, 1):
                step = f"check {number} of {len(names)}: {name}"
                progress.print(f"{monotonic() - began:5.0f} s  {step}")
                for verdict in _CHECKS[name](executor, scope):
                    rows.append((name, verdict))
    finally:  # hours of results are not lost to an interrupt or a failed tool
        if rows:
            (_print_json if arguments.json else _print_table)(rows)

    if failed := [(name, verdict) for name, verdict in rows if not verdict.passed]:
        name, first = failed[0]
        raise CheckError(
            f"{len(failed)} of {len(rows)} failed, first {name} ({first.subject}): {first.detail}"
        )


def _print_table(rows: list[tuple[str, Verdict]]) -> None:
    results = {True: Text("passed", "green"), False: Text("FAILED", "bold red")}
    print_table(
        ["check", "subject", "result", "detail"],
        [(name, each.subject, results[each.passed], each.detail) for name, each in rows],
    )
    if notes := [note for _, verdict in rows for note in verdict.notes]:
        print("", *notes, sep="\n")


def _print_json(rows: list[tuple[str, Verdict]]) -> None:
    print(json.dumps({"checks": [{"check": name, **asdict(verdict)} for name, verdict in rows]}))
