"""A circuit as Verilog expressions and statements whose operands all have exact widths.

It starts from Amaranth's netlist, which is flat and has already extended every operand. Yosys
writes the same circuit with implicit widths and a wire for each operator, which lint objects to.
"""
# Amaranth's type stubs leave out the fields of its netlist.
# pyright: reportAttributeAccessIssue=false

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise, product
from typing import cast

from amaranth.hdl import _nir as nir

__all__ = ["Logic", "Nets", "Node"]

Nets = Sequence[int]
"""Least significant first. Nets 0 and 1 are those constants."""

_LOW_BITS_SUFFICE = {"~", "&", "|", "^", "+", "-", "*", "m"}  # for the low bits of the result
_UNARY = {"b": "|", "r|": "|", "r&": "&", "r^": "^"}
_ROLES = {"+": "sum", "-": "difference", "*": "product"}


@dataclass(eq=False)
class Node:
    """A wire, a register or a memory.

    `template` is an expression, or with a `clock` a statement. In it `{0}` stands for an operand,
    `{self}` for the node, and `{memory}` for the memory that it reads.
    """

    nets: Nets
    template: str
    operands: Sequence[Nets]
    module: int
    role: str = "term"  # names it if the design does not
    whole_operands: int | None = None  # any after these shrink with the node; None if it cannot
    clock: int | None = None
    init: int | None = None
    memory: Node | None = None
    storage: nir.Memory | None = None  # if it is a memory
    width: int = field(default=0, init=False)  # how many of its nets are built

    def built_operands(self) -> list[Nets]:
        whole = len(self.operands) if self.whole_operands is None else self.whole_operands
        return [*self.operands[:whole], *(nets[: self.width] for nets in self.operands[whole:])]


