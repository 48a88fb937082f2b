"""The three files of an export."""

from collections.abc import Mapping
from dataclasses import replace
from importlib.metadata import version

from amaranth.lib import data
from jinja2 import Environment, PackageLoader, StrictUndefined

from art1.boards.synthesis import PAD_ICE40_RAMS
from art1.golden.errors import InputError
from art1.golden.operations import Configure
from art1.host.export.bit_conditions import encoding_rules
from art1.host.export.names import with_plain_names, without_empty_wires
from art1.host.export.vectors import make_vectors
from art1.host.model import Model
from art1.rtl.axi import AxiCore
from art1.rtl.codec import Codec
from art1.rtl.ports import Divisor, Opcode, StatusCode, settings_fields, settings_layout
from art1.rtl.verilog import to_verilog
from art1.rtl.vigilance import fraction_bits

__all__ = ["export_files"]


def export_files(axi: AxiCore, name: str, summary: str, model: Model | None) -> dict[str, str]:
    """The Verilog, the bench and the page, by file name. `axi` was preloaded with `model`."""
    parameters, preload = axi.parameters, axi.core.preload
    settings = settings_layout(parameters)
    codec = Codec(replace(parameters, tag_bits=0), preload.width)
    context = {
        "name": name,
        "summary": summary,
        "version": version("art1"),
        "parameters": parameters,
        "preload": preload,
        "latency": axi.core.worst_latency,
        "request_bits": len(axi.s_axis_tdata),
        "result_bits": len(axi.m_axis_tdata),
        "request": _bit_ranges(axi.request_layout),
        "result": _bit_ranges(axi.result_layout),
        "settings": _bit_ranges(settings),
        "initial": settings_fields(parameters, preload.width, preload.rule),
        "fraction_bits": fraction_bits(parameters.inputs),
        "configure": int.from_bytes(codec.encode([Configure(preload.rule)]).tobytes(), "little"),
        "opcodes": Opcode,
        "statuses": StatusCode,
        "divisors": Divisor,
        "vectors": make_vectors(parameters, preload),
        "pad_ice40_rams": PAD_ICE40_RAMS,
        "model": model,
        "encoding": model and encoding_rules(model.encoding),
    }
    templates = Environment(
        loader=PackageLoader("art1.host.export", "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    converted = to_verilog(axi, name).partition("*/")[2].lstrip()  # less Yosys's banner
    context["body"] = body = with_plain_names(without_empty_wires(converted))
    if f"module {name}(" not in body:  # Yosys had to escape it
        raise InputError(f"{name} is a keyword of Verilog, and cannot name a module")
    return {
        f"{name}.v": templates.get_template("core.v.jinja").render(context),
        f"{name}_tb.v": templates.get_template("bench.v.jinja").render(context),
        f"{name}.md": templates.get_template("page.md.jinja").render(context),
    }


def _bit_ranges(layout: data.StructLayout) -> Mapping[str | int, str]:
    return {
        name: f"{field.offset + field.width - 1}:{field.offset}"
        if field.width > 1
        else f"{field.offset}"
        for name, field in layout
    }
