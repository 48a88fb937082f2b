"""DATA to patterns: a file, a folder, `-` for standard input, or a built-in sample."""

from dataclasses import replace

from art1.golden.errors import InputError
from art1.host.data import guesses, sanity_checks
from art1.host.data.cells import fold, is_data, is_missing_number, is_number
from art1.host.data.column import Column
from art1.host.data.contents import Matrix, Table
from art1.host.data.dataset import Dataset, check_agrees, encoded
from art1.host.data.encoding import BitEncoding, Encoding, TableEncoding
from art1.host.data.features import Thermometer, Values
from art1.host.data.formats.bit_rows import picture_heights
from art1.host.data.formats.choice import format_of, read_contents
from art1.host.data.formats.lines import Text
from art1.host.data.settings import ReadSettings
from art1.host.data.source import SAMPLE_PREFIX, load_sample, read_bytes, source_name

__all__ = ["Dataset", "has_header", "read_data"]

_LEAST_PICTURES = 3  # in digits, where one blank line in the middle may be chance


def read_data(
    source: str,
    settings: ReadSettings | None = None,
    encoding: Encoding | None = None,
    *,
    extend: bool = False,
    content: bytes | None = None,
) -> Dataset:
    """Read `source`, or its `content` if that has been fetched already.

    A model's `encoding` is used if one is given. With `extend` it grows to hold every row.
    """
    settings, name, warnings = settings or ReadSettings(), source_name(source), []
    check_agrees(settings, encoding)
    if source.startswith(SAMPLE_PREFIX):
        bits, classes = load_sample(source)
        if settings.named_columns:
            raise InputError(f"{name} is bit patterns with their own label, and has no columns")
        data = encoded(Matrix(name, bits), settings, encoding, warnings, extend=extend)
        return replace(data, classes=classes)

    text = Text(name, read_bytes(source) if content is None else content)
    contents = read_contents(source, text, settings, encoding, warnings)
    if isinstance(contents, Table) and contents.columns[0].name is None:
        contents = replace(contents, columns=_body(contents.columns, settings, encoding, warnings))
    data = encoded(contents, settings, encoding, warnings, extend=extend)
    if not (encoding or settings.format) and format_of(source, settings, None) == "text":
        _refuse_pictures(data, in_marks=isinstance(contents, Matrix))
    return data


def has_header(
    columns: list[Column], settings: ReadSettings, encoding: Encoding | None, warnings: list[str]
) -> bool:
    """As an option says, or else a model. Only with neither is it guessed."""
    if settings.header is not None:
        return settings.header
    top = [fold(column.cell(0)) for column in columns]
    if any(fold(name) in top and not is_number(name) for name in settings.named_columns):
        return True
    if encoding is None:
        return guesses.has_header(columns, warnings)

    features = encoding.features if isinstance(encoding, TableEncoding) else ()
    values = {fold(value) for f in features if isinstance(f, Values) for value in f.values}
    names = set(map(fold, (encoding.layout and encoding.layout.input_names) or ()))
    if names and names <= set(top):
        return True
    words = {t for t in top if not (is_data(t) or is_missing_number(t) or t in values)}
    if names & words:
        return True
    # Words where the model needs numbers cannot be data. pandas leaves the first name blank.
    cells = [t for t, c in zip(top, columns, strict=True) if t or (c.position > 1 and len(c) == 1)]
    needs_numbers = not features or any(isinstance(f, Thermometer) for f in features)
    if needs_numbers and words >= set(cells) and len(cells) >= len(features):
        warnings.append(guesses.header_warning(columns))
        return True
    return False


def _body(
    columns: list[Column], settings: ReadSettings, encoding: Encoding | None, warnings: list[str]
) -> list[Column]:
    is_guessed = settings.header is None and encoding is None
    if is_guessed or settings.header or (encoding and encoding.names and settings.header is None):
        sanity_checks.refuse_repeated_header(columns)
    if has_header(columns, settings, encoding, warnings):
        if len(columns[0]) == 1:
            raise InputError(f"{columns[0].source}: there is a header, and no data below it")
        columns = [column.under_header() for column in columns]
        if is_guessed:
            sanity_checks.refuse_second_header(columns)
    elif is_guessed:
        sanity_checks.refuse_scale(columns)
    sanity_checks.refuse_footer(columns)
    return columns


def _refuse_pictures(data: Dataset, *, in_marks: bool) -> None:
    """Each row of each picture would be learned as a pattern."""
    if isinstance(data.encoding, BitEncoding) and data.encoding.layout is None:
        heights = picture_heights(data.lines)
        is_regular = len(heights) >= _LEAST_PICTURES and heights.min() == heights.max()
        if len(heights) > 1 and heights.min() > 1 and (in_marks or is_regular):
            raise InputError(
                f"{data.name}: blank lines part it into blocks of {heights[0]} lines: add "
                "--format drawn if each block is a picture, or else --format text"
            )