class Logic:
    """The nodes that the outputs of `netlist` depend on."""

    def __init__(self, netlist: nir.Netlist) -> None:
        self._cells = netlist.cells
        self._memories = {
            index: self._memory(index, cell)
            for index, cell in enumerate(self._cells)
            if isinstance(cell, nir.Memory)
        }
        self._aliases: dict[int, int] = {}
        self.inputs = {
            name: Node(range(start, start + width), "", [], 0)
            for name, (start, width) in netlist.top.ports_i.items()
        }
        nodes = [*self.inputs.values(), *self._memories.values()]
        for index, cell in enumerate(self._cells):
            for node in self._nodes(index, cell):
                if node.template == "{0}":
                    self._aliases.update(zip(node.nets, node.operands[0], strict=True))
                else:
                    nodes.append(node)
        for node in nodes:
            node.operands = [self.resolve(nets) for nets in node.operands]
        self.drivers = {net: (node, bit) for node in nodes for bit, net in enumerate(node.nets)}
        self.outputs = {name: self.resolve(nets) for name, nets in netlist.top.ports_o.items()}
        self.readers: dict[Node, Node | str] = {}
        """For each node that is built, a node or an output that reads it."""
        self._build_what_is_read()
        self.nodes = [node for node in nodes[len(self.inputs) :] if node in self.readers]

    def resolve(self, nets: Nets) -> list[int]:
        """The same values, from the nodes that drive them."""
        resolved = []
        for net in nets:
            while net in self._aliases:
                net = self._aliases[net]
            resolved.append(int(net))
        return resolved

    def _build_what_is_read(self) -> None:
        for node in self.inputs.values():
            node.width = len(node.nets)
        pending: list[tuple[Nets, Node | str]] = [(n, name) for name, n in self.outputs.items()]

        def build(node: Node, width: int, reader: Node | str) -> None:
            if node not in self.readers or width > node.width:
                self.readers.setdefault(node, reader)
                node.width = len(node.nets) if node.whole_operands is None else width
                pending.extend((nets, node) for nets in node.built_operands())
                if node.memory:
                    build(node.memory, 0, node)

        while pending:
            nets, reader = pending.pop()
            for node, bit in (self.drivers[net] for net in reversed(nets) if net > 1):
                build(node, bit + 1, reader)

    def _nodes(self, index: int, cell: nir.Cell) -> Iterator[Node]:
        nets, module = sorted(cell.output_nets(index)), cell.module_idx
        if not nets or isinstance(cell, nir.Top):
            return
        match cell:
            case nir.Operator():
                yield _operator(nets, cell)
            case nir.Part():
                yield _part(nets, cell)
            case nir.Matches():
                yield _matches(nets, cell)
            case nir.PriorityMatch():
                yield from self._first_matches(nets, cell)
            case nir.AssignmentList():
                yield from _assignments(nets, cell)
            case nir.FlipFlop(arst=0, clk_edge="pos"):
                statement, clock, init = "{self} <= {0};", cell.clk, cell.init
                yield Node(nets, statement, [cell.data], module, "register", 0, clock, init)
            case nir.AsyncReadPort():
                memory = self._memories[cell.memory]
                yield Node(nets, "{memory}[{0}]", [cell.addr or [0]], module, "row", memory=memory)
            case nir.SyncReadPort(clk_edge="pos"):
                yield self._read_port(nets, cell)
            case _:
                raise NotImplementedError(f"{cell!r} has no form in exported Verilog")

    def _first_matches(self, nets: Nets, cell: nir.PriorityMatch) -> Iterator[Node]:
        """A case is taken if it matches and no earlier one does."""
        for index, (net, case) in enumerate(zip(nets, cell.inputs, strict=True)):
            rivals = [[other] for other in cell.inputs[:index] if self._may_both_match(other, case)]
            needed = [[term] for term in (cell.en, case) if term != 1]
            terms = [f"{{{i}}}" for i in range(len(needed))]
            terms += [f"~{{{i}}}" for i in range(len(needed), len(needed) + len(rivals))]
            template, operands = " & ".join(terms) or "{0}", needed + rivals or [[1]]
            yield Node([net], template, operands, cell.module_idx, "condition")

    def _may_both_match(self, one: nir.Net, other: nir.Net) -> bool:
        """The cases of one switch all test the same value, except that a default is constant."""
        if one.is_const or other.is_const:
            return True
        first, second = (cast(nir.Matches, self._cells[case.cell]) for case in (one, other))
        return any(
            all(a == b or "-" in (a, b) for a, b in zip(*patterns, strict=True))
            for patterns in product(first.patterns, second.patterns)
        )

    def _memory(self, index: int, cell: nir.Memory) -> Node:
        node = Node([], "", [], cell.module_idx, cell.name, storage=cell)
        for port in self._cells:
            if isinstance(port, nir.SyncWritePort) and port.memory == index:
                node.clock = port.clk
                _add_write(node, port, "{self}[{address}]")
        return node

    def _read_port(self, nets: Nets, cell: nir.SyncReadPort) -> Node:
        read = ("" if cell.en == 1 else "if ({1}) ") + "{self} <= {memory}[{0}];"
        node = Node(nets, read, [cell.addr or [0], [cell.en]], cell.module_idx, "row")
        node.clock, node.memory = cell.clk, self._memories[cell.memory]
        for port in cell.transparent_for:
            _add_write(node, self._cells[port], "{self}", " && {1} && {0} == {address}")
        return node


def _add_write(node: Node, port: nir.SyncWritePort, target: str, condition: str = "") -> None:
    """One statement for each run of bits that share an enable."""
    low = 0
    for enable, run in groupby(port.en):
        high, first = low + len(list(run)), len(node.operands)
        node.operands = [*node.operands, [enable], port.addr or [0], port.data[low:high]]
        bits = "" if high - low == len(port.en) else f"[{high - 1}:{low}]"
        statement = f"if ({{{first}}}{condition}) {target}{bits} <= {{{first + 2}}};"
        node.template += "\n" * bool(node.template)
        node.template += statement.replace("{address}", f"{{{first + 1}}}")
        low = high


