"""DATA for a model in batches, each as soon as it has come. A bad line costs only itself."""

from collections.abc import Iterator
from dataclasses import replace

from art1.golden.errors import InputError
from art1.host.data.arriving import BATCH_ROWS, LONGEST_LINE, arriving_lines
from art1.host.data.column import Column
from art1.host.data.contents import Table
from art1.host.data.dataset import Dataset, check_agrees, encoded
from art1.host.data.encoding import Encoding
from art1.host.data.formats import delimited
from art1.host.data.formats.bit_rows import are_marks
from art1.host.data.formats.choice import format_of, read_bit_rows
from art1.host.data.formats.lines import Text
from art1.host.data.layout import find_columns, select_like
from art1.host.data.reader import has_header, read_data
from art1.host.data.settings import ReadSettings
from art1.host.data.source import SAMPLE_PREFIX, source_name

__all__ = ["Event", "read_batches"]

# Rows; a bad line; a warning; or None, while nothing comes.
Event = Dataset | InputError | str | None


def read_batches(source: str, settings: ReadSettings, encoding: Encoding) -> Iterator[Event]:
    """A format that does not have a row on each line is read whole before the first batch."""
    check_agrees(settings, encoding)
    form = format_of(source, settings, encoding)
    if form not in ("text", "items", "fps") or source.startswith(SAMPLE_PREFIX):
        data = read_data(source, settings, encoding)
        yield from data.warnings
        starts = range(0, len(data.patterns), BATCH_ROWS)
        yield from (data.rows(start, start + BATCH_ROWS) for start in starts)
        return
    reader, first = _LineReader(source_name(source), form, settings, encoding), 1
    for lines in arriving_lines(source):
        yield from reader.read(lines, first) if lines else [None]
        first += len(lines)


class _LineReader:
    """The header, or else the first good row, fixes the separator and the columns for the rest."""

    def __init__(self, name: str, form: str, settings: ReadSettings, encoding: Encoding) -> None:
        self._name, self._form, self._settings, self._encoding = name, form, settings, encoding
        self._is_fixed, self._is_bit_rows = False, True
        self._separator, self._width = ",", 1
        self._names: list[str] | None = None

    def read(self, lines: list[bytes], first: int) -> Iterator[Event]:
        start = 0
        while not self._is_fixed and start < len(lines):
            yield from self._begin(lines[start], first + start)
            start += 1
        yield from self._rows(lines[start:], first + start)

    def _begin(self, line: bytes, number: int) -> Iterator[Event]:
        settings, warnings = self._settings, []
        text = Text(self._name, line + b"\n", number).without_preamble(
            settings.skip_lines, warnings
        )
        yield from warnings
        if not text.content or (self._form == "fps" and text.content.startswith(b"#")):
            return
        if self._form == "text":
            try:
                _check_lengths([line], text)
                dialect = delimited.find_separator(text, self._encoding, settings.decimal)
                self._separator, self._width = dialect
                top = self._columns(text)
                warnings = []
                is_header = not are_marks(text) and has_header(
                    top, settings, self._encoding, warnings
                )
                if warnings:  # they are not the model's names, and so would match none
                    raise text.error(number, "it has words, and the model needs numbers")
            except InputError as error:
                yield _at_line(error, text)
                return
            if is_header:
                self._take_header([replace(column, name=column.cell(0)) for column in top])
                return
        elif settings.header:
            self._settings = replace(settings, header=False)
            return
        for event in self._rows([text.content.rstrip(b"\n")], number):
            if isinstance(event, Dataset):
                self._is_fixed, self._is_bit_rows = True, not event.left_out
            yield event

    def _take_header(self, top: list[Column]) -> None:
        """One that lacks a column ends the stream, since no row below it could be read."""
        find_columns(top, self._settings.named_columns)
        if self._encoding.layout:
            select_like(top, self._settings, self._encoding.layout)
        self._settings = replace(self._settings, header=False)
        self._is_fixed, self._names = True, [column.cell(0) for column in top]
        self._is_bit_rows = tuple(self._names) == self._encoding.names

    def _rows(self, lines: list[bytes], first: int) -> Iterator[Event]:
        """Lines with an error are halved until it is in a single one."""
        if not any(map(bytes.strip, lines)):
            return
        text = Text(self._name, b"\n".join([*lines, b""]), first)
        try:
            _check_lengths(lines, text)
            data = self._encode(text)
        except InputError as error:
            if half := len(lines) // 2:
                yield from self._rows(lines[:half], first)
                yield from self._rows(lines[half:], first + half)
            else:
                yield _at_line(error, text)
        else:
            yield from data.warnings
            yield data

    def _encode(self, text: Text) -> Dataset:
        settings, encoding, warnings = self._settings, self._encoding, []
        contents = None
        if self._is_bit_rows:
            contents = read_bit_rows(self._form, text, settings, encoding, warnings)
        contents = contents or Table(self._columns(text), self._separator)
        return encoded(contents, settings, encoding, warnings, guess=False)

    def _columns(self, text: Text) -> list[Column]:
        rows = list(delimited.records(text, self._separator))
        if b'"' in text.content and any("\n" in "".join(fields) for _, fields in rows):
            raise text.error(text.first_line, 'a quote (") is opened and not closed')
        if len(rows) == 1 and (found := len(rows[0][1])) != self._width:
            raise text.error(rows[0][0], f"{self._width} fields are expected, and it has {found}")
        return delimited.gather(iter(rows), self._width, self._name, self._names)


def _check_lengths(lines: list[bytes], text: Text) -> None:
    if max(map(len, lines)) > LONGEST_LINE:
        raise text.error(text.first_line, f"it is longer than {LONGEST_LINE >> 20} MiB")


def _at_line(error: InputError, text: Text) -> InputError:
    """Some errors speak of a whole file, which here is one line."""
    problem = str(error).removeprefix(f"{text.name}: ")
    return error if problem.startswith("line ") else text.error(text.first_line, problem)
