"""From a preset to a bitstream, with Yosys and nextpnr."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from art1.boards.parts import Part, find_platform, part_of
from art1.boards.presets import Preset
from art1.boards.synthesis import NAME, synthesis_overrides
from art1.boards.top import Top
from art1.boards.yowasp import run_tool
from art1.golden.errors import CheckError, ToolError
from art1.rtl.parameters import Preload

__all__ = ["Build", "build"]

_BITSTREAM_SUFFIXES = {"ice40": ".bin", "ecp5": ".bit"}
_ROUTED_OUTPUT = {"ice40": "--asc", "ecp5": "--textcfg"}  # the last option of nextpnr's command
_MOST_ICE40_LOGIC = 0.97  # of its cells; they share clock enables and resets in eights
_LOADABLE_SUFFIXES = ".bin", ".bit", ".svf", ".asc", ".config"
_UTILISATION = re.compile(r"^Info:\s+(\w+):\s+(\d+)/\s*(\d+)\s+\d+%$", re.MULTILINE)
_OUT_OF_ROOM = re.compile(r"ERROR: .*(Unable to (place|find)|[Ff]ailed to (place|expand|route))")
_SHRINK_LOGIC = "lower --lanes, --word or --inputs"
_SHRINK_MEMORY = "lower --categories, --inputs, --lanes or --word"


@dataclass(frozen=True)
class Build:
    """What came of a build. It has a bitstream only if the design fits and meets timing."""

    clock_mhz: float  # what the PLL really gives
    fmax_mhz: float | None  # after routing; None if the design could not be placed
    cells: dict[str, int]  # those in use, by nextpnr's names
    available: dict[str, int]  # how many of each the part has
    log: Path  # nextpnr's, with the critical path. Yosys's and the JSON report lie beside it.
    bitstream: Path | None

    def check(self) -> None:
        """Raise a `CheckError` that says what to shrink, unless there is a bitstream."""
        for name, used in self.cells.items():
            if used > self.available[name]:
                remedy = _SHRINK_MEMORY if name in ("ICESTORM_RAM", "DP16KD") else _SHRINK_LOGIC
                raise CheckError(
                    f"the design does not fit: it needs {used} {name}, and the part has "
                    f"{self.available[name]}.\nTo shrink it, {remedy}."
                )
        if self.fmax_mhz is None:
            raise CheckError(
                f"the design does not fit: it is too crowded to place and route (see {self.log}).\n"
                f"To shrink it, {_SHRINK_LOGIC}."
            )
        if self.fmax_mhz < self.clock_mhz:
            raise CheckError(
                f"the design misses timing: it reaches {self.fmax_mhz:.2f} MHz, and its clock is "
                f"{self.clock_mhz:.2f} MHz (see {self.log}).\n"
                f"Lower --clock, --lanes or --word, or try another --seed."
            )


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
    platform = find_platform(preset.board)
    part = part_of(platform)
    if (bits := preset.parameters.inputs * preset.parameters.categories) > part.memory_bits:
        _remove_loadable(directory)
        raise CheckError(  # Yosys could take hours to find this out
            f"the design does not fit: its prototypes take {bits} bits, and the part holds fewer "
            f"than {part.memory_bits}.\nTo shrink it, lower --categories or --inputs."
        )
    top = Top(preset, preload)
    clock_mhz = float(top.system.clock.output_mhz)
    log, report = directory / f"{NAME}.tim", directory / f"{NAME}.report.json"
    plan = platform.prepare(
        top,
        NAME,
        emit_src=False,  # source locations would reach cell names, and so the placer
        **synthesis_overrides(part.family, preset.synthesis_options),
        nextpnr_opts=[
            f"--seed {preset.seed} --freq {clock_mhz} --timing-allow-fail --report {report.name}",
            *preset.nextpnr_options,
        ],
    )
    bitstream = directory / f"{NAME}{_BITSTREAM_SUFFIXES[part.family]}"
    stamp = directory / f"{NAME}.stamp"

    def identity() -> str:
        """Of what went in, and of the bitstream that came out."""
        tools = [version(f"yowasp-{tool}") for tool in ("yosys", f"nextpnr-{part.family}")]
        return f"{tools} {plan.digest().hex()} {sha256(bitstream.read_bytes()).hexdigest()}\n"

    with suppress(OSError):
        if stamp.read_text() == identity():
            return Build(clock_mhz, _fmax_mhz(report), *_utilisation(log, part), log, bitstream)

    _remove_loadable(directory)
    directory.mkdir(parents=True, exist_ok=True)
    for name, text in plan.files.items():
        if not name.startswith("build_"):  # those scripts call tools that need installing
            (directory / name).write_text(text)
    synthesise, route, pack = json.loads(plan.files[f"build_{NAME}.json"])["commands"]

    def run(step: str, command: list[str]) -> None:
        on_step(step)
        run_tool(*command, directory=directory)

    fmax_mhz, succeeded = None, False
    try:
        run("synthesising", synthesise)
        # This takes seconds, where the placer would take minutes to give up.
        run("counting cells", [*route[: route.index(_ROUTED_OUTPUT[part.family])], "--pack-only"])
        cells, available = _utilisation(log, part)
        if _may_place(cells, available):
            try:
                run("placing and routing", route)
                fmax_mhz = _fmax_mhz(report)
            except ToolError:
                if not _OUT_OF_ROOM.search(log.read_text()):
                    raise
        if fmax_mhz is not None and fmax_mhz >= clock_mhz:
            run("packing the bitstream", pack)
            stamp.write_text(identity())
            succeeded = True
    finally:
        if not succeeded:
            _remove_loadable(directory)
    return Build(clock_mhz, fmax_mhz, cells, available, log, bitstream if succeeded else None)


def _may_place(cells: dict[str, int], available: dict[str, int]) -> bool:
    return all(
        used <= available[name] * (_MOST_ICE40_LOGIC if name == "ICESTORM_LC" else 1)
        for name, used in cells.items()
    )


def _remove_loadable(directory: Path) -> None:
    """An older bitstream must not pass for the outcome of a build that failed."""
    for suffix in _LOADABLE_SUFFIXES:
        (directory / f"{NAME}{suffix}").unlink(missing_ok=True)


def _fmax_mhz(report: Path) -> float:
    [clock] = json.loads(report.read_text())["fmax"].values()
    return clock["achieved"]


def _utilisation(log: Path, part: Part) -> tuple[dict[str, int], dict[str, int]]:
    rows = [row for row in _UTILISATION.findall(log.read_text()) if row[1] != "0"]
    return (
        {name: int(used) for name, used, _ in rows},
        {name: part.limits.get(name, int(total)) for name, _, total in rows},
    )
