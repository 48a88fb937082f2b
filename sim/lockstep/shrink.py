"""Cutting a failing replay down to the few requests that the failure needs."""

from collections.abc import Callable
from dataclasses import replace
from time import monotonic

import numpy as np

from art1.golden.network import Network
from art1.golden.operations import Presentation
from art1.rtl.codec import request_count
from art1.sim.lockstep.replay import Replay
from art1.sim.lockstep.sequences import Steps, restoring

__all__ = ["Trial", "shrink"]

Trial = Callable[[Replay], int | None]
"""Runs a replay. Gives the count of requests within which it failed, or None if it passed."""

_RECENT = 256  # requests: more than any core has in flight
_LONG = 8192  # requests, past which trials are too slow to search from the start


def shrink(replay: Replay, requests: int, trial: Trial, seconds: float = 60) -> Replay:
    """`replay` fails within `requests`. So does the result, and if `seconds` were enough, it
    passes without any one of its requests."""
    deadline = monotonic() + seconds

    def attempt(candidate: Replay) -> bool:
        nonlocal replay, requests
        if monotonic() > deadline or (failed_within := trial(candidate)) is None:
            return False
        replay, requests = candidate, failed_within
        return True

    if requests > _LONG:
        attempt(_from_snapshot(_without(replay, requests + _RECENT), requests - _RECENT))
    attempt(replace(replay, steps=[replay.operations]))
    # Later requests can matter, since they are in flight beside the one that fails.
    if not attempt(_without(replay, requests)):
        attempt(_without(replay, requests + _RECENT))

    chunk = replay.requests // 2
    while chunk and monotonic() < deadline:
        before, stop = replay.requests, replay.requests
        while stop > 0 and monotonic() < deadline:
            attempt(_without(replay, max(0, stop - chunk), stop))
            stop -= chunk
        chunk = min(chunk, replay.requests) // 2 or int(replay.requests < before)
    return replay


def _without(replay: Replay, start: int, stop: int | None = None) -> Replay:
    """Less the requests from `start` up to `stop`."""
    kept = np.ones(replay.requests, np.bool_)
    kept[start:stop] = False
    steps: Steps = []
    for step in replay.steps:
        steps.append([])
        for operation in step:
            count = request_count(operation)
            rows, kept = kept[:count], kept[count:]
            if rows.all():
                steps[-1].append(operation)
            elif rows.any() and isinstance(operation, Presentation):
                steps[-1].append(operation.select(rows))
    return replace(replay, steps=[step for step in steps if step])


def _from_snapshot(replay: Replay, start: int) -> Replay:
    """With writes of the state that they lead to, in place of the requests before `start`."""
    golden = Network(replay.width, replay.rule, replay.parameters.categories)
    golden.execute(_without(replay, start).operations)
    return replace(replay, steps=[restoring(golden), *_without(replay, 0, start).steps])
