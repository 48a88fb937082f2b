"""The bytes of DATA, and the formats that are whole arrays already."""

import io
import re
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from art1.golden.bits import Bits
from art1.golden.errors import InputError

__all__ = ["DIGITS", "SAMPLE_PREFIX", "load_sample", "parse_array", "read_bytes", "source_name"]

SAMPLE_PREFIX = "sample:"
DIGITS = f"{SAMPLE_PREFIX}digits"
_MAX_BYTES = 4 << 30  # a million bit strings of the greatest width fit
_ROW_OF_BITS = re.compile(rb" *[01]+(?:( +|\t|, *|; *|_)[01]+(?:\1[01]+)*)? *\r?\n")
_BLOCK_BYTES = 1 << 22


def source_name(source: str) -> str:
    return "standard input" if source == "-" else source


def read_bytes(source: str) -> bytes:
    """All of a file, or of standard input for `-`."""
    if source == "-":
        content = sys.stdin.buffer.read(_MAX_BYTES + 1)
    elif (path := Path(source)).is_file():
        content = path.read_bytes() if path.stat().st_size <= _MAX_BYTES else None
    else:
        with path.open("rb") as stream:  # a pipe, whose size is not known beforehand
            content = stream.read(_MAX_BYTES + 1)
    if content is None or len(content) > _MAX_BYTES:
        raise InputError(f"{source_name(source)}: the limit for data is {_MAX_BYTES >> 30} GiB")
    return content


def load_sample(source: str) -> tuple[Bits, list[str]]:
    """The patterns and the true classes of a built-in sample."""
    if source != DIGITS:
        raise InputError(f"there is no {source}: the built-in sample is {DIGITS}")
    # This is the file behind load_digits. Importing scikit-learn would take longer than learning.
    package = find_spec("sklearn")
    if package is None or package.origin is None:
        raise InputError(f"{source} comes with scikit-learn, which is not installed")
    path = Path(package.origin).parent / "datasets" / "data" / "digits.csv.gz"
    table = np.loadtxt(path, np.uint8, delimiter=",")
    ink = table[:, :-1] >= 8
    return np.hstack([ink, ~ink]), [str(digit) for digit in table[:, -1].tolist()]


def parse_array(content: bytes, name: str) -> NDArray[Any] | None:
    """A .npy file, or text that is a regular grid of 0 and 1. None for anything else."""
    if not content.startswith(np.lib.format.MAGIC_PREFIX):
        return _parse_grid(content)
    try:
        array = np.load(io.BytesIO(content), allow_pickle=False)
    except (ValueError, EOFError, MemoryError) as error:
        raise InputError(f"{name}: not a usable .npy file: {error}") from None
    if array.dtype.kind not in "biuf" or array.ndim < 2 or not array.size:
        raise InputError(
            f"{name}: expected an array of numbers with one pattern a row, "
            f"not {array.dtype} of shape {array.shape}"
        )
    return array


def _parse_grid(content: bytes) -> Bits | None:
    """The quick way for the usual large file: every line has its digits in the same places."""
    first = _ROW_OF_BITS.match(content)
    if first is not None and len(content) % first.end():  # no last line end, or several
        content = content.rstrip() + first[0][len(first[0].rstrip()) :]
    if first is None or len(content) % first.end():
        return None
    grid = np.frombuffer(content, np.uint8).reshape(-1, first.end())
    is_digit = grid[0] | 1 == ord("1")
    places = np.flatnonzero(is_digit)
    patterns = np.empty((len(grid), len(places)), np.bool_)
    rows = max(1, _BLOCK_BYTES // first.end())
    for start in range(0, len(grid), rows):
        block = grid[start : start + rows]
        if ((block | is_digit) != (grid[0] | is_digit)).any():  # 0 and 1 differ in the last bit
            return None
        patterns[start : start + rows] = block.take(places, axis=1) == ord("1")
    return patterns
