import gzip
import io
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import sparse
from scipy.io import mmwrite

from art1.golden.bits import from_strings, to_strings
from art1.golden.errors import InputError
from art1.host.data.reader import read_data
from art1.host.data.settings import ReadSettings
from support.command import output, result
from support.datasets import FRUIT, as_csv, write

SIX = [
    *("111100000000", "111000000000", "000011110000"),
    *("000001110011", "111100000001", "000011110000"),
]
BITS = from_strings(SIX)
NAMES = "milk bread eggs jam beer crisps nuts olives soap foil tea rice".split()  # noqa: SIM905
TABLE = as_csv([NAMES, *BITS.astype(int)])
BASKETS = as_csv(np.array(NAMES)[row] for row in BITS)
FPS = "#FPS1\n#num_bits=12\n0f00\ta\n0700\tb\nf000\tc\ne00c\td\n0f08\te\nf000\tf\n"


def read(name, encoding=None, /, **settings):
    return read_data(name, ReadSettings(**settings), encoding)


def saved(save, name, *arrays):
    save(name, *arrays)
    return name


def marks(on, off, between=""):
    return "".join(between.join(np.where(row, on, off)) + "\n" for row in BITS)


def drawn(on="#", off="."):
    return "\n".join(f"{row[:4]}\n{row[4:8]}\n{row[8:]}\n" for row in marks(on, off).split())


def images(levels=BITS * 255, mode="L"):
    Path("images").mkdir()
    for number, row in enumerate(levels.astype(np.uint8)):
        Image.fromarray(row.reshape(3, 4)).convert(mode).save(f"images/{number}.png")
    return "images"


def arff(attributes, rows):
    declared = "".join(f"@attribute {attribute}\n" for attribute in attributes)
    return write("data.arff", f"% a comment\n@relation data\n{declared}@data\n{as_csv(rows)}")


def workbook(*sheets):
    """The least that makes an .xlsx file."""

    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{value}</t></is></c>'
        return f'<c t="b"><v>{value:d}</v></c>' if type(value) is bool else f"<c><v>{value}</v></c>"

    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    numbers = range(1, len(sheets) + 1)
    listed = "".join(f'<sheet name="s{n}" sheetId="{n}" r:id="r{n}"/>' for n in numbers)
    links = "".join(
        f'<Relationship Id="r{n}" Type="{kind}/worksheet" Target="worksheets/{n}.xml"/>'
        for n in numbers
    )
    root = f'<Relationship Id="r" Type="{kind}/officeDocument" Target="xl/workbook.xml"/>'
    with zipfile.ZipFile("data.xlsx", "w") as book:
        book.writestr("_rels/.rels", f"<Relationships>{root}</Relationships>")
        book.writestr(
            "xl/workbook.xml", f'<workbook xmlns:r="{kind}"><sheets>{listed}</sheets></workbook>'
        )
        book.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        for n, rows in zip(numbers, sheets, strict=True):
            data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
            sheet = f"<worksheet><sheetData>{data}</sheetData></worksheet>"
            book.writestr(f"xl/worksheets/{n}.xml", sheet)
    return "data.xlsx"


