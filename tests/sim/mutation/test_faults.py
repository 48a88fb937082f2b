"""A fault's name outlives edits elsewhere, and lapses with an edit of its own logic."""

from amaranth.hdl import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from art1.sim.mutation.netlist import mutate


class Circuit(wiring.Component):
    a: In(4)
    b: In(4)
    c: In(4)
    kept: Out(4)
    edited: Out(4)

    def __init__(self, after_edit):
        self.after_edit = after_edit
        super().__init__()

    def elaborate(self, platform):
        m = Module()
        if self.after_edit:
            added = Signal(4)
            m.d.sync += added.eq(self.b - self.c)
            m.d.comb += self.edited.eq((self.a ^ added) + self.b)
            m.d.sync += self.kept.eq(self.a & self.b | self.a & self.c)
        else:
            m.d.sync += self.kept.eq(self.a & self.b | self.a & self.c)
            m.d.comb += self.edited.eq((self.a ^ self.c) + self.b)
        return m


def test_only_the_faults_of_edited_logic_change():
    before, after = (
        {fault.name for fault in mutate(Circuit(after_edit), 99, 0).faults.values()}
        for after_edit in (False, True)
    )
    kept = {name for name in before if name.startswith("kept: ")}
    assert len(kept) == 4  # two ANDs on one line, an OR and a register
    assert len(before) == 6
    assert before & after == kept
