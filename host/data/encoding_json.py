"""An encoding as a model file holds it."""

from dataclasses import asdict

from art1.golden.errors import InputError
from art1.golden.json_fields import Json, optional, required, strings
from art1.host.data.encoding import BitEncoding, Encoding, TableEncoding
from art1.host.data.features import Feature, Thermometer, Values
from art1.host.data.layout import Layout, Role

__all__ = ["encoding_as_json", "encoding_from_json"]

_KINDS = {BitEncoding: "bits", TableEncoding: "table", Values: "values", Thermometer: "thermometer"}


def encoding_as_json(encoding: Encoding) -> Json:
    document = {"kind": _KINDS[type(encoding)], **asdict(encoding)}
    if isinstance(encoding, TableEncoding):
        document["features"] = [{"kind": _KINDS[type(f)], **asdict(f)} for f in encoding.features]
    return document


def encoding_from_json(document: Json) -> Encoding:
    match required(document, "kind", str):
        case "bits":
            layout = optional(document, "layout", dict)
            return BitEncoding(
                required(document, "bits", int),
                optional(document, "threshold", float),
                optional(document, "complement", bool) or False,
                optional(document, "paired", bool) or False,
                optional(document, "picture_width", int),
                None if layout is None else _layout(layout),
                _one_of(document, "decimal", ".", ","),
                _one_of(document, "format", "items", "drawn", "packed"),
            )
        case "table":
            features = tuple(map(_feature, required(document, "features", list)))
            layout = _layout(required(document, "layout", dict))
            return TableEncoding(features, layout, _one_of(document, "decimal", ".", ","))
        case kind:
            raise InputError(f"there is no encoding of kind {kind!r}")


def _feature(document: Json) -> Feature:
    name = required(document, "name", str)
    match required(document, "kind", str):
        case "values":
            return Values(name, strings(document, "values"), required(document, "exact", bool))
        case "thermometer":
            low, high, median = (
                required(document, key, float) for key in ("low", "high", "median")
            )
            levels = required(document, "levels", int)
            document = {"least": low, "greatest": high} | document  # version 1 kept only the steps
            least, greatest = (required(document, key, float) for key in ("least", "greatest"))
            decimals = optional(document, "decimals", int)
            return Thermometer(name, low, high, median, levels, least, greatest, decimals)
        case kind:
            raise InputError(f"there is no feature of kind {kind!r}")


def _one_of(document: Json, key: str, *choices: str) -> str | None:
    value = optional(document, key, str)
    if value not in (None, *choices):
        raise InputError(f"{key!r} cannot be {value!r}")
    return value


def _layout(document: Json) -> Layout:
    roles = strings(document, "roles")
    if unknown := set(roles) - set(Role):
        raise InputError(f"there is no role {min(unknown)!r}")
    names = None if document.get("names") is None else strings(document, "names")
    return Layout(tuple(map(Role, roles)), names)
