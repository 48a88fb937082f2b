"""`art1 dynamics`: the continuous model, plotted beside the circuit's outputs."""

import argparse
from pathlib import Path

from art1.golden.errors import CheckError, InputError
from art1.golden.parameters import Uncommitted
from art1.host.cli.options import rule_from
from art1.host.output.text_table import table_lines
from art1.host.system.safe_writes import check_outputs
from art1.host.teaching.dynamics_plot import plot_dynamics
from art1.host.teaching.lessons import typed_bits, typed_prototypes
from art1.sim.teaching.counterparts import Comparison, compare_search, worked_examples

__all__ = ["add_arguments", "run"]

_MOST_CURVES = 10  # a plot has as many colours
_LARGEST_L = 1000  # the instar grows stiffer with L
_FORMATS = ".png", ".svg", ".pdf"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("pattern", nargs="?", help="follow the search for these bits (default: worked examples)")
    add("--prototypes", metavar="BITS,...", help="the committed categories, such as 111,110")
    add("--vigilance", metavar="RHO", help="above 0, at most 1, such as 0.7 or 2/3 (default 0.6)")
    add("--L", metavar="L", help="the choice parameter, above 1 (default 2)")
    add("--uncommitted", choices=list(map(str, Uncommitted)), help="its rule (default hagan)")
    add("--out", metavar="FILE", type=Path, default="dynamics.png", help="(default %(default)s)")


def run(arguments: argparse.Namespace) -> None:
    if arguments.out.suffix not in _FORMATS:
        raise InputError(f"--out {arguments.out}: its name must end in {' or '.join(_FORMATS)}")
    check_outputs({"--out": arguments.out}, {})
    comparisons = _compare(arguments)
    headings = "part", "given", "model", "circuit", ""
    print(*table_lines(headings, map(_row, comparisons)), sep="\n")
    plot_dynamics(comparisons).savefig(arguments.out)
    print(f"\nPlots: {arguments.out}")
    for comparison in comparisons:
        if not (comparison.agrees or comparison.excuse):
            raise CheckError(f"{comparison.part} and the circuit differ on {comparison.situation}")


def _compare(arguments: argparse.Namespace) -> list[Comparison]:
    if arguments.pattern is None:
        for option in "prototypes", "vigilance", "L", "uncommitted":
            if getattr(arguments, option) is not None:
                raise InputError(f"--{option} needs a pattern: the worked examples have their own")
        return worked_examples()
    width, rule = len(arguments.pattern), rule_from(arguments)
    [pattern] = typed_bits("pattern", [arguments.pattern], width)
    prototypes = typed_prototypes(arguments.prototypes or "", width)
    if width > _MOST_CURVES or len(prototypes) >= _MOST_CURVES:
        raise InputError(f"the plots take {_MOST_CURVES} bits and {_MOST_CURVES - 1} prototypes")
    if rule.L > _LARGEST_L:
        raise InputError(f"L must be at most {_LARGEST_L} here, not {arguments.L}")
    if not pattern.any():
        raise InputError("a pattern with no ones leaves every neuron at rest")
    return compare_search(prototypes, pattern, rule)


def _row(comparison: Comparison) -> tuple[str, ...]:
    model = " ".join(f"{value:g}" for value in comparison.rounded)
    circuit = " ".join(map(str, comparison.circuit))
    verdict = "equal" if comparison.agrees else f"differ: {comparison.excuse or 'a fault'}"
    return comparison.part, comparison.situation, model, circuit, verdict
