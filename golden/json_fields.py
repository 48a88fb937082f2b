"""Typed fields of a JSON object, for the files that art1 reads back."""

from typing import Any, cast

from art1.golden.errors import InputError

__all__ = ["Json", "optional", "required", "strings"]

Json = dict[str, Any]


def required[T](document: object, key: str, kind: type[T]) -> T:
    if not isinstance(document, dict) or key not in document:
        raise InputError(f"{key!r} is missing")
    value = document[key]
    if type(value) is not kind and not (kind is float and type(value) is int):
        raise InputError(f"{key!r} must be of type {kind.__name__}")
    return cast(T, value)


def optional[T](document: Json, key: str, kind: type[T]) -> T | None:
    return None if document.get(key) is None else required(document, key, kind)


def strings(document: Json, key: str) -> tuple[str, ...]:
    items = tuple(required(document, key, list))
    if not all(isinstance(item, str) for item in items):
        raise InputError(f"{key!r} must be a list of strings")
    return items
