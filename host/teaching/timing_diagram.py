"""A timing diagram of the textbook core's sampled signals, as SVG."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from art1.sim.teaching.probe import Sample

__all__ = ["timing_diagram"]

_WIRES = "G2", "G1", "reset"
_ROWS = "cycle", "phase", "x", "G2", "G1", "c", "y", "t", "bar", "reset", "inhibit"
_CYCLES_ACROSS = 32  # a longer pattern goes on in the next strip
_LONGEST_BITS = 10  # a wider vector is shown as its count of ones
_CYCLE, _ROW, _HIGH, _SLANT, _LEFT, _LETTER = 38, 26, 17, 3, 64, 6.7  # pixels
_STRIP = (len(_ROWS) + 2) * _ROW
_STYLE = """
text { font: 11px monospace; fill: #111; text-anchor: middle }
.name { text-anchor: end } .title { text-anchor: start; font-weight: bold; font-size: 13px }
path { fill: none; stroke: #111 } .grid { stroke: #e4e4e4 } .bus { fill: #f4f4f4 }
.quiet { fill: #fff } .reset { stroke: #c0262d; stroke-width: 2 }
.match { fill: #d6e6fa } .compare { fill: #fdf0c4 }
.search { fill: #f9d5d3 } .learn, .replace { fill: #d3efd6 }
"""


def timing_diagram(patterns: Sequence[tuple[str, Sequence[Sample]]]) -> str:
    """One strip, or several, for each title and its samples."""
    strips = [
        (f"{title}, continued" if start else title, samples[start : start + _CYCLES_ACROSS])
        for title, samples in patterns
        for start in range(0, len(samples), _CYCLES_ACROSS)
    ]
    width = _LEFT + _CYCLE * max(len(samples) for _, samples in strips) + _ROW
    height = _STRIP * len(strips)
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width} {height}")
    svg.attrib |= {"width": str(width), "height": str(height)}
    SubElement(svg, "style").text = _STYLE
    SubElement(svg, "rect", width="100%", height="100%", fill="#fff")
    for index, (title, samples) in enumerate(strips):
        strip = SubElement(svg, "g", transform=f"translate({_LEFT} {index * _STRIP})")
        _draw_strip(strip, title, samples)
    indent(svg)
    return tostring(svg, "unicode") + "\n"


def _draw_strip(strip: Element, title: str, samples: Sequence[Sample]) -> None:
    _text(strip, 0, _ROW - 4, title, "title")
    edges = (
        f"M{cycle * _CYCLE} {_ROW + 4}v{len(_ROWS) * _ROW}" for cycle in range(len(samples) + 1)
    )
    _path(strip, "".join(edges), "grid")
    for row, name in enumerate(_ROWS):
        low = (row + 2) * _ROW
        _text(strip, -8, low - 5, name, "name")
        if name == "cycle":
            for column, sample in enumerate(samples):
                _text(strip, (column + 0.5) * _CYCLE, low - 5, str(sample.cycle))
        elif name in _WIRES:
            levels = (
                f"{'L' if left else 'M'}{left} {low - _HIGH * int(level)}H{right}"
                for left, right, level in _runs(samples, name)
            )
            _path(strip, "".join(levels), name)
        else:
            for left, right, label in _runs(samples, name):
                shade = label if name == "phase" else "bus" if label else "quiet"
                _draw_value(strip, left, right, low, label, shade)


def _draw_value(strip: Element, left: int, right: int, low: int, label: str, shade: str) -> None:
    middle, high = low - _HIGH / 2, low - _HIGH
    outline = (
        f"M{left} {middle}L{left + _SLANT} {high}H{right - _SLANT}"
        f"L{right} {middle}L{right - _SLANT} {low}H{left + _SLANT}Z"
    )
    _path(strip, outline, shade)
    if label:
        text = _text(strip, (left + right) / 2, low - 5, label)
        if (scale := (right - left - _SLANT) / (len(label) * _LETTER)) < 1:
            text.set("style", f"font-size: {11 * scale:.1f}px")


def _runs(samples: Sequence[Sample], name: str) -> Iterator[tuple[int, int, str]]:
    """Where each value of a signal starts and ends, and its label: none for a vector of zeros."""
    right = 0
    for value, run in groupby(getattr(sample, name) for sample in samples):
        left, right = right, right + _CYCLE * len([*run])
        if name == "phase":
            label = value.name.lower()
        elif name in _WIRES:
            label = value
        elif name == "bar":
            label = str(value or "")
        elif "1" not in value:
            label = ""
        elif name == "y":
            label = f"category {value.index('1')}"
        else:
            label = value if len(value) <= _LONGEST_BITS else f"{value.count('1')} set"
        yield left, right, label


def _path(parent: Element, outline: str, style: str) -> None:
    SubElement(parent, "path", {"class": style, "d": outline})


def _text(parent: Element, x: float, y: float, text: str, style: str = "value") -> Element:
    element = SubElement(parent, "text", {"class": style, "x": f"{x:g}", "y": f"{y:g}"})
    element.text = text
    return element
