"""A component as one Verilog-2005 module that passes lint with no waiver.

Each signal keeps its name, after the path of its submodule. An intermediate value is written where
it is used, or else is named after the signal that it feeds.
"""
# Amaranth's type stubs leave out the fields of its netlist.
# pyright: reportAttributeAccessIssue=false

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from graphlib import TopologicalSorter
from string import Formatter
from textwrap import TextWrapper

from amaranth.hdl import Fragment, Value
from amaranth.hdl import _nir as nir
from amaranth.hdl._ir import PortDirection, build_netlist
from amaranth.lib import wiring

from art1.golden.errors import InputError
from art1.host.export.logic import Logic, Nets, Node
from art1.host.export.names import Identifiers

__all__ = ["flat_module"]

_WRAPPER = TextWrapper(100, "  ", " " * 6, break_long_words=False, break_on_hyphens=False)
_LONGEST_TERM = 150  # characters; a longer one gets a wire of its own


def flat_module(component: wiring.Component, name: str) -> str:
    """The ports are the members of the component's signature, which must not be nested."""
    fragment, members = Fragment.get(component, None), component.signature.members
    if name in members:
        raise InputError(f"{name} is the name of a port, and cannot name the module too")
    directions = {wiring.In: PortDirection.Input, wiring.Out: PortDirection.Output}
    ports = {
        port: (Value.cast(getattr(component, port)), directions[member.flow])
        for port, member in members.items()
    }
    declarations = ",\n".join(
        f"    {'input' if direction is PortDirection.Input else 'output'} wire "
        f"{_range(len(value))}{port}"
        for port, (value, direction) in ports.items()
    )
    netlist = build_netlist(fragment, ports, name=name)
    body = _Writer(netlist, Identifiers(name, "unused", *ports)).lines()
    return "\n".join([f"module {name} (\n{declarations}\n);", *map(_wrapped, body), "endmodule"])


@dataclass
class _Run:
    """Neighbouring bits of one node, or one bit several times. With no node, a constant."""

    node: Node | None
    low: int  # or the constant's value
    length: int = 1
    repeats: int = 1

    @property
    def is_whole(self) -> bool:
        return self.node is not None and self.length == self.node.width


