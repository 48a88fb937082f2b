"""The data sets that speed is measured on, with their settings."""

from dataclasses import dataclass
from pathlib import Path

from art1.golden.bits import Bits
from art1.golden.parameters import Rule
from art1.host.data.reader import read_data
from art1.host.data.settings import ReadSettings

__all__ = ["FILES", "Workload", "find_workloads"]

FILES = {"mushroom": "agaricus-lepiota.data", "optdigits": "optdigits-32x32.txt"}


@dataclass(frozen=True, eq=False)
class Workload:
    patterns: Bits
    rule: Rule

    @property
    def unseen(self) -> Bits:
        """As many other patterns: these, with their bits in reverse order."""
        return self.patterns[:, ::-1]


def find_workloads(folder: Path | None) -> dict[str, Workload]:
    """`digits`, and those whose file is in `folder`."""
    workloads = {"digits": Workload(read_data("sample:digits").patterns, Rule("0.6"))}
    for name, settings, rule in [
        ("mushroom", ReadSettings(label="1"), Rule("0.7")),
        ("optdigits", ReadSettings(), Rule("0.4")),
    ]:
        if folder and (path := folder / FILES[name]).exists():
            workloads[name] = Workload(read_data(str(path), settings).patterns, rule)
    return workloads
