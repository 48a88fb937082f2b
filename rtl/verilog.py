"""A component as Verilog that every simulator starts up alike."""

import re

from amaranth.back import verilog
from amaranth.lib import wiring

__all__ = ["to_verilog"]

# Yosys puts this register into each `always @*`, so that its initialiser runs them at time 0. In
# SystemVerilog an initialiser is no event, and Icarus would leave their outputs at X.
_TIME_ZERO_TRIGGER = re.compile(r"^( *)reg (\\\$auto\$verilog_backend\S+) += 0;$", re.MULTILINE)


def to_verilog(component: wiring.Component, name: str) -> str:
    """Module `name` and all below it. Ports are `clk`, `rst` and paths such as `requests__valid`.

    The text names no source file, so it is the same wherever the package is installed.
    """
    text = verilog.convert(component, name=name, emit_src=False, strip_internal_attrs=True)
    return _TIME_ZERO_TRIGGER.sub(r"\1reg \2 ;\n\1initial \2 = 0;", text)