def _operator(nets: Nets, cell: nir.Operator) -> Node:
    operator, operands, module = cell.operator, cell.inputs, cell.module_idx
    if (known := _known_result(operator, operands)) is not None:
        return Node(nets, "{0}", [known], module)
    if operator == "m":
        template = "{0} ? {1} : {2}"
    elif len(operands) == 1:
        template = f"{_UNARY.get(operator, operator)}{{0}}"
    elif operator == "s>>":  # braces keep the surroundings from making it unsigned
        template = "{{$signed({0}) >>> {1}}}"
    elif operator in ("s<", "s<=", "s>", "s>="):
        template = f"{_signed(operands, 0)} {operator[1:]} {_signed(operands, 1)}"
    elif "//" in operator or "%" in operator:
        raise NotImplementedError("division has no form in exported Verilog")
    else:
        template = f"{{0}} {operator.removeprefix('u')} {{1}}"
    whole = int(operator == "m") if operator in _LOW_BITS_SUFFICE else None
    return Node(nets, template, operands, module, _ROLES.get(operator, "term"), whole)


def _signed(operands: Sequence[Nets], index: int) -> str:
    nets = operands[index]
    if max(nets) > 1:
        return f"$signed({{{index}}})"
    value = _least(nets) - (nets[-1] << len(nets))
    return f"{'-' * (value < 0)}{len(nets)}'sd{abs(value)}"


def _known_result(operator: str, operands: Sequence[Nets]) -> Nets | None:
    """Verilog has no operand of no bits, and lint objects to a comparison that cannot vary."""
    if operator in ("u<", "u>=", "u>", "u<="):
        small, large = operands if operator in ("u<", "u>=") else operands[::-1]
        if _least(small) >= _greatest(large) or _greatest(small) < _least(large):
            return [int((_least(small) < _greatest(large)) == (operator in ("u<", "u>")))]
    if operator in ("<<", "u>>", "s>>") and not operands[1]:
        return operands[0]
    return None if operands[0] else [int(operator in ("r&", "==", "s<=", "s>="))]


def _least(nets: Nets) -> int:
    return sum((net == 1) << bit for bit, net in enumerate(nets))


def _greatest(nets: Nets) -> int:
    return sum((net != 0) << bit for bit, net in enumerate(nets))


def _part(nets: Nets, cell: nir.Part) -> Node:
    """A shift of the whole value, of which only the low bits are read."""
    value = [*cell.value, *[0] * (len(nets) - len(cell.value))]
    offset = [*cell.offset, *[0] * cell.stride.bit_length()]
    stride = nir.Value.from_const(cell.stride, len(offset))
    shifted = range(nets[0], nets[0] + len(value))
    return Node(shifted, "{0} >> {1} * {2}", [value, offset, stride], cell.module_idx, "shifted")


def _matches(nets: Nets, cell: nir.Matches) -> Node:
    terms, operands = [], list[Nets]()
    for pattern in cell.patterns:
        cared = [
            (net, bit) for net, bit in zip(cell.value, pattern[::-1], strict=True) if bit != "-"
        ]
        operands.append([net for net, _ in cared] or [1])
        if len(cared) > 1:
            terms.append(f"{{{len(operands) - 1}}} == {{{len(operands)}}}")
            operands.append([int(bit) for _, bit in cared])
        else:
            terms.append("~" * ("0" in pattern) + f"{{{len(operands) - 1}}}")
    return Node(nets, " || ".join(terms) or "{0}", operands or [[0]], cell.module_idx, "condition")


def _assignments(nets: Nets, cell: nir.AssignmentList) -> Iterator[Node]:
    """A chain of choices for each run of bits that are assigned together. The last one wins."""
    spans = [(step, range(step.start, step.start + len(step.value))) for step in cell.assignments]
    edges = {0, len(nets)} | {edge for _, span in spans for edge in (span.start, span.stop)}
    for low, high in pairwise(sorted(edge for edge in edges if edge <= len(nets))):
        steps = [step for step, span in reversed(spans) if low in span]
        count = len(steps)
        template = "".join(f"{{{i}}} ? {{{count + i}}} : " for i in range(count))
        conditions = [[step.cond] for step in steps]
        values = [step.value[low - step.start : high - step.start] for step in steps]
        operands = [*conditions, *values, cell.default[low:high]]
        template += f"{{{2 * count}}}"
        yield Node(nets[low:high], template, operands, cell.module_idx, "next", count)
