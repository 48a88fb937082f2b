"""Tables whose files are no delimited text: workbooks and ARFF."""

import io
from dataclasses import replace

from art1.golden.errors import InputError
from art1.host.data.cells import quoted
from art1.host.data.column import check_table_size, columns_of
from art1.host.data.contents import Table, check_pattern_size
from art1.host.data.formats.arrays import decoding
from art1.host.data.formats.delimited import gather, without_titles
from art1.host.data.settings import ReadSettings

__all__ = ["read_arff", "read_workbook"]


def read_workbook(content: bytes, name: str, settings: ReadSettings, warnings: list[str]) -> Table:
    """The first visible sheet that is not empty, with any header as its first row."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    def as_text(cell: object) -> str:
        if isinstance(cell, float):
            return repr(cell).removesuffix(".0").replace(".", settings.decimal or ".")
        return str(cell)

    with decoding(name, ".xlsx"):
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        sheets = (book.get_sheet_by_name(title, load_merged_cells=False) for title in visible)
        sheet = next((sheet for sheet in sheets if sheet.start), None)
        if sheet is None or sheet.start is None:
            raise InputError(f"{name}: there is no data in it")
        check_table_size(name, sheet.height, sheet.width)
        numbered = enumerate(sheet.to_python(), sheet.start[0] + 1)
    if len(visible) > 1:
        warnings.append(f"{name}: of its {len(visible)} sheets, only {quoted(sheet.name)} is read")
    rows = ((n, list(map(as_text, row))) for n, row in numbered if n > settings.skip_lines)
    rows = ((n, cells) for n, cells in rows if "".join(cells).strip())
    rows = without_titles(rows, sheet.width, name, settings, warnings)
    return Table(gather(rows, sheet.width, name))


def read_arff(content: bytes, name: str) -> Table:
    """Weka's tables, whose nominal attributes stay values even where those are numbers."""
    from scipy.io.arff import loadarff

    with decoding(name, "ARFF"):
        rows, attributes = loadarff(io.TextIOWrapper(io.BytesIO(content), "utf-8-sig"))
    check_pattern_size(name, len(rows), 1)
    columns = columns_of(name, [rows[title] for title in attributes.names()])
    return Table(
        [
            replace(column, name=title.strip("'\""), is_nominal=kind == "nominal")
            for column, title, kind in zip(
                columns, attributes.names(), attributes.types(), strict=True
            )
        ]
    )
