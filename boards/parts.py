"""The FPGAs that can be built for, by their data sheets."""

import re
from dataclasses import dataclass

from amaranth.build import Platform

__all__ = ["Part", "die_of", "is_supported", "part_of"]


@dataclass(frozen=True)
class Part:
    family: str  # as in the names of synth_ice40 and nextpnr-ecp5
    logic: int  # logic cells on an iCE40, LUT4s on an ECP5
    block_rams: int
    multipliers: int
    usual_mhz: float  # the clock that routing aims at, and that a simulated board has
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
    "iCE40LP1K": Part("ice40", 1280, 16, 0, 84),
    "iCE40LP8K": Part("ice40", 7680, 32, 0, 84),
    "iCE40HX1K": Part("ice40", 1280, 16, 0, 126),
    "iCE40HX4K": Part("ice40", 3520, 20, 0, 126),
    "iCE40HX8K": Part("ice40", 7680, 32, 0, 126),
    "iCE40UP5K": Part("ice40", 5280, 30, 8, 57, has_spram=True),
    "LFE5U-12F": Part("ecp5", 12144, 32, 28, 115),
    "LFE5U-25F": Part("ecp5", 24288, 56, 28, 115),
    "LFE5U-45F": Part("ecp5", 43848, 108, 72, 115),
    "LFE5U-85F": Part("ecp5", 83640, 208, 156, 115),
}


def part_of(platform: Platform) -> Part:
    return _PARTS[die_of(platform)]


def is_supported(platform: type[Platform]) -> bool:
    return die_of(platform) in _PARTS


def die_of(platform: Platform | type[Platform]) -> str:
    """Parts with transceivers have the same logic as those without."""
    return re.sub("UM(5G)?", "U", str(getattr(platform, "device", "")))
