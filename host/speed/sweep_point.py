"""One point of a sweep, and the jobs that measure it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path

import numpy as np

from art1.boards.flow import build
from art1.boards.parts import part_of
from art1.boards.platforms import find_platform, platform_file
from art1.boards.presets import Preset
from art1.golden.bits import Bits
from art1.golden.errors import CheckError
from art1.golden.operations import Present, Status
from art1.golden.parameters import Rule
from art1.host.data.encoding import BitEncoding
from art1.host.model import Model
from art1.host.output.agreement import agreement
from art1.host.speed.cycles import cycles_per_pattern
from art1.host.speed.journal import Findings, Job
from art1.host.training.backends import golden_runner
from art1.host.training.trainer import Schedule
from art1.rtl.parameters import CoreParameters

__all__ = ["Point", "with_rates"]

_EPOCHS = "first", "second"


@dataclass(frozen=True)
class Point:
    """A rule to learn by, perhaps a core to simulate, and perhaps a board to build it for."""

    rule: Rule
    core: CoreParameters | None = None
    board: Preset | None = None

    def settings(self) -> Findings:
        settings: Findings = {"vigilance": float(self.rule.vigilance)}
        if core := self.core:
            settings |= {"inputs": core.inputs, "capacity": core.categories}
            settings |= {"lanes": core.built_lanes, "word": core.built_word}
        return settings | ({"seed": self.board.seed} if self.board else {})

    def jobs(
        self, patterns: Bits, classes: Sequence[str] | None, data_digest: str, builds: Path
    ) -> Iterator[Job]:
        """Points that differ in one respect share the jobs that it has no bearing on."""
        if self.board:  # the longest first
            file = platform_file(self.board.board)
            identity = f"{self.board} {file.read_text() if file else ''}"
            directory = builds / sha256(identity.encode()).hexdigest()[:12]
            yield Job(identity, partial(_route, self.board, directory))
        if self.core:
            identity = f"{data_digest} {self.rule} {self.core}"
            yield Job(identity, partial(_simulate, patterns, self.rule, self.core))
        yield Job(f"{data_digest} {self.rule}", partial(_learn, patterns, classes, self.rule))


def with_rates(row: Findings) -> Findings:
    """A design that misses timing has no rate."""
    if not row.get("meets_timing"):
        return row
    return row | {
        f"{e}_epoch_rate": row["clock_mhz"] * 1e6 / row[f"{e}_epoch_clocks"] for e in _EPOCHS
    }


def _learn(patterns: Bits, classes: Sequence[str] | None, rule: Rule) -> Findings:
    model = Model.untrained(rule, True, BitEncoding(patterns.shape[1]))
    training = golden_runner(model).train(patterns, Schedule())
    return {
        "categories": len(training.sizes),
        "singletons": int(np.count_nonzero(training.sizes == 1)),
        "full": training.epochs[-1].count(Status.FULL),
        "epochs": len(training.epochs),
        **(agreement(training.labels, classes).as_json() if classes else {}),
    }


def _simulate(patterns: Bits, rule: Rule, core: CoreParameters) -> Findings:
    clocks = cycles_per_pattern(core, rule, [Present(patterns)] * len(_EPOCHS))
    return {f"{epoch}_epoch_clocks": each for epoch, each in zip(_EPOCHS, clocks, strict=True)}


def _route(preset: Preset, directory: Path) -> Findings:
    try:
        result = build(preset, directory)
    except CheckError:  # too large even to try
        return {"meets_timing": False}
    logic, block_rams, _ = part_of(find_platform(preset.board)).limits
    return {
        "logic_cells": result.cells[logic],
        "block_rams": result.cells.get(block_rams, 0),
        "clock_mhz": result.clock_mhz,
        "fmax_mhz": result.fmax_mhz,
        "meets_timing": result.bitstream is not None,
        "log": str(result.log),
    }
