"""Boards, each with a core that suits it."""

from dataclasses import dataclass
from functools import partial

from art1.rtl.parameters import CoreParameters

__all__ = ["PRESETS", "PRESET_BAUD", "STANDARD_BAUD", "Preset"]

PRESET_BAUD = 3_000_000
STANDARD_BAUD = 115_200  # every USB bridge manages this


@dataclass(frozen=True)
class Preset:
    """Everything that decides a bitstream, but for the model that it starts with."""

    board: str  # as for `art1 build --board`
    parameters: CoreParameters
    clock_mhz: float | None = None  # the most for the core; None leaves it to the routed Fmax
    seed: int = 1
    core: str = "pipelined"
    baud: int = PRESET_BAUD
    baud_is_fixed: bool = False  # or else a design that is too slow for it gets STANDARD_BAUD
    uart_pins: tuple[str, str] | None = None  # receive and transmit, in place of the board's own


_with_features = partial(CoreParameters, classes=255, replacement=True)

PRESETS: dict[str, Preset] = {
    "icebreaker": Preset("icebreaker", CoreParameters(128, 256, lanes=2)),
    # A second lane would need the block RAM that the link has.
    "hx8k": Preset("ice40-hx8k-b-evn", CoreParameters(128, 256, lanes=1)),
    "ulx3s-12f": Preset("ulx3s-12f", _with_features(128, 256, lanes=8)),
    "ulx3s-85f": Preset("ulx3s-85f", _with_features(128, 256, lanes=64)),
    "ulx3s-85f-wide": Preset("ulx3s-85f", _with_features(1024, 1024, lanes=4, word=1024)),
}
