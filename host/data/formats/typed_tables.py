"""Tables whose files are no delimited text: workbooks and ARFF."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from art1.golden.errors import InputError
from art1.host.data.cells import quoted
from art1.host.data.column import check_table_size
from art1.host.data.contents import Table
from art1.host.data.formats.arrays import decoding
from art1.host.data.formats.delimited import Record, gather, without_titles
from art1.host.data.formats.lines import Text
from art1.host.data.settings import ReadSettings

__all__ = ["read_arff", "read_workbook"]

_ARFF_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^\s,{}]+""")
_NOMINAL = re.compile(r"\}\s*(%.*)?$")


def read_workbook(content: bytes, name: str, settings: ReadSettings, warnings: list[str]) -> Table:
    """The chosen sheet, or the only visible one with cells, with any header as its first row."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    def as_text(cell: object) -> str:
        if isinstance(cell, float):
            return repr(cell).removesuffix(".0").replace(".", settings.decimal or ".")
        return str(cell)

    with decoding(name, ".xlsx"):
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        titles = visible if settings.sheet is None else {settings.sheet} & set(book.sheet_names)
        sheets = (book.get_sheet_by_name(title, load_merged_cells=False) for title in titles)
        filled = [(sheet, sheet.start[0]) for sheet in sheets if sheet.start]
        if len(filled) != 1:
            held = ", ".join(map(quoted, book.sheet_names))
            raise InputError(f"{name}: choose a sheet that has data with --sheet: it has {held}")
        [(sheet, top)] = filled
        check_table_size(name, sheet.height, sheet.width)
        numbered = enumerate(sheet.to_python(), top + 1)
    rows = ((n, list(map(as_text, row))) for n, row in numbered if n > settings.skip_lines)
    rows = ((n, cells) for n, cells in rows if "".join(cells).strip())
    rows = without_titles(rows, sheet.width, name, settings, warnings)
    return Table(gather(rows, sheet.width, name))


def read_arff(text: Text) -> Table:
    """Weka's tables, dense or sparse. SciPy's reader takes no sparse rows, strings or accents."""
    lines = ((n, line, _arff_tokens(line)) for n, line in text.filled_lines() if line[0] != "%")
    attributes: list[tuple[str, str | None]] = []  # each name, with a nominal one's first value
    for _, line, tokens in takewhile(lambda entry: entry[1][:5].lower() != "@data", lines):
        if line.lower().startswith("@attribute") and len(tokens) > 2:
            attributes.append((tokens[1], tokens[2] if _NOMINAL.search(line) else None))
    if not attributes:
        raise InputError(f"{text.name}: not a usable ARFF file: it has no @attribute lines")
    unlisted = {str(i): first or "0" for i, (_, first) in enumerate(attributes)}

    def rows() -> Iterator[Record]:
        for number, line, cells in lines:
            if line[0] == "{" and not len(cells) % 2:
                cells = [*(unlisted | dict(zip(cells[::2], cells[1::2], strict=True))).values()]
            if len(cells) != len(attributes):
                raise text.error(number, f"it does not fit the {len(attributes)} attributes")
            yield number, cells

    columns = gather(rows(), len(attributes), text.name, [title for title, _ in attributes])
    pairs = zip(columns, attributes, strict=True)
    return Table([replace(column, is_nominal=first is not None) for column, (_, first) in pairs])


def _arff_tokens(line: str) -> list[str]:
    tokens = takewhile(lambda token: token[0] != "%", _ARFF_TOKEN.findall(line))
    return [re.sub(r"\\(.)", r"\1", t[1:-1]) if t[0] in "'\"" else t for t in tokens]
