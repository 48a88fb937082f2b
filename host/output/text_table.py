"""A table on standard output."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

__all__ = ["print_table"]


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> None:
    """Cells are never read as markup. Only a terminal gets them wrapped."""
    table = Table(*headings, box=None, pad_edge=False)
    for column in table.columns:
        column.overflow = "fold"
    for row in rows:
        table.add_row(*map(Text.assemble, row))
    console = Console()
    if not console.is_terminal:
        console.width = console.measure(table, options=console.options.update_width(10_000)).maximum
    with console.capture() as padded:
        console.print(table)
    print(*map(str.rstrip, padded.get().splitlines()), sep="\n")