NAMED = {
    "csv": lambda: [write("six.csv", TABLE)],
    "true and false": lambda: [write("six.csv", as_csv([NAMES, *BITS]))],
    "gz": lambda: [write("six.CSV.GZ", gzip.compress(TABLE.encode()))],
    "xlsx": lambda: [workbook([NAMES, *BITS.astype(int).tolist()])],
    "xlsx of booleans": lambda: [workbook([NAMES, *BITS.tolist()])],
    "arff": lambda: [arff([f"{name} {{0,1}}" for name in NAMES], BITS.astype(int))],
    "items": lambda: [write("six.csv", BASKETS), "--format", "items"],
    "spaced items": lambda: [write("six", BASKETS.replace(",", " ")), "--format", "items"],
}
UNNAMED = {
    "sparse": lambda: [saved(sparse.save_npz, "six.npz", sparse.csr_array(BITS))],
    "counts": lambda: [
        saved(sparse.save_npz, "six.npz", sparse.coo_array(BITS * 3)),
        *("--threshold", 1),
    ],
    "npz": lambda: [saved(np.savez, "six.npz", BITS)],
    "mtx": lambda: [saved(mmwrite, "six.mtx", sparse.coo_array(BITS * 1))],
    "fps": lambda: [write("six.fps", FPS)],
    "fps.gz": lambda: [write("six.fps.gz", gzip.compress(FPS.encode()))],
    "marks": lambda: [write("six.txt", marks("#", ".", " "))],
    "marks below a comment": lambda: [write("six.txt", "# six rows\n" + marks("#", "."))],
    "X and O": lambda: [write("six.txt", marks("X", "O"))],
    "drawn": lambda: [write("six.txt", drawn()), "--format", "drawn"],
    "drawn in digits": lambda: [write("six.txt", drawn("1", "0")), "--format", "drawn"],
    "images": lambda: [images()],
    "images of one bit": lambda: [images(mode="1")],
    "images in colour": lambda: [images(mode="RGBA")],
    "grey images": lambda: [images(BITS * 100 + 50), "--threshold", 128],
}


@pytest.mark.parametrize("kind", NAMED | UNNAMED)
def test_one_data_set_saved_in_many_ways(kind):
    data = (NAMED | UNNAMED)[kind]()
    found = result("fit", *data, "--save", "m.json")
    assert found["epochs"][0]["labels"] == [0, 0, 1, 1, 0, 1]
    assert result("predict", "m.json", data[0])["labels"] == [0, 0, 1, 1, 0, 1]
    if kind in NAMED:
        assert "milk, bread, eggs\n" in output("fit", *data)
        assert "milk, bread, eggs\n" in output("show", "m.json")
    else:
        assert found["prototypes"] == ["111000000000", "000001110000"]


def test_packed_bits():
    name = saved(np.save, "six.npy", np.packbits(BITS, axis=1))
    data = read(name, format="packed")
    assert to_strings(data.patterns) == [row + "0000" for row in SIX]
    assert (read(name, data.encoding).patterns == data.patterns).all()
    twelve = read(write("six.txt", "\n".join(SIX))).encoding
    assert to_strings(read(name, twelve, format="packed").patterns) == SIX
    assert read(name, format="numpy").encoding.titles == ["column 1", "column 2"]


@pytest.mark.parametrize(
    ("file", "settings", "message"),
    [
        (lambda: saved(np.save, "a.npy", np.packbits(BITS, axis=1)), {}, "--format packed"),
        (lambda: saved(np.save, "a.npy", BITS * 1.0), {"format": "packed"}, "are uint8"),
        (lambda: write("a.csv", BASKETS), {}, "line 2 has 3 .*--format items"),
        (lambda: write("a.txt", drawn()), {}, "blocks of 3 lines: add --format drawn"),
        (lambda: write("a.txt", drawn("1", "0")), {}, "--format drawn"),
        (lambda: write("a.txt", "##\n..\n\n#.\n"), {"format": "drawn"}, "line 4: .* 1 rows"),
        (lambda: write("a.txt", "#.#\n..#\n#?#\n"), {}, r"line 3: '\?' is none of"),
        (lambda: write("a.txt", "#.#\n..#\n##\n"), {}, "line 3: it has 2 marks"),
        (lambda: write("a.csv", TABLE.replace("\n", "\n" + "-," * 11 + "-\n", 1)), {}, "line 2"),
        (lambda: write("a.fps", FPS + "0f10\tg\n"), {}, "line 9: .* of 12 bits"),
        (lambda: write("a.fps", FPS + "0g00\tg\n"), {}, "line 9: '0g00' is not hexadecimal"),
        (lambda: write("a.csv.gz", gzip.compress(b"0,1\n" * 99)[:-9]), {}, "not a usable .gz"),
        (lambda: write("a.xlsx", TABLE), {}, "not a usable .xlsx"),
        (lambda: write("a.arff", TABLE), {}, "not a usable ARFF"),
        (lambda: write("a.mtx", TABLE), {}, "not a usable Matrix Market"),
        (lambda: saved(np.savez, "a.npz", BITS, BITS), {}, "holds the arrays arr_0, arr_1"),
        (lambda: images(BITS * 100), {}, "0.png: it has grey levels.*--threshold 128"),
        (lambda: ".", {}, "there is no image"),
        (
            lambda: saved(sparse.save_npz, "a.npz", sparse.csr_array(BITS * 3)),
            {},
            "row 1, column 1 is 3, not 0 or 1: for counts, add --threshold 1",
        ),
        (
            lambda: saved(sparse.save_npz, "a.npz", sparse.coo_array((10**9, 4096))),
            {},
            r"pass the limit of 2\^33 bits",
        ),
    ],
)
def test_a_refusal_names_the_place_or_the_likely_option(file, settings, message):
    with pytest.raises(InputError, match=message):
        read(file(), **settings)


