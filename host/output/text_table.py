"""Tables of plain text."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

__all__ = ["print_table", "table_lines"]

_UNLIMITED = 1_000_000  # characters in a line


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Only a terminal gets the cells wrapped, and the colours of any `Text`."""
    console = Console()
    console.width = console.width if console.is_terminal else _UNLIMITED
    print(*_render(console, headings, rows), sep="\n")


def table_lines(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    """Indented and never wrapped, so that the bits of one row stay above those of the next."""
    console = Console(width=_UNLIMITED, color_system=None)
    return [f"  {line}" for line in _render(console, headings, rows)]


def _render(
    console: Console, headings: Sequence[str], rows: Iterable[Sequence[object]]
) -> list[str]:
    """Cells are never read as markup."""
    table = Table(*headings, box=None, pad_edge=False)
    for column in table.columns:
        column.overflow = "fold"
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else Text(str(cell)) for cell in row))
    with console.capture() as padded:
        console.print(table)
    return [line.rstrip() for line in padded.get().splitlines()]
