"""From a preset to a bitstream, at a clock that the routed design can keep."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from art1.boards.clocking import clock_choices, highest_baud
from art1.boards.parts import part_of
from art1.boards.platforms import find_platform
from art1.boards.presets import STANDARD_BAUD, Preset
from art1.boards.route import Report, Route
from art1.boards.synthesis import NAME
from art1.golden.errors import CheckError
from art1.rtl.parameters import Preload

__all__ = ["Build", "build"]

_MOST_OF_FMAX = 0.97  # nextpnr allows nothing for the clock's jitter
_BITSTREAM_SUFFIXES = {"ice40": ".bin", "ecp5": ".bit"}
_LOADABLE_SUFFIXES = ".bin", ".bit", ".svf", ".asc", ".config"


@dataclass(frozen=True)
class Build:
    """What came of a build. It has either a bitstream or a failure."""

    clock_mhz: float  # what the PLL really gives the core
    baud: int | None  # None with Ethernet
    fmax_mhz: float | None  # after routing; None if the design could not be placed
    cells: dict[str, int]  # those in use, by nextpnr's names
    available: dict[str, int]  # how many of each the part has
    log: Path  # nextpnr's, with the critical path. Yosys's and the JSON report lie beside it.
    bitstream: Path | None
    failure: str | None = None  # what went wrong, and what to change

    def check(self) -> None:
        if self.failure:
            raise CheckError(self.failure)


def build(
    preset: Preset,
    directory: Path,
    preload: Preload | None = None,
    *,
    on_step: Callable[[str], None] = lambda step: None,
) -> Build:
    """Synthesise, place, route and pack in `directory`, telling `on_step` of each step.

    Missed timing and a design that does not fit are results, for `Build.check` to report. Only
    prototypes that exceed all of the part's memory are a `CheckError` at once. The outcome depends
    on the circuit, the preset and the tools' versions, and not on where the sources lie. So a
    bitstream that the same build left in `directory` is kept, and no tool runs.
    """
    part = part_of(find_platform(preset.board))
    if (bits := preset.parameters.inputs * preset.parameters.categories) > part.memory_bits:
        _remove_loadable(directory)
        raise CheckError(  # Yosys could take hours to find this out
            f"the design does not fit: its prototypes take {bits} bits, and the part holds fewer "
            f"than {part.memory_bits}.\nTo shrink it, lower --categories or --inputs."
        )
    route = Route(preset, preload, directory, on_step)
    bitstream = directory / f"{NAME}{_BITSTREAM_SUFFIXES[part.family]}"
    stamp = directory / f"{NAME}.stamp"

    def identity() -> str:
        """Of what went in, and of the bitstream that came out."""
        tools = [version(f"yowasp-{tool}") for tool in ("yosys", f"nextpnr-{part.family}")]
        given = f"{tools} {route.digest} {preset.clock_mhz} {preset.baud_is_fixed}"
        return f"{given} {sha256(bitstream.read_bytes()).hexdigest()}"

    with suppress(OSError, ValueError, KeyError):
        return Build(
            **json.loads(stamp.read_text())[identity()], log=route.log, bitstream=bitstream
        )

    _remove_loadable(directory)
    try:
        report = _settle_clock(route, route.run(), preset)
        clock_mhz = float(route.clock.core_mhz)
        figures = asdict(report) | {"clock_mhz": clock_mhz, "baud": route.baud}
        if report.failure:
            _remove_loadable(directory)
            return Build(**figures, log=route.log, bitstream=None)
        route.pack()
        stamp.write_text(json.dumps({identity(): figures}))
    except BaseException:
        _remove_loadable(directory)
        raise
    return Build(**figures, log=route.log, bitstream=bitstream)


def _settle_clock(route: Route, report: Report, preset: Preset) -> Report:
    """Hold the design to the preset's clock, or else give it the fastest that is safe."""
    if report.failure or report.fmax_mhz is None:
        return report
    if preset.clock_mhz:
        if route.clock.core_mhz <= report.fmax_mhz:
            return report
        cause = f"its clock is {float(route.clock.core_mhz):.2f} MHz"
        remedy = "Lower --clock or leave it out, or try another --seed."
    else:
        choices = clock_choices(find_platform(preset.board), preset.uart_baud)
        safe = [choice for choice in choices if choice.core_mhz <= _MOST_OF_FMAX * report.fmax_mhz]
        clock = max(safe, key=lambda choice: choice.core_mhz, default=None)
        for baud in [preset.uart_baud] + [STANDARD_BAUD] * (not preset.baud_is_fixed):
            if clock and (baud is None or baud <= highest_baud(clock.link_mhz)):
                route.set_clock(clock, baud)
                return report
        cause = f"that is too slow for {preset.baud} baud" if clock else "no clock is that slow"
        remedy = "Lower --baud." if clock else "Lower --categories, --inputs, --lanes or --word."
    failure = (
        f"the design misses timing: it reaches {report.fmax_mhz:.2f} MHz, and {cause} "
        f"(see {route.log}).\n{remedy}"
    )
    return replace(report, failure=failure)


def _remove_loadable(directory: Path) -> None:
    """An older bitstream must not pass for the outcome of a build that failed."""
    for suffix in _LOADABLE_SUFFIXES:
        (directory / f"{NAME}{suffix}").unlink(missing_ok=True)
