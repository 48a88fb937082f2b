"""The data sets that speed is measured on, with their settings."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from art1.golden.bits import Bits
from art1.golden.operations import Nearest, Present, Presentation
from art1.golden.parameters import Rule, Uncommitted
from art1.host.data.reader import read_data
from art1.host.data.settings import ReadSettings
from art1.rtl.parameters import CoreParameters

__all__ = ["FILES", "Workload", "find_workloads"]

FILES = {"mushroom": "agaricus-lepiota.data", "optdigits": "optdigits-32x32.txt"}
_DRIFTS = 4  # passes over the digits, each with the bits rotated one place further


@dataclass(frozen=True, eq=False)
class Workload:
    """Runs that follow one another on one network, each under the name of its task."""

    rule: Rule
    runs: dict[str, Presentation]

    @property
    def patterns(self) -> Bits:
        return next(iter(self.runs.values())).patterns

    def suits(self, core: CoreParameters) -> bool:
        """Whether the core is made for this width, and has the features."""
        teaches = any(
            isinstance(run, Present) and run.classes is not None for run in self.runs.values()
        )
        return (
            core.inputs / 2 < self.patterns.shape[1] <= core.inputs
            and (core.classes > 0 or not teaches)
            and (core.replacement or not self.rule.replace)
        )


def find_workloads(folder: Path | None) -> dict[str, Workload]:
    """Three made from the digits, and those whose file is in `folder`."""
    digits = read_data("sample:digits")
    patterns, classes = digits.patterns, np.array(digits.classes, np.intp)
    drifting = np.concatenate([np.roll(patterns, shift, axis=1) for shift in range(_DRIFTS)])
    workloads = {
        "digits": _clustering(patterns, Rule("0.6")),
        "labelled digits": Workload(
            Rule("0.71", uncommitted=Uncommitted.LAST),  # as `fit --classify` chooses
            {"teaching": Present(patterns, classes=classes), "classifying": Nearest(patterns)},
        ),
        "drifting digits": Workload(
            Rule("0.6", categories=256, replace=True), {"replacing": Present(drifting)}
        ),
    }
    for name, settings, rule in [
        ("mushroom", ReadSettings(label="1"), Rule("0.7")),
        ("optdigits", ReadSettings(), Rule("0.4")),
    ]:
        if folder and (path := folder / FILES[name]).exists():
            workloads[name] = _clustering(read_data(str(path), settings).patterns, rule)
    return workloads


def _clustering(patterns: Bits, rule: Rule) -> Workload:
    unseen = Present(patterns[:, ::-1], commit=False, refine=False)
    learning = Present(patterns)
    return Workload(
        rule, {"first epoch": learning, "second epoch": learning, "predicting unseen": unseen}
    )
