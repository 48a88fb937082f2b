"""The encoder, in Verilog and in C, against the host's own reading of the same numbers as text."""

import csv
import re
from decimal import Decimal
from pathlib import Path
from random import Random

import pytest

from art1.golden.bits import to_strings
from art1.host.data.reader import read_data
from art1.host.data.settings import ReadSettings
from art1.host.export.raw_inputs import raw_inputs
from art1.host.export.word_format import WordFormat
from art1.host.model import load_model
from art1.rtl.encoder import words_of
from support.c_driver import compile_c
from support.command import output, refusal
from support.exports import check_lint, export, printed

HEADER = ["Temp (°C)", "temp c", "温度", "*/ `x\n<b>", "gear", "volts", "site"]
SMALL = "--bus", "wishbone", "--core", "textbook"


def write_rows(name, rows):
    with Path(name).open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(rows)
    return name


def fit_table():
    random = Random(0)
    rows = [
        [
            f"{random.uniform(20, 29):.1f}",
            f"{random.gauss(0, 1):.3f}",
            repr(random.uniform(1e11, 3e11)),
            random.choice(["idle", "run", "*/ `x"]),
            random.choice([3, 5]),
            3.3,
            "north",
        ]
        for _ in range(12)
    ]
    output("fit", write_rows("rows.csv", [HEADER, *rows]), "--vigilance=0.1", "--save", "m.json")


def telling_words(source):
    """Both ends of the word, and of each range that the encoder tests, and their neighbours."""
    every = words_of(source.wiring.shape)
    ranges = every, *source.wiring.bits.values(), *source.wiring.inside
    near = {end + step for r in ranges for end in (r.start, r.stop) for step in (-2, -1, 0, 1)}
    return sorted(word for word in near if word in every)


def cell(source, word):
    if not source.format:
        return (
            source.values[word]
            if word < len(source.values)
            else "unseen"
            if source.values
            else word
        )
    number = word * source.format.scale + source.format.offset
    return Decimal(number.numerator) / number.denominator


def check_against_the_host(header, *columns):
    export("--model", "m.json", *SMALL, *(f"--column={column}" for column in columns))
    check_lint("art1_encoder.v")
    encoding = load_model("m.json").encoding
    sources = [s for s in raw_inputs(encoding, columns) for _ in range(s.wiring.count)]
    usual = [next(filter(None, source.wiring.inside))[0] for source in sources]
    rows = [
        [*usual[:index], word, *usual[index + 1 :]]
        for index, source in enumerate(sources)
        for word in telling_words(source)
    ]
    cells = [list(map(cell, sources, row, strict=True)) for row in rows]
    data = read_data(write_rows("new.csv", header + cells), ReadSettings(), encoding)
    flags = data.is_outside.tolist()
    expected = [
        f"{bits[::-1]} {flag:d}"
        for bits, flag in zip(to_strings(data.patterns), flags, strict=True)
    ]
    assert in_verilog(sources, rows) == in_c(rows, encoding.width) == expected
    return set(flags)


def in_verilog(sources, rows):
    ports = ", ".join(f".{source.wiring.port}()" for source in sources[:: sources[0].wiring.count])
    steps = []
    for row in rows:
        words = {}
        for source, word in zip(sources, row, strict=True):
            width = source.wiring.shape.width
            words.setdefault(source.wiring.port, []).insert(0, f"{width}'d{word % 2**width}")
        steps += [f"force e.{port} = {{{', '.join(parts)}}};" for port, parts in words.items()]
        steps.append('#1 $display("%b %b", e.pattern, e.outside);')
    body = "\n".join(steps)
    Path("top.v").write_text(
        f"module top; art1_encoder e({ports}); initial begin {body} end endmodule"
    )
    return printed("iverilog top.v art1_encoder.v && vvp a.out").splitlines()


def in_c(rows, width):
    table = ", ".join("{" + ", ".join(map(str, row)) + "}" for row in rows)
    Path("main.c").write_text(f"""
        #include <stdio.h>
        #include "art1.h"
        static const art1_word rows[][ART1_ROW_LENGTH] = {{{table}}};
        int main(void) {{
            for (int row = 0; row < {len(rows)}; row++) {{
                uint32_t pattern[ART1_PATTERN_WORDS];
                bool outside = art1_encode(rows[row], pattern);
                for (int bit = {width}; bit--;)
                    printf("%d", (int)(pattern[bit / 32] >> bit % 32 & 1));
                printf(" %d\\n", outside);
            }}
        }}
    """)
    compile_c(Path(), "main.c", "art1.c", "-o", "encode")
    return printed("./encode").splitlines()


@pytest.mark.parametrize(
    "columns", [(), ("s12", "Temp (°C)=u8:1/4:-10", "温度=u48:1", "gear=u3:0.5", "volts=s10:0.01")]
)
def test_a_table(columns):
    fit_table()
    assert check_against_the_host([HEADER], *columns) == {False, True}
    page = Path("art1.md").read_text("utf-8")
    assert not re.search(r"(?m)^(?!    ).*<b>", page)  # the data's text is only ever in code


@pytest.mark.parametrize(
    ("options", "columns"),
    [(["--threshold=8"], ()), (["--threshold=0.3", "--complement"], ["pixels=s5:0.1"])],
)
def test_an_image(options, columns):
    output("fit", write_rows("rows.csv", [[0, 9, 16], [12, 0, 3]]), *options, "--save", "m.json")
    assert check_against_the_host([], *columns) == {False}


def test_bits_and_their_complements():
    output(
        "fit", write_rows("rows.csv", [[0, 1, 1], [1, 0, 0]]), "--complement", "--save", "m.json"
    )
    assert check_against_the_host([]) == {False}


def test_the_formats_that_a_model_implies():
    fit_table()
    inputs = raw_inputs(load_model("m.json").encoding)
    assert {source.wiring.port: source.kind for source in inputs} == {
        "in_Temp_C": "u16:0.1",
        "in_temp_c_2": "s16:0.001",
        "in_2": "s32:1000",
        "in_x_b": "u2",
        "in_gear": "u16:1",
        "in_volts": "u16:0.1",
        "in_site": "u1",
    }


@pytest.mark.parametrize("numbers", [[0.0], [-1.7e308, 1.7e308], [1e-300, 3e-300], [65534.0]])
@pytest.mark.parametrize("decimals", [0, 9, None])
def test_a_default_word_reaches_past_every_number(numbers, decimals):
    format_ = WordFormat.holding(numbers, decimals)
    words = words_of(format_.shape)
    assert format_.number(words[0]) < min(numbers) <= max(numbers) < format_.number(words[-1])


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ("site=u4", "numeric inputs are 'Temp"),
        ("gear=x4", "not a word's format"),
        ("gear=u4:1/0", "not a word's format"),
        ("gear=u49", "from 1 to 48 bits"),
        ("gear=u8:-1", "above 0"),
        ("gear=u8:2", "no u8:2 word is a number that the model knows for 'gear'"),
    ],
)
def test_a_bad_format_is_refused(column, message):
    fit_table()
    assert message in refusal("export", "--out", "core", "--model", "m.json", "--column", column)
    assert not Path("core").exists()
