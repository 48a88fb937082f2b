"""The plots of a sweep: categories against vigilance, and rate against area."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from art1.host.speed.journal import Findings

__all__ = ["plot_sweep"]

_PANEL_INCHES = 6.0, 4.2


def plot_sweep(rows: Sequence[Findings]) -> Figure:
    panels = [_draw_speed] if "lanes" in rows[0] else []
    if not panels or len({row["vigilance"] for row in rows}) > 1:
        panels.append(_draw_categories)
    width, height = _PANEL_INCHES
    figure = Figure(figsize=(len(panels) * width, height), layout="constrained")
    for draw, axes in zip(panels, figure.subplots(1, len(panels), squeeze=False)[0], strict=True):
        draw(axes, rows)
        axes.set_ylim(bottom=0)
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend()
    return figure


def _draw_categories(axes: Axes, rows: Sequence[Findings]) -> None:
    for key in "categories", "singletons":
        points = sorted({(row["vigilance"], row[key]) for row in rows})
        axes.plot(*zip(*points, strict=True), marker="o", label=key)
    axes.set(xlabel="vigilance", ylabel="categories, once settled")


def _draw_speed(axes: Axes, rows: Sequence[Findings]) -> None:
    """Where nothing was routed with timing met, the bits scored per cycle stand for the area."""
    routed = [row for row in rows if row.get("meets_timing")]
    for epoch in "first", "second":
        if routed:
            points = [(row["logic_cells"], row[f"{epoch}_epoch_rate"] / 1e6) for row in routed]
        else:
            points = [(r["lanes"] * r["word"], 1 / r[f"{epoch}_epoch_clocks"]) for r in rows]
        axes.scatter(*zip(*points, strict=True), label=f"{epoch} epoch")
        for row, point in zip(routed or rows, points, strict=True):
            size = f"{row['lanes']} × {row['word']}"
            axes.annotate(size, point, xytext=(5, 3), textcoords="offset points", size="small")
    axes.margins(0.15)
    if routed:
        axes.set(xlabel="logic cells", ylabel="million patterns/s, routed and simulated")
    else:
        axes.set(xlabel="lanes × word", ylabel="patterns per cycle, simulated")
