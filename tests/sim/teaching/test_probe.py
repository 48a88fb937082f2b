import re
from fractions import Fraction

import numpy as np
import pytest
from amaranth.hdl import Module

from art1.golden.bits import from_strings, to_strings
from art1.golden.errors import CheckError
from art1.golden.parameters import Rule
from art1.golden.state import State
from art1.rtl.r_layer import RLayer
from art1.rtl.reset_comparator import ResetComparator
from art1.sim.teaching.probe import watch
from support.cases import OWN_CASES, OWN_EXTENDED_CASES


@pytest.mark.parametrize("case", OWN_CASES + OWN_EXTENDED_CASES, ids=lambda case: case.name)
def test_the_signals_tell_each_case(case):
    patterns = np.tile(case.patterns, (len(case.labels), 1))
    classes = case.taught and np.array(case.taught)
    episodes = list(watch(State(patterns[:0]), patterns, case.rule, classes=classes))
    assert [episode.category for episode in episodes] == np.concatenate(case.labels).tolist()


def test_scores_are_those_of_the_typed_l_though_the_circuit_has_a_simpler_one():
    [episode] = watch(State(from_strings(["110"])), from_strings(["100"]), Rule(L="1.01"))
    assert [score.value for score in episode.matches[0]] == [Fraction(100, 201), Fraction(100, 301)]
    assert to_strings(episode.after.prototypes) == ["100"]


def test_scores_are_gathered_from_every_row():
    [episode] = watch(
        State(np.eye(12, dtype=bool)), np.ones((1, 12), bool), Rule(1, uncommitted="last")
    )
    assert [len(match) for match in episode.matches] == list(range(13, 0, -1))


def test_the_signal_list_names_signals_of_the_waveform(tmp_path):
    waves = tmp_path / "search.vcd"
    list(watch(State(from_strings(["100"]), [0]), from_strings(["110"]), Rule(), waves=waves))
    listed = re.findall(r"^bench[\w.]*", waves.with_suffix(".gtkw").read_text(), re.M)
    scopes, codes = [], {}
    for words in map(str.split, waves.read_text().splitlines()):
        if words[:1] == ["$scope"]:
            scopes.append(words[2])
        elif words[:1] == ["$upscope"]:
            scopes.pop()
        elif words[:1] == ["$var"]:
            codes[".".join([*scopes, words[4]])] = words[3]
    assert {"bench.G1", "bench.G2", "bench.reset", "bench.inhibit"} <= set(listed) <= set(codes)
    assert f"b110 {codes['bench.x']}\n" in waves.read_text()  # as typed, not in the core's order


def test_the_widest_pattern():
    [episode] = watch(State(np.tri(1, 4096, 99, bool)), np.tri(1, 4096, 79, bool), Rule())
    assert episode.after.prototypes.tolist() == np.tri(1, 4096, 79, bool).tolist()


def test_a_comparator_that_resets_on_equality_is_caught(monkeypatch):
    def elaborate(self, platform):
        m = Module()
        m.d.sync += self.reset.eq((self.overlap == 1) & (self.least_overlap == 1))
        return m

    monkeypatch.setattr(ResetComparator, "elaborate", elaborate)
    with pytest.raises(CheckError, match="on 11 the circuit's search was"):
        list(watch(State(from_strings(["10"])), from_strings(["11"]), Rule(0.5, 2, "last")))


def test_a_wrong_score_is_caught_even_when_the_right_category_wins(monkeypatch):
    monkeypatch.setattr(RLayer, "_normaliser", lambda self, size: size)
    with pytest.raises(CheckError, match="the circuit's scoring was"):
        list(watch(State(from_strings(["10"])), from_strings(["10"]), Rule()))
