"""DATA to patterns: a file, `-` for standard input, or a built-in sample."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from art1.golden.bits import Bits
from art1.golden.errors import InputError
from art1.host.data.binary import are_bits, bits_of, holds_bit_strings
from art1.host.data.cells import fold, printable, quoted
from art1.host.data.column import Column
from art1.host.data.doubts import doubt_class, doubt_text, refuse_bit_strings
from art1.host.data.encoding import BitEncoding, Encoding, TableEncoding
from art1.host.data.features import Feature, Thermometer, Values, is_numeric
from art1.host.data.header import has_header, refuse_footer, refuse_repeated_header, split_header
from art1.host.data.layout import Role, Selection, find_column, select, select_like
from art1.host.data.settings import DEFAULT_LEVELS, ReadSettings
from art1.host.data.source import SAMPLE_PREFIX, load_sample, parse_array, read_bytes, source_name
from art1.host.data.table import columns_of_array, parse_table

__all__ = ["Dataset", "read_data"]

_MAX_BITS = 1 << 33  # in all patterns together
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


def read_data(
    source: str,
    settings: ReadSettings | None = None,
    encoding: Encoding | None = None,
    *,
    extend: bool = False,
    content: bytes | None = None,
) -> Dataset:
    """Read `source`, or its `content` if that has been fetched already.

    A model's `encoding` is used if one is given, with bits added for new values if `extend`.
    """
    settings, name = settings or ReadSettings(), source_name(source)
    if encoding is not None:
        _check_agrees(settings, encoding)
    if source.startswith(SAMPLE_PREFIX):
        array, classes = load_sample(source)
        if settings.named_columns:
            raise InputError(f"{name} is bit patterns with their own label, and has no columns")
        return replace(_read_array(array, name, settings, encoding, extend), classes=classes)
    content = read_bytes(source) if content is None else content
    array = parse_array(content, name)
    is_grid = array is not None and not content.startswith(np.lib.format.MAGIC_PREFIX)
    if array is not None and not (is_grid and _needs_fields(settings, encoding)):
        return _read_array(array, name, settings, encoding, extend)

    warnings: list[str] = []
    columns = parse_table(content, name, settings, warnings)
    if settings.header is not False:
        refuse_repeated_header(columns)
    refuse_footer(columns)
    header = settings.header
    if header is None:
        header = has_header(columns, *_known_words(settings, encoding))
    if header:
        columns = split_header(columns)
    data = _read_columns(columns, settings, encoding, extend)
    return replace(data, warnings=warnings + data.warnings)


def _needs_fields(settings: ReadSettings, encoding: Encoding | None) -> bool:
    """Whether even a grid of 0 and 1 has to be split into lines and columns."""
    by_column = settings.named_columns or (encoding is not None and encoding.layout is not None)
    by_line = settings.header or settings.skip_lines
    return bool(by_column or by_line or _threshold(settings, encoding) is not None)


def _known_words(settings: ReadSettings, encoding: Encoding | None) -> tuple[set[str], set[str]]:
    """Column names, and folded values, that would show a row to be a header or to be data."""
    names, values = set(settings.named_columns), set()
    if encoding is not None and encoding.layout is not None:
        names |= set(filter(None, encoding.layout.names or ()))
    for feature in encoding.features if isinstance(encoding, TableEncoding) else ():
        values |= set(map(fold, feature.values)) if isinstance(feature, Values) else set()
    return names, values


def _check_agrees(settings: ReadSettings, encoding: Encoding) -> None:
    if isinstance(encoding, BitEncoding):
        saved = {"threshold": [encoding.threshold], "complement": [encoding.complement]}
    else:
        saved = {"levels": [f.levels for f in encoding.features if isinstance(f, Thermometer)]}
    for option in "threshold", "complement", "levels":
        given = getattr(settings, option)
        if given is not None and given is not False and given not in saved.get(option, ()):
            raise InputError(f"--{option} differs from the model, which brings its own encoding")


def _read_array(
    array: NDArray[Any], name: str, settings: ReadSettings, encoding: Encoding | None, extend: bool
) -> Dataset:
    rows = array.reshape(len(array), -1)
    if array.ndim == 3 and settings.picture_width is None:
        settings = replace(settings, picture_width=array.shape[2])
    if not settings.named_columns and (encoding is None or encoding.layout is None):
        threshold = _threshold(settings, encoding)
        bits = rows if rows.dtype == np.bool_ else rows == 1
        if threshold is not None and np.isfinite(rows).all():
            bits = rows >= threshold
        elif bits is not rows and not any((bits | (rows == off)).all() for off in (0, -1)):
            bits = None
        if bits is not None:
            encoding = _bit_encoding(bits, name, settings, encoding)
            return Dataset(name, encoding.encode(bits), encoding, np.arange(1, len(bits) + 1))
    return _read_columns(columns_of_array(rows, name), settings, encoding, extend)


def _read_columns(
    columns: list[Column], settings: ReadSettings, encoding: Encoding | None, extend: bool
) -> Dataset:
    name, warnings = columns[0].source, []
    if encoding is None or encoding.layout is None:
        selection = select(columns, settings)
    else:
        selection = select_like(columns, settings, encoding.layout)
    inputs, threshold = selection.having(Role.INPUT), _threshold(settings, encoding)
    if encoding is None and not settings.named_columns:
        warnings += doubt_class(inputs)
    if encoding is None and threshold is None:
        if settings.text or settings.numeric or not are_bits(inputs):
            encoding = _table_encoding(selection, settings, warnings)
    elif isinstance(encoding, BitEncoding) and threshold is None and not are_bits(inputs):
        raise InputError(f"{name}: the model learned bit patterns, and this holds other values")
    elif isinstance(encoding, TableEncoding) and extend:
        width, encoding = encoding.width, encoding.extended(inputs)
        if encoding.width > width:
            warnings.append(
                f"{name}: new values widen the model from {width} to {encoding.width} bits"
            )

    if isinstance(encoding, TableEncoding):
        _check_total(name, len(inputs[0]), encoding.width)
        patterns = encoding.encode(inputs, warnings)
    else:
        bits = bits_of(inputs) if threshold is None else _binarised(inputs, threshold)
        is_plain = columns[0].name is None and len(inputs) == len(selection.columns)
        is_new, encoding = encoding is None, _bit_encoding(bits, name, settings, encoding)
        if is_new and not is_plain:
            encoding = replace(encoding, layout=selection.layout)
        patterns = encoding.encode(bits)

    labels, identifiers = selection.having(Role.LABEL), selection.having(Role.IDENTIFIER)
    return Dataset(
        name,
        patterns,
        encoding,
        columns[0].lines,
        classes=_classes(labels[0]) if labels else None,
        identifiers=identifiers[0].cells() if identifiers else None,
        left_out=[
            printable(f"{column.title}: {'empty' if column.is_empty else _LEFT_OUT[role]}")
            for column, role in selection.columns
            if role is not Role.INPUT
        ],
        warnings=warnings,
    )


def _threshold(settings: ReadSettings, encoding: Encoding | None) -> float | None:
    return encoding.threshold if isinstance(encoding, BitEncoding) else settings.threshold


def _binarised(columns: list[Column], threshold: float) -> Bits:
    for column in columns:
        if holds_bit_strings(column):
            raise column.error("--threshold is for numbers, and these are bit strings")
        if len(unread := np.flatnonzero(np.isnan(column.numbers))):
            problem = f"--threshold needs a number, not {quoted(column.cell(unread[0]))}"
            raise column.error(problem, unread[0])
    return np.column_stack([column.numbers >= threshold for column in columns])


def _bit_encoding(
    bits: Bits, name: str, settings: ReadSettings, saved: Encoding | None
) -> BitEncoding:
    rows, width = bits.shape
    if isinstance(saved, BitEncoding):
        if width != saved.bits:
            raise InputError(f"{name}: its rows have {width} bits, and the model's {saved.bits}")
        return replace(saved, picture_width=settings.picture_width or saved.picture_width)
    if settings.levels is not None:
        raise InputError(f"{name}: --levels is for tables of numbers, and this is bit patterns")
    _check_total(name, rows, width * (1 + settings.complement))
    half = width // 2
    paired = not settings.complement and width % 2 == 0
    paired = paired and all(
        (part[:, :half] != part[:, half:]).all() for part in np.array_split(bits, rows // 4096 + 1)
    )
    try:
        return BitEncoding(
            width, settings.threshold, settings.complement, paired, settings.picture_width
        )
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _table_encoding(
    selection: Selection, settings: ReadSettings, warnings: list[str]
) -> TableEncoding:
    columns = [column for column, _ in selection.columns]
    text = {find_column(columns, wanted) for wanted in settings.text}
    numeric = {find_column(columns, wanted) for wanted in settings.numeric}

    def feature(column: Column) -> Feature:
        if column in text:
            return Values.fit(column, exact=True)
        if column not in numeric:
            refuse_bit_strings(column)
        if column in numeric or is_numeric(column):
            return Thermometer.fit(column, settings.levels or DEFAULT_LEVELS)
        values = Values.fit(column, exact=False)
        warnings.extend(doubt_text(column, values.width))
        return values

    features = tuple(map(feature, selection.having(Role.INPUT)))
    if settings.complement:
        raise InputError(
            f"{columns[0].source}: --complement is for bit patterns, and this is a table, "
            "whose code has its complements already. For images, add --threshold"
        )
    return TableEncoding(features, selection.layout)


def _classes(column: Column) -> list[str]:
    """The label of each row, with each class in the spelling in which it first appears."""
    texts, codes = column.distinct
    first: dict[str, str] = {}
    names = [first.setdefault(fold(text) if len(text) > 2 else text, text) for text in texts]
    return np.array(names, object)[codes].tolist()


def _check_total(name: str, rows: int, width: int) -> None:
    if rows * width > _MAX_BITS:
        raise InputError(f"{name}: {rows:,} patterns of {width} bits pass the limit of 2^33 bits")
