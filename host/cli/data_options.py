"""The options that say how to read DATA."""

import argparse
from dataclasses import fields, replace

from art1.golden.parameters import MAX_INPUTS
from art1.host.cli.option_types import whole_number
from art1.host.data.formats.choice import FORMATS
from art1.host.data.reader import Dataset, read_data
from art1.host.data.settings import DEFAULT_LEVELS, ReadSettings
from art1.host.model import Model

__all__ = ["DATA_HELP", "add_data_options", "data_from", "settings_from"]

DATA_HELP = "a file of bits or a table, a folder of images, - for standard input, or sample:digits"


def add_data_options(parser: argparse.ArgumentParser) -> None:
    title = "reading DATA (COL is a name, a number from 1, or a range such as 3-7)"
    add = parser.add_argument_group(title).add_argument
    formats = f"{', '.join(FORMATS)} (default: by the extension, or else text)"
    add("--format", choices=FORMATS, metavar="FORMAT", help=formats)
    add("--sheet", metavar="NAME", help="which sheet to read, of a workbook that has several")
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
    add("--threshold", metavar="T", type=float, help="binarise images or counts: on from T upwards")
    add(
        "--complement",
        action=argparse.BooleanOptionalAction,
        help="append the complement of each bit pattern",
    )
    add(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="whether the first row names the columns (default: as the file shows)",
    )
    add("--skip-lines", metavar="N", type=whole_number(0, 1 << 31), default=0, help="skip a title")
    add("--decimal", choices=[".", ","], metavar="MARK", help=". or , (default: as the file shows)")
    add("--picture-width", metavar="N", type=whole_number(1), help="pixels in a row of a picture")


def settings_from(arguments: argparse.Namespace) -> ReadSettings:
    names = [field.name for field in fields(ReadSettings) if not field.name.startswith("default_")]
    given = {name: getattr(arguments, name) for name in names}
    given |= {name: tuple(given[name]) for name in ("ignore", "text", "numeric")}
    return ReadSettings(**given)


def data_from(
    arguments: argparse.Namespace,
    model: Model | None = None,
    *,
    extend: bool = False,
    content: bytes | None = None,
    default_levels: int = DEFAULT_LEVELS,
    default_width: int = 0,
    default_margin: float = 0,
    default_complement: bool = False,
) -> Dataset:
    """The positional argument `data`, read as the data options and any model say."""
    settings = replace(
        settings_from(arguments),
        default_levels=default_levels,
        default_width=default_width,
        default_margin=default_margin,
        default_complement=default_complement,
    )
    encoding = model.encoding if model else None
    return read_data(arguments.data, settings, encoding, extend=extend, content=content)
