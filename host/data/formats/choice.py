"""Which format DATA has, and its contents as that format's reader gives them."""

from pathlib import Path

import numpy as np

from art1.golden.errors import InputError
from art1.host.data.contents import Contents, Matrix, Table
from art1.host.data.encoding import BitEncoding, Encoding, threshold_of
from art1.host.data.formats import arrays, bit_rows, delimited, typed_tables
from art1.host.data.formats.lines import Text
from art1.host.data.settings import ReadSettings

__all__ = ["FORMATS", "format_of", "read_bit_rows", "read_contents"]

FORMATS = ("text", "items", "drawn", "fps", "xlsx", "arff", "numpy", "packed", "mtx", "images")
_BY_EXTENSION = {".npy": "numpy", ".npz": "numpy"} | {
    f".{name}": name for name in ("fps", "xlsx", "arff", "mtx")
}


def format_of(source: str, settings: ReadSettings, encoding: Encoding | None) -> str:
    """As the option says, or else the extension. Text is written as a model's data was."""
    if settings.format not in (None, *FORMATS):
        raise InputError(f"a format is one of {', '.join(FORMATS)}, not {settings.format!r}")
    if source != "-" and Path(source).is_dir():
        return "images"
    known = encoding.format if isinstance(encoding, BitEncoding) else None
    by_extension = _BY_EXTENSION.get(Path(source.lower().removesuffix(".gz")).suffix)
    return settings.format or by_extension or (known if known in ("items", "drawn") else "text")


def read_contents(
    source: str,
    text: Text,
    settings: ReadSettings,
    encoding: Encoding | None,
    warnings: list[str],
) -> Contents:
    """A table that has no names yet still has any header as its first row."""
    form, name, content = format_of(source, settings, encoding), text.name, text.content
    threshold = threshold_of(encoding, settings)
    if content.startswith(np.lib.format.MAGIC_PREFIX) and form != "packed":
        form = "numpy"  # a pipe has no extension
    match form:
        case "images":
            return arrays.read_images(source, threshold, warnings)
        case "numpy" | "packed":
            return _as_meant(arrays.read_numpy(content, name, threshold), settings, encoding)
        case "mtx":
            return arrays.read_mtx(content, name, threshold)
        case "xlsx":
            return typed_tables.read_workbook(content, name, settings, warnings)
        case "arff":
            return typed_tables.read_arff(text.without_preamble(settings.skip_lines, warnings))
    text = text.without_preamble(settings.skip_lines, warnings)
    if not text.content:
        raise InputError(f"{name}: there is no data in it")
    if matrix := read_bit_rows(form, text, settings, encoding, warnings):
        return matrix
    separator, width = delimited.find_separator(text, encoding, settings.decimal)
    rows = delimited.records(text, separator)
    rows = delimited.without_titles(rows, width, name, settings, warnings)
    return Table(delimited.gather(rows, width, name), separator)


def read_bit_rows(
    form: str, text: Text, settings: ReadSettings, encoding: Encoding | None, warnings: list[str]
) -> Matrix | None:
    """None for text that has to be split into columns."""
    saved = encoding if isinstance(encoding, BitEncoding) else None
    if form == "fps":
        return bit_rows.read_fps(text, saved and saved.bits)
    if form == "items":
        if encoding and not (saved and saved.names):
            raise InputError(f"{text.name}: the model's bits are not named after items")
        if settings.header:
            text = text.without_preamble(text.first_line, warnings)
        return bit_rows.read_items(text, (saved and saved.names) or (), warnings)
    if form == "drawn":
        rows = bit_rows.read_marks(text)
        is_flat = saved and rows.cells.shape[1] == saved.bits
        return rows if is_flat else bit_rows.as_pictures(rows)
    if settings.named_columns or settings.header or encoding is not saved:
        return None
    if bit_rows.are_marks(text):
        return bit_rows.read_marks(text)
    if threshold_of(encoding, settings) is not None:
        return None
    grid = bit_rows.read_grid(text)
    if grid and saved and saved.layout:  # whose columns may hold more than the bits
        may_be_header = settings.header is None and set(saved.names or "?") <= {"0", "1"}
        return grid if grid.cells.shape[1] == saved.bits and not may_be_header else None
    return grid


def _as_meant(matrix: Matrix, settings: ReadSettings, encoding: Encoding | None) -> Matrix:
    """An array of bytes may be packed bits, grey levels or counts, and nothing in it says which."""
    cells, saved = matrix.cells, encoding if isinstance(encoding, BitEncoding) else None
    is_like_model = saved and saved.format == "packed" and cells[0].size != saved.bits
    if settings.format == "packed" or (is_like_model and not settings.format):
        return arrays.unpacked(matrix, saved and saved.bits)
    if encoding is None:
        is_told = settings.format or settings.levels or settings.numeric or settings.text
    else:
        is_told = encoding.layout is not None and not (saved and saved.names)
    is_told = is_told or threshold_of(encoding, settings) is not None
    if cells.dtype == np.uint8 and not is_told and cells.max() > 1:
        raise InputError(
            f"{matrix.name}: its bytes could be read in several ways: add --format packed for "
            "packed bits, --threshold T for grey levels or counts, or --format numpy for a table"
        )
    return matrix
