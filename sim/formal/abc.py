"""ABC's model checkers, which come linked into YoWASP's Yosys."""

from collections.abc import Sequence
from pathlib import Path

from art1.boards.yowasp import run_tool

__all__ = ["run_abc"]

# Yosys's `abc` pass runs any script, but only if it has gates to hand over and gets some back.
_ONE_GATE = "module gate(input a, b, output y); assign y = a & b; endmodule"
_HAND_OVER = "design -reset; read_verilog gate.v; simplemap; abc -script script.abc"


def run_abc(folder: Path, commands: str, before: Sequence[str] = ()) -> None:
    """Run the Yosys commands `before`, then ABC's `commands`. Both name files in `folder`.

    Take verdicts from `write_status`. What ABC prints goes to `abc.log`, but not in order.
    """
    (folder / "gate.v").write_text(_ONE_GATE)
    (folder / "script.abc").write_text(
        f"set abcout abc.log; write_blif gate.blif\n{commands}\nread_blif gate.blif\n"
    )
    run_tool("yosys", "-qqp", "; ".join([*before, _HAND_OVER]), directory=folder)
