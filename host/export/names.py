"""Identifiers for exported Verilog and C."""

import re
import unicodedata

from amaranth.back import verilog
from amaranth.hdl import Module
from amaranth.lib import wiring

from art1.golden.errors import InputError

__all__ = ["Identifiers", "check_module_name"]

_PLAIN = re.compile(r"[A-Za-z]\w*", re.ASCII)
_SUFFIXES = "_encoder", "_tb"  # of an export's other modules


class _Empty(wiring.Component):
    unused: wiring.In(1)  # pyright: ignore[reportInvalidTypeForm]

    def elaborate(self, platform: object) -> Module:
        return Module()


def check_module_name(name: str) -> None:
    if not _PLAIN.fullmatch(name):
        raise InputError(f"a module's name has letters, digits and _, and a letter first: {name!r}")
    if name.endswith(_SUFFIXES):
        raise InputError(f"{name} could be part of another export: avoid {' and '.join(_SUFFIXES)}")
    if name != "art1" and f"module {name}(" not in verilog.convert(_Empty(), name):  # it is escaped
        raise InputError(f"{name} is a keyword of Verilog, and cannot name a module")


class Identifiers:
    """Turns any text into a name that has not been given out before, in either letter case."""

    def __init__(self, *taken: str) -> None:
        self._counts = dict.fromkeys(map(str.lower, taken), 1)

    def new(self, text: str) -> str:
        """The text must begin with a letter."""
        unaccented = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
        name = stem = "_".join(re.findall(r"[A-Za-z0-9]+", unaccented))[:100]
        while name.lower() in self._counts:
            self._counts[stem.lower()] += 1
            name = f"{stem}_{self._counts[stem.lower()]}"
        self._counts[name.lower()] = 1
        return name
