"""Waveforms without the nameless intermediate values of generated Verilog."""

import shutil
from pathlib import Path

__all__ = ["keep_named_signals"]


def keep_named_signals(source: Path, destination: Path) -> None:
    """Copy a VCD file, less the signals whose names begin with `_`, as Verilator does itself."""
    kept, dropped = set[bytes](), set[bytes]()
    with source.open("rb") as lines, destination.open("wb") as copy:
        for line in lines:
            match line.split():
                case [b"$var", _, _, code, name, *_]:
                    (dropped if name.startswith(b"_") else kept).add(code)
                    if name.startswith(b"_"):
                        continue
            copy.write(line)
            if line.startswith(b"$enddefinitions"):
                break
        if dropped := dropped - kept:  # two names for one net share a code
            copy.writelines(line for line in lines if _code(line) not in dropped)
        else:
            shutil.copyfileobj(lines, copy)


def _code(line: bytes) -> bytes | None:
    """Whose value a line changes: `1!` for one bit, and `b101 !` for a vector."""
    if line[0] in b"br":
        return line.partition(b" ")[2].rstrip()
    return line[1:].rstrip() if line[0] in b"01xz" else None
