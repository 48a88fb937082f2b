"""A component as Verilog that every simulator starts up alike."""

import re

from amaranth.back import verilog
from amaranth.lib import wiring

__all__ = ["to_verilog"]

_TEMPORARY = re.compile(r"\\\$(\d+) ")
_TRIGGER = re.compile(r"^  reg (\\\$auto\$verilog_backend\S+) += 0;$", re.MULTILINE)
_BARE_ALWAYS = re.compile(r"^  always @\*\n(.*;)$", re.MULTILINE)


def to_verilog(component: wiring.Component, name: str) -> str:
    """Module `name` and all below it. Ports are `clk`, `rst` and paths such as `requests__valid`.

    The text names no source file, so it is the same wherever the package is installed. The names
    of intermediate values begin with `_`, which keeps them out of waveforms.
    """
    text = verilog.convert(component, name=name, emit_src=False, strip_internal_attrs=True)
    text = _TEMPORARY.sub(r"_t\1 ", text)
    return "".join(map(_run_at_time_zero, re.split(r"(?m)^(?=module )", text)))


def _run_at_time_zero(module: str) -> str:
    """Icarus leaves the outputs of an `always @*` at X until one of its inputs changes.

    Yosys gives such blocks a trigger register for that. But its initialiser is no event in
    SystemVerilog, and the blocks of a single assignment do not read it.
    """
    if not (found := _TRIGGER.search(module)):
        return module
    module = module.replace(found[0], "  reg _start;\n  initial _start = 0;")
    module = module.replace(f"{found[1]} ", "_start")
    return _BARE_ALWAYS.sub(r"  always @* begin\n    if (_start) begin end\n\1\n  end", module)
