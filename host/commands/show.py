"""`art1 show`: a model's settings, encoding and prototypes."""

import argparse
import json
from pathlib import Path

from art1.host.data.cells import printable
from art1.host.model import load_model
from art1.host.output.outcome import counted, describe_calibration
from art1.host.output.pictures import draw_prototypes
from art1.host.output.summary import describe_class, describe_rule

__all__ = ["add_arguments", "run"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", type=Path, help="as written by `art1 fit --save`")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace) -> None:
    model = load_model(arguments.model)
    if arguments.json:
        print(json.dumps(model.as_json()))
        return
    categories, bits = model.prototypes.shape
    print(f"{counted(categories, 'category', 'categories')} of {counted(bits, 'bit')}")
    if model.class_names:
        print(f"Classes: {printable(', '.join(model.class_names))}")
    print(f"Rule: {describe_rule(model)}", *describe_calibration(model), sep="\n")
    print("Encoding:", *model.encoding.describe(), sep="\n  ")
    if categories:
        captions = {
            category: [f"category {category}", *([] if name is None else [describe_class(name)])]
            for category, name in enumerate(model.category_classes)
        }
        print("Prototypes:", *draw_prototypes(model, captions), sep="\n")
