"""How many cells an exported module takes, by synthesis alone."""

import json
import re
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from art1.boards.synthesis import NAME, synthesis_overrides
from art1.boards.yowasp import run_tool

__all__ = ["FAMILIES", "count_cells", "synthesis_script"]

FAMILIES = {"ice40": "iCE40", "ecp5": "ECP5"}
_FLIP_FLOP = re.compile("SB_DFF.*|TRELLIS_FF")


def synthesis_script(family: str, module: str) -> list[str]:
    """The Yosys commands that `art1 build` uses, for Verilog that has been read."""
    overrides = synthesis_overrides(family)
    script = f"proc; {overrides['script_after_read']}; synth_{family} {overrides['synth_opts']}"
    return f"{script} -top {NAME}".replace(f"-top {NAME}", f"-top {module}").split("; ")


def count_cells(family: str, module: str, verilog: str) -> dict[str, int]:
    """By the vendor's names, except that all kinds of flip-flop are counted together."""
    script = ["read_verilog design.v", *synthesis_script(family, module)]
    with TemporaryDirectory(prefix="art1-") as scratch:
        folder = Path(scratch)
        (folder / "design.v").write_text(verilog, "utf-8")
        commands = "; ".join([*script, "tee -q -o cells.json stat -json"])
        run_tool("yosys", "-q", "-p", commands, directory=folder)
        found = json.loads((folder / "cells.json").read_text())["design"]["num_cells_by_type"]
    cells = Counter[str]()
    for kind, count in found.items():
        cells["flip-flops" if _FLIP_FLOP.fullmatch(kind) else kind] += count
    return dict(cells.most_common())