class _Writer:
    def __init__(self, netlist: nir.Netlist, identifiers: Identifiers) -> None:
        self._netlist, self._identifiers, self._logic = netlist, identifiers, Logic(netlist)
        self._names = {node: name for name, node in self._logic.inputs.items()}
        self._terms: set[Node] = set()  # the nodes that are written where they are used
        self._name_signals()
        self._inline_single_uses()
        stems = dict(self._names)
        for node in self._logic.readers:  # a reader comes before what it reads
            reader = self._logic.readers[node]
            stems.setdefault(node, reader if isinstance(reader, str) else stems[reader])
            if node not in self._names and node not in self._terms:
                self._names[node] = identifiers.new(f"{stems[node]}_{node.role}")

    def lines(self) -> Iterator[str]:
        nodes = [node for node in self._logic.nodes if node in self._names]
        nodes.sort(key=lambda node: node.module)
        yield from map(self._declaration, nodes)
        module = None
        for node in nodes:
            if node.module != module:
                path = self._netlist.modules[module := node.module].name
                yield from ["", "// " + ".".join(path).replace("$", "_")]
            yield from self._statements(node)
        yield ""
        for port, nets in self._logic.outputs.items():
            yield f"assign {port} = {self._operand(nets, bare=True)};"
        if unread := self._unread_nets():
            yield from ["", "// Padding, carries and the like, which nothing needs."]
            yield f"wire unused = &{self._operand([*unread, 0])};"

    def _name_signals(self) -> None:
        """A node takes the name of a signal or field that it drives, from its own module if any."""
        choices: dict[Node, list[tuple[bool, bool, int, str]]] = {}
        ports = {*self._logic.inputs, *self._logic.outputs}
        for index, module in enumerate(self._netlist.modules):
            for signal, name in module.signal_names.items():
                if not re.match("[A-Za-z]", signal.name) or (not index and name in ports):
                    continue
                for path, field in self._netlist.signal_fields.get(signal, {}).items():
                    nets = self._logic.resolve(field.value)
                    node, _ = self._logic.drivers.get(nets[0] if nets else 0, (None, 0))
                    if node and node.width and nets[: node.width] == list(node.nets[: node.width]):
                        text = "_".join([*module.name[1:], signal.name, *map(str, path)])
                        rank = len(nets) != len(node.nets), index != node.module, len(text)
                        choices.setdefault(node, []).append((*rank, text))
        for node in self._logic.nodes:
            if node.storage:
                path = self._netlist.modules[node.module].name[1:]
                self._names[node] = self._identifiers.new("_".join([*path, node.role]))
            elif node in choices:
                self._names[node] = self._identifiers.new(min(choices[node])[-1])

    def _inline_single_uses(self) -> None:
        uses = Counter[Node | None]()
        for nets in self._everything_read():
            for run in self._runs(nets):
                uses[run.node] += 1 if run.is_whole else 2
        runs = {
            node: [run for nets in _operands_read(node) for run in self._runs(nets)]
            for node in self._logic.nodes
            if uses[node] == 1 and node.clock is None and node not in self._names
        }
        inner = {node: [run.node for run in runs[node] if run.node in runs] for node in runs}
        lengths: dict[Node | None, int] = {}
        for node in TopologicalSorter(inner).static_order():
            length = sum(lengths.get(run.node, 20) for run in runs[node])
            if length <= _LONGEST_TERM:
                lengths[node] = length + 5
                self._terms.add(node)

    def _everything_read(self) -> Iterator[Nets]:
        yield from self._logic.outputs.values()
        for node in self._logic.nodes:
            yield from _operands_read(node)
            if node.clock is not None:
                yield [node.clock]

    def _unread_nets(self) -> list[int]:
        read = {net for nets in self._everything_read() for net in nets}
        return [net for node in self._names for net in node.nets[: node.width] if net not in read]

    def _declaration(self, node: Node) -> str:
        name = self._names[node]
        if memory := node.storage:
            attributes = memory.attributes.items()
            hints = "".join(f"(* {key} = {json.dumps(value)} *) " for key, value in attributes)
            return f"{hints}reg {_range(memory.width)}{name}[0:{memory.depth - 1}];"
        return f"{'wire' if node.clock is None else 'reg'} {_range(node.width)}{name};"

    def _statements(self, node: Node) -> Iterator[str]:
        name = self._names[node]
        if memory := node.storage:
            yield "initial begin"
            for index, row in enumerate(memory.init):
                yield f"  {name}[{index}] = {_literal(row, memory.width)};"
            yield "end"
        elif node.init is not None:
            yield f"initial {name} = {_literal(node.init, node.width)};"
        if node.clock is not None:
            always, text = f"always @(posedge {self._operand([node.clock])})", self._text(node)
            if "\n" in text:
                yield from [f"{always} begin", *(f"  {line}" for line in text.splitlines()), "end"]
            else:
                yield f"{always} {text}"
        elif node.template:
            yield f"assign {name} = {self._text(node)};"

    def _text(self, node: Node) -> str:
        operands = node.built_operands()
        bare = node.role == "register"
        texts = [""] * len(operands)
        for index in _indices_read(node):
            texts[index] = self._operand(operands[index], bare)
        memory = node.memory and self._names[node.memory]
        return node.template.format(*texts, self=self._names.get(node), memory=memory)

    def _operand(self, nets: Nets, bare: bool = False) -> str:
        """With `bare`, it need not be in parentheses."""
        runs = self._runs(nets)
        if len(runs) > 1:
            return "{" + ", ".join(self._run_text(run, bare=True) for run in reversed(runs)) + "}"
        return self._run_text(runs[0], bare)

    def _run_text(self, run: _Run, bare: bool) -> str:
        if run.node is None:
            return _literal(run.low, run.length)
        if run.node in self._terms:
            text = self._text(run.node) if bare else f"({self._text(run.node)})"
        elif run.is_whole:
            text = self._names[run.node]
        else:
            high = f"{run.low + run.length - 1}:" * (run.length > 1)
            text = f"{self._names[run.node]}[{high}{run.low}]"
        return text if run.repeats == 1 else f"{{{run.repeats}{{{text}}}}}"

    def _runs(self, nets: Nets) -> list[_Run]:
        runs: list[_Run] = []
        for net in nets:
            node, bit = self._logic.drivers.get(net, (None, net))
            last = runs[-1] if runs and runs[-1].node is node else None
            if last and node is None:
                last.low |= bit << last.length
                last.length += 1
            elif last and last.repeats == 1 and bit == last.low + last.length:
                last.length += 1
            elif last and last.length == 1 and bit == last.low:
                last.repeats += 1
            else:
                runs.append(_Run(node, bit))
        return runs


def _indices_read(node: Node) -> list[int]:
    fields = (field for _, field, _, _ in Formatter().parse(node.template))
    return [int(field) for field in fields if field and field.isdigit()]


def _operands_read(node: Node) -> list[Nets]:
    """Once for each time that the template has it."""
    operands = node.built_operands()
    return [operands[index] for index in _indices_read(node)]


def _range(width: int) -> str:
    return f"[{width - 1}:0] " * (width > 1)


def _literal(value: int, width: int) -> str:
    value %= 1 << width
    return f"{width}'d{value}" if width <= 16 else f"{width}'h{value:x}"


def _wrapped(line: str) -> str:
    return _WRAPPER.fill(line) if len(line) > 98 else f"  {line}".rstrip()
