"""From what a file holds to patterns, under a model's encoding or one that is made for the data."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from art1.golden.bits import Bits
from art1.golden.errors import InputError
from art1.host.data import guesses, sanity_checks
from art1.host.data.binary import bits_of, thresholded
from art1.host.data.cells import class_key, printable, quoted
from art1.host.data.column import Column, columns_of
from art1.host.data.contents import Contents, Matrix, Table, check_pattern_size
from art1.host.data.encoding import BitEncoding, Encoding, Outside, TableEncoding, threshold_of
from art1.host.data.features import Feature, Thermometer, Values
from art1.host.data.layout import Layout, Role, Selection, find_columns, select, select_like
from art1.host.data.settings import ReadSettings

__all__ = ["Dataset", "check_agrees", "encoded"]

_BIT_STRINGS = (
    "it holds bit strings that a spreadsheet has rounded, or beside columns that do not: "
    "name those with --label or --ignore, or add --text {0} or --numeric {0}"
)
_LEFT_OUT = {
    Role.LABEL: "the label",
    Role.IDENTIFIER: "left out, as an identifier",
    Role.IGNORED: "ignored",
}


@dataclass(frozen=True, eq=False)
class Dataset:
    """One pattern for each data row, in the file's order."""

    name: str
    patterns: Bits
    encoding: Encoding
    lines: NDArray[np.intp]  # where each row starts in the file
    classes: list[str] | None = None  # from the label column; never learned
    identifiers: list[str] | None = None
    left_out: list[str] = field(default_factory=list)  # a line for each column that is no input
    warnings: list[str] = field(default_factory=list)
    outside: Outside = field(default_factory=dict)

    @property
    def is_outside(self) -> NDArray[np.bool_]:
        rows = np.zeros(len(self.patterns), np.bool_)
        rows[list(self.outside)] = True
        return rows

    def rows(self, start: int, stop: int) -> Dataset:
        these = slice(start, stop)
        return replace(
            self,
            patterns=self.patterns[these],
            lines=self.lines[these],
            classes=self.classes and self.classes[these],
            identifiers=self.identifiers and self.identifiers[these],
            outside={r - start: self.outside[r] for r in range(start, stop) if r in self.outside},
        )


def check_agrees(settings: ReadSettings, encoding: Encoding | None) -> None:
    """Refuse an option that a model's encoding would override."""
    if encoding is None:
        return
    if isinstance(encoding, BitEncoding):
        saved = {"threshold": [encoding.threshold], "complement": [encoding.complement]}
    else:
        levels = [f.levels for f in encoding.features if isinstance(f, Thermometer)]
        saved = {"levels": levels, "complement": [False]}
    for option in "threshold", "complement", "levels":
        if getattr(settings, option) not in (None, *saved.get(option, ())):
            raise InputError(f"--{option} differs from the model, which brings its own encoding")


def encoded(
    contents: Contents,
    settings: ReadSettings,
    encoding: Encoding | None,
    warnings: list[str],
    *,
    extend: bool = False,
    guess: bool = True,
) -> Dataset:
    """With `extend`, a model's `encoding` grows to hold every row.

    Without `guess`, every column is an input unless an option or the model says otherwise, and a
    stray cell among bits is taken as meant.
    """
    if isinstance(contents, Matrix):
        data = _from_matrix(contents, settings, encoding, warnings, extend, guess)
    else:
        data = _from_table(contents, settings, encoding, warnings, extend, guess)
    if encoding and data.encoding.width > encoding.width:
        widths = f"from {encoding.width} to {data.encoding.width} bits"
        warnings.append(f"{data.name}: new values widen the model {widths}")
    return replace(data, warnings=warnings)


