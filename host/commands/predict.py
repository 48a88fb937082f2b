"""`art1 predict`: labels, classes and alarms from a saved model, which stays as it is."""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from art1.golden.json_fields import Json
from art1.golden.operations import Status
from art1.host.cli.data_options import DATA_HELP, add_data_options, data_from
from art1.host.cli.options import add_backend_options, add_core_options, rule_from, target_from
from art1.host.model import Job, load_model
from art1.host.output.agreement import Agreement, agreement
from art1.host.output.labels import prediction_rows
from art1.host.output.outcome import counted
from art1.host.output.summary import describe_data, describe_rule, warn
from art1.host.system.safe_writes import check_outputs, is_standard_output, write_atomically
from art1.host.training.backends import predicting
from art1.host.training.prediction import Prediction, predict

__all__ = ["add_arguments", "run"]

_STATUSES = Status.MATCHED, Status.NO_MATCH, Status.EMPTY


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", type=Path, help="as written by `art1 fit --save`")
    add("data", metavar="DATA", help=DATA_HELP)
    add(
        "--labels", metavar="OUT.csv", type=Path, help="write the rows here, not to standard output"
    )
    add("--json", action="store_true", help="print one JSON object, and no rows")
    add("--vigilance", metavar="RHO", help="in place of the model's")
    add_data_options(parser)
    add_backend_options(parser, "golden")
    add_core_options(parser)


def run(arguments: argparse.Namespace) -> None:
    target = target_from(arguments, "golden")
    inputs = {"DATA": Path(arguments.data), "MODEL": arguments.model}
    outputs = {"--labels": arguments.labels, "--json": Path("-") if arguments.json else None}
    check_outputs(outputs, inputs, streams=True)
    model = load_model(arguments.model)
    model = model.with_rule(rule_from(arguments, model))
    data = data_from(arguments, model)
    warn(data)
    with predicting(target, model) as runner:
        prediction = predict(runner, data)

    destination = arguments.labels or Path("-")
    printed = is_standard_output(destination)
    if arguments.labels or not arguments.json:
        write_atomically(destination, prediction_rows(prediction, printed=printed))
    if arguments.json:
        print(json.dumps(_as_json(prediction) | {"ran_on": runner.description}))
        return
    print(
        describe_data(data),
        *(f"  {line}" for line in data.left_out),
        f"Rule: {describe_rule(model)}",
        f"Ran on {runner.description}",
        *_findings(prediction),
        sep="\n",
        file=sys.stderr if printed else sys.stdout,
    )


def _findings(prediction: Prediction) -> Iterator[str]:
    yield ", ".join(f"{count:,} {status}" for status, count in _counts(prediction).items())
    if outside := len(prediction.data.outside):
        yield f"{counted(outside, 'row')} outside what the model's encoding can hold"
    if prediction.model.job is Job.DETECT:
        novel = prediction.novel
        yield f"{counted(int(novel.sum()), 'novel row')} ({novel.mean():.1%})"
    if prediction.accuracy is not None:
        yield f"Against the label: accuracy {prediction.accuracy:.2%}"
    elif agreed := _agreement(prediction):
        yield f"Against the label: {agreed}"


def _as_json(prediction: Prediction) -> Json:
    data, job, rows = prediction.data, prediction.model.job, range(len(prediction.labels))
    document = {
        "labels": prediction.labels.tolist(),
        "familiarity": prediction.familiarity.tolist(),
        "outside": [data.outside.get(row, ()) for row in rows],
        "statuses": _counts(prediction),
        "warnings": data.warnings,
    }
    if job is Job.CLASSIFY:
        document["predicted"] = prediction.predicted
    if job is Job.DETECT:
        document["novel"] = prediction.novel.tolist()
        document["differs"] = [prediction.differs.get(row, ()) for row in rows]
    if prediction.accuracy is not None:
        document["accuracy"] = prediction.accuracy
    agreed = _agreement(prediction)
    return document | (agreed.as_json() if agreed else {})


def _counts(prediction: Prediction) -> dict[str, int]:
    return {status.name: int((prediction.statuses == status).sum()) for status in _STATUSES}


def _agreement(prediction: Prediction) -> Agreement | None:
    classes = prediction.data.classes
    return None if classes is None else agreement(prediction.labels, classes)
