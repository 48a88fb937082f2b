"""Where DATA comes from: a file, which may be compressed, standard input or a built-in sample."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import BinaryIO

import numpy as np

from art1.golden.bits import Bits
from art1.golden.errors import InputError

__all__ = ["DIGITS", "SAMPLE_PREFIX", "load_sample", "opened", "read_bytes", "source_name"]

SAMPLE_PREFIX = "sample:"
DIGITS = f"{SAMPLE_PREFIX}digits"
_MAX_BYTES = 4 << 30  # a million bit strings of the greatest width fit
_BLOCK_BYTES = 1 << 22


def source_name(source: str) -> str:
    return "standard input" if source == "-" else source


@contextmanager
def opened(source: str) -> Iterator[BinaryIO | io.BufferedIOBase]:
    """A file, or standard input for `-`. A file named `.gz` is decompressed."""
    with ExitStack() as stack:
        opener = gzip.open if source.lower().endswith(".gz") else open
        try:
            yield sys.stdin.buffer if source == "-" else stack.enter_context(opener(source, "rb"))
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"{source}: not a usable .gz file: {error}") from None


def read_bytes(source: str) -> bytes:
    """All of DATA. A folder has no bytes of its own."""
    path, content = Path(source), io.BytesIO()
    if source != "-" and path.is_dir():
        return b""
    size = path.stat().st_size if source != "-" else 0
    with opened(source) as stream:
        # In blocks, since the size of a pipe, or of what a file expands to, is not known.
        while max(size, content.tell()) <= _MAX_BYTES:
            if not content.write(stream.read(_BLOCK_BYTES)):
                return content.getvalue()
    raise InputError(f"{source_name(source)}: the limit for data is {_MAX_BYTES >> 30} GiB")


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
