"""What `fit` and `cosim` have in common: their options, the run, and its outputs."""

import argparse
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from art1.golden.errors import InputError
from art1.golden.operations import NO_CLASS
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
from art1.host.data.cells import printable
from art1.host.data.reader import Dataset
from art1.host.model import Job, Model, check_rate, load_model, save_model
from art1.host.output.labels import training_rows
from art1.host.output.outcome import Outcome
from art1.host.output.summary import summarise, warn
from art1.host.system.progress import notice_if_slow
from art1.host.system.safe_writes import (
    check_outputs,
    is_standard_output,
    reserved,
    write_atomically,
)
from art1.host.training.backends import Target, learning, room_on
from art1.host.training.class_names import index_classes
from art1.host.training.recipes import (
    FALSE_ALARMS,
    Plan,
    new_model,
    plan_classifier,
    plan_clusters,
    plan_detector,
    reading_defaults,
)
from art1.host.training.trainer import Schedule

__all__ = ["add_learning_options", "deliver", "guarding_outputs", "learn", "prepare"]

_OUTPUTS = "save", "labels", "report", "waves"


def add_learning_options(parser: argparse.ArgumentParser, backend: str, least_epochs: int) -> None:
    add = parser.add_argument
    add("data", metavar="DATA", help=DATA_HELP)
    start = parser.add_mutually_exclusive_group().add_argument
    start("--model", metavar="IN", type=Path, help="go on from this model")
    start("--resume", action="store_true", help="go on from the model that the board holds")
    add("--save", metavar="OUT", type=Path, help="write the model here")
    add("--labels", metavar="OUT.csv", type=Path, help="write each row's category here")
    add("--report", metavar="OUT.html", type=Path, help="write a page with every prototype here")
    add("--json", action="store_true", help="print one JSON object, and no summary")
    add(
        "--shuffle",
        metavar="SEED",
        type=whole_number(0),
        help="learn in a random order; output stays in the data's order",
    )
    group = parser.add_argument_group("the job (default: cluster, or as in any --model)")
    job = group.add_mutually_exclusive_group().add_argument
    job("--classify", action="store_true", help="learn the classes of --label as well")
    job("--detect", action="store_true", help="learn normal rows, so that others raise an alarm")
    job(
        "--target-categories",
        metavar="K",
        type=whole_number(1, MAX_CATEGORIES),
        help="cluster, with a search for the rule that gives K categories",
    )
    group.add_argument(
        "--false-alarms",
        metavar="RATE",
        help=f"the share of normal rows that a detector may flag (default {float(FALSE_ALARMS)})",
    )
    add_rule_options(parser, least_epochs=least_epochs)
    add_data_options(parser)
    add_backend_options(parser, backend)
    add_core_options(parser)


@contextmanager
def guarding_outputs(arguments: argparse.Namespace) -> Iterator[None]:
    """Refuse outputs that would fail or cost a file, and keep other runs off the model."""
    outputs = {f"--{name}": getattr(arguments, name, None) for name in _OUTPUTS}
    check_outputs({"--waves": outputs["--waves"]}, {})
    # --save alone may replace the model.
    check_outputs(outputs | {"--save": None}, {"--model": arguments.model}, streams=True)
    outputs["--json"] = Path("-") if arguments.json else None
    check_outputs(outputs, {"DATA": Path(arguments.data)}, streams=True)
    with reserved(arguments.save):
        yield


