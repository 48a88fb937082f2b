"""The boards that can be built for: those of amaranth-boards, and a user's own."""

import inspect
import pkgutil
import re
import runpy
from difflib import get_close_matches
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any

import amaranth_boards
from amaranth.build import Attrs, Platform
from amaranth.vendor import LatticePlatform
from amaranth_boards.resources import UARTResource

from art1.boards.parts import die_of, is_supported, part_of
from art1.golden.errors import InputError

__all__ = ["add_uart", "boards", "find_platform", "platform_file", "request_pins"]

_INTERNAL_OSCILLATORS = "SB_HFOSC", "SB_LFOSC"
_PINS_AT_3V3 = {"ice40": Attrs(IO_STANDARD="SB_LVCMOS"), "ecp5": Attrs(IO_TYPE="LVCMOS33")}


def request_pins(platform: Platform, name: str, number: int = 0) -> Any:  # noqa: ANN401
    """A port with no buffer yet, or a group of them, as the board's file defines it."""
    return platform.request(name, number, dir="-")


def platform_file(board: str) -> Path | None:
    return Path(board) if board.endswith(".py") else None


def find_platform(board: str) -> Platform:
    """A new platform, as each serves for one build only. `board` is a name or a Python file."""
    file = platform_file(board)
    name = board.lower().replace("_", "-")
    kind = _defined_in(file) if file else _named(name)
    if not is_supported(kind):
        raise InputError(
            f"{board} has the FPGA {die_of(kind)}, and art1 builds only for iCE40 and ECP5 parts "
            f"that it knows. `art1 export` writes Verilog for any other."
        )
    platform = kind()
    if name == "supercon19badge":  # its own method passes each option on twice, a TypeError
        assert isinstance(platform, LatticePlatform)
        platform.toolchain_prepare = partial(
            LatticePlatform.toolchain_prepare, platform, ecppack_opts="--compress --freq 38.8"
        )
    clocks = [resource.name for resource in platform.resources.values() if resource.clock]
    if platform.default_clk not in clocks:
        if not clocks or platform.default_clk not in _INTERNAL_OSCILLATORS:
            raise InputError(
                f"{board} names no clock pin in its default_clk, and an FPGA's internal "
                f"oscillator is too inexact for a UART"
            )
        platform.default_clk = clocks[0]  # an internal oscillator may be off by 10%
    return platform


def add_uart(platform: Platform, rx: str, tx: str) -> None:
    """In place of any that the board has. A pin is the package's, or a connector's `NAME_0:PIN`."""
    headers = {
        f"{connector.name}_{connector.number}:{name}": pin
        for connector in platform.connectors.values()
        for name, pin in connector.mapping.items()
    }
    for pin in rx, tx:
        if pin not in headers and not re.fullmatch("[A-Z]{0,2}[0-9]+", pin):
            raise InputError(
                f"{pin!r} is neither a pin of the package, such as 12 or N17, nor one of this "
                f"board's connectors, which are: {', '.join(headers) or 'none'}"
            )
    if headers.get(rx, rx) == headers.get(tx, tx):
        raise InputError(f"the UART needs two different pins, not {rx} and {tx}")
    platform.resources.pop(("uart", 0), None)
    attributes = _PINS_AT_3V3[part_of(platform).family]
    platform.add_resources([UARTResource(0, rx=rx, tx=tx, attrs=attributes)])


@cache
def boards() -> list[str]:
    """Each is its module's name in amaranth-boards, and the part's size if it comes in several."""
    return sorted(name for name, kind in _boards_in(_modules()).items() if is_supported(kind))


def _named(name: str) -> type[Platform]:
    # Importing every board takes a while, so look first where the name points.
    likely = [module for module in _modules() if name.replace("-", "_").startswith(module)]
    if kind := _boards_in(likely).get(name):
        return kind
    near = [board for board in boards() if name in board] or get_close_matches(name, boards())
    hint = f"Did you mean {' or '.join(near)}?" if near else f"These are: {', '.join(boards())}."
    raise InputError(
        f"amaranth-boards has no iCE40 or ECP5 board named {name}. {hint} "
        f"For a board of your own, give the .py file of its Amaranth platform."
    )


@cache
def _defined_in(file: Path) -> type[Platform]:
    try:
        names = runpy.run_path(str(file), run_name=file.stem)
    except Exception as error:  # the file is the user's own program
        raise InputError(f"cannot load {file}: {type(error).__name__}: {error}") from None
    kinds = [kind for kind in names.values() if _is_board(kind) and kind.__module__ == file.stem]
    if len(kinds) != 1:
        raise InputError(
            f"{file} must define one Amaranth platform with a device, package, resources and "
            f"connectors, and it defines {len(kinds)}"
        )
    return kinds[0]


def _modules() -> list[str]:
    return [found.name for found in pkgutil.iter_modules(amaranth_boards.__path__)]


def _boards_in(modules: list[str]) -> dict[str, type[Platform]]:
    found = {}
    for name in modules:
        module = import_module(f"amaranth_boards.{name}")
        exported: list[Any] = [getattr(module, n, None) for n in getattr(module, "__all__", ())]
        kinds = list(filter(_is_board, exported))
        for kind in kinds:
            size = f"-{die_of(kind)[-3:]}" if len(kinds) > 1 and is_supported(kind) else ""
            found[f"{name}{size}".lower().replace("_", "-")] = kind
    return found


def _is_board(kind: object) -> bool:
    return isinstance(kind, type) and issubclass(kind, Platform) and not inspect.isabstract(kind)
