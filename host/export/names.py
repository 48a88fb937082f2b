"""Readable names in the Verilog that Yosys writes: plain ones, and none that stand for nothing."""

import re
from functools import cache

from art1.golden.errors import InputError

__all__ = ["check_module_name", "with_plain_names", "without_empty_wires"]

_PLAIN = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_ESCAPED = re.compile(r"\\(\S+) ")
_EMPTY_WIRE = re.compile(r"^  wire \[-1:0\] .*\n", re.MULTILINE)


def check_module_name(name: str) -> None:
    if not _PLAIN.fullmatch(name):
        raise InputError(f"a module's name has letters, digits and _, and no digit first: {name!r}")


def with_plain_names(verilog: str) -> str:
    """`art1.core` becomes `art1_core`, a nameless `$12` becomes `n12`, and `end` becomes `end_`."""
    taken = set(_PLAIN.findall(verilog))

    @cache
    def rename(escaped: str) -> str:
        name = re.sub(r"\W+", "_", re.sub(r"^\$?(?=\d)", "n", escaped), flags=re.ASCII).strip("_")
        while name in taken:
            name += "_"
        taken.add(name)
        return name

    renamed = _ESCAPED.sub(lambda match: rename(match[1]) + "\0", verilog)
    # The space that ended an escaped name is still needed before another word.
    return re.sub(r"\0(?=\w)", " ", renamed).replace("\0", "")


def without_empty_wires(verilog: str) -> str:
    """A signal of no bits is declared as [-1:0], which Verilog takes for two undriven bits."""
    return _EMPTY_WIRE.sub("", verilog)
