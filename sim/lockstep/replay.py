"""Replay files: a core, and operations to run on it. docs/simulation.md has the format."""

import json
import re
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from art1.golden.bits import Bits, from_strings, to_strings
from art1.golden.errors import InputError
from art1.golden.json_fields import optional, required
from art1.golden.operations import (
    NO_CLASS,
    Clear,
    Configure,
    Nearest,
    Operation,
    Present,
    Read,
    Write,
)
from art1.golden.parameters import Rule, check_count
from art1.rtl.codec import Codec
from art1.rtl.parameters import CoreParameters
from art1.sim.lockstep.sequences import Reset, Steps, count_requests

__all__ = ["Replay", "is_replay", "parse_replay", "read_replay", "replay_text"]

_MAGIC, _VERSION = b'{"art1-replay":', 1
_PARAMETER_TYPES = {"L": str, "replacement": bool}  # the others are integers
_LATEST_RESET = 2**31  # clocks: the harness counts them in 32 bits


@dataclass(frozen=True, eq=False)
class Replay:
    """Give each of `steps` to `execute`, on a core that starts empty and under `rule`."""

    parameters: CoreParameters
    width: int
    rule: Rule
    steps: Steps
    core: str = "pipelined"
    simulator: str = "verilator"
    stalls: int | None = None

    @property
    def operations(self) -> list[Operation]:
        return [operation for step in self.steps for operation in step]

    @property
    def requests(self) -> int:
        return count_requests(self.operations)


def is_replay(content: bytes) -> bool:
    return content.startswith(_MAGIC)


def replay_text(replay: Replay) -> str:
    header = {
        "art1-replay": _VERSION,
        "core": replay.core,
        "parameters": asdict(replay.parameters),
        "width": replay.width,
        "rule": asdict(replay.rule),
        "simulator": replay.simulator,
        "stalls": replay.stalls,
    }
    records = []
    for step in replay.steps:
        records += [{"op": "wait"}, *_records(step)]
    return "".join(json.dumps(record, default=str) + "\n" for record in [header, *records[1:]])


def read_replay(path: Path) -> Replay:
    return parse_replay(path.read_bytes(), str(path))


def parse_replay(content: bytes, name: str) -> Replay:
    replay, number = None, 0
    try:
        for number, line in enumerate(content.splitlines(), 1):  # noqa: B007 (for errors)
            if replay is None:
                replay = _header(json.loads(line))
            elif not line.strip():
                continue
            elif (record := json.loads(line)) == {"op": "wait"}:
                replay.steps.append([])
            else:
                replay.steps[-1].append(_operation(record, replay))
    except KeyError as error:
        raise InputError(f"{name}, line {number}: {error} is missing") from None
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{name}, line {number}: {error}") from None
    if replay is None or not replay.requests:
        raise InputError(f"{name} holds no operation to replay")
    return replay


def _records(operations: list[Operation]) -> list[dict[str, object]]:
    records: list[dict[str, object]] = []
    for operation in operations:
        match operation:
            case Present(patterns, commit, refine, classes):
                taught = [NO_CLASS] * len(patterns) if classes is None else classes.tolist()
                records += [
                    {"op": "present", "bits": bits, "commit": commit, "refine": refine}
                    | _extras(class_)
                    for bits, class_ in zip(to_strings(patterns), taught, strict=True)
                ]
            case Nearest(patterns):
                records.extend({"op": "nearest", "bits": bits} for bits in to_strings(patterns))
            case Configure(rule):
                records.append({"op": "configure", "rule": asdict(rule)})
            case Read(category):
                records.append({"op": "read", "category": category})
            case Write(category, prototype, class_, marked, at_hand):
                [bits] = to_strings(prototype[None])
                extras = _extras(class_, marked=marked, at_hand=at_hand)
                records.append({"op": "write", "category": category, "bits": bits} | extras)
            case Reset(doomed, after):
                records.append({"op": "reset", "after": after, "doomed": _records(list(doomed))})
            case Clear():
                records.append({"op": "clear"})
    return records


def _extras(class_: int, **flags: bool) -> dict[str, object]:
    """The optional keys, where they differ from their defaults."""
    raised: dict[str, object] = {name: True for name, flag in flags.items() if flag}
    return raised if class_ == NO_CLASS else {"class": int(class_)} | raised


def _header(record: dict[str, Any]) -> Replay:
    if record["art1-replay"] != _VERSION:
        raise InputError(f"this is version {record['art1-replay']}, and only {_VERSION} is known")
    sizes = record["parameters"]
    parameters = CoreParameters(
        **{key: required(sizes, key, _PARAMETER_TYPES.get(key, int)) for key in sizes}
    )
    rule = _rule(record["rule"])
    check_count("width", width := required(record, "width", int), parameters.inputs)
    parameters.check_serves(width, rule)
    core, simulator = required(record, "core", str), required(record, "simulator", str)
    stalls = None if record["stalls"] is None else required(record, "stalls", int)
    return Replay(parameters, width, rule, [[]], core, simulator, stalls)


@lru_cache(1)
def _codec(parameters: CoreParameters, width: int) -> Codec:
    return Codec(parameters, width)


def _operation(record: dict[str, Any], replay: Replay) -> Operation:
    _codec(replay.parameters, replay.width).check(operation := _unchecked_operation(record, replay))
    return operation


def _unchecked_operation(record: dict[str, Any], replay: Replay) -> Operation:
    match record["op"]:
        case "present":
            commit, refine = required(record, "commit", bool), required(record, "refine", bool)
            classes = np.array([_class(record)]) if "class" in record else None
            return Present(_bits(record, replay.width), commit, refine, classes)
        case "nearest":
            return Nearest(_bits(record, replay.width))
        case "configure":
            return Configure(_rule(record["rule"]))
        case "read":
            return Read(required(record, "category", int))
        case "write":
            category, [bits] = required(record, "category", int), _bits(record, replay.width)
            marked, at_hand = (bool(optional(record, key, bool)) for key in ("marked", "at_hand"))
            return Write(category, bits, _class(record), marked, at_hand)
        case "reset":
            if (after := required(record, "after", int)) not in range(_LATEST_RESET):
                raise InputError(f"after must be from 0 to {_LATEST_RESET - 1}, not {after}")
            return Reset(tuple(_operation(inner, replay) for inner in record["doomed"]), after)
        case "clear":
            return Clear()
        case unknown:
            raise InputError(f"there is no operation {unknown!r}")


def _rule(record: dict[str, Any]) -> Rule:
    if (rule := Rule(**record)).categories is not None:
        required(record, "categories", int)
    optional(record, "replace", bool)
    return rule


def _class(record: dict[str, Any]) -> int:
    return required(record, "class", int) if "class" in record else NO_CLASS


def _bits(record: dict[str, Any], width: int) -> Bits:
    if not re.fullmatch(f"[01]{{{width}}}", required(record, "bits", str)):
        raise InputError(f"bits must be {width} of 0 and 1")
    return from_strings([record["bits"]])
