"""The options for the rule, the back end and the core's size, and what they stand for."""

import argparse
from collections.abc import Callable
from dataclasses import fields, replace
from typing import TYPE_CHECKING

from art1.golden.parameters import MAX_CATEGORIES, MAX_CLASSES, MAX_INPUTS, Rule, Uncommitted
from art1.host.cli.option_types import whole_number
from art1.host.data.encoding import Encoding
from art1.host.model import Model
from art1.host.training.backends import Target
from art1.host.training.sizing import CoreSize

if TYPE_CHECKING:
    from art1.rtl.parameters import CoreParameters

__all__ = [
    "add_backend_options",
    "add_core_options",
    "add_rule_options",
    "core_from",
    "model_from",
    "rule_from",
    "size_from",
    "target_from",
]


def add_rule_options(parser: argparse.ArgumentParser, *, least_epochs: int = 1) -> None:
    group = parser.add_argument_group("the rule (where not given, as in any --model)")
    add = group.add_argument
    add("--vigilance", metavar="RHO", help="above 0, at most 1, such as 0.7 or 2/3 (default 0.6)")
    _add_size_of_rule(parser, add)
    add(
        "--uncommitted",
        choices=[choice.value for choice in Uncommitted],
        help="how the next unused category competes (default hagan)",
    )
    add(
        "--refine",
        action=argparse.BooleanOptionalAction,
        help="whether a winning prototype learns; without, noise cannot wear prototypes down",
    )
    add(
        "--replace",
        action=argparse.BooleanOptionalAction,
        help="whether a full network forgets a category that has not won lately, for a new one",
    )
    add(
        "--epochs",
        metavar="N",
        type=whole_number(least_epochs),
        help="exactly N passes over the data (default: until one changes nothing; --replace: 1)",
    )


def add_backend_options(parser: argparse.ArgumentParser, default: str) -> None:
    add = parser.add_argument_group("where it runs").add_argument
    add(
        "--backend",
        metavar="B",
        help=f"golden, verilator, icarus, serial:PORT or udp:HOST[:PORT] (default {default})",
    )
    add("--core", choices=["pipelined", "textbook"], help="what to simulate (default pipelined)")
    add("--baud", metavar="RATE", type=whole_number(1), help="the speed of the board's link")


def add_core_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the size and the features of the core").add_argument
    add("--preset", metavar="P", help="a board and a core size, which the options below override")
    add("--inputs", metavar="N", type=whole_number(1, MAX_INPUTS), help="bits in a pattern")
    _add_size_of_rule(parser, add)
    add("--lanes", metavar="N", type=whole_number(1), help="categories scored per cycle")
    add("--word", metavar="N", type=whole_number(1), help="bits of each scored per cycle")
    add(
        "--classes",
        metavar="N",
        type=whole_number(0, MAX_CLASSES),
        help="how many classes it can hold; 0 leaves them out (default: what the model needs)",
    )
    add(
        "--replacement",
        action=argparse.BooleanOptionalAction,
        help="whether it has the circuit for --replace (default: if the model needs it)",
    )


def _add_size_of_rule(parser: argparse.ArgumentParser, add: Callable[..., object]) -> None:
    """L and the categories are part of both the rule and the core, and are added once."""
    if not parser.get_default("has_size_of_rule"):
        parser.set_defaults(has_size_of_rule=True)
        add("--L", metavar="L", help="the choice parameter, above 1 (default 2)")
        count = whole_number(1, MAX_CATEGORIES)
        add("--categories", metavar="M", type=count, help="the most categories; more are FULL")


def rule_from(arguments: argparse.Namespace, model: Model | None = None) -> Rule:
    """Each setting from its option, or else from the model, or else the default."""
    base = model.rule if model else Rule()
    given = {field.name: getattr(arguments, field.name, None) for field in fields(Rule)}
    return replace(base, **{name: value for name, value in given.items() if value is not None})


def model_from(arguments: argparse.Namespace, saved: Model | None, encoding: Encoding) -> Model:
    """The model to start from, under the rule options. `encoding` is that of the data."""
    model = saved.with_encoding(encoding) if saved else Model.untrained(Rule(), True, encoding)
    refine = model.refine if arguments.refine is None else arguments.refine
    return replace(model, refine=refine).with_rule(rule_from(arguments, saved))


def size_from(arguments: argparse.Namespace) -> CoreSize:
    return CoreSize(**{f.name: getattr(arguments, f.name, None) for f in fields(CoreSize)})


def core_from(
    arguments: argparse.Namespace, rule: Rule, *, inputs: int, categories: int, classes: int = 0
) -> CoreParameters:
    """Each size from its option, or else from the preset, or else as given here."""
    size = size_from(arguments)
    return size.parameters(rule, inputs=inputs, categories=categories, classes=classes)


def target_from(arguments: argparse.Namespace, default_backend: str) -> Target:
    options = "core", "stalls", "waves", "baud"
    given = {name: value for name, value in vars(arguments).items() if name in options}
    backend = default_backend if arguments.backend is None else arguments.backend
    return Target(backend, size_from(arguments), shows_progress=True, **given)
