"""One run of Yosys and nextpnr, and what their reports say."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from art1.boards.clocking import ClockSource
from art1.boards.ecp5 import Ecp5Pll
from art1.boards.ice40 import Ice40Pll
from art1.boards.output_registers import absorb_output_registers
from art1.boards.parts import part_of
from art1.boards.presets import Preset
from art1.boards.synthesis import NAME, NEXTPNR_OPTIONS, synthesis_overrides
from art1.boards.top import Top
from art1.boards.yowasp import run_tool
from art1.golden.errors import ToolError
from art1.rtl.link.crossing import CORE_DOMAIN
from art1.rtl.parameters import Preload

__all__ = ["Report", "Route"]

_ROUTED_OUTPUT = {"ice40": "--asc", "ecp5": "--textcfg"}  # the last option of nextpnr's command
_NETLIST, _ROUTED_NETLIST = f"{NAME}.json", f"{NAME}.routed.json"
_MOST_ICE40_LOGIC = 0.97  # of its cells; they share clock enables and resets in eights
_UTILISATION = re.compile(r"^Info:\s+(\w+):\s+(\d+)/\s*(\d+)\s+\d+%$", re.MULTILINE)
_OUT_OF_ROOM = re.compile(r"ERROR: .*(Unable to (place|find)|[Ff]ailed to (place|expand|route))")
_HOLD_VIOLATION = "Hold/min time violation"  # only a warning, under --timing-allow-fail
_SHRINK_LOGIC = "lower --lanes, --word or --inputs"
_SHRINK_MEMORY = "lower --categories, --inputs, --lanes or --word"


@dataclass(frozen=True)
class Report:
    cells: dict[str, int]  # those in use, by nextpnr's names
    available: dict[str, int]  # how many of each the part has
    fmax_mhz: float | None = None  # of the core's clock; None if the design could not be routed
    failure: str | None = None  # a fault that no slower clock for the core would cure


class Route:
    """The circuit of `preset`, and the tools that work on it in `directory`."""

    def __init__(
        self,
        preset: Preset,
        preload: Preload | None,
        directory: Path,
        on_step: Callable[[str], None],
    ) -> None:
        top = Top(preset, preload)
        self.clock, self.baud = top.system.clock, preset.uart_baud
        self._bit_rate = top.system.bit_rate
        self.log, self._timing = directory / f"{NAME}.tim", directory / f"{NAME}.report.json"
        self._directory, self._on_step, self._part = directory, on_step, part_of(top.platform)
        self._plan = top.platform.prepare(
            top,
            NAME,
            emit_src=False,  # source locations would reach cell names, and so the placer
            **synthesis_overrides(self._part.family),
            nextpnr_opts=[
                f"--seed {preset.seed} --freq {float(self.clock.core_mhz)}",
                f"--timing-allow-fail --report {self._timing.name}",
                NEXTPNR_OPTIONS[self._part.family],
            ],
        )
        # Some boards add a fourth, which gives the bitstream an optional suffix for dfu-util.
        commands = json.loads(self._plan.files[f"build_{NAME}.json"])["commands"]
        self._synthesise, self._route, self._pack = commands[:3]

    @property
    def digest(self) -> str:
        """Of all that the tools are given."""
        return self._plan.digest().hex()

    def run(self) -> Report:
        self._directory.mkdir(parents=True, exist_ok=True)
        for name, text in self._plan.files.items():
            if not name.startswith("build_"):  # those scripts call tools that need installing
                (self._directory / name).write_text(text)
        self._step("synthesising", self._synthesise)
        if self._part.family == "ecp5":
            with _editing(self._directory / _NETLIST) as top:
                absorb_output_registers(top)
        # This takes seconds, where the placer would take minutes to give up.
        without_output = self._route[: self._route.index(_ROUTED_OUTPUT[self._part.family])]
        self._step("counting cells", [*without_output, "--pack-only"])
        report = self._utilisation()
        if failure := _overflow(report):
            return replace(report, failure=failure)
        if not self._place(report):
            failure = (
                f"the design does not fit: it is too crowded to place and route "
                f"(see {self.log}).\nTo shrink it, {_SHRINK_LOGIC}."
            )
            return replace(report, failure=failure)
        return self._timed(report)

    def set_clock(self, clock: ClockSource, baud: int | None) -> None:
        """In the routed design, where only the PLL's dividers and constant LUTs change."""
        self.clock, self.baud = clock, baud
        if isinstance(clock, Ecp5Pll):
            configuration = self._directory / f"{NAME}.config"
            configuration.write_text(clock.set_in(configuration.read_text()))
        elif isinstance(clock, Ice40Pll) and self._bit_rate and baud:
            for path in self._directory / _NETLIST, self._directory / _ROUTED_NETLIST:
                with _editing(path) as top:
                    clock.set_in(top["cells"])
                    self._bit_rate.set_in(top["cells"], clock.link_mhz * 10**6 / baud)
            # nextpnr only turns its own routed netlist into text again.
            device = self._route[self._route.index(self.log.name) + 1 : self._route.index("--json")]
            only_write = "--no-pack", "--no-place", "--no-route", "--asc", f"{NAME}.asc"
            command = [self._route[0], *device, "--json", _ROUTED_NETLIST, *only_write]
            self._step("setting the clock", command)

    def pack(self) -> None:
        self._step("packing the bitstream", self._pack)

    def _step(self, step: str, command: list[str]) -> None:
        self._on_step(step)
        run_tool(*command, directory=self._directory)

    def _utilisation(self) -> Report:
        rows = [row for row in _UTILISATION.findall(self.log.read_text()) if row[1] != "0"]
        return Report(
            {name: int(used) for name, used, _ in rows},
            {name: self._part.limits.get(name, int(total)) for name, _, total in rows},
        )

    def _place(self, report: Report) -> bool:
        logic = "ICESTORM_LC"
        if logic in report.cells and report.cells[logic] > _MOST_ICE40_LOGIC * self._part.logic:
            return False
        try:
            keep = ["--write", _ROUTED_NETLIST] if self._bit_rate else []
            self._step("placing and routing", [*self._route, *keep])
        except ToolError:
            if _OUT_OF_ROOM.search(self.log.read_text()):
                return False
            raise
        return True

    def _timed(self, report: Report) -> Report:
        timing = json.loads(self._timing.read_text())
        achieved = {net: clock["achieved"] for net, clock in timing["fmax"].items()}
        failure = None
        if isinstance(self.clock, Ecp5Pll):
            for net in [net for net in achieved if CORE_DOMAIN not in net]:
                if (reached := achieved.pop(net)) < (needed := timing["fmax"][net]["constraint"]):
                    remedy = "Lower --baud." if self.baud else "Try another --seed."
                    failure = (
                        f"the link misses timing: it reaches {reached:.2f} MHz, and needs "
                        f"{needed:.2f} MHz (see {self.log}).\n{remedy}"
                    )
        if _HOLD_VIOLATION in self.log.read_text():
            failure = f"the design violates a hold time (see {self.log}).\nTry another --seed."
        [fmax_mhz] = achieved.values()
        # A Gray-coded pointer is safe only if each bit crosses within one cycle.
        crossings = [
            1000 / sum(step["delay"] for step in path["path"])
            for path in timing["critical_paths"]
            if path["from"] != path["to"] and "<async>" not in (path["from"], path["to"])
        ]
        return replace(report, fmax_mhz=min([fmax_mhz, *crossings]), failure=failure)


@contextmanager
def _editing(path: Path) -> Iterator[dict[str, Any]]:
    """The top module of a netlist in JSON."""
    netlist = json.loads(path.read_text())
    [top] = [module for module in netlist["modules"].values() if "top" in module["attributes"]]
    yield top
    path.write_text(json.dumps(netlist))


def _overflow(report: Report) -> str | None:
    for name, used in report.cells.items():
        if used > report.available[name]:
            remedy = _SHRINK_MEMORY if name in ("ICESTORM_RAM", "DP16KD") else _SHRINK_LOGIC
            return (
                f"the design does not fit: it needs {used} {name}, and the part has "
                f"{report.available[name]}.\nTo shrink it, {remedy}."
            )
    return None
