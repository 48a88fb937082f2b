"""Vigilance in fixed point, exact for every pattern size."""

from fractions import Fraction
from math import ceil

from amaranth.hdl import Value
from amaranth.utils import ceil_log2

__all__ = ["encode_vigilance", "fraction_bits", "least_overlap", "round_up"]


def fraction_bits(inputs: int) -> int:
    """Enough to tell apart fractions with denominators up to n: they differ by over 1/n²."""
    return 2 * ceil_log2(inputs)


def encode_vigilance(vigilance: Fraction, inputs: int) -> int:
    """The largest fixed-point vigilance that asks the same overlap of every pattern size."""
    bits = fraction_bits(inputs)
    return min((ceil(vigilance * size) << bits) // size for size in range(1, inputs + 1))


def round_up(product: Value, inputs: int) -> Value:
    """A fixed-point ρ·|x|, as the next whole number."""
    bits = fraction_bits(inputs)
    return (product + (2**bits - 1))[bits : bits + inputs.bit_length()]


def least_overlap(vigilance: Value, input_size: Value, inputs: int) -> Value:
    """ceil(ρ·|x|): the smallest overlap that resonates."""
    return round_up(vigilance * input_size, inputs)
