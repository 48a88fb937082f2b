"""Patterns typed on the command line, and the small samples that the tutorial follows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from art1.golden.bits import Bits, from_strings
from art1.golden.errors import InputError
from art1.golden.parameters import Rule

__all__ = ["LESSONS", "Lesson", "is_bits", "typed_bits", "typed_prototypes"]


@dataclass(frozen=True)
class Lesson:
    """A sample that brings its own rule, which the options override."""

    rule: Rule
    prototypes: str  # as for --prototypes
    patterns: tuple[str, ...]


LESSONS = {
    "sample:seven": Lesson(
        Rule("1/2", "3/2", "lippmann"),
        "",
        ("000111", "000011", "000110", "111000", "110110", "101000", "001101"),
    ),
    "sample:subset": Lesson(Rule(), "111,110", ("110", "111")),
}


def is_bits(text: str) -> bool:
    return re.fullmatch("[01]+", text) is not None


def typed_bits(what: str, rows: Sequence[str], width: int) -> Bits:
    """`rows` as bits. An error names the row as `what` and its number."""
    for index, row in enumerate(rows):
        if not is_bits(row):
            raise InputError(f"{what} {index} must be made of 0 and 1, not {row!r}")
        if len(row) != width:
            raise InputError(f"{what} {index} has {len(row)} bits, where {width} are needed")
    return from_strings(["".join(rows)]).reshape(len(rows), width)


def typed_prototypes(text: str, width: int) -> Bits:
    return typed_bits("prototype", text.split(",") if text else [], width)
