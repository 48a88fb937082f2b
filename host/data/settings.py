"""What a user may say about a data file."""

from dataclasses import dataclass

__all__ = ["DEFAULT_LEVELS", "ReadSettings"]

DEFAULT_LEVELS = 4


@dataclass(frozen=True)
class ReadSettings:
    """One field for each data option. A column is given by its name, or by its number from 1."""

    label: str | None = None
    ignore: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    header: bool | None = None  # None: tell from the file
    skip_lines: int = 0
    decimal: str | None = None
    levels: int | None = None
    threshold: float | None = None
    complement: bool = False
    picture_width: int | None = None

    @property
    def named_columns(self) -> tuple[str, ...]:
        label = () if self.label is None else (self.label,)
        return (*label, *self.ignore, *self.text, *self.numeric)
