"""Columns that can be encoded, but were probably meant as something else."""

import re

from art1.host.data.binary import holds_bit_strings
from art1.host.data.cells import fold, is_quantity, quoted
from art1.host.data.column import Column
from art1.host.data.features import MOST_GRADES

__all__ = ["doubt_class", "doubt_text", "refuse_bit_strings"]

_CLASS_NAMES = {"class", "label", "target"}
_ROUNDED_BITS = re.compile(r"1\.[01]+E\+\d+|[01]+")


def refuse_bit_strings(column: Column) -> None:
    """Read as numbers, they would lose all but their first bits."""
    if holds_bit_strings(column):
        raise column.error(
            "it holds bit strings, and other columns do not: name those with --label or "
            f"--ignore, or read it as a table with --text {column.position}"
        )
    if all(map(_ROUNDED_BITS.fullmatch, column.sample)) and "E" in "".join(column.sample):
        raise column.error(
            "it looks like bit strings that a spreadsheet has rounded: export them as text. "
            f"If they are numbers, add --numeric {column.position}"
        )


def doubt_text(column: Column, values: int) -> list[str]:
    """Warnings about a column that takes a bit for each of its `values`."""
    silence = f"--text {column.position}"
    is_varied = values > MOST_GRADES or values == len(column) > 2
    if values > 2 and column.is_mostly(is_quantity):
        example = next(filter(is_quantity, column.sample))
        problem = column.error(
            f"{quoted(example)} is not a plain number: remove the units, "
            f"or add {silence} to take each of its {values:,} values as a word"
        )
        if is_varied:
            raise problem
        return [str(problem)]
    if is_varied and 2 * values > len(column):
        problem = f"its {values:,} values in {len(column):,} rows take a bit each"
        remedy = f"add --ignore {column.position} if it is an identifier, or else {silence}"
        return [str(column.error(f"{problem}: {remedy}"))]
    return []


def doubt_class(columns: list[Column]) -> list[str]:
    """Warnings about inputs with the name of a true class."""
    return [
        str(column.error(f"it is learned: if it is the true class, add --label {column.position}"))
        for column in columns
        if fold(column.name or "") in _CLASS_NAMES
    ]
