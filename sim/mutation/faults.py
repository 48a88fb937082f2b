"""The faults that can be planted in a netlist, under names that outlive unrelated edits.

A name holds no line number and none of Yosys's numbering. It ends in a digest of the cell, of the
logic between it and the named signals that drive it, and of the named signals that it drives. So
an edit there gives the fault a new name, and its review lapses.
"""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

__all__ = ["Fault", "choose_faults"]

_Json = Mapping[str, Any]
_Bit = int | str  # Yosys's number of a net, or "0" or "1"

_EFFECTS = {
    "inv": "inverted",
    "const0": "stuck at 0",
    "const1": "stuck at 1",
    "cnot0": "inverted while bit {} is 0",
    "cnot1": "inverted while bit {} is 1",
}


@dataclass(frozen=True)
class Fault:
    name: str
    source: str  # files and lines, where Yosys knows them
    options: str  # of Yosys's `mutate`


def choose_faults(module: _Json, count: int, seed: int) -> list[Fault]:
    """At most one fault for each cell of a flat module in Yosys's JSON, sparing RAMs and clocks.

    The order is that of a seeded hash, so an edit leaves the choice elsewhere as it was. Signals
    take turns, or the many copies of a lane would crowd out the control logic.
    """
    netlist, turns = _Netlist(module), Counter[str]()
    cells = {
        netlist.identity(name): name
        for name, cell in module["cells"].items()
        if cell["type"] != "$mem_v2"
    }
    places: dict[str, int] = {}
    for identity in sorted(cells, key=lambda identity: _digest(seed, identity)):
        signal = re.sub(r"\d+", "", min(netlist.targets(cells[identity]), default=""))
        places[cells[identity]] = turns[signal]
        turns[signal] += 1
    return [
        min(netlist.faults(cell), key=lambda fault: _digest(seed, fault.name))
        for cell in sorted(places, key=places.__getitem__)[:count]
    ]


class _Netlist:
    def __init__(self, module: _Json) -> None:
        self._cells: _Json = module["cells"]
        self._names = _name_bits(module["netnames"])
        self._drivers: dict[_Bit, tuple[str, int]] = {}
        self._readers: dict[_Bit, set[str]] = defaultdict(set)
        for cell in self._cells:
            for index, bit in enumerate(self._bits(cell, "output")):
                self._drivers[bit] = cell, index
            for bit in self._bits(cell, "input"):
                self._readers[bit].add(cell)
        self._logic, self.targets = cache(self._find_logic), cache(self._find_targets)

    def identity(self, cell: str) -> str:
        outputs = [self._names.get(bit) for bit in self._bits(cell, "output")]
        return _digest(self._logic(cell), outputs, sorted(self.targets(cell)))

    def faults(self, cell: str) -> Iterator[Fault]:
        kind, source = self._cells[cell]["type"], self._cells[cell]["attributes"].get("src", "")
        target, digest = min(self.targets(cell), default="nothing"), self.identity(cell)[:6]
        for port, bits in self._cells[cell]["connections"].items():
            for index, bit in enumerate(bits if port != "CLK" else []):
                net = " ({}[{}])".format(*self._names[bit]) if bit in self._names else ""
                other = (index + 1) % len(bits)
                for mode, effect in _EFFECTS.items():
                    conditional = mode.startswith("cnot")
                    if mode == f"const{bit}" or (conditional and other == index):
                        continue
                    yield Fault(
                        f"{target}: {kind}.{port}[{index}]{net} {effect.format(other)} #{digest}",
                        source.replace("|", ", "),
                        f"-mode {mode} -cell {cell} -port {port} -portbit {index}"
                        + f" -ctrlbit {other}" * conditional,
                    )

    def _bits(self, cell: str, direction: str) -> list[_Bit]:
        directions, connections = (self._cells[cell][k] for k in ("port_directions", "connections"))
        ports = sorted(port for port in connections if directions[port] == direction)
        return [bit for port in ports for bit in connections[port]]

    def _stores(self, cell: str) -> bool:
        """A walk that stops at these cells cannot go round in a loop."""
        return not {"CLK", "RD_CLK"}.isdisjoint(self._cells[cell]["connections"])

    def _find_logic(self, cell: str) -> str:
        def origin(bit: _Bit) -> object:
            if bit in self._names or bit not in self._drivers:
                return self._names.get(bit, bit if isinstance(bit, str) else None)
            driver, index = self._drivers[bit]
            return index, self._stores(driver) or self._logic(driver)

        kind, parameters = self._cells[cell]["type"], self._cells[cell]["parameters"]
        return _digest(kind, parameters, [*map(origin, self._bits(cell, "input"))])

    def _find_targets(self, cell: str) -> frozenset[str]:
        """The first named signals and RAMs that the cell's outputs reach."""
        found: set[str] = set()
        for bit in self._bits(cell, "output"):
            if bit in self._names:
                found.add(self._names[bit][0])
                continue
            for reader in self._readers[bit]:
                if self._cells[reader]["type"] == "$mem_v2":
                    found.add(_plain(reader))
                elif self._stores(reader):
                    outputs = filter(None, map(self._names.get, self._bits(reader, "output")))
                    found.update(name for name, _ in outputs)
                else:
                    found |= self.targets(reader)
        return frozenset(found)


def _name_bits(nets: _Json) -> dict[_Bit, tuple[str, int]]:
    """Of the names of a net, the deepest in the hierarchy tells most about it."""
    public = [name for name, net in nets.items() if not net["hide_name"] and ".$" not in name]
    public.sort(key=lambda name: (name == "rst", name.count("."), "$" not in name, _plain(name)))
    return {
        bit: (_plain(name), index)
        for name in public
        for index, bit in enumerate(nets[name]["bits"])
        if isinstance(bit, int)
    }


def _plain(name: str) -> str:
    """Without the number by which Amaranth tells equal names apart."""
    return re.sub(r"\$\d+", "", name)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()
