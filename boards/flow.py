"""From a preset to a bitstream, at a clock that the routed design can keep."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from art1.boards.clocking import clock_choices, highest_baud
from art1.boards.ecp5 import Ecp5Pll
from art1.boards.margin import MOST_TRIES, fastest_safe, is_settled, next_try
from art1.boards.parts import part_of
from art1.boards.platforms import find_platform
from art1.boards.presets import STANDARD_BAUD, Preset
from art1.boards.route import Report, Route
from art1.boards.synthesis import NAME
from art1.golden.errors import CheckError
from art1.rtl.parameters import Preload

__all__ = ["Build", "build"]

_BITSTREAM_SUFFIXES = {"ice40": ".bin", "ecp5": ".bit"}
_LOADABLE_SUFFIXES = ".bin", ".bit", ".svf", ".asc", ".config"


@dataclass(frozen=True)
class Build:
    """What came of a build. It has either a bitstream or a failure."""

    clock_mhz: float  # what the PLL really gives the core
    baud: int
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

    def plan(preset: Preset) -> Route:
        return Route(preset, preload, directory, on_step)

    first = plan(preset)
    bitstream = directory / f"{NAME}{_BITSTREAM_SUFFIXES[part.family]}"
    stamp = directory / f"{NAME}.stamp"

    def identity() -> str:
        """Of what went in, and of the bitstream that came out."""
        tools = [version(f"yowasp-{tool}") for tool in ("yosys", f"nextpnr-{part.family}")]
        given = f"{tools} {first.digest} {preset.clock_mhz} {preset.baud_is_fixed}"
        return f"{given} {sha256(bitstream.read_bytes()).hexdigest()}"

    with suppress(OSError, ValueError, KeyError):
        return Build(
            **json.loads(stamp.read_text())[identity()], log=first.log, bitstream=bitstream
        )

    _remove_loadable(directory)
    try:
        route, report = _route_and_choose_clock(first, plan)
        clock_mhz = float(route.clock.core_mhz)
        figures = asdict(report) | {"clock_mhz": clock_mhz, "baud": route.preset.baud}
        if report.failure:
            _remove_loadable(directory)
            return Build(**figures, log=route.log, bitstream=None)
        route.pack()
        stamp.write_text(json.dumps({identity(): figures}))
    except BaseException:
        _remove_loadable(directory)
        raise
    return Build(**figures, log=route.log, bitstream=bitstream)


def _route_and_choose_clock(route: Route, plan: Callable[[Preset], Route]) -> tuple[Route, Report]:
    """An ECP5's PLL is set after routing. An iCE40's also clocks the UART, so it routes again."""
    preset, tries = route.preset, []
    least_baud = preset.baud
    if not (preset.baud_is_fixed or isinstance(route.clock, Ecp5Pll)):
        least_baud = min(preset.baud, STANDARD_BAUD)
    choices = clock_choices(find_platform(preset.board), least_baud)
    choices = [choice for choice in choices if highest_baud(choice.link_mhz) >= least_baud]
    while True:
        report = route.run()
        if report.failure or report.fmax_mhz is None:
            return route, report
        if preset.clock_mhz:
            met = route.clock.core_mhz <= report.fmax_mhz
            return route, report if met else _missed(route, report, "--clock, --lanes or --word")
        if isinstance(safe := fastest_safe(choices, report.fmax_mhz), Ecp5Pll):
            route.set_pll(safe)
            return route, report
        tries.append((route.clock.core_mhz, report.fmax_mhz))
        if is_settled(choices, tries):
            return route, report
        if len(tries) == MOST_TRIES or not (clock := next_try(choices, tries)):
            return route, _missed(route, report, "--baud, --categories, --lanes or --word")
        baud = preset.baud if highest_baud(clock.link_mhz) >= preset.baud else least_baud
        route = plan(replace(preset, clock_mhz=float(clock.core_mhz), baud=baud))


def _missed(route: Route, report: Report, options: str) -> Report:
    failure = (
        f"the design misses timing: it reaches {report.fmax_mhz:.2f} MHz, which is too little for "
        f"a clock of {float(route.clock.core_mhz):.2f} MHz (see {route.log}).\nLower {options}."
    )
    return replace(report, failure=failure)


def _remove_loadable(directory: Path) -> None:
    """An older bitstream must not pass for the outcome of a build that failed."""
    for suffix in _LOADABLE_SUFFIXES:
        (directory / f"{NAME}{suffix}").unlink(missing_ok=True)
