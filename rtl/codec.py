"""Operations to port words and back, a whole batch at a time.

A port word is a row of bytes, least significant first, with bit 0 of the layout in bit 0.
"""

from collections.abc import Sequence

import numpy as np
from amaranth.lib import data
from numpy.typing import NDArray

from art1.golden.bits import Bits, to_strings
from art1.golden.errors import CheckError
from art1.golden.operations import (
    NO_CLASS,
    RESULT,
    UNLABELLED,
    Answer,
    Clear,
    Configure,
    Nearest,
    Operation,
    Present,
    Presentation,
    Read,
    Receipt,
    Results,
    Status,
    Write,
    check_operation,
)
from art1.rtl.parameters import CoreParameters
from art1.rtl.ports import Opcode, request_layout, result_layout, settings_fields

__all__ = ["Codec", "Words", "byte_count", "field_bits", "field_values", "request_count"]

Words = NDArray[np.uint8]

_BLOCK = 16384  # results that are decoded at a time, so that the work stays in the cache
_LABEL_FLIPS = np.array([-(status in UNLABELLED) for status in Status])  # index 0 becomes -1


def byte_count(layout: data.Layout) -> int:
    return -(-layout.size // 8)


def request_count(operation: Operation) -> int:
    return len(operation.patterns) if isinstance(operation, Presentation) else 1


def field_bits(words: Words, field: data.Field) -> Bits:
    first, skip = divmod(field.offset, 8)
    covering = words[:, first : -(-(field.offset + field.width) // 8)]
    return np.unpackbits(covering, axis=1, bitorder="little")[:, skip : skip + field.width] == 1


def field_values(words: Words, field: data.Field) -> NDArray[np.int64]:
    """A field of up to 56 bits, from every word."""
    first, skip = divmod(field.offset, 8)
    values = np.zeros(len(words), np.int64)
    for byte in reversed(range(first, -(-(field.offset + field.width) // 8))):
        values <<= 8
        values |= words[:, byte]
    return values >> skip & (1 << field.width) - 1


def _fill_field(words: Words, field: data.Field, values: NDArray[np.int64]) -> None:
    """Put one value in each word, where the field is still zero."""
    first, skip = divmod(field.offset, 8)
    count = -(-(skip + field.width) // 8)
    shifted = (values << skip).astype("<u8")[:, None].view(np.uint8)
    words[:, first : first + count] |= shifted[:, :count]


class Codec:
    """For data of `width` bits on a core that may be wider. Tags are sent as zero."""

    def __init__(self, parameters: CoreParameters, width: int) -> None:
        self.parameters, self.width = parameters, width
        self.request_layout = request_layout(parameters)
        self.result_layout = result_layout(parameters)
        # Amaranth works a layout's size out anew each time, which is slow.
        self._request_bytes = byte_count(self.request_layout)
        self._result_fields = {name: self.result_layout[name] for name in RESULT.names or ()}

    def check(self, operation: Operation) -> None:
        """Refuse an operation that is malformed, or that needs something that the core lacks."""
        check_operation(operation, self.width)
        match operation:
            case Configure(rule):
                self.parameters.check_serves(self.width, rule)
            case Present(classes=classes) if classes is not None and len(classes):
                self.parameters.check_features(int(classes.max()) + 1, replacement=False)
            case Write(category, _, class_, marked, at_hand):
                self.parameters.check_features(class_ + 1, marked or (at_hand and category != 0))

    def encode(self, operations: Sequence[Operation]) -> Words:
        """One request word for each pattern, and one for each other operation."""
        for operation in operations:
            self.check(operation)
        nothing = np.zeros((0, self._request_bytes), np.uint8)
        return np.concatenate([nothing, *map(self._encode, operations)])

    def decode(self, operations: Sequence[Operation], words: Words) -> list[Answer]:
        """The answers to `operations`, from one result word for each of their request words."""
        results = np.empty(len(words), RESULT)
        for start in range(0, len(words), _BLOCK):
            self._fill(results[start : start + _BLOCK], words[start : start + _BLOCK])

        answers: list[Answer] = []
        start = 0
        for operation in operations:
            rows = slice(start, start := start + request_count(operation))
            if isinstance(operation, Presentation):
                answers.append(results[rows])
            else:
                answers.append(self._receipt(operation, results[rows.start], words[rows]))
        return answers

    def _fill(self, results: Results, words: Words) -> None:
        fields = {name: field_values(words, field) for name, field in self._result_fields.items()}
        if (highest := fields["status"].max()) > max(Status):
            raise CheckError(f"the core answered with the spare status code {highest}")
        fields["class_"] += NO_CLASS
        # A stray index survives as a wrong label, for the scoreboard to see.
        fields["category"] ^= _LABEL_FLIPS[fields["status"]]
        for name, values in fields.items():
            results[name] = values

    def _receipt(self, operation: Operation, result: np.void, word: Words) -> Receipt:
        status, committed = Status(result["status"]), int(result["category"])
        if not isinstance(operation, Read) or status is not Status.DONE:
            return Receipt(status, committed)
        layout = self.result_layout
        [prototype] = to_strings(field_bits(word, layout["prototype"])[:, : self.width])
        marked, at_hand = False, operation.category == 0  # without replacement, nothing moves it
        if self.parameters.replacement:
            marked, at_hand = (field_bits(word, layout[f]).item() for f in ("marked", "at_hand"))
        return Receipt(status, committed, prototype, int(result["class_"]), marked, at_hand)

    def _encode(self, operation: Operation) -> Words:
        capacity = self.parameters.categories
        match operation:
            case Present(patterns, commit, refine, classes):
                words = self._words(patterns, opcode=Opcode.PRESENT, commit=commit, refine=refine)
                if classes is not None:
                    _fill_field(words, self.request_layout["class_"], classes.astype(np.int64) + 1)
                return words
            case Nearest(patterns):
                return self._words(patterns, opcode=Opcode.NEAREST)
            case Configure(rule):
                settings = settings_fields(self.parameters, self.width, rule)
                if (rule.categories or 0) > capacity:  # may not fit its field: ask for a refusal
                    settings = {"vigilance": 0}
                return self._words(None, opcode=Opcode.CONFIGURE, data={"settings": settings})
            case Read(category):
                return self._words(None, opcode=Opcode.READ, category=self._index(category))
            case Write(category, bits, class_, marked, at_hand):
                return self._words(
                    bits[None],
                    opcode=Opcode.WRITE,
                    category=self._index(category),
                    class_=int(class_) + 1,
                    marked=bool(marked),
                    at_hand=bool(at_hand) and self.parameters.replacement,
                )
            case Clear():
                return self._words(None, opcode=Opcode.CLEAR)

    def _index(self, category: int) -> int:
        """Index m is always refused, so it stands for those that do not fit the field."""
        capacity = self.parameters.categories
        return category if 0 <= category < capacity else capacity

    def _words(self, patterns: Bits | None, **fields: object) -> Words:
        common = self.request_layout.const({**fields}).as_bits()
        word = np.frombuffer(common.to_bytes(self._request_bytes, "little"), np.uint8)
        if patterns is None:
            return word[None]
        words = np.tile(word, (len(patterns), 1))
        packed = np.packbits(patterns, axis=1, bitorder="little")
        words[:, : packed.shape[1]] |= packed  # the pattern leads the layout
        return words
