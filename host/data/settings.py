"""What a user may say about a data file."""

from dataclasses import dataclass

__all__ = ["DEFAULT_LEVELS", "ReadSettings"]

DEFAULT_LEVELS = 4


@dataclass(frozen=True)
class ReadSettings:
    """One field for each data option, with None where it was not given, and a recipe's defaults.

    Columns are given by a name, a number from 1 or a range of numbers.
    """

    label: str | None = None
    ignore: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    format: str | None = None
    sheet: str | None = None
    header: bool | None = None
    skip_lines: int = 0
    decimal: str | None = None
    levels: int | None = None
    threshold: float | None = None
    complement: bool | None = None
    picture_width: int | None = None
    default_levels: int = DEFAULT_LEVELS
    default_width: int = 0  # the default levels rise as far as a pattern fits in these bits
    default_margin: float = 0  # a thermometer reaches this share of its range beyond each end
    default_complement: bool = False  # only for bit patterns that lack their complements

    @property
    def named_columns(self) -> tuple[str, ...]:
        label = () if self.label is None else (self.label,)
        return (*label, *self.ignore, *self.text, *self.numeric)
