"""The files of an export."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version

from amaranth.lib import data, wiring
from jinja2 import Environment, PackageLoader, StrictUndefined

from art1.golden.operations import UNLABELLED, Configure
from art1.host.data.cells import printable
from art1.host.export.estimate import synthesis_script
from art1.host.export.flat_module import flat_module
from art1.host.export.names import Identifiers
from art1.host.export.raw_inputs import RawInput, encoding_rules
from art1.host.export.vectors import make_vectors
from art1.host.model import Model
from art1.rtl.axi import AxiCore
from art1.rtl.buses import peripheral
from art1.rtl.buses.axi_lite import AxiLitePeripheral
from art1.rtl.buses.startup import STARTUP_CYCLES
from art1.rtl.buses.wishbone import WishbonePeripheral
from art1.rtl.codec import Codec, byte_count
from art1.rtl.encoder import Encoder, words_of
from art1.rtl.parameters import CoreParameters, Preload
from art1.rtl.ports import Core, Divisor, Opcode, StatusCode, settings_fields, settings_layout
from art1.rtl.textbook import TextbookCore
from art1.rtl.vigilance import fraction_bits

__all__ = ["BUSES", "STREAM", "Export", "File"]

STREAM = "axi-stream"
BUSES = {STREAM: "AXI4-Stream", "axi-lite": "AXI4-Lite", "wishbone": "Wishbone"}
_ADAPTERS = {"axi-lite": AxiLitePeripheral, "wishbone": WishbonePeripheral}

_TEMPLATES = Environment(
    loader=PackageLoader("art1.host.export"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters["printable"] = printable


@dataclass(frozen=True)
class File:
    role: str
    name: str
    text: str
    module: str | None = None  # that it defines for synthesis


class Export:
    """A core on `bus`, named `name`. It starts with `preload`, which is that of any `model`."""

    def __init__(
        self,
        core: type[Core],
        parameters: CoreParameters,
        preload: Preload | None,
        *,
        name: str,
        bus: str,
    ) -> None:
        self._parameters, self._name, self._bus = parameters, name, bus
        if bus == STREAM:
            self._top = AxiCore(core, parameters, preload)
            self.core, self._peripheral = self._top.core, None
        else:
            self.core = core(parameters, preload)
            self._peripheral = peripheral.Peripheral(self.core)
            self._top = _ADAPTERS[bus](self._peripheral)

    def speed(self) -> str:
        cycles = round(self.core.cycles_per_pattern(self._parameters.categories), 2)
        conditions = ["predicting with all categories in use"]
        if isinstance(self.core, TextbookCore):
            conditions.append("if the first winner resonates")
        if mapped := self._peripheral:
            accesses = mapped.request_words + mapped.short_result_words
            conditions.append(f"if the bus makes {accesses} accesses in that time")
        return f"Cycles per pattern: {cycles:g}, {', '.join(conditions)}."

    def files(self, summary: str, model: Model | None, inputs: Sequence[RawInput]) -> list[File]:
        name, context = self._name, self._context(summary, model, inputs)

        def file(role: str, suffix: str, template: str, **more: object) -> File:
            text = _TEMPLATES.get_template(f"{template}.jinja").render(context | more)
            return File(role, name + suffix, text)

        def module(role: str, suffix: str, component: wiring.Component) -> File:
            body = flat_module(component, name + suffix)
            made = file(role, f"{suffix}.v", "module.v", body=body, is_encoder=bool(suffix))
            return replace(made, module=name + suffix)

        files = [module("Verilog", "", self._top)]
        if inputs:
            encoder = Encoder([source.wiring for source in inputs], self._parameters.inputs)
            files.append(module("Encoder", "_encoder", encoder))
        files.append(file("Verilog macros", ".vh", "macros.vh"))
        if self._peripheral:
            files += file("C header", ".h", "driver.h"), file("C driver", ".c", "driver.c")
        return [
            *files,
            file("Bench", "_tb.v", "mapped_bench.v" if self._peripheral else "stream_bench.v"),
            file("FuseSoC core", ".core", "fusesoc.core"),
            file("Ports and fields", ".md", "page.md"),
        ]

    def _context(
        self, summary: str, model: Model | None, inputs: Sequence[RawInput]
    ) -> dict[str, object]:
        parameters, preload = self._parameters, self.core.preload
        codec = Codec(replace(parameters, tag_bits=0), preload.width)
        configure = codec.encode([Configure(preload.rule)])
        macros = Identifiers(*(source.wiring.port for source in inputs))
        return {
            "name": self._name,
            "NAME": self._name.upper(),
            "bus": self._bus,
            "bus_title": BUSES[self._bus],
            "ports": {port: len(getattr(self._top, port)) for port in self._top.signature.members},
            "summary": summary,
            "version": version("art1"),
            "parameters": parameters,
            "preload": preload,
            "speed": self.speed(),
            "latency": self.core.worst_latency,
            "startup": STARTUP_CYCLES,
            "request_bits": 8 * byte_count(codec.request_layout),
            "result_bits": 8 * byte_count(codec.result_layout),
            "request": _fields(codec.request_layout),
            "result": _fields(codec.result_layout),
            "settings": _fields(settings_layout(parameters)),
            "initial": settings_fields(parameters, preload.width, preload.rule),
            "fraction_bits": fraction_bits(parameters.inputs),
            "configure": int.from_bytes(configure.tobytes(), "little"),
            "opcodes": Opcode,
            "statuses": StatusCode,
            "unlabelled": UNLABELLED,
            "divisors": Divisor,
            "peripheral": self._peripheral,
            "map": peripheral,
            "vectors": make_vectors(parameters, preload),
            "ice40_script": synthesis_script("ice40", self._name),
            "model": model,
            "job": model.job.value if model else None,
            "refine": int(not model or model.refine),
            "encoding": model and encoding_rules(model.encoding),
            "inputs": inputs,
            "row_bits": 32 if all(words_of(s.wiring.shape).stop <= 2**31 for s in inputs) else 64,
            # By macro: the names that the data gave, and their codes.
            "codes": {
                macros.new(f"{source.wiring.port}_is_{value}").upper(): (source, code)
                for source in inputs
                for code, value in enumerate(source.values)
            },
            "classes": {
                macros.new(f"class_{text}").upper(): text
                for text in (model.class_names if model else ())
            },
        }


@dataclass(frozen=True)
class _Field:
    offset: int
    width: int

    def __str__(self) -> str:
        """As in a Verilog part-select."""
        return f"{self.offset + self.width - 1}:" * (self.width > 1) + str(self.offset)


def _fields(layout: data.StructLayout) -> dict[str, _Field]:
    """Those of a feature that the core lacks have no bits."""
    return {
        str(name).rstrip("_"): _Field(field.offset, field.width)
        for name, field in layout
        if name != "tag"
    }
