"""A model's encoding as tests on raw words, which give exactly the host's bits."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import inf, isfinite

from amaranth.hdl import Shape, unsigned

from art1.golden.errors import InputError
from art1.host.data.cells import parse_number, printable, quoted
from art1.host.data.encoding import BitEncoding, Encoding
from art1.host.data.features import Feature, Thermometer, Values
from art1.host.export.names import Identifiers
from art1.host.export.word_format import WordFormat
from art1.rtl.encoder import EncoderInput, words_of

__all__ = ["RawInput", "encoding_rules", "raw_inputs"]

_EVERY_COLUMN = None


@dataclass(frozen=True)
class RawInput:
    """A column, or all pixels. It holds numbers in `format`, or else the index of a value."""

    name: str
    wiring: EncoderInput
    format: WordFormat | None = None
    values: tuple[str, ...] = ()

    @property
    def kind(self) -> str:
        count = f"{self.wiring.count} × " * (self.wiring.count > 1)
        return count + str(self.format or f"u{self.wiring.shape.width}")


def raw_inputs(encoding: Encoding | None, overrides: Sequence[str] = ()) -> list[RawInput]:
    """Empty if the data's bits are the pattern already. An override is `[COLUMN=]FORMAT`."""
    formats = {
        name if equals else _EVERY_COLUMN: text
        for name, equals, text in (override.rpartition("=") for override in overrides)
    }
    inputs = list(_inputs(encoding, formats))
    numeric = [source.name for source in inputs if source.format]
    if formats and not numeric:
        raise InputError("--column needs a --model whose data has numbers")
    for name in formats.keys() - {_EVERY_COLUMN, *numeric}:
        known = ", ".join(map(quoted, numeric[:10])) + ", ..." * (len(numeric) > 10)
        raise InputError(f"--column {quoted(str(name))}: the model's numeric inputs are {known}")
    return inputs


def encoding_rules(encoding: Encoding) -> list[str]:
    """When each bit is 1, and when a row is outside, in the data's own units."""
    if isinstance(encoding, BitEncoding):
        return encoding.describe()
    conditions: dict[int, list[str]] = {bit: [] for bit in range(encoding.width)}
    notes = []
    for feature, span in zip(encoding.features, encoding.spans, strict=True):
        if isinstance(feature, Thermometer):
            thresholds, (least, greatest) = feature.thresholds.tolist(), feature.limits
            tests = [f"{test} {threshold!r}" for test in (">=", "<") for threshold in thresholds]
            notes.append(f"{feature.name} is outside below {least!r} and above {greatest!r}")
            notes.append(f"a missing {feature.name} counts as {feature.median!r}")
        else:
            tests = [f"is {value!r}" for value in feature.values]
        for bit, test in enumerate(tests, span.start):  # constant columns share one bit
            conditions[bit].append(f"{feature.name} {test}")
    lines = [f"bit {bit}: {' and '.join(tests)}" for bit, tests in conditions.items()]
    return list(map(printable, lines + notes))


def _inputs(encoding: Encoding | None, formats: Mapping[str | None, str]) -> Iterator[RawInput]:
    if isinstance(encoding, BitEncoding):
        if encoding.threshold is not None or encoding.complement:
            yield _pixels(encoding, formats)
    elif encoding:
        ports = Identifiers("in")  # a name with no Latin letter becomes in_2, in_3 and so on
        for feature, span in zip(encoding.features, encoding.spans, strict=True):
            port = ports.new(f"in_{feature.name}")
            yield _column(feature, port, span.start, formats)


def _column(feature: Feature, port: str, start: int, formats: Mapping[str | None, str]) -> RawInput:
    if isinstance(feature, Thermometer):
        reach = [limit for limit in (*feature.limits, feature.low, feature.high) if isfinite(limit)]
        format_ = _chosen(feature.name, WordFormat.holding(reach, feature.decimals), formats)
        above = [format_.between(threshold, inf) for threshold in feature.thresholds.tolist()]
        tests = above + [_below(words, format_.shape) for words in above]
        inside = [format_.between(*feature.limits)]
    elif numbers := _numbers(feature):
        decimals = next((d for d in range(10) if all(round(x, d) == x for x in numbers)), None)
        format_ = _chosen(feature.name, WordFormat.holding(numbers, decimals), formats)
        tests = inside = [format_.between(number, number) for number in numbers]
    else:
        codes = [range(code, code + 1) for code in range(feature.width)]
        shape = unsigned(feature.width.bit_length())  # with a spare code, for any other value
        wiring = EncoderInput(port, shape, dict(enumerate(codes, start)), (range(feature.width),))
        return RawInput(feature.name, wiring, values=feature.values)
    if not any(inside):
        raise InputError(
            f"no {format_} word is a number that the model knows for {quoted(feature.name)}: "
            "choose another format with --column"
        )
    wiring = EncoderInput(port, format_.shape, dict(enumerate(tests, start)), tuple(inside))
    return RawInput(feature.name, wiring, format_)


def _pixels(encoding: BitEncoding, formats: Mapping[str | None, str]) -> RawInput:
    """The model does not know the pixels' range, so a byte is assumed wherever one would do."""
    name, format_, shape, on = "bits", None, unsigned(1), range(1, 2)
    if (threshold := encoding.threshold) is not None:
        usual = WordFormat(unsigned(8), Fraction(1, 255 if threshold < 1 else 1))
        usual = usual if 0 < threshold <= 255 else WordFormat.holding([threshold], 0)
        name, format_ = "pixels", _chosen("pixels", usual, formats)
        shape, on = format_.shape, format_.between(threshold, inf)
    bits = {0: on} | ({encoding.bits: _below(on, shape)} if encoding.complement else {})
    wiring = EncoderInput(f"in_{name}", shape, bits, (words_of(shape),), encoding.bits)
    return RawInput(name, wiring, format_)


def _chosen(name: str, usual: WordFormat, formats: Mapping[str | None, str]) -> WordFormat:
    text = formats.get(name, formats.get(_EVERY_COLUMN))
    return usual if text is None else usual.overridden(text)


def _below(upper_words: range, shape: Shape) -> range:
    return range(words_of(shape).start, upper_words.start)


def _numbers(feature: Values) -> list[float]:
    """Its values, if they are numbers: a sensor gives those themselves, and not their indices."""
    numbers = [parse_number(value, ".") for value in feature.values]
    return numbers if not feature.exact and all(map(isfinite, numbers)) else []
