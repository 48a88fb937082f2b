"""A trained network and its file: versioned JSON, the same for every back end."""

import json
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from art1.golden.bits import Bits, from_strings, to_strings
from art1.golden.errors import InputError
from art1.golden.json_fields import Json, optional, required, strings
from art1.golden.parameters import Rule
from art1.host.data.encoding import Encoding, TableEncoding
from art1.host.data.encoding_json import encoding_as_json, encoding_from_json
from art1.host.system.safe_writes import write_atomically

__all__ = ["Model", "load_model", "save_model"]

_FORMAT, _VERSION = "art1-model", 1
_MAX_BYTES = 1 << 30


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
        return {
            "format": _FORMAT,
            "version": _VERSION,
            "vigilance": str(self.rule.vigilance),
            "L": str(self.rule.L),
            "uncommitted": self.rule.uncommitted.value,
            "categories": self.rule.categories,
            "refine": self.refine,
            "encoding": encoding_as_json(self.encoding),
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
    if required(document, "version", int) != _VERSION:
        raise InputError(f"there is no format version {document['version']}")
    crc = document.pop("crc32", None)
    rule = Rule(
        required(document, "vigilance", str),
        required(document, "L", str),
        required(document, "uncommitted", str),
        optional(document, "categories", int),
    )
    encoding = encoding_from_json(required(document, "encoding", dict))
    rows = strings(document, "prototypes")
    for category, string in enumerate(rows):
        if len(string) != encoding.width or string.encode("ascii", "replace").strip(b"01"):
            raise InputError(f"prototype {category} is not a string of {encoding.width} bits")
    model = Model.untrained(rule, required(document, "refine", bool), encoding)
    if crc is not None and crc != _crc(document):
        raise InputError("its crc32 does not match (after an edit on purpose, delete that key)")
    return replace(model, prototypes=from_strings(rows)) if rows else model