def _from_matrix(
    matrix: Matrix,
    settings: ReadSettings,
    encoding: Encoding | None,
    warnings: list[str],
    extend: bool,
    guess: bool,
) -> Dataset:
    name, rows = matrix.name, matrix.cells.reshape(len(matrix.cells), -1)
    lines = np.arange(1, len(rows) + 1) if matrix.lines is None else matrix.lines
    if matrix.cells.ndim == 3 and settings.picture_width is None:
        settings = replace(settings, picture_width=matrix.cells.shape[2])
    if matrix.items and settings.named_columns:
        raise InputError(f"{name}: item lists have no columns")
    saved = encoding if isinstance(encoding, BitEncoding) else None
    is_whole = not (saved and saved.layout) or saved.bits == rows.shape[1] or matrix.items
    bits = None
    if encoding is saved and is_whole and not settings.named_columns:
        bits = rows if matrix.are_bits else _matrix_bits(rows, threshold_of(encoding, settings))
    if bits is None:
        if matrix.are_bits and threshold_of(encoding, settings) is not None:
            raise InputError(f"{name}: its columns cannot be chosen together with a threshold")
        table = Table(columns_of(name, list(rows.T), lines))
        data = _from_table(table, settings, encoding, warnings, extend, guess)
        return replace(data, identifiers=data.identifiers or matrix.identifiers)

    outside: Outside = {}
    layout = matrix.items and Layout((Role.INPUT,) * len(matrix.items), matrix.items)
    if saved and matrix.items and len(matrix.items) > saved.bits:
        if extend:
            saved = replace(saved, bits=len(matrix.items), layout=layout, paired=False)
        else:
            bits, unseen = np.hsplit(bits, [saved.bits])
            for row, item in np.argwhere(unseen).tolist():
                outside.setdefault(row, []).append(matrix.items[saved.bits + item])
            problem = f"the model has not seen {quoted(matrix.items[saved.bits])}"
            total = f"so the row is outside ({len(outside):,} in all)"
            warnings.append(f"{name}: line {lines[min(outside)]}: {problem}, {total}")
    encoding = _bit_encoding(bits, name, settings, saved)
    if saved is None:
        paired = encoding.paired and not layout
        encoding = replace(encoding, layout=layout or None, format=matrix.format, paired=paired)
    patterns = encoding.encode(bits)
    return Dataset(name, patterns, encoding, lines, None, matrix.identifiers, outside=outside)


def _matrix_bits(rows: NDArray[Any], threshold: float | None) -> Bits | None:
    if threshold is not None:
        return rows >= threshold if np.isfinite(rows).all() else None
    bits = rows if rows.dtype == np.bool_ else rows == 1
    return bits if bits is rows or any((bits | (rows == off)).all() for off in (0, -1)) else None


def _from_table(
    table: Table,
    settings: ReadSettings,
    encoding: Encoding | None,
    warnings: list[str],
    extend: bool,
    guess: bool,
) -> Dataset:
    columns, name = table.columns, table.columns[0].source
    if encoding and encoding.layout:
        selection = select_like(columns, settings, encoding.layout)
    else:
        selection = select(columns, settings, lambda c: guess and guesses.is_identifier(c))
    inputs, decimal = selection.having(Role.INPUT), settings.decimal
    if decimal is None and table.separator:
        decimal = _decimal_mark(columns, selection, settings, encoding, table.separator)
    if decimal == ",":
        inputs = [replace(column, decimal=decimal) for column in inputs]
    if encoding is None and not settings.named_columns and guess:
        sanity_checks.check_roles(inputs, warnings)

    threshold, outside = threshold_of(encoding, settings), {}
    if encoding is None and threshold is None:
        if settings.text or settings.numeric or not guesses.are_bits(inputs, slips=guess):
            encoding = _table_encoding(selection, inputs, decimal, settings, warnings)
    elif isinstance(encoding, TableEncoding) and extend:
        encoding = replace(encoding.extended(inputs, warnings), decimal=encoding.decimal or decimal)
    if isinstance(encoding, TableEncoding):
        check_pattern_size(name, len(inputs[0]), encoding.width)
        patterns, outside = encoding.encode(inputs, warnings)
    else:
        saved, bits = encoding, _table_bits(inputs, threshold, encoding)
        encoding = _bit_encoding(bits, name, settings, saved)
        if saved is None:
            is_plain = columns[0].name is None and len(inputs) == len(selection.columns)
            layout = None if is_plain else selection.layout
            encoding = replace(encoding, layout=layout, decimal=decimal)
        patterns = encoding.encode(bits)

    labels, identifiers = selection.having(Role.LABEL), selection.having(Role.IDENTIFIER)
    return Dataset(
        name,
        patterns,
        encoding,
        columns[0].lines,
        classes=_classes(labels) if labels else None,
        identifiers=identifiers[0].cells() if identifiers else None,
        left_out=[
            printable(f"{column.title}: {'empty' if column.is_empty else _LEFT_OUT[role]}")
            for column, role in selection.columns
            if role is not Role.INPUT
        ],
        outside=outside,
    )


