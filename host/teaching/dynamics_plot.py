"""Plots of the continuous model, each with the circuit's outputs beside it."""

from collections.abc import Sequence
from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from art1.golden.continuous import Response
from art1.sim.teaching.counterparts import Comparison, Part

__all__ = ["plot_dynamics"]

_ACROSS = 3  # so that each winner of a search has a row
_PANEL_INCHES = 5.4, 3.0
_ROLES = {
    Part.LAYER_1: "C layer",
    Part.LAYER_2: "R layer",
    Part.ORIENTING: "reset comparator",
    Part.INSTAR: "bottom-up weights",
    Part.OUTSTAR: "top-down weights",
}
_DASHES = ("-", "--", "-.", ":")  # neurons with equal inputs share one curve
_ROW = 0.085  # of the table beside a plot, in heights of the plot


def plot_dynamics(comparisons: Sequence[Comparison]) -> Figure:
    rows, (width, height) = -(-len(comparisons) // _ACROSS), _PANEL_INCHES
    figure = Figure(figsize=(_ACROSS * width, rows * height), layout="constrained")
    grid = figure.add_gridspec(rows, 2 * _ACROSS, width_ratios=[3, 2] * _ACROSS)
    for index, comparison in enumerate(comparisons):
        _draw_curves(figure.add_subplot(grid[2 * index]), comparison)
        _draw_outputs(figure.add_subplot(grid[2 * index + 1]), comparison)
    return figure


def _draw_curves(axes: Axes, comparison: Comparison) -> None:
    part, response = comparison.part, comparison.response
    times = np.linspace(0, _visible_time(response), 200)
    axes.axhline(0, color="0.6", linewidth=0.8)
    for index, curve in enumerate(response.at(times)):
        _draw_line(axes, index, times, curve)
    axes.set(xlabel="time", ylabel="weight" if part.learns else "activity", xlim=(0, times[-1]))
    axes.locator_params(nbins=5)
    axes.spines[["top", "right"]].set_visible(False)
    title = axes.set_title(f"{part.capitalize()} ({_ROLES[part]})\n", loc="left", weight="bold")
    situation = axes.annotate(
        comparison.situation, (0, 0), xycoords=title, verticalalignment="bottom"
    )
    situation.set_in_layout(False)  # it may run on above the table


def _draw_outputs(axes: Axes, comparison: Comparison) -> None:
    axes.set(xlim=(0, 1), ylim=(0, 1))
    axes.set_axis_off()
    model = [f"{value:g}" for value in comparison.rounded]
    rows = [
        ("", "model", "circuit"),
        *zip(comparison.names, model, comparison.circuit, strict=True),
    ]
    for row, (name, steady, circuit) in enumerate(rows):
        y = 0.96 - row * _ROW
        if row:
            _draw_line(axes, row - 1, [0, 0.12], [y, y])
        for x, cell, side in (
            (0.14, name, "left"),
            (0.64, steady, "center"),
            (0.92, circuit, "center"),
        ):
            axes.text(x, y, str(cell), fontsize=9, ha=side, va="center")
    if comparison.excuse:
        note = fill(f"They may differ: {comparison.excuse}.", 28)
        axes.text(0, 0.96 - len(rows) * _ROW, note, fontsize=9, color="firebrick", va="top")


def _draw_line(axes: Axes, index: int, x: ArrayLike, y: ArrayLike) -> None:
    axes.plot(x, y, color=f"C{index}", linestyle=_DASHES[index % len(_DASHES)])


def _visible_time(response: Response) -> float:
    """A little longer than the curves take to come within 1% of their steady states."""
    times = np.geomspace(response.duration * 1e-6, response.duration, 400)
    distance = np.abs(response.at(times) - response.steady[:, None]).max(axis=0)
    moving = times[distance > max(0.01 * distance.max(), 1e-9)]
    return min(1.5 * moving[-1], response.duration) if len(moving) else response.duration / 10
