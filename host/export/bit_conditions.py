"""A model's encoding, bit by bit, for someone who must build it into their own design."""

from collections.abc import Iterator

from art1.host.data.cells import printable
from art1.host.data.encoding import BitEncoding, Encoding
from art1.host.data.features import Thermometer

__all__ = ["encoding_rules"]


def encoding_rules(encoding: Encoding) -> list[str]:
    """One line each, with the data's own text made printable."""
    if isinstance(encoding, BitEncoding):
        return encoding.describe()
    conditions: dict[int, list[str]] = {bit: [] for bit in range(encoding.width)}
    notes = []
    for feature, span in zip(encoding.features, encoding.spans, strict=True):
        if isinstance(feature, Thermometer):
            tests = list(_comparisons(feature))
            notes.append(f"a missing {feature.name} counts as {feature.median!r}")
        else:
            tests = [f"is {value!r}" for value in feature.values]
        for bit, test in enumerate(tests, span.start):  # constant columns share one bit
            conditions[bit].append(f"{feature.name} {test}")
    lines = [f"bit {bit}: {' and '.join(tests)}" for bit, tests in conditions.items()]
    return list(map(printable, lines + notes))


def _comparisons(feature: Thermometer) -> Iterator[str]:
    for operator in ">=", "<":
        yield from (f"{operator} {threshold!r}" for threshold in feature.thresholds.tolist())
