"""The options that say which circuit to build, export or simulate as a board."""

import argparse
from dataclasses import replace
from math import isfinite
from pathlib import Path

from art1.boards.parts import find_platform, part_of
from art1.boards.presets import PRESETS, STANDARD_BAUD, Preset
from art1.golden.errors import InputError
from art1.host.cli.option_types import whole_number
from art1.host.cli.options import add_core_options, core_from, rule_from, size_from
from art1.host.model import Model, load_model
from art1.rtl.link.uart import LEAST_CLOCKS_PER_BIT
from art1.rtl.parameters import CoreParameters, Preload

__all__ = [
    "add_board_options",
    "add_circuit_options",
    "board_from",
    "circuit_from",
    "describe",
    "frequency",
]

_INPUTS, _CATEGORIES = 128, 256
_BOARD_LANES, _BOARD_WORD = 1, 32  # small, and still faster than a UART at 115200 baud
_CHANGED_CLOCK = 0.8  # of a preset's, whose own clock is met only by that very circuit and seed


def add_circuit_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", metavar="M", type=Path, help="start with this model's prototypes and rule")
    add("--core", choices=["pipelined", "textbook"], default="pipelined", help="default pipelined")
    add_core_options(parser)


def add_board_options(parser: argparse.ArgumentParser, default_baud: str) -> None:
    add = parser.add_argument
    add("--board", metavar="NAME", help="in place of a preset: a board of amaranth-boards")
    add("--baud", metavar="RATE", type=whole_number(300), help=f"default: {default_baud}")
    add("--clock", metavar="MHZ", type=frequency, help="the most that the core may run at")
    add_circuit_options(parser)


def circuit_from(
    arguments: argparse.Namespace,
) -> tuple[CoreParameters, Model | None, Preload | None]:
    """A size that no option or preset gives is 128 × 256, or what the model needs."""
    model = load_model(arguments.model) if arguments.model else None
    # Here --categories is the core's capacity, and leaves the model's own limit alone.
    rule = rule_from(argparse.Namespace(L=arguments.L), model)
    if model is None:
        return core_from(arguments, rule, inputs=_INPUTS, categories=_CATEGORIES), None, None
    if rule.L != model.rule.L:
        raise InputError(f"the model was trained with L = {model.rule.L}, not {rule.L}")
    categories = max(_CATEGORIES, len(model.prototypes), rule.categories or 0)
    parameters = core_from(arguments, rule, inputs=model.encoding.width, categories=categories)
    preload = Preload(model.prototypes, rule)
    preload.check_fits(parameters)
    return parameters, model, preload


def board_from(arguments: argparse.Namespace) -> tuple[Preset, Preload | None]:
    if (arguments.preset is None) == (arguments.board is None):
        raise InputError(f"give either --preset ({', '.join(PRESETS)}) or --board NAME")
    parameters, _, preload = circuit_from(arguments)
    if arguments.board:
        part = part_of(find_platform(arguments.board))
        small = replace(parameters, lanes=_BOARD_LANES, word=_BOARD_WORD)
        parameters = size_from(arguments).override(small)
        base = Preset(arguments.board, parameters, part.easy_clock_mhz, baud=STANDARD_BAUD)
    else:
        base = PRESETS[arguments.preset]
    preset = replace(
        base, parameters=parameters, core=arguments.core, baud=arguments.baud or base.baud
    )
    if arguments.clock:
        return replace(preset, clock_mhz=arguments.clock), preload
    if arguments.preset and (preload or preset != base):
        needed_mhz = LEAST_CLOCKS_PER_BIT * preset.baud / 10**6
        eased_mhz = min(base.clock_mhz, max(_CHANGED_CLOCK * base.clock_mhz, needed_mhz))
        return replace(preset, clock_mhz=eased_mhz), preload
    return preset, preload


def describe(parameters: CoreParameters, core: str, preload: Preload | None) -> str:
    lanes, word = parameters.built_lanes, parameters.built_word
    speed = f", {lanes} × {word} bits a clock" if core == "pipelined" else ""
    model = f", starting with {len(preload.prototypes)} categories" if preload else ""
    return (
        f"{core} core, {parameters.inputs} inputs × {parameters.categories} categories, "
        f"L = {parameters.L}{speed}{model}"
    )


def frequency(text: str) -> float:
    try:
        if isfinite(mhz := float(text)) and mhz > 0:
            return mhz
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"must be a number of MHz, not {text!r}")
