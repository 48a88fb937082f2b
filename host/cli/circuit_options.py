"""The options that say which circuit to build, export or simulate as a board."""

import argparse
from pathlib import Path

from art1.golden.errors import InputError
from art1.host.cli.options import add_core_options, core_from, rule_from
from art1.host.model import Model, load_model
from art1.rtl.parameters import CoreParameters, Preload

__all__ = ["add_circuit_options", "circuit_from", "describe"]

_INPUTS, _CATEGORIES = 128, 256


def add_circuit_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", metavar="M", type=Path, help="start with this model's prototypes and rule")
    add("--core", choices=["pipelined", "textbook"], default="pipelined", help="default pipelined")
    add_core_options(parser)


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


def describe(parameters: CoreParameters, core: str, preload: Preload | None) -> str:
    lanes, word = parameters.built_lanes, parameters.built_word
    speed = f", {lanes} × {word} bits a clock" if core == "pipelined" else ""
    model = f", starting with {len(preload.prototypes)} categories" if preload else ""
    return (
        f"{core} core, {parameters.inputs} inputs × {parameters.categories} categories, "
        f"L = {parameters.L}{speed}{model}"
    )
