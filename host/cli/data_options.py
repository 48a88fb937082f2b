"""The options that say how to read DATA."""

import argparse
from dataclasses import fields

from art1.golden.parameters import MAX_INPUTS
from art1.host.cli.option_types import whole_number
from art1.host.data.reader import Dataset, read_data
from art1.host.data.settings import DEFAULT_LEVELS, ReadSettings
from art1.host.model import Model

__all__ = ["DATA_HELP", "add_data_options", "data_from"]

DATA_HELP = "bit strings, a table or a .npy array; - for standard input; or sample:digits"


def add_data_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading DATA (COL is a name, or a number from 1)").add_argument
    add("--label", metavar="COL", help="the true class: reported beside the result, never learned")
    for option, meaning in {
        "--ignore": "leave this column out",
        "--text": "one bit for each value of this column, exactly as written",
        "--numeric": "a thermometer code for this column, whatever it looks like",
    }.items():
        add(option, metavar="COL", action="append", default=[], help=f"{meaning} (repeatable)")
    add(
        "--levels",
        metavar="K",
        type=whole_number(1, MAX_INPUTS // 2),
        help=f"equal steps in the code of a numeric column (default {DEFAULT_LEVELS})",
    )
    add("--threshold", metavar="T", type=float, help="binarise images: on from T upwards")
    add("--complement", action="store_true", help="append the complement of each bit pattern")
    add(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="whether the first row names the columns (default: as the file shows)",
    )
    add("--skip-lines", metavar="N", type=whole_number(0, 1 << 31), default=0, help="skip a title")
    add("--decimal", choices=[".", ","], metavar="MARK", help=". or , (default: as the file shows)")
    add("--picture-width", metavar="N", type=whole_number(1), help="pixels in a row of a picture")


def data_from(
    arguments: argparse.Namespace,
    model: Model | None = None,
    *,
    extend: bool = False,
    content: bytes | None = None,
) -> Dataset:
    """The positional argument `data`, read as the data options and any model say."""
    given = {field.name: getattr(arguments, field.name) for field in fields(ReadSettings)}
    given |= {name: tuple(given[name]) for name in ("ignore", "text", "numeric")}
    encoding = model.encoding if model else None
    settings = ReadSettings(**given)
    return read_data(arguments.data, settings, encoding, extend=extend, content=content)
