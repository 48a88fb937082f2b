"""What `fit` and `cosim` have in common: their options, the run, and its outputs."""

import argparse
import json
from dataclasses import replace
from pathlib import Path

from art1.golden.errors import InputError
from art1.golden.parameters import MAX_CATEGORIES
from art1.host.cli.data_options import DATA_HELP, add_data_options, data_from
from art1.host.cli.option_types import whole_number
from art1.host.cli.options import (
    add_backend_options,
    add_core_options,
    add_rule_options,
    model_from,
    rule_from,
)
from art1.host.data.reader import Dataset
from art1.host.model import Model, load_model, save_model
from art1.host.output.labels import label_file
from art1.host.output.outcome import Outcome
from art1.host.output.summary import summarise, warn
from art1.host.system.safe_writes import check_outputs, write_atomically
from art1.host.training.backends import Target, learning
from art1.host.training.trainer import Schedule
from art1.host.training.vigilance_search import find_vigilance

__all__ = ["add_learning_options", "deliver", "learn", "prepare"]


def add_learning_options(parser: argparse.ArgumentParser, backend: str, least_epochs: int) -> None:
    add = parser.add_argument
    add("data", metavar="DATA", help=DATA_HELP)
    start = parser.add_mutually_exclusive_group().add_argument
    start("--model", metavar="IN", type=Path, help="go on from this model")
    start("--resume", action="store_true", help="go on from the prototypes that the board holds")
    add("--save", metavar="OUT", type=Path, help="write the model here")
    add("--labels", metavar="OUT.csv", type=Path, help="write each row's category here")
    add("--report", metavar="OUT.html", type=Path, help="write a page with every prototype here")
    add("--json", action="store_true", help="print one JSON object, and no summary")
    add(
        "--target-categories",
        metavar="K",
        type=whole_number(1, MAX_CATEGORIES),
        help="search for the vigilance that gives K categories",
    )
    add(
        "--shuffle",
        metavar="SEED",
        type=whole_number(0),
        help="learn in a random order; output stays in the data's order",
    )
    add_rule_options(parser, least_epochs=least_epochs)
    add_data_options(parser)
    add_backend_options(parser, backend)
    add_core_options(parser)


def prepare(arguments: argparse.Namespace, content: bytes | None = None) -> tuple[Dataset, Model]:
    """The data, and the model to start from. `content` is DATA's, if it has been read."""
    outputs = {
        f"--{name}": getattr(arguments, name, None) for name in ("labels", "report", "waves")
    }
    check_outputs(outputs, {"--model": arguments.model})  # which --save may replace
    check_outputs({"--save": arguments.save} | outputs, {"DATA": Path(arguments.data)})
    if arguments.labels and arguments.epochs == 0:
        raise InputError("--labels needs at least one epoch")
    wanted = arguments.target_categories
    if wanted and (arguments.vigilance is not None or arguments.resume):
        raise InputError("--target-categories does not go with --vigilance or --resume")

    saved = load_model(arguments.model) if arguments.model else None
    rule = rule_from(arguments, saved)  # so that a slip in it is refused before a long read
    data = data_from(arguments, saved, extend=True, content=content)
    warn(data)
    model = model_from(arguments, saved, data.encoding)
    if wanted:
        schedule = _schedule(arguments)
        vigilance = find_vigilance(model, data.patterns, schedule, wanted, shows_progress=True)
        model = replace(model, rule=replace(rule, vigilance=vigilance))
    return data, model


def learn(arguments: argparse.Namespace, target: Target, data: Dataset, model: Model) -> Outcome:
    schedule = _schedule(arguments)
    with learning(target, model, data.patterns, schedule) as runner:
        training = runner.train(data.patterns, schedule)
    wanted = arguments.target_categories
    return Outcome(data, training, runner.description, target.checked, wanted_categories=wanted)


def deliver(arguments: argparse.Namespace, outcome: Outcome) -> None:
    """The files come first, so that a closed pipe costs none of them."""
    training = outcome.training
    if arguments.save:
        save_model(training.model, arguments.save)
    if arguments.labels:
        last = training.epochs[-1]
        write_atomically(arguments.labels, label_file(outcome.data, last.labels, last.statuses))
    if arguments.report:
        from art1.host.output.report import render_report  # Jinja and Pillow are slow to import

        write_atomically(arguments.report, render_report(outcome))
    if arguments.json:
        print(json.dumps(outcome.as_json()))
        return
    print(summarise(outcome))
    for what in "save", "labels", "report", "waves":
        if path := getattr(arguments, what, None):
            print(f"Wrote {path}")


def _schedule(arguments: argparse.Namespace) -> Schedule:
    return Schedule(arguments.epochs, arguments.shuffle)
