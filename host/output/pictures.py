"""Prototypes as pictures, or for a table as the values that their members share."""

import shutil
import textwrap
from collections.abc import Mapping, Sequence
from enum import IntEnum
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray

from art1.golden.bits import Bits
from art1.host.data.cells import printable
from art1.host.data.encoding import BitEncoding, Encoding, TableEncoding
from art1.host.model import Model
from art1.host.output.members import Members

__all__ = ["Pixel", "draw_prototypes", "pixels", "shades"]

_CHARACTERS = np.array(list(".#+ "))
_SHADES = np.array(list(".:oO# "))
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
    return _laid_out(values, encoding, Pixel.PADDING)


def shades(average: NDArray[np.float64], encoding: BitEncoding, count: int) -> NDArray[np.uint8]:
    """Each pixel as one of `count` shades from off to on. Padding is `count` itself."""
    shares = average[: encoding.width // (1 + encoding.has_complements)]
    return _laid_out(np.rint(shares * (count - 1)), encoding, count)


def _laid_out(
    values: NDArray[np.generic], encoding: BitEncoding, padding: int
) -> NDArray[np.uint8]:
    picture = np.full(encoding.picture_shape, padding, np.uint8)
    picture.flat[: len(values)] = values
    return picture


def draw_prototypes(
    model: Model, captions: Mapping[int, list[str]], members: Sequence[Members] = ()
) -> list[str]:
    """Lines of text that show the categories in `captions`.

    With every category's `members`, only one row of pictures is drawn, and below each prototype
    come its members' average and its representative.
    """
    encoding, columns = model.encoding, shutil.get_terminal_size((100, 24)).columns
    if isinstance(encoding, TableEncoding) or encoding.titles:
        return [
            line
            for category, caption in captions.items()
            for line in _shared_values(encoding, model.prototypes[category], caption, columns)
        ]
    between = " " if encoding.picture_shape[1] <= 16 else ""  # a character is twice as high as wide

    def drawn(bits: Bits) -> list[str]:
        return [*map(between.join, _CHARACTERS[pixels(bits, encoding)])]

    blocks = [[*caption, *drawn(model.prototypes[j])] for j, caption in captions.items()]
    width = max((len(line) for block in blocks for line in block), default=0)
    across = max(1, (columns + len(_GAP)) // (width + len(_GAP)))
    lines = ["(# on, . off, + either)" if encoding.has_complements else "(# on, . off)"]
    for start in range(0, 1 if members else len(blocks), across):
        lines += ["", *_side_by_side(blocks[start : start + across], width)]
    if members:
        shown = [members[j] for j in captions][:across]
        levels = (shades(each.average, encoding, len(_SHADES) - 1) for each in shown)
        averages = [[*map(between.join, _SHADES[picture])] for picture in levels]
        lines += ["", f"The average of their members ({' '.join(_SHADES[:-1])} from none to all):"]
        lines += _side_by_side(averages, width)
        lines += ["", "A representative member of each:"]
        lines += _side_by_side([drawn(each.patterns[each.representative]) for each in shown], width)
    return lines


def _side_by_side(blocks: list[list[str]], width: int) -> list[str]:
    rows = zip_longest(*blocks, fillvalue="")
    return [_GAP.join(part.ljust(width) for part in row).rstrip() for row in rows]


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
