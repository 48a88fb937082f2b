"""The HTML report: one page, with no scripts and nothing to fetch."""

import base64
import io
from dataclasses import dataclass

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from numpy.typing import NDArray
from PIL import Image, ImageColor

from art1.golden.bits import Bits
from art1.host.data.encoding import BitEncoding, Encoding
from art1.host.output.confusion import Confusion, confusion
from art1.host.output.members import Members
from art1.host.output.outcome import Outcome, counted
from art1.host.output.pictures import Pixel, pixels, shades
from art1.host.output.summary import describe_data, describe_rule

__all__ = ["render_report"]

_COLOURS = {
    Pixel.OFF: "#ffffff",
    Pixel.ON: "#16324f",
    Pixel.EITHER: "#86a9c8",
    Pixel.PADDING: "#e4e4e0",
}
_SHADES = 15  # with the padding, a pixel of an average takes four bits
_RGB = np.array([ImageColor.getrgb(_COLOURS[pixel]) for pixel in Pixel], np.uint8)
_PIXEL_PALETTE = _RGB.tobytes()
_RAMP = np.linspace(_RGB[Pixel.OFF], _RGB[Pixel.ON], _SHADES).astype(np.uint8)
_SHADE_PALETTE = _RAMP.tobytes() + _RGB[Pixel.PADDING].tobytes()
_LISTED_MEMBERS = 200
_CHART_POINTS = 600


@dataclass(frozen=True)
class _Category:
    number: int
    size: int
    members: list[str]  # the first few
    representative: str | None
    class_: str | None
    commonest: tuple[str, int] | None
    # The prototype, then the average and the representative if there are members. Each is a
    # picture's data URL, or a value for each column.
    views: list[str] | list[list[str | None]]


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
        confusion=_confusion(outcome),
        growth=_growth(outcome),
        titles=encoding.titles,
        colours={pixel.name.lower(): colour for pixel, colour in _COLOURS.items()},
        counted=counted,
    )


def _categories(outcome: Outcome) -> list[_Category]:
    data, model = outcome.data, outcome.training.model
    row_names, classes = data.identifiers or data.lines, model.category_classes
    commonest = outcome.agreement.commonest if outcome.agreement else {}
    categories = []
    for number in outcome.largest_first:
        members = outcome.members[number]
        chosen = members.representative
        categories.append(
            _Category(
                number,
                len(members.rows),
                [str(row_names[row]) for row in members.rows[:_LISTED_MEMBERS]],
                None if chosen is None else str(row_names[chosen]),
                classes[number],
                commonest.get(number),
                _views(model.prototypes[number], members, data.encoding),
            )
        )
    return categories


def _views(
    prototype: Bits, members: Members, encoding: Encoding
) -> list[str] | list[list[str | None]]:
    chosen = members.representative
    if not isinstance(encoding, BitEncoding) or encoding.titles:
        others = [] if chosen is None else [members.average > 1 / 2, members.patterns[chosen]]
        return [encoding.shared(bits) for bits in [prototype, *others]]
    pictures = [_data_url(pixels(prototype, encoding), _PIXEL_PALETTE)]
    if chosen is not None:
        pictures.append(_data_url(shades(members.average, encoding, _SHADES), _SHADE_PALETTE))
        pictures.append(_data_url(pixels(members.patterns[chosen], encoding), _PIXEL_PALETTE))
    return pictures


def _data_url(picture: NDArray[np.uint8], palette: bytes) -> str:
    image, file = Image.fromarray(picture), io.BytesIO()
    image.putpalette(palette)
    image.save(file, "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


def _confusion(outcome: Outcome) -> Confusion | None:
    taught = outcome.plan.schedule.classes
    if outcome.predicted is None or taught is None:
        return None
    names = np.array([*outcome.training.model.class_names, None], object)
    return confusion(names[taught].tolist(), outcome.predicted)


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
