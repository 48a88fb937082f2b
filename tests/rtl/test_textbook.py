"""What is particular to the textbook core: its search, its timing and its named signals."""

import gc
import re
from fractions import Fraction

import numpy as np
import pytest
from amaranth.sim import Simulator

from art1.golden.bits import from_strings
from art1.golden.errors import InputError
from art1.golden.network import Network
from art1.golden.operations import Clear, Configure, Nearest, Present, Read, Status, Write
from art1.golden.parameters import Rule, Uncommitted
from art1.golden.search import trace
from art1.golden.state import State
from art1.rtl.codec import Codec, byte_count
from art1.rtl.parameters import CoreParameters, Preload
from art1.rtl.textbook import Phase, TextbookCore


def serve(core, operations, waves=None):
    """For each operation of one request: its answer, the winners tried, and its latency."""
    codec, served = Codec(core.parameters, core.preload.width), []

    async def bench(ctx):
        ctx.set(core.results.ready, 1)
        ctx.set(core.requests.valid, 1)
        for operation in operations:
            word = int.from_bytes(codec.encode([operation]).tobytes(), "little")
            ctx.set(core.requests.payload.as_value(), word)
            winners, latency = [], 0
            while not ctx.get(core.results.valid):
                assert latency < core.worst_latency
                if ctx.get(core.phase) is Phase.MATCH and ctx.get(core.r_layer.y):
                    winners.append(ctx.get(core.r_layer.y).bit_length() - 1)
                await ctx.tick()
                latency += 1
            word = ctx.get(core.results.payload.as_value())
            raw = word.to_bytes(byte_count(codec.result_layout), "little")
            [answer] = codec.decode([operation], np.frombuffer(raw, np.uint8)[None])
            served.append((answer, winners, latency))
            await ctx.tick()

    simulator = Simulator(core)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    if waves:
        with simulator.write_vcd(str(waves)):
            simulator.run()
    else:
        simulator.run()
    return served


def random_operation(random, width, parameters):
    capacity, L = parameters.categories, parameters.L
    bits = random.random(width) < random.choice([0.3, 0.6, 0.9])
    category = int(random.integers(capacity + 1))
    class_ = int(random.integers(-1, parameters.classes))
    commit, refine = (random.random(2) < 0.8).tolist()
    replace, marked, at_hand = (random.random(3) < 0.6 * parameters.replacement).tolist()
    rules = [u for u in Uncommitted if u is not Uncommitted.LIPPMANN or L <= 2]
    vigilance = Fraction(int(random.integers(1, width + 1)), width)
    rule = Rule(vigilance, L, rules[random.integers(len(rules))], category or capacity, replace)
    choices = {
        Present(bits[None], commit, refine, np.array([class_])): 0.6,
        Nearest(bits[None]): 0.05,
        Configure(rule): 0.1,
        Write(category, bits, class_, marked, at_hand): 0.1,
        Read(category): 0.14,
        Clear(): 0.01,
    }
    return list(choices)[random.choice(len(choices), p=list(choices.values()))]


@pytest.mark.parametrize(
    ("width", "parameters"),
    [
        (1, CoreParameters(1, 1, lanes=1, classes=2, replacement=True)),
        (4, CoreParameters(4, 4, lanes=4, replacement=True)),
        (5, CoreParameters(6, 7, Fraction(3, 2), lanes=3)),
        (9, CoreParameters(9, 5, Fraction("1.0001"), lanes=1, classes=3, replacement=True)),
        (7, CoreParameters(7, 11, Fraction(1000), lanes=4, classes=2)),
    ],
)
def test_search_order_and_answers_equal_the_golden_model(width, parameters):
    random = np.random.default_rng(width)
    rule = Rule(L=parameters.L, categories=parameters.categories)
    core = TextbookCore(parameters, Preload(random.random((1, width)) < 0.7, rule))
    operations = [random_operation(random, width, parameters) for _ in range(200)]
    golden = Network(width, rule, parameters.categories)
    golden.write_state(core.preload.state)

    for operation, (answer, winners, _) in zip(operations, serve(core, operations), strict=True):
        if isinstance(operation, Present):
            [pattern], [taught], held = operation.patterns, operation.classes, golden.read_state()
            options = {"commit": operation.commit, "classes": held.classes, "taught": taught}
            attempts = trace(held.prototypes, pattern, golden.rule, **options)
            assert winners == [attempt.category for attempt in attempts]
        assert np.all(answer == golden.execute([operation])[0])


def test_tracking_past_every_marked_category_takes_the_worst_latency():
    state = State(from_strings(["100000", "110001", "111011"]), [0, 0, 0], [True] * 3)
    parameters = CoreParameters(6, 3, lanes=2, classes=2, replacement=True)
    core = TextbookCore(parameters, Preload(state, Rule("0.1", replace=True)))
    taught = Present(from_strings(["111100"]), classes=np.array([1]))
    (result, winners, latency), (_, _, waiting), (_, _, plain) = serve(
        core, [taught, Read(0), Read(0)]
    )
    assert (result["status"], winners) == (Status.REPLACED, [0, 1, 2])
    # The hand's first step is hidden behind the answer, unless a reset drops that.
    assert latency + waiting - plain + 1 == core.worst_latency


@pytest.mark.parametrize("lanes", [1, 2, 8])
def test_resetting_every_category_takes_the_worst_latency(lanes):
    preload = Preload(from_strings(["100", "010", "001"]), Rule(1))
    core = TextbookCore(CoreParameters(3, 3, lanes=lanes), preload)
    [(_, winners, latency)] = serve(core, [Present(from_strings(["111"]))])
    assert winners == [0, 1, 2]
    assert latency == core.worst_latency


@pytest.mark.parametrize("committed", [1, 2, 3, 5])
def test_a_pattern_that_resonates_at_once_takes_the_stated_cycles(committed):
    core = TextbookCore(CoreParameters(5, 5, lanes=2), Preload(np.eye(committed, 5, dtype=bool)))
    [(_, _, latency)] = serve(core, [Present(from_strings(["10000"]), False, False)])
    assert latency + 1 == core.cycles_per_pattern(committed)


def test_a_waveform_has_the_textbook_names_at_the_top(tmp_path):
    serve(TextbookCore(CoreParameters(3, 2)), [Clear()], tmp_path / "core.vcd")
    top = (
        (tmp_path / "core.vcd").read_text().split("$scope module top")[1].split("$scope module")[0]
    )
    names = set(re.findall(r"\$var \w+ \d+ \S+ (\S+)", top))
    assert names >= {"phase", "x", "G1", "G2", "c", "y", "t", "reset", "inhibit"}


@pytest.mark.filterwarnings("ignore::amaranth.hdl.UnusedElaboratable")
def test_too_many_categories_are_refused():
    with pytest.raises(InputError, match="at most 1024 categories, not 1025"):
        TextbookCore(CoreParameters(4, 1025))
    gc.collect()  # while the warning about the half-built core is still filtered
