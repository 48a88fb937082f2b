"""Moving flip-flops into the ECP5's block RAMs, which Yosys does not do.

A block RAM takes 5.8 ns to answer, or 1 ns from its own output register. By Lattice's model of the
cell, that register follows its port's clock, OCE and RST, whatever the port's CE.
"""

from collections import defaultdict
from typing import Any

__all__ = ["absorb_output_registers"]

Cell = dict[str, Any]  # as in Yosys's JSON
Net = int | str  # a string is a constant

_PORTS = "AB"
_PLAIN = {"CEMUX": "1", "CLKMUX": "CLK", "LSRMUX": "LSR", "REGSET": "RESET", "LSRMODE": "LSR"}


def absorb_output_registers(module: dict[str, Any]) -> None:
    """For each RAM whose outputs all lead only to flip-flops that its register can stand for."""
    cells: dict[str, Cell] = module["cells"]
    readers: dict[Net, list[str | None]] = defaultdict(list)  # None is the outside
    for port in module["ports"].values():
        for net in port["bits"]:
            readers[net].append(None)
    for name, cell in cells.items():
        for pin, nets in cell["connections"].items():
            if cell["port_directions"][pin] != "output":
                for net in nets:
                    readers[net].append(name)

    for ram in [cell for cell in cells.values() if cell["type"] == "DP16KD"]:
        pins = ram["connections"]
        fed = {pin: readers[pins[pin][0]] for pin in pins if pin.startswith("DO") and pins[pin]}
        followers = {pin: name for pin, names in fed.items() for name in names if name in cells}
        if len(followers) == sum(map(len, fed.values())) and all(
            _can_stand_for(ram, pin, cells[name]) for pin, name in followers.items()
        ):
            for pin, name in followers.items():
                pins[pin] = cells.pop(name)["connections"]["Q"]
            for port in _PORTS:
                ram["parameters"][f"REGMODE_{port}"], pins[f"OCE{port}"] = "OUTREG", ["1"]


def _can_stand_for(ram: Cell, pin: str, cell: Cell) -> bool:
    pins, settings = ram["connections"], ram["parameters"]
    # At 36 bits, port B reads through the outputs of both.
    port = "B" if int(settings["DATA_WIDTH_B"], 2) == 36 else pin.removeprefix("DO")[0]
    return (
        cell["type"] == "TRELLIS_FF"
        and all(
            cell["parameters"].get(name, plain).strip() == plain for name, plain in _PLAIN.items()
        )
        and cell["connections"]["DI"] == pins[pin]
        and cell["connections"]["CLK"] == pins[f"CLK{port}"]
        and cell["connections"]["LSR"] == pins["RSTA"] == pins["RSTB"] == ["0"]
        and settings[f"CLK{port}MUX"] == f"CLK{port}"
        and settings[f"REGMODE_{port}"] == "NOREG"
    )
