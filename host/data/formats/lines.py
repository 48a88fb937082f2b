"""A text file's bytes as numbered lines."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from art1.golden.errors import InputError

__all__ = ["SAMPLE_LINES", "Text"]

SAMPLE_LINES = 50  # enough to tell how a file is laid out
_LINE = re.compile(rb"([^\r\n]*)(\r\n?|\n|\Z)")
_BLANK = re.compile(rb"\s*(#|sep=.?)?\s*")  # with Excel's hint at the separator
_COMMENT = re.compile(rb"\s*#\s.*[^#.XOxo\s].*")  # unlike a row that is drawn with marks


@dataclass(frozen=True)
class Text:
    name: str
    content: bytes
    first_line: int = 1

    def lines(self) -> Iterator[str]:
        try:
            yield from io.TextIOWrapper(io.BytesIO(self.content), "utf-8")
        except UnicodeDecodeError:
            problem = "not UTF-8 text: save it as CSV in UTF-8, or name its --format"
            raise InputError(f"{self.name}: {problem}") from None

    def filled_lines(self) -> Iterator[tuple[int, str]]:
        """Those that are not blank, stripped, with their numbers."""
        numbered = enumerate(map(str.strip, self.lines()), self.first_line)
        return ((number, line) for number, line in numbered if line)

    def without_preamble(self, skip_lines: int, warnings: list[str]) -> Text:
        """From the first line after `skip_lines` that is neither blank nor a comment."""
        content, comments = self.content.removeprefix(b"\xef\xbb\xbf"), []
        for number, line in enumerate(_LINE.finditer(content), self.first_line):
            if number <= skip_lines or _BLANK.fullmatch(line[1]):
                continue
            if not _COMMENT.fullmatch(line[1]):
                break
            comments.append(number)
        else:
            line, number = None, 0
        if comments:
            these = f"lines {comments[0]} to {comments[-1]} are comments, and are"
            these = f"line {comments[0]} is a comment, and is" if len(comments) == 1 else these
            warnings.append(f"{self.name}: {these} skipped")
        return replace(self, content=content[line.start() :] if line else b"", first_line=number)

    def error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.name}: line {line}: {problem}")