def test_pictures_keep_their_shape_and_their_place():
    pictures = read(write("six.txt", drawn()), format="drawn")
    assert (pictures.encoding.picture_shape, pictures.lines[1]) == ((3, 4), 5)
    assert to_strings(read(write("flat", "\n".join(SIX)), pictures.encoding).patterns) == SIX
    write(f"{images()}/notes.txt", "")
    folder = read("images")
    assert (folder.encoding.picture_shape, folder.identifiers[1]) == ((3, 4), "1.png")
    assert "notes.txt is no image, and is skipped" in folder.warnings[0]


def test_a_workbook_is_read_as_its_table():
    rows = [line.split(",") for line in FRUIT.split()]
    typed = [rows[0], *([a, float(b), c, int(d), e] for a, b, c, d, e in rows[1:])]
    data = read(workbook([], [["Fruit"], *typed], [["more"]]), sheet="s2")
    assert (data.patterns == read(write("fruit.csv", FRUIT)).patterns).all()
    assert data.lines[0] == 3
    with pytest.raises(InputError, match="--sheet: it has 's1', 's2', 's3'"):
        read("data.xlsx")


def test_arff_rows_may_be_quoted_spaced_or_sparse():
    attributes = ["'the kind' {'a, b', é}", "note string", "size numeric"]
    dense = read(
        arff(attributes, [["'a, b'", "'it\\'s'", 0], ["é", " x", "4 % heavy"], ["é", "x", 1]])
    )
    assert dense.encoding.describe()[:2] == [
        "bits 0-1: the kind: 2 values: a, b, é",
        "bits 2-3: note: 2 values: it's, x",
    ]
    rows = [['{1 "it\'s"}'], ["{0 é", "1 x", "2 4}"], ["{0 é", "1 x", "2 1}"]]
    assert (read(arff(attributes, rows)).patterns == dense.patterns).all()
    with pytest.raises(InputError, match="line 7: it does not fit the 3 attributes"):
        read(arff(attributes, [["{3 1}"]]))


def test_a_nominal_attribute_is_not_retyped():
    rows = [[1, 1], [2, 2], [3, "?"], [3, 5]]
    assert read(arff(["grade {1,2,3}", "size numeric"], rows)).encoding.describe() == [
        "bits 0-2: grade: 3 values: 1, 2, 3",
        "bits 3-10: size: numbers from 1 to 5, in 4 steps",
    ]


@pytest.mark.parametrize("complement", [False, True])
def test_a_new_item_is_outside_or_widens_the_model(complement):
    first = read(write("a", "milk,ice cream\nmilk\n"), format="items", complement=complement)
    write("b", "Ice Cream\nsoap\n")
    assert read("b", first.encoding).outside == {1: ["soap"]}
    wider = read_data("b", None, first.encoding, extend=True)
    assert (wider.encoding.names, wider.outside) == (("milk", "ice cream", "soap"), {})
    carried = wider.encoding.carry_over(first.patterns, first.encoding)
    assert (carried == read("a", wider.encoding).patterns).all()


def test_the_format_option_overrides_the_extension(monkeypatch):
    assert to_strings(read(write("six.npz", "\n".join(SIX)), format="text").patterns) == SIX
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(FPS.encode())))
    data = read("-", format="fps")
    assert (to_strings(data.patterns), data.identifiers) == (SIX, list("abcdef"))