def prepare(
    arguments: argparse.Namespace, target: Target, content: bytes | None = None
) -> tuple[Dataset, Plan]:
    """The data, and the run to make. `content` is DATA's, if it has been read."""
    _check_together(arguments, target)
    saved = load_model(arguments.model) if arguments.model else None
    rule_from(arguments, saved)  # so that a slip in it is refused before a long read
    board = None
    if arguments.resume and target.port:
        from art1.host.training.board_backup import examine

        board = examine(target.port, target.baud)
        saved = board.recorded
    job = _job(arguments, saved)
    rate = arguments.false_alarms
    rate = None if rate is None else check_rate("--false-alarms", rate)
    data = data_from(arguments, saved, extend=True, content=content, **reading_defaults(job))
    warn(data)
    model = model_from(arguments, saved or new_model(job, data.encoding), data.encoding)
    if board and not saved:
        model = board.adopted_by(model, has_vigilance=arguments.vigilance is not None)
    plan = Plan(replace(model, job=job), Schedule(arguments.epochs, arguments.shuffle))
    # A recipe chooses only what neither an option nor a model has given.
    is_open = job is not Job.CLUSTER and not saved and arguments.vigilance is None
    room = room_on(target, model.rule) if is_open else None
    with notice_if_slow("searching for the vigilance"):
        if job is Job.CLASSIFY:
            return data, _plan_classifier(plan, data, room)
        if job is Job.DETECT:
            return data, _plan_detector(arguments, plan, data, room, rate)
        if wanted := arguments.target_categories:
            plan = plan_clusters(
                plan,
                data.patterns,
                wanted,
                may_use_last=not saved and arguments.uncommitted is None,
                may_stop_refining=not saved and arguments.refine is None,
            )
    return data, plan


def _job(arguments: argparse.Namespace, saved: Model | None) -> Job:
    """A model of clusters may go on to either other job."""
    had = saved.job if saved else Job.CLUSTER
    job = Job.CLASSIFY if arguments.classify else Job.DETECT if arguments.detect else had
    if had is not Job.CLUSTER and (job is not had or arguments.target_categories):
        raise InputError(f"the model was trained with --{had}, and cannot change its job")
    if arguments.false_alarms is not None and job is not Job.DETECT:
        raise InputError("--false-alarms needs --detect")
    return job


def _plan_classifier(plan: Plan, data: Dataset, room: int | None) -> Plan:
    model, classes = index_classes(plan.model, data.classes or [])
    if (classes == NO_CLASS).all():
        raise InputError(f"{data.name}: a classifier needs each row's class: give --label COL")
    return plan_classifier(replace(plan, model=model), data.patterns, classes, room)


def _plan_detector(
    arguments: argparse.Namespace,
    plan: Plan,
    data: Dataset,
    room: int | None,
    rate: Fraction | None,
) -> Plan:
    """A detector that goes on learning keeps its threshold, unless a rate is asked for anew."""
    goes_on = plan.model.calibration or not arguments.detect
    if rate is None and goes_on:
        return plan
    if rate is None and arguments.vigilance is None:
        rate = FALSE_ALARMS
    return plan_detector(plan, data.patterns, room, rate)


def _check_together(arguments: argparse.Namespace, target: Target) -> None:
    if arguments.labels and arguments.epochs == 0:
        raise InputError("--labels needs at least one epoch")
    if arguments.resume and not target.port:
        raise InputError("--resume needs --backend serial:PORT or udp:HOST")
    if arguments.target_categories and (arguments.vigilance is not None or arguments.resume):
        raise InputError("--target-categories does not go with --vigilance or --resume")


def learn(arguments: argparse.Namespace, target: Target, data: Dataset, plan: Plan) -> Outcome:
    with learning(target, plan.model, data.patterns, plan.schedule) as runner:
        training = runner.train(data.patterns, plan.schedule)
    wanted = arguments.target_categories
    return Outcome(data, plan, training, runner.description, target.checked, None, wanted)


def deliver(arguments: argparse.Namespace, outcome: Outcome) -> None:
    """The files come first, so that a closed pipe costs none of them."""
    training = outcome.training
    if arguments.save:
        save_model(training.model, arguments.save)
    if arguments.labels:
        printed = is_standard_output(arguments.labels)
        rows = training_rows(outcome.data, training.epochs[-1], printed=printed)
        write_atomically(arguments.labels, rows)
    if arguments.report:
        from art1.host.output.report import render_report  # Jinja and Pillow are slow to import

        write_atomically(arguments.report, render_report(outcome))
    if arguments.json:
        print(json.dumps(outcome.as_json()))
        return
    paths = [path for name in _OUTPUTS if (path := getattr(arguments, name, None))]
    written = [f"Wrote {printable(str(path))}" for path in paths if not is_standard_output(path)]
    stream = sys.stdout if len(written) == len(paths) else sys.stderr
    print(summarise(outcome), *written, sep="\n", file=stream)
