"""Bugs to plant, so that each proof is seen to fail."""

from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Self

from art1.sim.formal.spec import Spec

__all__ = ["Bug"]

_ONE_LESS = """
(* techmap_celltype = "$sub" *) module one_less(A, B, Y);
    parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1;
    input [A_WIDTH-1:0] A; input [B_WIDTH-1:0] B; output [Y_WIDTH-1:0] Y;
    assign Y = A + ~B;
endmodule
"""


@dataclass(frozen=True)
class Bug:
    """A fault, and the claim that must then fail. One that finds no place to go is an error."""

    name: str
    claim: str
    cells: str = ""  # a Yosys selection,
    change: str = ""  # and the command that spoils it
    stuck: tuple[str, int] | None = None  # the path of one of the device's inputs, and its level

    @classmethod
    def swap(cls, name: str, claim: str, file: str, right: str, wrong: str) -> Self:
        """Every cell of Yosys's type `right` that comes from `file` becomes one of `wrong`."""
        return cls(name, claim, f"a:src=*{file}:* t:${right} %i", f"chtype -set ${wrong}")

    @classmethod
    def or_equal(cls, name: str, claim: str, file: str) -> Self:
        """`below` becomes ≤, in every module that has a cell from `file`."""
        cells = f"a:src=*{file}:* t:* %i %m a:src=*compare.py:* t:$sub %i %i"
        return cls(name, claim, cells, "techmap -map one_less.v")

    def plant(self, spec: Spec, folder: Path) -> list[str]:
        """Leaves `spec` only this bug's claim. Gives what Yosys has to do before it flattens."""
        spec.claims, spec.covers = {self.claim: spec.claims[self.claim]}, {}
        if self.stuck:
            port, level = self.stuck
            spec.m.d.comb += attrgetter(port)(spec.device).eq(level)  # the last assignment wins
            return []
        (folder / "one_less.v").write_text(_ONE_LESS)
        return [f"select -assert-any {self.cells}", f"{self.change} {self.cells}"]
