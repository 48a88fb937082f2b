"""Which columns of a table are learned, and how to find them again in another file."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from art1.golden.errors import InputError
from art1.host.data.cells import fold, printable, quoted
from art1.host.data.column import Column
from art1.host.data.settings import ReadSettings

__all__ = ["Layout", "Role", "Selection", "find_columns", "select", "select_like"]

_RANGE = re.compile(r"(\d{1,9})-(\d{1,9})")


class Role(StrEnum):
    INPUT = "input"
    LABEL = "label"
    IDENTIFIER = "identifier"
    IGNORED = "ignored"


@dataclass(frozen=True)
class Layout:
    """The role of each column of the table that a model learned from, and any header."""

    roles: tuple[Role, ...]
    names: tuple[str, ...] | None

    def __post_init__(self) -> None:
        if self.names is not None and len(self.names) != len(self.roles):
            raise InputError("the layout needs one name for each role")

    @cached_property
    def input_names(self) -> tuple[str, ...] | None:
        pairs = zip(self.names or (), self.roles, strict=False)
        return tuple(name for name, role in pairs if role is Role.INPUT) or None


@dataclass(frozen=True)
class Selection:
    """A table's columns with their roles. The inputs are in the order in which they are encoded."""

    columns: list[tuple[Column, Role]]

    def having(self, role: Role) -> list[Column]:
        return [column for column, its_role in self.columns if its_role is role]

    @property
    def layout(self) -> Layout:
        named = self.columns[0][0].name is not None
        names = tuple(column.name or "" for column, _ in self.columns) if named else None
        return Layout(tuple(role for _, role in self.columns), names)


def find_columns(columns: list[Column], wanted: Iterable[str]) -> list[Column]:
    """All that are wanted, each by its name, its number or a range of numbers."""
    return [column for these in wanted for column in _find(columns, these)]


def _find(columns: list[Column], wanted: str) -> list[Column]:
    """Where columns have numbers for names, a prefix can say which is meant."""
    named = _named(columns, wanted) or _named(columns, wanted.removeprefix("name="))
    number, source = wanted.removeprefix("number="), columns[0].source
    ends = _RANGE.fullmatch(number if "-" in number else f"{number}-{number}")
    first, last = map(int, ends.groups()) if ends else (0, 0)
    numbered = columns[first - 1 : last] if 1 <= first <= last <= len(columns) else []
    if len(named) > 1:
        raise InputError(f"{source}: {len(named)} columns are named {quoted(wanted)}")
    if named and numbered and named != numbered:
        raise InputError(
            f"{source}: {wanted} is the name of column {named[0].position}, and the number of "
            f"another: write name={wanted} or number={wanted}"
        )
    if numbered or named:
        return numbered or named
    names = [column.name for column in columns if column.name]
    known = f"it has no header, and its columns are numbered 1 to {len(columns)}"
    if names:
        known = "its columns are " + printable(", ".join(names[:20])) + ", ..." * (len(names) > 20)
    raise InputError(f"{source}: there is no column {quoted(wanted)}: {known}")


def select(
    columns: list[Column], settings: ReadSettings, is_identifier: Callable[[Column], bool]
) -> Selection:
    """The roles that the user gave, with identifiers and empty columns left out as well."""
    given = _given_roles(columns, settings)
    kept = set(find_columns(columns, (*settings.text, *settings.numeric)))

    def role(column: Column) -> Role:
        if column in given:
            return given[column]
        if column.is_empty:
            return Role.IGNORED
        if len(columns) > 1 and column not in kept and is_identifier(column):
            return Role.IDENTIFIER
        return Role.INPUT

    selection = Selection([(column, role(column)) for column in _trimmed(columns, 1)])
    if not selection.having(Role.INPUT):
        raise InputError(
            f"{columns[0].source}: no column is left to learn from: "
            "each is the label, ignored, empty or different in every row"
        )
    return selection


def select_like(columns: list[Column], settings: ReadSettings, layout: Layout) -> Selection:
    """A model's input columns: by name where both have a header, or else by position."""
    given = _given_roles(columns, settings)
    if layout.names is not None and columns[0].name is not None:
        found = _by_name(columns, layout.roles, layout.names)
    else:
        found = _by_position(_trimmed(columns, len(layout.roles)), given, layout.roles)
    for column, role in found.items():
        if role is Role.INPUT and column in given:
            raise column.error("the model needs it as an input")
        if role is Role.LABEL and settings.label is not None:
            found[column] = Role.IGNORED
    others = {column: Role.IGNORED for column in columns if column not in found}
    return Selection(list((found | others | given).items()))


def _named(columns: list[Column], name: str) -> list[Column]:
    return [column for column in columns if column.name == name] or [
        column for column in columns if column.name and fold(column.name) == fold(name)
    ]


def _given_roles(columns: list[Column], settings: ReadSettings) -> dict[Column, Role]:
    roles = dict.fromkeys(find_columns(columns, settings.ignore), Role.IGNORED)
    if settings.label is not None:
        roles |= dict.fromkeys(_find(columns, settings.label), Role.LABEL)
    return roles


def _trimmed(columns: list[Column], least: int) -> list[Column]:
    """Without the empty columns that separators at the ends of the lines make."""
    end = len(columns)
    while end > least and not columns[end - 1].name and columns[end - 1].is_empty:
        end -= 1
    return columns[:end]


def _by_name(
    columns: list[Column], roles: tuple[Role, ...], names: tuple[str, ...]
) -> dict[Column, Role]:
    namesakes: dict[str, list[Column]] = {}
    for column in columns:
        namesakes.setdefault(fold(column.name or ""), []).append(column)
    found = {}
    for name, role in zip(names, roles, strict=True):
        if candidates := namesakes.get(fold(name)):
            found[candidates.pop(0)] = role
        elif role is Role.INPUT:
            raise InputError(f"{columns[0].source}: the model needs a column {quoted(name)}")
    return found


def _by_position(
    columns: list[Column], given: dict[Column, Role], roles: tuple[Role, ...]
) -> dict[Column, Role]:
    inputs = [role for role in roles if role is Role.INPUT]
    free = [column for column in columns if column not in given]
    unlabelled = [role for role in roles if role is not Role.LABEL]
    for these, expected in (free, inputs), (columns, roles), (free, unlabelled):
        if len(these) == len(expected):
            return dict(zip(these, expected, strict=True))
    whole = f", or the {len(roles)} that it was trained with" * (len(roles) > len(inputs))
    raise InputError(
        f"{columns[0].source}: the model needs its {len(inputs)} input columns{whole}, "
        f"and this has {len(free)}"
    )
