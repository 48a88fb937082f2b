import numpy as np
import pytest
from amaranth.sim import Simulator

from art1.golden.bits import from_strings
from art1.golden.network import Network
from art1.golden.operations import Configure, Nearest, Present, Write
from art1.golden.parameters import Rule
from art1.rtl.codec import Codec
from art1.rtl.parameters import CoreParameters
from art1.rtl.pipelined import PipelinedCore
from art1.sim.checks.coverage import UNKNOWN_RUNNER_UP, Coverage

SIZE = CoreParameters(8, 6, lanes=5, classes=3, replacement=True)
RULE = Rule("1/2", uncommitted="last")
ZERO = "00000000"


def operations_of(prototypes, *operations):
    """Operations may be strings of patterns."""
    return [
        *(Write(*numbered) for numbered in enumerate(from_strings(prototypes.split()))),
        *(Present(from_strings(o.split())) if isinstance(o, str) else o for o in operations),
    ]


def hits(*script, held=8, size=SIZE):
    """The core is taken to hold `held` requests always."""
    operations, coverage = operations_of(*script), Coverage(size, RULE)
    answers = Network(8, RULE, size.categories).execute(operations)
    coverage.sample(operations, answers, np.full(99, held))
    return {point for point in coverage.points if coverage.hits[point]}


def taught(pattern):
    return Present(from_strings([pattern]), classes=np.array([2]))


def nearest(pattern):
    return Nearest(from_strings([pattern]))


def full_at(limit):
    return Configure(Rule("1/2", uncommitted="last", categories=limit, replace=True))


@pytest.mark.parametrize(
    ("prototypes", "patterns", "point"),
    [
        (ZERO, f"11000000 {ZERO} 11000000", "a new category wins at distance 2"),
        ("11110000", "11000000 11000000", "a refined winner wins again at distance 1"),
        ("11110000", f"11000000 {ZERO} {ZERO} 00110000", "a refined winner loses at distance 3"),
        ("11110000 11000011", "10110000 10000000", "a refined winner wins again at distance 1"),
        ("11000011 11110000", "10110000 10000000", "a refined category overtakes at distance 1"),
        ("11110000", "11100000 11000000", "a category changes again at distance 1"),
        (f"{ZERO} " * 5, "11000000 00110000", "the capacity is reached in flight"),
    ],
)
def test_a_hazard_counts_only_while_both_patterns_are_in_the_core(prototypes, patterns, point):
    count = len(patterns.split())
    assert point in hits(prototypes, patterns, held=count)
    assert point not in hits(prototypes, patterns, held=count - 1)


@pytest.mark.parametrize(
    ("prototypes", "operations", "point"),
    [
        ("11000000 10100000", ["10000000"], "a tie across lanes"),
        (f"11000000 {f'{ZERO} ' * 4} 10100000", ["10000000"], "a tie across rows"),
        ("11000000", ["11110000"], "vigilance met exactly"),
        ("10000000", ["11110000"], "vigilance missed by one"),
        ("11111111", [Configure(Rule()), "11000000"], "the uncommitted category ties"),
        ("11111100", [Configure(Rule("1/2")), "00000110"], "the uncommitted category wins"),
        ("11000000", [Configure(Rule()), "11000000"], "the uncommitted category loses"),
        ("11000000", [ZERO, Configure(Rule(1)), "11100000"], "new settings change the next answer"),
    ],
)
def test_a_point_needs_its_situation(prototypes, operations, point):
    assert point in hits(prototypes, *operations)
    assert point not in hits("11100000", "11100000", Configure(RULE), "11100000")


@pytest.mark.parametrize(
    ("script", "point"),
    [
        (["11110000", "11000000", nearest("00110000")], "a change decides the nearest category"),
        (
            ["11110000", "11000000", taught("11000000")],
            "match tracking resets the changed category",
        ),
        (["11110000", "00000011", taught("11000000")], "match tracking follows a change"),
        (["11000000", full_at(1), "00110000 11000000"], "the victim was this pattern's best"),
        (["11000000", full_at(1), "00110000 00110000"], "a replaced category wins"),
        (
            ["11000000 00000011", full_at(2), "11000000 00110000"],
            "a new mark saves the category at the hand",
        ),
    ],
)
def test_a_hazard_of_a_feature_needs_both_patterns_in_the_core(script, point):
    assert f"{point} at distance 1" in hits(*script, held=2)
    assert f"{point} at distance 1" not in hits(*script, held=1)


@pytest.mark.parametrize(
    ("script", "point"),
    [
        (["10000000", nearest("11110000")], "the nearest category fails vigilance"),
        (["11000000", taught("11000000")], "match tracking ends in CONFLICT"),
        (["11000000 11100111", taught("11110000")], "match tracking resets twice"),
        (
            ["11000000 00000011", full_at(2), "11000000 00000011 00110000"],
            "every category is marked",
        ),
    ],
)
def test_a_point_of_a_feature_needs_its_situation(script, point):
    assert point in hits(*script)
    assert point not in hits(
        "11000000 00000011", full_at(2), taught("11100000"), nearest("11000000")
    )


@pytest.mark.parametrize(("other", "unknown"), [("11110000", True), ("00001111", False)])
def test_an_unknown_runner_up_is_counted_when_the_core_really_rescans(other, unknown):
    size, script = CoreParameters(8, 9, lanes=9), (f"11110000 {other}", "11100000 11110000")
    core, rescans = PipelinedCore(size), []

    async def bench(ctx):
        ctx.set(core.results.ready, 1)
        ctx.set(core.requests.valid, 1)
        for word in Codec(size, 8).encode([Configure(RULE), *operations_of(*script)]):
            ctx.set(core.requests.payload.as_value(), int.from_bytes(word, "little"))
            await ctx.tick().until(core.requests.ready)
        ctx.set(core.requests.valid, 0)
        for _ in range(3 * core.worst_latency):
            rescans.append(ctx.get(core.resolver.feedback.rescan))
            await ctx.tick()

    simulator = Simulator(core)
    simulator.add_clock(1e-8)
    simulator.add_testbench(bench)
    simulator.run()
    assert sum(rescans) == unknown
    assert (UNKNOWN_RUNNER_UP in hits(*script, size=size)) == unknown
