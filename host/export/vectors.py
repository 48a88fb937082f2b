"""Test vectors for an exported core, with the golden model's answers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from art1.golden.network import Network
from art1.golden.operations import (
    RESULT,
    Answer,
    Clear,
    Configure,
    Nearest,
    Operation,
    Present,
    Read,
    Receipt,
)
from art1.rtl.codec import Codec, request_count
from art1.rtl.parameters import CoreParameters, Preload
from art1.sim.lockstep.sequences import Reset
from art1.sim.stimulus import Stimulus

__all__ = ["Vector", "make_vectors"]

_RANDOM_REQUESTS = 250
_MODEL_SAMPLES = 16  # prototypes that are read back, and presented with noise
_NOISE = 0.05


@dataclass(frozen=True)
class Vector:
    request: int
    result: int
    tag: int  # TLAST in bit 0, and TUSER above


def make_vectors(parameters: CoreParameters, preload: Preload) -> list[Vector]:
    """From the state after a reset, and then seeded operations of every kind at the full width."""
    untagged, n = replace(parameters, tag_bits=0), parameters.inputs
    loaded = Network(preload.width, preload.rule, parameters.categories)
    loaded.write_state(preload.state)
    fresh = Network(n, Preload.empty(parameters).rule, parameters.categories)

    vectors, tags = [], Random(0)
    for network, operations in (
        (loaded, list(_from_reset(preload))),
        (fresh, [Clear(), Configure(fresh.rule), *_random_operations(untagged)]),
    ):
        codec = Codec(untagged, network.inputs)
        results = (fields for answer in network.execute(operations) for fields in _fields(answer))
        layout = codec.result_layout
        for request, fields in zip(codec.encode(operations), results, strict=True):
            present = {name: value for name, value in fields.items() if layout[str(name)].width}
            vectors.append(
                Vector(
                    int.from_bytes(request.tobytes(), "little"),
                    layout.const(present).as_bits(),
                    tags.getrandbits(1 + parameters.tag_bits),
                )
            )
    return vectors


def _from_reset(preload: Preload) -> Iterator[Operation]:
    """No CONFIGURE comes first, so the answers depend on the settings that were built in."""
    random, count = np.random.default_rng(0), len(preload.prototypes)
    chosen = np.unique(np.linspace(0, count - 1, min(count, _MODEL_SAMPLES), dtype=int))
    yield from map(Read, [*chosen.tolist(), count, preload.state.hand])
    templates = preload.prototypes[chosen] if count else random.random((4, preload.width)) < 0.5
    for learn in False, True, True:
        patterns = templates ^ (random.random(templates.shape) < _NOISE)
        yield from (Nearest(patterns), Present(patterns, learn, learn))


def _random_operations(parameters: CoreParameters) -> Iterator[Operation]:
    # Episodes fill the network that they are made for, which would take long in a large one.
    small = replace(parameters, categories=min(parameters.categories, 32))
    room = _RANDOM_REQUESTS
    for operation in Stimulus(small, parameters.inputs, seed=0, run=4).operations(2 * room):
        if not isinstance(operation, Reset) and room > 0:
            room -= request_count(operation)
            yield operation


def _fields(answer: Answer) -> Iterator[dict[str | int, int]]:
    """Of each result word. Those that are left out are zero."""
    if isinstance(answer, Receipt):
        yield {
            "status": int(answer.status),
            "category": answer.committed,
            "class_": answer.class_ + 1,
            "prototype": int((answer.prototype or "0")[::-1], 2),
            "marked": answer.marked,
            "at_hand": answer.at_hand,
        }
        return
    for result in answer.tolist():
        fields: dict[str | int, int] = dict(zip(RESULT.names or (), result, strict=True))
        yield fields | {"category": max(fields["category"], 0), "class_": fields["class_"] + 1}