def _decimal_mark(
    columns: list[Column],
    selection: Selection,
    settings: ReadSettings,
    encoding: Encoding | None,
    separator: str,
) -> str | None:
    """Columns that are taken exactly as written have no say in it."""
    inputs, exact = selection.having(Role.INPUT), set(find_columns(columns, settings.text))
    if isinstance(encoding, TableEncoding):
        pairs = zip(inputs, encoding.features, strict=True)
        exact |= {column for column, f in pairs if isinstance(f, Values) and f.exact}
    numeric = [column for column in inputs if column not in exact]
    others = [column for column, role in selection.columns if role is not Role.INPUT]
    known = encoding.decimal if encoding else None
    return guesses.decimal_mark(numeric, others, known, separator)


def _table_bits(inputs: list[Column], threshold: float | None, saved: BitEncoding | None) -> Bits:
    if threshold is None:
        return bits_of(inputs, expected=saved and saved.bits)
    for column in () if saved else inputs:
        problem = "--threshold is for numbers, and these are bit strings"
        sanity_checks.refuse_bit_strings(column, problem)
    return thresholded(inputs, threshold)


def _bit_encoding(
    bits: Bits, name: str, settings: ReadSettings, saved: BitEncoding | None
) -> BitEncoding:
    rows, width = bits.shape
    if saved:
        if width != saved.bits:
            raise InputError(f"{name}: its rows have {width} bits, and the model's {saved.bits}")
        is_same = settings.picture_width in (None, saved.picture_width)
        return saved if is_same else replace(saved, picture_width=settings.picture_width)
    if settings.levels is not None:
        raise InputError(f"{name}: --levels is for tables of numbers, and this is bit patterns")
    half = width // 2
    paired = not settings.complement and width % 2 == 0
    paired = paired and all(
        (part[:, :half] != part[:, half:]).all() for part in np.array_split(bits, rows // 4096 + 1)
    )
    complement = settings.complement
    if complement is None:
        complement = settings.default_complement and not paired
    try:
        encoding = BitEncoding(
            width, settings.threshold, complement, paired, settings.picture_width
        )
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    check_pattern_size(name, rows, encoding.width)
    return encoding


def _table_encoding(
    selection: Selection,
    inputs: list[Column],
    decimal: str | None,
    settings: ReadSettings,
    warnings: list[str],
) -> TableEncoding:
    columns = [column for column, _ in selection.columns]
    text = {column.position for column in find_columns(columns, settings.text)}
    numeric = {column.position for column in find_columns(columns, settings.numeric)}

    def feature(column: Column) -> Feature:
        if column.position in text:
            return Values.fit(column, warnings, exact=True)
        is_open = column.position not in numeric and not column.is_nominal
        if is_open:
            sanity_checks.refuse_bit_strings(column, _BIT_STRINGS.format(column.position))
        if column.position in numeric or (is_open and guesses.is_numeric(column)):
            levels = settings.levels or settings.default_levels
            return Thermometer.fit(column, levels, settings.default_margin)
        if is_open:
            sanity_checks.check_values(column, warnings)
        return Values.fit(column, warnings, exact=False)

    features = tuple(map(feature, inputs))
    if settings.complement:
        raise InputError(
            f"{columns[0].source}: --complement is for bit patterns, and this is a table, "
            "whose code has its complements already. For images, add --threshold"
        )
    encoding = TableEncoding(features, selection.layout, decimal)
    return encoding if settings.levels else encoding.filling(settings.default_width)


def _classes(labels: list[Column]) -> list[str]:
    """Each row's class, in the spelling in which it first appears, or as its column that is 1."""
    if len(labels) == 1:
        texts, codes = labels[0].distinct
        first: dict[str, str] = {}
        names = [first.setdefault(class_key(text), text) for text in texts]
    else:
        is_on = np.column_stack([column.numbers == 1 for column in labels])
        if len(rows := np.flatnonzero(is_on.sum(axis=1) != 1)):
            raise labels[0].error("of several label columns, just one must be 1", rows[0])
        names, codes = [column.title for column in labels], is_on.argmax(axis=1)
    return np.array(names, object)[codes].tolist()
