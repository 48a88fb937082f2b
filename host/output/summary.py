"""What a person reads in the terminal."""

import sys
from fractions import Fraction

from art1.host.data.cells import printable
from art1.host.data.reader import Dataset
from art1.host.model import Job, Model
from art1.host.output.outcome import Outcome, counted
from art1.host.output.pictures import draw_prototypes

__all__ = ["describe_class", "describe_data", "describe_rule", "summarise", "warn"]

_SHOWN_PROTOTYPES = 5
_SHOWN_EPOCHS = 12
_SHOWN_COLUMNS = 100
_LONGEST_CLASS = 20


def warn(data: Dataset) -> None:
    for warning in data.warnings:
        print(f"art1: warning: {warning}", file=sys.stderr)


def describe_data(data: Dataset) -> str:
    patterns, bits = data.patterns.shape
    return f"{printable(data.name)}: {counted(patterns, 'pattern')} of {counted(bits, 'bit')}"


def describe_rule(model: Model) -> str:
    rule = model.rule
    parts = [f"vigilance {_as_typed(rule.vigilance)}", f"L {_as_typed(rule.L)}"]
    parts.append(f"uncommitted {rule.uncommitted}")
    if rule.categories:
        parts.append(f"at most {counted(rule.categories, 'category', 'categories')}")
    return ", ".join(parts + ["no refine"] * (not model.refine) + ["replace"] * rule.replace)


def describe_class(name: str) -> str:
    return f"class '{printable(name)[:_LONGEST_CLASS]}'"


def summarise(outcome: Outcome) -> str:
    data, model = outcome.data, outcome.training.model
    lines = [
        describe_data(data),
        *(f"  {line}" for line in _abridged(data.encoding.describe()) + data.left_out),
    ]
    lines += [f"Rule: {describe_rule(model)}", f"Ran on {outcome.ran_on}"]
    if outcome.training.epochs:
        lines += ["", *_aligned(outcome.epoch_table)]
    if captions := _captions(outcome):
        pictures = draw_prototypes(model, captions, outcome.members)
        lines += ["", "The largest categories:", *pictures]
    lines += ["", outcome.headline]
    if outcome.agreement and model.job is Job.CLUSTER:
        lines.append(f"Against the label: {outcome.agreement}")
    return "\n".join([*lines, *outcome.notes, *outcome.advice, *filter(None, [outcome.verdict])])


def _as_typed(number: Fraction) -> str:
    decimal = f"{float(number):.15g}"
    return decimal if Fraction(decimal) == number else str(number)


def _abridged(columns: list[str]) -> list[str]:
    if len(columns) <= _SHOWN_COLUMNS:
        return columns
    rest = counted(len(columns) - _SHOWN_COLUMNS, "more column")
    return [*columns[:_SHOWN_COLUMNS], f"and {rest}: --report and --json have them all"]


def _aligned(table: list[list[str]]) -> list[str]:
    if len(table) > _SHOWN_EPOCHS + 1:
        table = [*table[: _SHOWN_EPOCHS - 1], ["..."] * len(table[0]), table[-1]]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return ["  ".join(map(str.rjust, row, widths, strict=True)) for row in table]


def _captions(outcome: Outcome) -> dict[int, list[str]]:
    captions, sizes = {}, outcome.training.sizes
    classes = outcome.training.model.category_classes
    for category in outcome.largest_first[:_SHOWN_PROTOTYPES]:
        if size := int(sizes[category]):
            captions[category] = [f"category {category}", counted(size, "member")]
            if (name := classes[category]) is not None:
                captions[category].append(describe_class(name))
            elif outcome.agreement:
                name, rows = outcome.agreement.commonest[category]
                captions[category].append(f"{rows / size:.0%} '{printable(name)[:_LONGEST_CLASS]}'")
    return captions
