"""A trained network and its file: versioned JSON, the same for every back end."""

import json
import zlib
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction
from pathlib import Path

from art1.golden.bits import Bits, from_strings, to_strings
from art1.golden.errors import InputError
from art1.golden.json_fields import Json, optional, required, strings
from art1.golden.operations import NO_CLASS
from art1.golden.parameters import MAX_CLASSES, Rule, exact
from art1.golden.state import State
from art1.host.data.encoding import Encoding
from art1.host.data.encoding_json import encoding_as_json, encoding_from_json
from art1.host.system.safe_writes import write_atomically

__all__ = ["Calibration", "Job", "Model", "check_rate", "load_model", "save_model"]

_FORMAT, _VERSION = "art1-model", 2
_MAX_BYTES = 1 << 30
_CLASS_TYPES = None, "str", "int", "float", "bool"


class Job(StrEnum):
    CLUSTER = "cluster"
    CLASSIFY = "classify"
    DETECT = "detect"


def check_rate(name: str, value: Fraction | float | str) -> Fraction:
    """A rate of false alarms, exact and in range."""
    if not 0 < (rate := exact(name, value)) <= Fraction(1, 2):
        raise InputError(f"{name} must be a share above 0 and at most 0.5, not {value}")
    return rate


@dataclass(frozen=True)
class Calibration:
    """How a detector's vigilance, which is its alarm threshold, did on rows held out."""

    false_alarms: Fraction | None  # the rate that set the vigilance; None if the user set it
    held_out: int
    alarms: int
    learning_vigilance: Fraction  # at which the prototypes were learned

    def __post_init__(self) -> None:
        if not 0 <= self.alarms <= self.held_out or not self.held_out:
            raise InputError(f"{self.held_out} rows cannot have raised {self.alarms} alarms")

    @property
    def supported_rate(self) -> float:
        """The chance that a fresh normal row is less familiar than all that raised no alarm."""
        return (self.alarms + 1) / (self.held_out + 1)

    def as_json(self) -> Json:
        fields = vars(self).items()
        return {key: str(value) if isinstance(value, Fraction) else value for key, value in fields}


@dataclass(frozen=True, eq=False)
class Model:
    rule: Rule
    refine: bool
    encoding: Encoding
    state: State
    job: Job = Job.CLUSTER
    class_names: tuple[str, ...] = ()  # what the classes of `state` stand for
    class_type: str | None = None  # the Python type that the names were made from, if any
    calibration: Calibration | None = None

    def __post_init__(self) -> None:
        if len(self.class_names) > MAX_CLASSES:
            raise InputError(f"{len(self.class_names):,} classes pass the limit of {MAX_CLASSES}")

    @classmethod
    def untrained(cls, rule: Rule, refine: bool, encoding: Encoding) -> Model:
        return cls(rule, refine, encoding, State.empty(encoding.width))

    @property
    def prototypes(self) -> Bits:
        return self.state.prototypes

    @property
    def category_classes(self) -> list[str | None]:
        names = dict(enumerate(self.class_names))
        return [names.get(class_) for class_ in self.state.classes.tolist()]

    def with_encoding(self, encoding: Encoding) -> Model:
        """`encoding` is this model's own, perhaps extended by new values."""
        prototypes = encoding.carry_over(self.prototypes, self.encoding)
        return replace(self, encoding=encoding, state=replace(self.state, prototypes=prototypes))

    def with_rule(self, rule: Rule) -> Model:
        """Marks and the hand serve only replacement, and a calibration only its own vigilance."""
        state = self.state if rule.replace else State(self.prototypes, self.state.classes)
        calibration = self.calibration if rule.vigilance == self.rule.vigilance else None
        return replace(self, rule=rule, state=state, calibration=calibration)

    def as_json(self) -> Json:
        rule, state, calibration = self.rule, self.state, self.calibration
        return {
            "format": _FORMAT,
            "version": _VERSION,
            "job": self.job.value,
            "vigilance": str(rule.vigilance),
            "L": str(rule.L),
            "uncommitted": rule.uncommitted.value,
            "categories": rule.categories,
            "refine": self.refine,
            "replace": rule.replace,
            "calibration": calibration and calibration.as_json(),
            "encoding": encoding_as_json(self.encoding),
            "prototypes": to_strings(self.prototypes),
            "class_names": list(self.class_names),
            "class_type": self.class_type,
            "classes": self.category_classes if self.class_names else None,
            "marks": to_strings(state.marks[None])[0] if rule.replace else None,
            "hand": state.hand,
        }


