"""The proofs end at the definition, so it is held to the golden model."""

from fractions import Fraction

import numpy as np
import pytest
from amaranth.sim import Simulator

from art1.golden.network import Network
from art1.golden.operations import Receipt, Status
from art1.golden.parameters import Rule
from art1.rtl.codec import Codec, byte_count
from art1.rtl.parameters import CoreParameters, Preload
from art1.sim.formal.definition import Definition
from art1.sim.stimulus import Stimulus


def answer(parameters, requests):
    definition, results = Definition(parameters, Preload.empty(parameters)), []

    async def bench(ctx):
        ctx.set(definition.take, 1)
        for request in requests:
            ctx.set(definition.request.as_value(), int.from_bytes(request, "little"))
            *_, result = await ctx.tick().sample(definition.result.as_value())
            results.append(list(result.to_bytes(byte_count(definition.result.shape()), "little")))

    simulator = Simulator(definition)
    simulator.add_clock(1e-8)
    simulator.add_testbench(bench)
    simulator.run()
    return np.array(results, np.uint8)


@pytest.mark.parametrize(
    ("parameters", "width"),
    [
        (CoreParameters(2, 2), 2),
        (CoreParameters(3, 3, Fraction(3, 2), classes=2, replacement=True), 3),
        (CoreParameters(7, 4, classes=3, replacement=True), 6),
    ],
)
def test_it_answers_as_the_golden_model_does(parameters, width):
    operations = Stimulus(parameters, width, seed=1).operations(2000)
    codec = Codec(parameters, width)
    found = codec.decode(operations, answer(parameters, codec.encode(operations)))
    expected = Network(width, Rule(L=parameters.L), parameters.categories).execute(operations)

    statuses = set()
    for operation, ours, golden in zip(operations, found, expected, strict=True):
        assert np.array_equal(ours, golden), operation
        statuses.update([golden.status] if isinstance(golden, Receipt) else golden["status"])
    unbuilt = set() if parameters.classes else {Status.REPLACED, Status.CONFLICT}
    assert statuses == set(Status) - unbuilt
