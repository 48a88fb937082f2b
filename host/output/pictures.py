"""Prototypes as pictures, or for a table as the values that their members share."""

import shutil
import textwrap
from collections.abc import Mapping
from enum import IntEnum
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray

from art1.golden.bits import Bits
from art1.host.data.cells import printable
from art1.host.data.encoding import BitEncoding, Encoding, TableEncoding
from art1.host.model import Model

__all__ = ["Pixel", "draw_prototypes", "pixels"]

_CHARACTERS = np.array(list(".#+ "))
_GAP = "   "


class Pixel(IntEnum):
    OFF = 0
    ON = 1
    EITHER = 2  # the prototype has lost both the bit and its complement
    PADDING = 3


def pixels(prototype: Bits, encoding: BitEncoding) -> NDArray[np.uint8]:
    if encoding.has_complements:
        on, off = prototype.reshape(2, -1)
        values = np.where(on, Pixel.ON, np.where(off, Pixel.OFF, Pixel.EITHER))
    else:
        values = prototype
    picture = np.full(encoding.picture_shape, Pixel.PADDING, np.uint8)
    picture.flat[: len(values)] = values
    return picture


def draw_prototypes(
    model: Model, captions: Mapping[int, list[str]], *, one_row: bool = False
) -> list[str]:
    """Lines of text that show the categories in `captions`, or the pictures that fit in one row."""
    encoding, columns = model.encoding, shutil.get_terminal_size((100, 24)).columns
    if isinstance(encoding, TableEncoding) or encoding.titles:
        return [
            line
            for category, caption in captions.items()
            for line in _shared_values(encoding, model.prototypes[category], caption, columns)
        ]
    between = " " if encoding.picture_shape[1] <= 16 else ""  # a character is twice as high as wide
    blocks = [
        [*caption, *map(between.join, _CHARACTERS[pixels(model.prototypes[category], encoding)])]
        for category, caption in captions.items()
    ]
    width = max((len(line) for block in blocks for line in block), default=0)
    across = max(1, (columns + len(_GAP)) // (width + len(_GAP)))
    lines = ["(# on, . off, + either)" if encoding.has_complements else "(# on, . off)"]
    for start in range(0, 1 if one_row else len(blocks), across):
        rows = zip_longest(*blocks[start : start + across], fillvalue="")
        lines += ["", *(_GAP.join(part.ljust(width) for part in row).rstrip() for row in rows)]
    return lines


def _shared_values(
    encoding: Encoding, prototype: Bits, caption: list[str], columns: int
) -> list[str]:
    pairs = [
        pair for pair in zip(encoding.titles, encoding.shared(prototype), strict=True) if pair[1]
    ]
    if isinstance(encoding, TableEncoding):
        shared = printable("; ".join(f"{title}: {value}" for title, value in pairs))
    else:
        pairs.sort(key=lambda pair: pair[1] == "no")
        shared = printable(", ".join("not " * (value == "no") + title for title, value in pairs))
    indent = "    "
    text = textwrap.wrap(shared, columns, initial_indent=indent, subsequent_indent=indent)
    return [f"  {', '.join(caption)}", *text]