def save_model(model: Model, path: Path | str) -> None:
    document = model.as_json()
    write_atomically(path, json.dumps(document | {"crc32": _crc(document)}, indent=1) + "\n")


def load_model(path: Path | str) -> Model:
    with Path(path).open("rb") as stream:
        # In pieces, since one read would reserve the whole limit at once.
        content = b"".join(stream.read(1 << 20) for _ in range(_MAX_BYTES >> 20))
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        if _FORMAT.encode() in content[:100]:
            raise InputError(f"{path}: the model is damaged: {error}") from None
        document = None
    if not isinstance(document, dict) or document.get("format") != _FORMAT:
        raise InputError(f"{path}: not a model file, as `art1 fit --save` writes them")
    version = document.get("version")
    if isinstance(version, int) and version > _VERSION:
        raise InputError(
            f"{path}: the model has format version {version}, and this art1 reads up to "
            f"version {_VERSION}: a newer art1 wrote it"
        )
    try:
        return _model(document)
    except (InputError, RecursionError) as error:
        raise InputError(f"{path}: the model is damaged: {error}") from None


def _crc(document: Json) -> int:
    return zlib.crc32(json.dumps(document, sort_keys=True, separators=(",", ":")).encode())


def _model(document: Json) -> Model:
    """Version 2 only added keys, and each of them may be left out."""
    if required(document, "version", int) < 1:
        raise InputError(f"there is no format version {document['version']}")
    crc = document.pop("crc32", None)
    rule = Rule(
        required(document, "vigilance", str),
        required(document, "L", str),
        required(document, "uncommitted", str),
        optional(document, "categories", int),
        optional(document, "replace", bool) or False,
    )
    encoding = encoding_from_json(required(document, "encoding", dict))
    names = () if document.get("class_names") is None else strings(document, "class_names")
    job, class_type = optional(document, "job", str), optional(document, "class_type", str)
    if job not in (None, *Job):
        raise InputError(f"there is no job {job!r}")
    if class_type not in _CLASS_TYPES:
        raise InputError(f"there is no class type {class_type!r}")
    calibration = optional(document, "calibration", dict)
    model = Model(
        rule,
        required(document, "refine", bool),
        encoding,
        _state(document, encoding.width, names),
        Job(job or Job.CLUSTER),
        names,
        class_type,
        None if calibration is None else _calibration(calibration),
    )
    if crc is not None and crc != _crc(document):
        raise InputError("its crc32 does not match (after an edit on purpose, delete that key)")
    return model.with_rule(rule)


def _state(document: Json, width: int, names: tuple[str, ...]) -> State:
    rows, marks = strings(document, "prototypes"), optional(document, "marks", str)
    for category, string in enumerate(rows):
        _check_bit_string(f"prototype {category}", string, width)
    if marks is not None:
        _check_bit_string("'marks'", marks, len(rows))
    index: dict[str | None, int] = {name: number for number, name in enumerate(names)}
    if len(index) < len(names):
        raise InputError("the class names must differ")
    index[None] = NO_CLASS
    classes = optional(document, "classes", list)
    if classes and not all(isinstance(name, str | None) and name in index for name in classes):
        raise InputError("each of 'classes' must be one of 'class_names', or null")
    return State(
        from_strings(rows) if rows else State.empty(width).prototypes,
        None if classes is None else [index[name] for name in classes],
        None if marks is None else [mark == "1" for mark in marks],
        optional(document, "hand", int) or 0,
    )


def _check_bit_string(name: str, string: str, length: int) -> None:
    if len(string) != length or string.encode("ascii", "replace").strip(b"01"):
        raise InputError(f"{name} is not a string of {length} bits")


def _calibration(document: Json) -> Calibration:
    rate = optional(document, "false_alarms", str)
    return Calibration(
        None if rate is None else check_rate("false_alarms", rate),
        required(document, "held_out", int),
        required(document, "alarms", int),
        Rule(required(document, "learning_vigilance", str)).vigilance,
    )
