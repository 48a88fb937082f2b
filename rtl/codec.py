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
    RESULT,
    Answer,
    Clear,
    Configure,
    Operation,
    Present,
    Read,
    Receipt,
    Status,
    Write,
    check_bits,
)
from art1.rtl.parameters import CoreParameters
from art1.rtl.ports import Opcode, request_layout, result_layout, settings_fields

__all__ = ["Codec", "Words", "byte_count", "field_bits", "field_values", "request_count"]

Words = NDArray[np.uint8]


def byte_count(layout: data.Layout) -> int:
    return -(-layout.size // 8)


def request_count(operation: Operation) -> int:
    return len(operation.patterns) if isinstance(operation, Present) else 1


def field_bits(words: Words, field: data.Field) -> Bits:
    first, skip = divmod(field.offset, 8)
    covering = words[:, first : -(-(field.offset + field.width) // 8)]
    return np.unpackbits(covering, axis=1, bitorder="little")[:, skip : skip + field.width] == 1


def field_values(words: Words, field: data.Field) -> NDArray[np.int64]:
    """A field of up to 63 bits, from every word."""
    return field_bits(words, field) @ (1 << np.arange(field.width))


class Codec:
    """For data of `width` bits on a core that may be wider. Tags are sent as zero."""

    def __init__(self, parameters: CoreParameters, width: int) -> None:
        self.parameters, self.width = parameters, width
        self.request_layout = request_layout(parameters)
        self.result_layout = result_layout(parameters)

    def encode(self, operations: Sequence[Operation]) -> Words:
        """One request word for each pattern, and one for each other operation."""
        nothing = np.zeros((0, byte_count(self.request_layout)), np.uint8)
        return np.concatenate([nothing, *map(self._encode, operations)])

    def decode(self, operations: Sequence[Operation], words: Words) -> list[Answer]:
        """The answers to `operations`, from one result word for each of their request words."""
        results = np.empty(len(words), RESULT)
        for name in RESULT.names or ():
            results[name] = field_values(words, self.result_layout[name])
        if (highest := results["status"].max(initial=0)) > max(Status):
            raise CheckError(f"the core answered with the spare status code {highest}")
        unlabelled = np.isin(results["status"], (Status.NO_MATCH, Status.FULL, Status.EMPTY))
        # A stray index survives as a wrong label, for the scoreboard to see.
        results["category"][unlabelled] = -1 - results["category"][unlabelled]

        answers: list[Answer] = []
        start = 0
        for operation in operations:
            rows = slice(start, start := start + request_count(operation))
            if isinstance(operation, Present):
                answers.append(results[rows])
                continue
            [result] = results[rows]
            status, prototype = Status(result["status"]), None
            if isinstance(operation, Read) and status is Status.DONE:
                bits = field_bits(words[rows], self.result_layout["prototype"])
                [prototype] = to_strings(bits[:, : self.width])
            answers.append(Receipt(status, int(result["category"]), prototype))
        return answers

    def _encode(self, operation: Operation) -> Words:
        capacity = self.parameters.categories
        match operation:
            case Present(patterns, commit, refine):
                return self._words(patterns, opcode=Opcode.PRESENT, commit=commit, refine=refine)
            case Configure(rule):
                self.parameters.check_serves(self.width, rule)
                settings = settings_fields(self.parameters, self.width, rule)
                if (rule.categories or 0) > capacity:  # may not fit its field: ask for a refusal
                    settings = {"vigilance": 0}
                return self._words(None, opcode=Opcode.CONFIGURE, data={"settings": settings})
            case Read(category):
                return self._words(None, opcode=Opcode.READ, category=self._index(category))
            case Write(category, bits):
                return self._words(bits[None], opcode=Opcode.WRITE, category=self._index(category))
            case Clear():
                return self._words(None, opcode=Opcode.CLEAR)

    def _index(self, category: int) -> int:
        """Index m is always refused, so it stands for those that do not fit the field."""
        capacity = self.parameters.categories
        return category if 0 <= category < capacity else capacity

    def _words(self, patterns: Bits | None, **fields: object) -> Words:
        common = self.request_layout.const({**fields}).as_bits()
        word = np.frombuffer(common.to_bytes(byte_count(self.request_layout), "little"), np.uint8)
        if patterns is None:
            return word[None]
        check_bits(patterns, self.width)
        words = np.tile(word, (len(patterns), 1))
        packed = np.packbits(patterns, axis=1, bitorder="little")
        words[:, : packed.shape[1]] |= packed  # the pattern leads the layout
        return words
