"""A trained network and its file: versioned JSON, the same for every back end."""

import json
import zlib
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

from art1.golden.bits import Bits, from_strings, to_strings
from art1.golden.errors import InputError
from art1.golden.parameters import Rule
from art1.host.data.encoding import BitEncoding, Encoding, TableEncoding
from art1.host.data.features import Feature, Thermometer, Values
from art1.host.data.layout import Layout, Role
from art1.host.system.safe_writes import write_atomically

__all__ = ["Model", "load_model", "save_model"]

_FORMAT, _VERSION = "art1-model", 1
_MAX_BYTES = 1 << 30
_KINDS = {BitEncoding: "bits", TableEncoding: "table", Values: "values", Thermometer: "thermometer"}

Json = dict[str, Any]
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Model:
    rule: Rule
    refine: bool
    encoding: Encoding
    prototypes: Bits

    @classmethod
    def untrained(cls, rule: Rule, refine: bool, encoding: Encoding) -> "Model":
        return cls(rule, refine, encoding, np.zeros((0, encoding.width), np.bool_))

    def with_encoding(self, encoding: Encoding) -> "Model":
        """`encoding` is this model's own, perhaps extended by new values."""
        prototypes = self.prototypes
        if isinstance(encoding, TableEncoding) and isinstance(self.encoding, TableEncoding):
            prototypes = encoding.carry_over(prototypes, self.encoding)
        return replace(self, encoding=encoding, prototypes=prototypes)

    def as_json(self) -> Json:
        encoding = {"kind": _KINDS[type(self.encoding)], **asdict(self.encoding)}
        if isinstance(self.encoding, TableEncoding):
            features = self.encoding.features
            encoding["features"] = [{"kind": _KINDS[type(f)], **asdict(f)} for f in features]
        return {
            "format": _FORMAT,
            "version": _VERSION,
            "vigilance": str(self.rule.vigilance),
            "L": str(self.rule.L),
            "uncommitted": self.rule.uncommitted.value,
            "categories": self.rule.categories,
            "refine": self.refine,
            "encoding": encoding,
            "prototypes": to_strings(self.prototypes),
        }


def save_model(model: Model, path: Path | str) -> None:
    document = model.as_json()
    write_atomically(path, json.dumps(document | {"crc32": _crc(document)}, indent=1) + "\n")


def load_model(path: Path | str) -> Model:
    with Path(path).open("rb") as stream:
        content = stream.read(_MAX_BYTES)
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
            f"{path}: the model has format version {version}, and this art1 reads version "
            f"{_VERSION}: a newer art1 wrote it"
        )
    try:
        return _model(document)
    except InputError as error:
        raise InputError(f"{path}: the model is damaged: {error}") from None


def _crc(document: Json) -> int:
    return zlib.crc32(json.dumps(document, sort_keys=True, separators=(",", ":")).encode())


def _model(document: Json) -> Model:
    if _field(document, "version", int) != _VERSION:
        raise InputError(f"there is no format version {document['version']}")
    crc = document.pop("crc32", None)
    rule = Rule(
        _field(document, "vigilance", str),
        _field(document, "L", str),
        _field(document, "uncommitted", str),
        _optional(document, "categories", int),
    )
    encoding = _encoding(_field(document, "encoding", dict))
    strings = _strings(document, "prototypes")
    for category, string in enumerate(strings):
        if len(string) != encoding.width or string.encode("ascii", "replace").strip(b"01"):
            raise InputError(f"prototype {category} is not a string of {encoding.width} bits")
    model = Model.untrained(rule, _field(document, "refine", bool), encoding)
    if crc is not None and crc != _crc(document):
        raise InputError("its crc32 does not match (after an edit on purpose, delete that key)")
    return replace(model, prototypes=from_strings(strings)) if strings else model


def _encoding(document: Json) -> Encoding:
    match _field(document, "kind", str):
        case "bits":
            layout = _optional(document, "layout", dict)
            return BitEncoding(
                _field(document, "bits", int),
                _optional(document, "threshold", float),
                _optional(document, "complement", bool) or False,
                _optional(document, "paired", bool) or False,
                _optional(document, "picture_width", int),
                None if layout is None else _layout(layout),
            )
        case "table":
            features = tuple(map(_feature, _field(document, "features", list)))
            return TableEncoding(features, _layout(_field(document, "layout", dict)))
        case kind:
            raise InputError(f"there is no encoding of kind {kind!r}")


def _feature(document: Json) -> Feature:
    name = _field(document, "name", str)
    match _field(document, "kind", str):
        case "values":
            return Values(name, _strings(document, "values"), _field(document, "exact", bool))
        case "thermometer":
            low, high, median = (_field(document, key, float) for key in ("low", "high", "median"))
            return Thermometer(name, low, high, median, _field(document, "levels", int))
        case kind:
            raise InputError(f"there is no feature of kind {kind!r}")


def _layout(document: Json) -> Layout:
    roles = _strings(document, "roles")
    if unknown := set(roles) - set(Role):
        raise InputError(f"there is no role {min(unknown)!r}")
    names = None if document.get("names") is None else _strings(document, "names")
    return Layout(tuple(map(Role, roles)), names)


def _field(document: object, key: str, kind: type[T]) -> T:
    if not isinstance(document, dict) or key not in document:
        raise InputError(f"{key!r} is missing")
    value = document[key]
    if type(value) is not kind and not (kind is float and type(value) is int):
        raise InputError(f"{key!r} must be of type {kind.__name__}")
    return cast(T, value)


def _optional(document: Json, key: str, kind: type[T]) -> T | None:
    return None if document.get(key) is None else _field(document, key, kind)


def _strings(document: Json, key: str) -> tuple[str, ...]:
    items = tuple(_field(document, key, list))
    if not all(isinstance(item, str) for item in items):
        raise InputError(f"{key!r} must be a list of strings")
    return items
