"""`art1 build`: a bitstream, with its area and timing."""

import argparse
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from time import monotonic

from art1.boards.flow import Build, build
from art1.boards.platforms import find_platform
from art1.boards.presets import PRESET_BAUD, STANDARD_BAUD
from art1.boards.programmer import program
from art1.host.cli.board_options import add_board_options, board_from
from art1.host.cli.circuit_options import describe
from art1.host.cli.option_types import whole_number

__all__ = ["add_arguments", "run"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", metavar="DIR", type=Path, help="for the bitstream and logs (default build/NAME)")
    add("--program", action="store_true", help="load it with the board's usual programmer")
    add("--json", action="store_true", help="print one JSON object, and nothing else")
    add("--seed", metavar="N", type=whole_number(1, 2**31 - 1), help="for the placer")
    add_board_options(parser, f"{PRESET_BAUD} for a preset, {STANDARD_BAUD} for --board")


def run(arguments: argparse.Namespace) -> None:
    preset, preload = board_from(arguments)
    preset = replace(preset, seed=arguments.seed or preset.seed)
    name, began = arguments.preset or Path(arguments.board).stem, monotonic()

    def announce(step: str) -> None:
        if sys.stderr.isatty():
            print(f"[{monotonic() - began:4.0f} s] {step}", file=sys.stderr)

    result = build(preset, arguments.out or Path("build", name), preload, on_step=announce)
    ip = preset.ethernet and str(preset.ethernet.ip)
    if arguments.json:
        print(json.dumps(_as_json(result) | {"ip": ip, "seed": preset.seed}))
    else:
        print(f"{name}: {describe(preset.parameters, preset.core, preload)}")
        print(*_summary(result, ip), sep="\n")
    result.check()
    if (platform := find_platform(preset.board)).default_clk != type(platform).default_clk:
        print(
            f"art1: the FPGA's internal oscillator is too inexact for a UART, so this bitstream "
            f"needs the board's {platform.default_clk}. On an UPduino, close its solder jumper.",
            file=sys.stderr,
        )
    if arguments.program and result.bitstream:
        with _output_on_standard_error():
            program(preset.board, result.bitstream)


def _as_json(result: Build) -> dict[str, object]:
    return {
        "bitstream": result.bitstream and str(result.bitstream),
        "clock_mhz": result.clock_mhz,
        "fmax_mhz": result.fmax_mhz,
        "cells": result.cells,
        "available": result.available,
        "log": str(result.log),
        "baud": result.baud,
    }


def _summary(result: Build, ip: str | None) -> Iterator[str]:
    for name, used in result.cells.items():
        yield f"  {name:<16}{used:>7,} of {result.available[name]:,}"
    if result.fmax_mhz:
        yield f"Clock {result.clock_mhz:.2f} MHz, Fmax {result.fmax_mhz:.2f} MHz after routing"
    if result.bitstream:
        link = f"--backend udp:{ip}" if ip else f"a link at {result.baud} baud"
        yield f"Bitstream: {result.bitstream}, for {link}"


@contextmanager
def _output_on_standard_error() -> Iterator[None]:
    """For a child program, whose chatter would spoil the JSON."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)
