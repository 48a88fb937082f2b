"""The options that say which circuit to build, export or simulate as a board."""

import argparse
from dataclasses import replace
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
    arguments: argparse.Namespace, *, small: bool = False
) -> tuple[CoreParameters, Model | None, Preload | None]:
    """A size that no option or preset gives is 128 × 256, or what the model needs.

    A `small` core for a model has no spare category, and one narrow lane.
    """
    model = load_model(arguments.model) if arguments.model else None
    # Here --categories is the core's capacity, and leaves the model's own limit alone.
    rule = rule_from(argparse.Namespace(L=arguments.L), model)
    if model is None:
        return core_from(arguments, rule, inputs=_INPUTS, categories=_CATEGORIES), None, None
    if rule.L != model.rule.L:
        raise InputError(f"the model was trained with L = {model.rule.L}, not {rule.L}")
    categories = max(1 if small else _CATEGORIES, len(model.prototypes), rule.categories or 0)
    width, classes = model.encoding.width, len(model.class_names)
    parameters = core_from(arguments, rule, inputs=width, categories=categories, classes=classes)
    if small and not arguments.preset:
        parameters = replace(parameters, lanes=arguments.lanes or 1, word=arguments.word or 32)
    preload = Preload(model.state, rule)
    preload.check_fits(parameters)
    return parameters, model, preload


def describe(parameters: CoreParameters, core: str, preload: Preload | None) -> str:
    lanes, word = parameters.built_lanes, parameters.built_word
    speed = f", {lanes} × {word} bits a clock" if core == "pipelined" else ""
    features = f", classes up to {parameters.classes}" * bool(parameters.classes)
    features += ", replacement" * parameters.replacement
    model = f", starting with {len(preload.prototypes)} categories" if preload else ""
    return (
        f"{core} core, {parameters.inputs} inputs × {parameters.categories} categories, "
        f"L = {parameters.L}{speed}{features}{model}"
    )
