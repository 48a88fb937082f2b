"""The HTML report: one page, with no scripts and nothing to fetch."""

import base64
import io
from dataclasses import dataclass

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image

from art1.golden.bits import Bits
from art1.host.data.encoding import BitEncoding
from art1.host.output.outcome import Outcome, counted
from art1.host.output.pictures import Pixel, pixels
from art1.host.output.summary import describe_data, describe_rule

__all__ = ["render_report"]

_COLOURS = {
    Pixel.OFF: "#ffffff",
    Pixel.ON: "#16324f",
    Pixel.EITHER: "#86a9c8",
    Pixel.PADDING: "#e4e4e0",
}
_LISTED_MEMBERS = 200
_CHART_POINTS = 600


@dataclass(frozen=True)
class _Category:
    number: int
    size: int
    members: list[str]  # the first few
    commonest: tuple[str, int] | None
    picture: str | None  # a data URL
    shared: list[str | None]


@dataclass(frozen=True)
class _Growth:
    """Categories against patterns presented, with both axes scaled to run from 0 to 1."""

    points: list[tuple[float, float]]
    epoch_ends: list[float]
    presented: int


def render_report(outcome: Outcome) -> str:
    environment = Environment(
        loader=PackageLoader("art1.host.output", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    encoding = outcome.data.encoding
    return environment.get_template("report.html.jinja").render(
        outcome=outcome,
        data=describe_data(outcome.data),
        rule=describe_rule(outcome.training.model),
        categories=_categories(outcome),
        growth=_growth(outcome),
        titles=encoding.titles,
        colours={pixel.name.lower(): colour for pixel, colour in _COLOURS.items()},
        counted=counted,
    )


def _categories(outcome: Outcome) -> list[_Category]:
    data, training, encoding = outcome.data, outcome.training, outcome.data.encoding
    sizes = training.sizes
    by_label = np.argsort(training.labels, kind="stable")
    starts = np.searchsorted(training.labels[by_label], np.arange(len(sizes)))
    categories = []
    for number in outcome.largest_first:
        prototype, size = training.model.prototypes[number], int(sizes[number])
        rows = by_label[starts[number] :][: min(size, _LISTED_MEMBERS)]
        categories.append(
            _Category(
                number,
                size,
                members=[str((data.identifiers or data.lines)[row]) for row in rows],
                commonest=outcome.agreement.commonest.get(number) if outcome.agreement else None,
                picture=_picture(prototype, encoding)
                if isinstance(encoding, BitEncoding) and not encoding.titles
                else None,
                shared=encoding.shared(prototype) if encoding.titles else [],
            )
        )
    return categories


def _picture(prototype: Bits, encoding: BitEncoding) -> str:
    image, file = Image.fromarray(pixels(prototype, encoding)), io.BytesIO()
    image.putpalette(bytes.fromhex("".join(_COLOURS[pixel][1:] for pixel in Pixel)))
    image.save(file, "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


def _growth(outcome: Outcome) -> _Growth | None:
    epochs, rows = outcome.training.epochs, len(outcome.data.patterns)
    if not epochs or not outcome.categories:
        return None
    births = np.concatenate([epoch.births + number * rows for number, epoch in enumerate(epochs)])
    total = len(epochs) * rows
    presented = np.unique(np.linspace(0, total, _CHART_POINTS).round())
    committed = outcome.categories - len(births) + np.searchsorted(births, presented)
    points = zip(
        (presented / total).tolist(), (committed / outcome.categories).tolist(), strict=True
    )
    return _Growth(list(points), [number / len(epochs) for number in range(1, len(epochs))], total)
