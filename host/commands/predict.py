"""`art1 predict`: labels and scores from a saved model, which stays as it is."""

import argparse
import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from art1.golden.operations import Status
from art1.host.cli.data_options import DATA_HELP, add_data_options, data_from
from art1.host.cli.options import add_backend_options, add_core_options, rule_from, target_from
from art1.host.model import load_model
from art1.host.output.agreement import agreement
from art1.host.output.labels import label_file
from art1.host.output.summary import describe_data, describe_rule, warn
from art1.host.system.safe_writes import check_outputs, write_atomically
from art1.host.training.backends import predicting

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
    check_outputs({"--labels": arguments.labels}, inputs, streams=True)
    model = load_model(arguments.model)
    model = replace(model, rule=rule_from(arguments, model))
    data = data_from(arguments, model)
    warn(data)
    with predicting(target, model) as runner:
        results, familiarity = runner.predict(data.patterns), runner.familiarity(data.patterns)

    labels, statuses = results["category"], results["status"]
    counts = {status.name: int(np.count_nonzero(statuses == status)) for status in _STATUSES}
    agreed = None if data.classes is None else agreement(labels, data.classes)
    rows = label_file(data, labels, statuses, familiarity)
    if arguments.labels:
        write_atomically(arguments.labels, rows)
    if arguments.json:
        document = {"labels": labels.tolist(), "familiarity": familiarity.tolist()}
        document |= {"statuses": counts, "ran_on": runner.description, "warnings": data.warnings}
        print(json.dumps(document | (agreed.as_json() if agreed else {})))
        return
    if not arguments.labels:
        sys.stdout.writelines(rows)
    print(
        describe_data(data),
        *(f"  {line}" for line in data.left_out),
        f"Rule: {describe_rule(model)}",
        f"Ran on {runner.description}",
        ", ".join(f"{count:,} {status}" for status, count in counts.items()),
        *([f"Against the label: {agreed}"] if agreed else []),
        sep="\n",
        file=sys.stdout if arguments.labels else sys.stderr,
    )
