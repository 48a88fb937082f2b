"""What the golden model cannot check: tags, ignored request fields and unused result fields."""

from collections.abc import Sequence
from fractions import Fraction
from math import ceil

import numpy as np
from amaranth.lib import data
from numpy.typing import NDArray

from art1.golden.bits import Bits
from art1.golden.operations import Configure, Operation, Status
from art1.rtl.codec import Codec, Words, byte_count, field_bits, field_values
from art1.rtl.parameters import CoreParameters
from art1.rtl.ports import Divisor, Opcode, settings_fields, settings_layout
from art1.rtl.vigilance import encode_vigilance, fraction_bits
from art1.sim.lockstep.driver import PortFault

__all__ = ["CheckedCodec"]


class CheckedCodec(Codec):
    """Sends random tags. With a seed in `junk`, it also fills the fields that cores ignore.

    It then also varies what has several encodings: a vigilance, and a request that must be refused.
    """

    def __init__(self, parameters: CoreParameters, width: int, junk: int | None) -> None:
        super().__init__(parameters, width)
        self._random = np.random.default_rng(abs(junk or 0))
        self._junk = junk is not None
        request, result = self.request_layout, self.result_layout
        pattern = data.Field(parameters.inputs, request["data"].offset)
        settings = data.Field(settings_layout(parameters), request["data"].offset)
        extras = [request[name] for name in ("class_", "marked", "at_hand")]
        used = {
            Opcode.PRESENT: [pattern, request["commit"], request["refine"], request["class_"]],
            Opcode.CONFIGURE: [settings],
            Opcode.CLEAR: [],
            Opcode.READ: [request["category"]],
            Opcode.WRITE: [pattern, request["category"], *extras],
            Opcode.NEAREST: [pattern],
        }
        self._random_bits = np.stack(  # by opcode
            [
                _mask(request, [request["tag"]])
                if junk is None
                else ~_mask(request, [request["opcode"], *used[opcode]])
                for opcode in Opcode
            ]
        )
        always = [result[name] for name in ("status", "category", "tag")]
        won = [result[name] for name in ("input_size", "overlap", "prototype_size", "class_")]
        read = [result[name] for name in ("class_", "marked", "at_hand")]
        read.append(data.Field(width, result["prototype"].offset))
        filled = {Opcode.PRESENT: won, Opcode.NEAREST: won, Opcode.READ: read}
        self._zero_bits = np.stack(  # by opcode, if it was not refused
            [~_mask(result, always + filled.get(opcode, [])) for opcode in Opcode]
        )

    def encode(self, operations: Sequence[Operation]) -> Words:
        words = super().encode(operations)
        mask = self._random_bits[_kinds(field_values(words, self.request_layout["opcode"]))]
        return words | mask & self._random.integers(256, size=words.shape, dtype=np.uint8)

    def check_results(self, requests: Words, results: Words) -> None:
        if self.parameters.tag_bits and not np.array_equal(
            field_bits(requests, self.request_layout["tag"]),
            field_bits(results, self.result_layout["tag"]),
        ):
            raise PortFault("the core gave a result without its request's tag")
        opcodes = _kinds(field_values(requests, self.request_layout["opcode"]))
        refused = field_values(results, self.result_layout["status"]) == Status.REFUSED
        if (results & self._zero_bits[np.where(refused, Opcode.CLEAR.value, opcodes)]).any():
            raise PortFault("the core set bits in a field that its result does not use")

    def _encode(self, operation: Operation) -> Words:
        capacity = self.parameters.categories
        match operation:
            case Configure(rule) if self._junk and (rule.categories or 0) > capacity:
                return self._refused_request()
            case Configure(rule) if self._junk:
                settings = settings_fields(self.parameters, self.width, rule)
                settings["vigilance"] = self._choose(self._vigilance_codes(rule.vigilance))
                return self._words(None, opcode=Opcode.CONFIGURE, data={"settings": settings})
            case _:
                return super()._encode(operation)

    def _index(self, category: int) -> int:
        capacity = self.parameters.categories
        if self._junk and category not in range(capacity):
            return self._choose(range(capacity, 2 ** capacity.bit_length()))
        return super()._index(category)

    def _vigilance_codes(self, vigilance: Fraction) -> range:
        """All that ask the same overlap of every pattern size."""
        n = self.parameters.inputs
        too_low = max(
            (ceil(vigilance * size) - 1 << fraction_bits(n)) // size for size in range(1, n + 1)
        )
        return range(too_low + 1, encode_vigilance(vigilance, n) + 1)

    def _refused_request(self) -> Words:
        """A CONFIGURE that is right but for one field, or for having a spare opcode."""
        p, request = self.parameters, self.request_layout
        settings = settings_layout(p)
        allowed = [
            (request["opcode"], range(len(Opcode))),
            (settings["vigilance"], range(1, 2 ** fraction_bits(p.inputs) + 1)),
            (settings["limit"], range(p.categories + 1)),
            (settings["width"], range(1, p.inputs + 1)),
            (settings["divisor"], range(len(Divisor))),
            (settings["replace"], range(1 + p.replacement)),
        ]
        values = [Opcode.CONFIGURE.value, *(self._choose(good) for _, good in allowed[1:])]
        faults = [
            (place, bad)
            for place, (field, good) in enumerate(allowed)
            for bad in (range(good.start), range(good.stop, 2**field.width))
            if bad
        ]
        place, bad = faults[max(0, self._choose(range(-2, len(faults))))]  # most often the opcode
        values[place] = self._choose(bad if self._choose(range(4)) else bad[:1])
        word = sum(value << field.offset for value, (field, _) in zip(values, allowed, strict=True))
        return np.frombuffer(word.to_bytes(byte_count(request), "little"), np.uint8)[None]

    def _choose(self, values: range) -> int:
        return values[self._random.integers(len(values))]


def _kinds(opcodes: NDArray[np.int64]) -> NDArray[np.int64]:
    """A spare opcode uses no field, as a CLEAR does."""
    return np.where(opcodes < len(Opcode), opcodes, Opcode.CLEAR.value)


def _mask(layout: data.Layout, fields: list[data.Field]) -> Words:
    bits: Bits = np.zeros(layout.size, np.bool_)
    for field in fields:
        bits[field.offset : field.offset + field.width] = True
    return np.packbits(bits, bitorder="little")
