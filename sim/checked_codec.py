"""What the golden model cannot check: tags, ignored request fields and unused result fields."""

from collections.abc import Sequence

import numpy as np
from amaranth.lib import data

from art1.golden.bits import Bits
from art1.golden.operations import Configure, Operation, Present, Status, Write, check_bits
from art1.rtl.codec import Codec, Words, field_bits, field_values
from art1.rtl.parameters import CoreParameters
from art1.rtl.ports import Opcode, settings_layout
from art1.sim.driver import PortFault

__all__ = ["CheckedCodec"]


class CheckedCodec(Codec):
    """Sends random tags. With a seed in `junk`, it also fills the fields that cores ignore."""

    def __init__(self, parameters: CoreParameters, width: int, junk: int | None) -> None:
        super().__init__(parameters, width)
        self._random = np.random.default_rng(abs(junk or 0))
        request, result = self.request_layout, self.result_layout
        pattern = data.Field(parameters.inputs, request["data"].offset)
        settings = data.Field(settings_layout(parameters), request["data"].offset)
        used = {
            Opcode.PRESENT: [pattern, request["commit"], request["refine"]],
            Opcode.CONFIGURE: [settings],
            Opcode.CLEAR: [],
            Opcode.READ: [request["category"]],
            Opcode.WRITE: [pattern, request["category"]],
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
        sizes = [result[name] for name in ("input_size", "overlap", "prototype_size")]
        self._zero_bits = np.stack([~_mask(result, always)] * len(Opcode))  # by opcode, if done
        self._zero_bits[Opcode.PRESENT.value] &= ~_mask(result, sizes)
        self._zero_bits[Opcode.READ.value] &= ~_mask(
            result, [data.Field(width, result["prototype"].offset)]
        )

    def check(self, operation: Operation) -> None:
        """Raise the `InputError` that encoding would."""
        match operation:
            case Present(patterns):
                check_bits(patterns, self.width)
            case Write(_, prototype):
                check_bits(prototype[None], self.width)
            case Configure(rule):
                self.parameters.check_serves(self.width, rule)

    def encode(self, operations: Sequence[Operation]) -> Words:
        words = super().encode(operations)
        mask = self._random_bits[field_values(words, self.request_layout["opcode"])]
        return words | mask & self._random.integers(256, size=words.shape, dtype=np.uint8)

    def check_results(self, requests: Words, results: Words) -> None:
        if self.parameters.tag_bits and not np.array_equal(
            field_bits(requests, self.request_layout["tag"]),
            field_bits(results, self.result_layout["tag"]),
        ):
            raise PortFault("the core gave a result without its request's tag")
        opcodes = field_values(requests, self.request_layout["opcode"])
        refused = field_values(results, self.result_layout["status"]) == Status.REFUSED
        if (results & self._zero_bits[np.where(refused, Opcode.CLEAR.value, opcodes)]).any():
            raise PortFault("the core set bits in a field that its result does not use")


def _mask(layout: data.Layout, fields: list[data.Field]) -> Words:
    bits: Bits = np.zeros(layout.size, np.bool_)
    for field in fields:
        bits[field.offset : field.offset + field.width] = True
    return np.packbits(bits, bitorder="little")
