"""The FPGAs that can be built for, by their data sheets, and the boards that carry them."""

import pkgutil
import re
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from typing import Any

import amaranth_boards
from amaranth.build import Platform
from amaranth.vendor import LatticePlatform

from art1.golden.errors import InputError

__all__ = ["Part", "boards", "find_platform", "part_of", "request_pins"]


@dataclass(frozen=True)
class Part:
    family: str  # as in the names of synth_ice40 and nextpnr-ecp5
    logic: int  # logic cells on an iCE40, LUT4s on an ECP5
    block_rams: int
    multipliers: int
    easy_clock_mhz: float  # what a small core reaches with any placer seed
    has_spram: bool = False

    @property
    def memory_bits(self) -> int:
        """An upper bound on what could hold prototypes, logic included."""
        if self.family == "ice40":
            return 4096 * self.block_rams + self.logic
        return 18432 * self.block_rams + 9 * self.logic

    @property
    def limits(self) -> dict[str, int]:
        """By nextpnr's names. It offers all of a die, even where the part is sold as less."""
        names = {
            "ice40": ("ICESTORM_LC", "ICESTORM_RAM", "ICESTORM_DSP"),
            "ecp5": ("TRELLIS_COMB", "DP16KD", "MULT18X18D"),
        }[self.family]
        return dict(zip(names, (self.logic, self.block_rams, self.multipliers), strict=True))


_PARTS = {
    "iCE40LP1K": Part("ice40", 1280, 16, 0, 36),
    "iCE40HX1K": Part("ice40", 1280, 16, 0, 48),
    "iCE40HX4K": Part("ice40", 3520, 20, 0, 48),
    "iCE40HX8K": Part("ice40", 7680, 32, 0, 48),
    "iCE40UP5K": Part("ice40", 5280, 30, 8, 24, has_spram=True),
    "LFE5U-12F": Part("ecp5", 12144, 32, 28, 60),
    "LFE5U-25F": Part("ecp5", 24288, 56, 28, 60),
    "LFE5U-45F": Part("ecp5", 43848, 108, 72, 60),
    "LFE5U-85F": Part("ecp5", 83640, 208, 156, 60),
}


def part_of(platform: Platform) -> Part:
    return _PARTS[_die(platform)]


def request_pins(platform: Platform, name: str, number: int = 0) -> Any:  # noqa: ANN401
    """A port with no buffer yet, or a group of them, as the board's file defines it."""
    return platform.request(name, number, dir="-")


def find_platform(board: str) -> Platform:
    """A new platform, as each serves for one build only."""
    name = board.lower().replace("_", "-")
    module = name.replace("-", "_")
    # Importing every board takes a while, so look first where the name points.
    likely = [found for found in _modules() if module.startswith(found)]
    if platform := _boards_in(likely).get(name):
        return _repaired(name, platform())
    raise InputError(
        f"{board} is not an iCE40 or ECP5 board with a UART. These are:\n{', '.join(boards())}"
    )


@cache
def boards() -> list[str]:
    """Each is its module's name in amaranth-boards, and the part's size if it comes in several."""
    return sorted(_boards_in(_modules()))


def _repaired(name: str, platform: Platform) -> Platform:
    if name == "colorlight-5a75b-r7-0":  # its only LED is on the UART's pin
        del platform.resources["led", 0]
    if name == "supercon19badge":  # its own method passes each option on twice, a TypeError
        assert isinstance(platform, LatticePlatform)
        platform.toolchain_prepare = partial(
            LatticePlatform.toolchain_prepare, platform, ecppack_opts="--compress --freq 38.8"
        )
    return platform


def _modules() -> list[str]:
    return [found.name for found in pkgutil.iter_modules(amaranth_boards.__path__)]


def _boards_in(modules: list[str]) -> dict[str, type[Platform]]:
    found = {}
    for name in modules:
        module = import_module(f"amaranth_boards.{name}")
        exported = [getattr(module, item, None) for item in getattr(module, "__all__", ())]
        usable = [platform for platform in exported if _is_usable(platform)]
        for platform in usable:
            size = f"-{_die(platform)[-3:]}" if len(usable) > 1 else ""
            found[f"{name}{size}".lower().replace("_", "-")] = platform
    return found


def _is_usable(platform: object) -> bool:
    resources = getattr(platform, "resources", ())
    return _die(platform) in _PARTS and any(resource.name == "uart" for resource in resources)


def _die(platform: object) -> str:
    """Parts with transceivers have the same logic as those without."""
    return re.sub("UM(5G)?", "U", str(getattr(platform, "device", "")))
