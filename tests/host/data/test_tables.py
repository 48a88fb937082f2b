import io
import json
import re

import numpy as np
import pytest

from art1.golden.bits import to_strings
from art1.golden.errors import InputError
from art1.host.data.encoding_json import encoding_as_json, encoding_from_json
from art1.host.data.reader import read_data
from art1.host.data.settings import ReadSettings
from support.command import result
from support.datasets import FRUIT, PUBLIC, as_csv, iris_rows, needs_public_data, write

HEADER, BODY = FRUIT.split("\n", 1)


def read(text, encoding=None, /, **settings):
    return read_data(write("data.csv", text), ReadSettings(**settings), encoding)


def strings(*arguments, **settings):
    return to_strings(read(*arguments, **settings).patterns)


def with_decimal_commas(text, separator):
    return text.replace(",", separator).replace(".", ",")


def test_each_kind_of_column():
    data = read(FRUIT, label="kind")
    assert data.encoding.describe() == [
        "bits 0-7: weight: numbers from 7.75 to 170, in 4 steps",
        "bits 8-10: colour: 3 values: black, green, red",
        "bits 11-12: stone: 2 values: 0, 1",
    ]
    assert data.left_out == ["name: left out, as an identifier", "kind: the label"]
    assert to_strings(data.patterns[[0, 4, 6]]) == [
        "11110000" "001" "10",
        "00001111" "100" "01",
        "10000111" "100" "01",
    ]  # fmt: skip


def test_numbers_round_to_the_nearest_of_equal_steps():
    assert strings("x\n0\n2.4\n2.5\n7.4\n7.5\n10\n", levels=2) == [
        *("0011", "0011", "1001", "1001", "1100", "1100")
    ]


AS_SAVED = {
    "no header": BODY,
    "CRLF and BOM": "\ufeff" + FRUIT.replace("\n", "\r\n"),
    "semicolons": FRUIT.replace(",", ";"),
    "tabs": FRUIT.replace(",", "\t"),
    "bars": FRUIT.replace(",", "|"),
    "aligned with spaces": FRUIT.replace(",", "   "),
    "decimal commas": with_decimal_commas(FRUIT, ";"),
    "decimal commas, no header": with_decimal_commas(BODY, ";"),
    "decimal commas in quotes": re.sub(r"(\d+)\.(\d+)", r'"\1,\2"', FRUIT),
    "all in quotes": re.sub(r"[^,\n]+", r'"\g<0>"', FRUIT),
    "padded": FRUIT.replace(",", " , "),
    "blank rows": FRUIT.replace("ch1", "\n,,,,\n \nch1") + ",,,,\n",
    "separators at the ends": FRUIT.replace("\n", ",\n"),
    "letter case": FRUIT.replace("8.5,red", "8.5,RED").replace("weight", "Weight"),
    "full stop": FRUIT.replace("55,black", "55,black."),
    "1.0 for 1": FRUIT.replace("black,1,", "black,1.0,"),
    "title": "Fruit of 2020\n\n" + FRUIT,
    "padded title": "Fruit,,,,\n,,,,\n" + FRUIT,
    "title, no header": "Fruit,,,,\n" + BODY,
    "comments": "# weighed at home\n" + FRUIT,
    "Excel's hint": "sep=;\n" + FRUIT.replace(",", ";"),
    "row numbers": "".join(f"{i or ''},{row}\n" for i, row in enumerate(FRUIT.splitlines())),
}


@pytest.mark.parametrize("text", AS_SAVED.values(), ids=AS_SAVED)
def test_a_file_as_people_save_it_gives_the_clean_result(text):
    clean = read(FRUIT)
    assert strings(text) == to_strings(clean.patterns)
    assert strings(text, clean.encoding) == to_strings(clean.patterns)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER, "line 1 could be column names or data"),
        (
            FRUIT.replace(",8.5,", ",8.5 g,"),
            r"line 5, column 2 \(weight\): '8.5 g' is not a number",
        ),
        (FRUIT.replace(",8.5,", ",inf,"), "line 5.*'inf' is not a number"),
        (FRUIT.replace(",8.5,", ",8,5,"), "line 5 has 6 fields, and the other lines 5"),
        (FRUIT.replace(",8.5,", ',"8,5",'), "line 5.*'8,5' is not a number"),
        (FRUIT.replace(",cherry", ',"cherry', 1), "line 5: a quote"),
        ("Date,2020\n" + FRUIT, "line 1 has 2 of the 5 fields.*--skip-lines 1"),
        (f"{HEADER}\ntext,g,name,flag,text\n{BODY}", "line 2 looks like a title, units"),
        (FRUIT + "Total,835,,6,\n", "line 12.*row of totals"),
        (FRUIT + "\nWeighed at home,,,,\n", "line 13.*a note below the table"),
        (FRUIT + FRUIT, "line 12 repeats line 1, which looks like a header"),
        (("a,b\n" + "x,p\ny,q\n" * 6) * 2, "line 14 repeats line 1"),
        ("w,v\n" + "".join(f"{i} cm,5\n" for i in range(13)) * 3, "'0 cm' is not a plain number"),
        ("1.01101E+15\n1.10001E+14\n110\n", "bit strings that a spreadsheet has rounded"),
        (as_csv([f"({n}.5)", n % 3] for n in range(20)), r"'\(0.5\)' is not a plain number"),
        ("price\n120,50\n150,00\n300,25\n", "may part columns or mark decimals"),
        (f"{HEADER}\n-,-,-,-,-\n{BODY}", "line 2 looks like a title, units"),
        ("[0, 1, 1]\n[1, 0, 0]\n", "line 1 looks like JSON or a printed array"),
        ("[[0 1 1]\n [1 0 0]]\n", "line 1 looks like JSON or a printed array"),
        ('{"a": 1, "b": 0}\n', "line 1 looks like JSON"),
        (re.sub(r",([\d.]+),([a-z])", r",$\1,\2", FRUIT), r"'\$150.5' is not a plain number"),
        ('a,b\n"1,234",x\n"2,500",y\n987,x\n', "line 2.*'1,234' may mark decimals or thousands"),
        ("gene,n\nAA,1\nAa,2\naa,5\nAA,3\n", "differ only in letter case.*--text 1"),
        ("colour,shape\nred,round\nblue,flat\n", "--header or --no-header"),
        ("x,2019,2020,2021\na,5,6,9\nb,1,1,4\n", "a scale of numbers.*--header"),
        (FRUIT.replace("red", "röd").encode("latin-1"), "not UTF-8"),
        (",".join(["a"] * 10_001), "the limit for a table is 10,000 columns"),
        (as_csv([[f"v{i // 2}", i % 3] for i in range(9000)]), r"column 1 takes 4500"),
    ],
    ids=lambda value: repr(value[-30:]),
)
def test_what_could_be_misread_is_refused_with_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_the_options_that_refusals_name_settle_them():
    assert strings("Date,2020\n" + FRUIT, skip_lines=1) == strings(FRUIT)
    assert strings("g\nAA\nAa\naa\nAA\n", header=True, text=("g",)) == ["100", "010", "001", "100"]
    words = "colour,shape\nred,round\nblue,flat\n"
    assert [len(strings(words, header=header)) for header in (True, False)] == [2, 3]
    grouped = 'a\n"1,234"\n"2,500"\n987\n'
    assert [read(grouped, decimal=mark).encoding.features[0].high for mark in ".,"] == [2500, 987]


@pytest.mark.parametrize(
    ("scale", "greatest"),
    [
        ([400, 410, 420, 430], 1),
        ([400.5, 402.3, 407.9], 1),
        ([2000, 2005, 2010], 5000),
        ([2021, 2020, 2019], 5000),
        ([0.1, 0.2, 0.3], 1),
    ],
)
def test_a_header_of_numbers_is_not_learned(scale, greatest):
    rows = (np.random.default_rng(0).random((20, len(scale))) * greatest).round(3).tolist()
    rows[3][1] = "NA"
    with pytest.raises(InputError, match=r"line 1 is a scale of numbers.*--header or --no-header"):
        read(as_csv([scale, *rows]))
    assert strings(as_csv([scale, *rows]), header=True) == strings(as_csv(rows))


def test_a_first_row_that_merely_rises_is_data():
    rng = np.random.default_rng(0)
    for _ in range(200):
        rows = np.sort(rng.normal(50, 10, (rng.integers(2, 30), rng.integers(3, 6))).round(2))
        assert len(strings(as_csv(sorted(rows.tolist())))) == len(rows)


def test_a_number_that_names_one_column_and_counts_another():
    from_pandas = "0,1,2,3\n5.1,3.5,1.4,0\n4.9,3.0,1.3,0\n7.0,3.2,4.7,1\n"
    for settings in {"label": "3"}, {"ignore": ("3",)}, {"text": ("3",)}, {"numeric": ("3",)}:
        with pytest.raises(InputError, match=r"name of column 4.*name=3 or number=3"):
            read(from_pandas, **settings)
    assert read(from_pandas, label="name=3").classes == ["0", "0", "1"]
    assert read(from_pandas, label="4").classes == ["0", "0", "1"]
    assert read(from_pandas, label="number=3").classes == ["1.4", "1.3", "4.7"]
    assert read("1,2\na,x\nb,y\n", header=True, label="2").classes == ["x", "y"]


def test_thousands_follow_the_decimal_mark_of_the_other_columns():
    assert read("a;b\n1.234;0,5\n987;1,25\n2.500;2\n").encoding.features[0].high == 2500


@pytest.mark.parametrize("gap", [" ", "\N{NO-BREAK SPACE}", "\N{NARROW NO-BREAK SPACE}", "'"])
def test_thousands_set_apart(gap):
    assert read(f"a;b\n1{gap}234,5;x\n987;y\n2{gap}500;x\n").encoding.features[0].median == 1234.5


@pytest.mark.parametrize(
    ("values", "column", "warning"),
    [
        (["5%", "10%", "20%"] * 3, "share", "'5%' is not a plain number"),
        (["Ann", "Bob", "Cid"], "name", "its 3 values in 3 rows take a bit each"),
        ([f"p{i % 20}" for i in range(30)], "name", "its 20 values in 30 rows take a bit each"),
        (["a", "b"] * 3, "Class", "it is learned: if it is the true class, add --label 1"),
    ],
)
def test_a_doubtful_column_is_named_until_an_option_settles_it(values, column, warning):
    text = as_csv([[column, "n"], *([value, 2 + i % 3] for i, value in enumerate(values))])
    [found] = read(text).warnings
    assert f"column 1 ({column}): {warning}" in found
    assert read(text, text=("1",)).warnings == read(text, label="1").warnings == []


def test_rows_and_codes_that_only_resemble_slips_are_data():
    assert len(strings("red,round\nblue,flat\n" * 5)) == 10
    assert read("age,n\n[0-10),1\n[10-20),2\n[0-10),5\n").encoding.features[0].width == 2
    assert read("1_2,5\n3_4,1\n1_2,2\n5_6,2\n").encoding.features[0].values[0] == "1_2"


def test_more_different_cells_than_are_remembered(monkeypatch):
    text = as_csv([[i * 7 % 1000 / 8, f"v{i * 7 % 400}"] for i in range(1500)])
    expected = strings(text)
    monkeypatch.setattr("art1.host.data.formats.delimited._REMEMBERED_CELLS", 1)
    assert strings(text) == expected
    assert len(expected[0]) == 8 + 400


def test_lines_follow_the_file():
    assert read('Title\nv,n\n"two\nlines",1\n\nb,2\nb,3\n').lines.tolist() == [3, 6, 7]


@pytest.mark.parametrize("missing", ["", "?", "NA", "nan"])
def test_a_missing_number_takes_the_median_and_is_counted(missing):
    data = read(f"x,y\n0,a\n{missing},a\n1,b\n{missing},b\n4,a\n")
    assert to_strings(data.patterns[:, :8])[1] == to_strings(data.patterns[:, :8])[2] == "10000111"
    assert data.warnings == [
        "data.csv: line 3, column 1 (x): missing numbers take the median, 1 (2 in this column)"
    ]


def test_missing_text_is_a_value():
    assert strings("v,w\nyes,p\n?,p\n,q\nyes,q\n", ignore=("w",)) == ["01", "10", "10", "01"]


def test_a_header_is_known_again_where_its_names_are_also_values():
    text = "a,b\na,a\nb,a\na,b\n"
    trained = read(text, header=True)
    assert strings(text, trained.encoding) == to_strings(trained.patterns)


def test_the_index_of_a_filtered_data_frame_is_left_out():
    assert strings(",a,b\n3,0,1\n8,1,1\n20,1,0\n") == ["01", "11", "10"]


def test_dates_with_full_stops_are_no_amounts():
    text = "day,n\n" + as_csv([f"{n}.01.2024", n % 3] for n in range(10, 30))
    assert read(text).left_out == ["day: left out, as an identifier"]


def test_grades_are_text():
    assert read("doors\n" + "2\n3\n4\n5more\n" * 3).encoding.width == 4


def test_an_array_of_numbers_is_read_as_its_table():
    file = io.BytesIO()
    np.save(file, iris_rows())
    assert strings(file.getvalue()) == strings(as_csv(iris_rows()))


def iris_labels(rows):
    return result("fit", write("iris.csv", as_csv(rows)))["epochs"][-1]["labels"]


@pytest.mark.parametrize("wild", [1e6, -9999])
def test_a_wild_outlier_leaves_the_clustering_alone(wild):
    rows = iris_rows()
    assert strings(as_csv([*rows, [wild] * 4]))[:-1] == strings(as_csv(rows))
    assert len(set(iris_labels([*rows, [wild] * 4])[:-1])) >= len(set(iris_labels(rows))) > 2


def test_a_distant_cluster_is_no_outlier():
    numbers = [i / 100 for i in range(90)] + [50 + i / 10 for i in range(10)]
    assert read(as_csv([n] for n in numbers)).encoding.features[0].high == 50.9


def test_constant_columns_share_one_bit_and_leave_the_clustering_alone():
    from sklearn.metrics import adjusted_rand_score

    rows = [[*row, *[7.5] * 10, *["same"] * 10] for row in iris_rows()]
    encoding = read(as_csv(rows)).encoding
    assert encoding.width == 33
    assert adjusted_rand_score(iris_labels(rows), iris_labels(iris_rows())) > 0.9
    changed = [rows[0], [*rows[0][:-1], "other"]]
    assert [bits[-1] for bits in strings(as_csv(changed), encoding)] == ["1", "0"]


class TestWithAModel:
    @pytest.fixture
    def trained(self):
        return read(FRUIT, label="kind")

    @pytest.mark.parametrize(
        "text",
        [
            "ap1,150.5,red,0,apple\n",
            "ap9,150.5,red,0\n",
            "150.5,red,0\n",
            "STONE,remark,colour,weight\n0,fine,Red,150.5\n",
        ],
    )
    def test_one_row_in_any_layout(self, trained, text):
        assert strings(text, trained.encoding) == to_strings(trained.patterns[:1])

    def test_an_unseen_value_sets_no_bit_and_is_named(self, trained):
        data = read("150.5,blue,0\n", trained.encoding)
        assert to_strings(data.patterns) == ["1111000000010"]
        assert "line 1, column 2: the model has not seen 'blue'" in data.warnings[0]

    @pytest.mark.parametrize(
        ("text", "settings", "message"),
        [
            ("weight,stone\n5,1\n", {}, "the model needs a column 'colour'"),
            ("5,1\n", {}, "the model needs its 3 input columns, or the 5 .*this has 2"),
            ("0011\n", {}, "this has 1"),
            (FRUIT, {"ignore": ("colour",)}, "the model needs it as an input"),
            (FRUIT, {"levels": 8}, "--levels differs from the model"),
            (FRUIT, {"complement": True}, "--complement differs from the model"),
        ],
    )
    def test_data_that_does_not_fit(self, trained, text, settings, message):
        with pytest.raises(InputError, match=message):
            read(text, trained.encoding, **settings)


@needs_public_data
@pytest.mark.parametrize(
    ("name", "label", "shape"),
    [
        ("agaricus-lepiota.data", "1", (8124, 117)),
        ("house-votes-84.data", "class", (435, 48)),
        ("zoo.data", "18", (101, 38)),
        ("optdigits-32x32.txt", None, (1934, 1024)),
    ],
)
def test_public_data(name, label, shape):
    data = read_data(str(PUBLIC / name), ReadSettings(label=label))
    assert (data.patterns.shape, data.warnings) == (shape, [])


PRICES = "preis;ort\n120,50;A\n150,00;A\n300,25;A\n2.400,00;A\n2.900,50;B\n2.500,75;B\n"
SHAPES = "red,round\nred,round\ngreen,long\ngreen,long\nred,long\ngreen,round\n"


def stored(encoding):
    return encoding_from_json(json.loads(json.dumps(encoding_as_json(encoding))))


class TestWhatAModelKnows:
    def test_the_decimal_mark(self):
        encoding = stored(read(PRICES).encoding)
        expected = strings("2500;B\n130;B\n", encoding)
        assert strings("preis;ort\n2.500;B\n130;B\n", encoding) == expected
        with pytest.raises(InputError, match=r"line 1.*'2\.500' may mark decimals or thousands"):
            read("2.500;B\n130.5;B\n", encoding)

    def test_a_decimal_comma_in_a_single_column(self):
        encoding = read("t\n20,5\n21\n29,5\n", decimal=",").encoding
        assert strings("29,5\n20,5\n", encoding) == ["11110000", "00001111"]

    def test_that_there_was_no_header(self):
        data = read("purple,star\n" + SHAPES, read(SHAPES).encoding)
        assert (len(data.patterns), data.outside) == (7, {0: ["column 1", "column 2"]})

    def test_that_the_row_below_the_header_is_data(self):
        encoding = read("colour,shape\n" + SHAPES).encoding
        assert list(read("colour,shape\npurple,star\n" + SHAPES, encoding).outside) == [0]

    def test_a_header_of_numbers(self):
        text = "400,410,420\n1,2,3\n4,9,5\n7,1,8\n"
        trained = read(text, header=True)
        assert strings(text, trained.encoding) == to_strings(trained.patterns)

    def test_words_cannot_be_its_numbers(self):
        data = read("a,b\n0,1\n", read("0,1\n1,1\n").encoding)
        assert to_strings(data.patterns) == ["01"]
        assert "line 1 is taken as a header" in data.warnings[0]

    def test_values_that_version_1_kept_apart(self):
        def encoded(values, exact, text):
            feature = {"kind": "values", "name": "v", "values": values, "exact": exact}
            document = {"kind": "table", "features": [feature], "layout": {"roles": ["input"]}}
            return strings(text, encoding_from_json(document))

        assert encoded(["Y", "y"], True, "y\nY\n") == ["01", "10"]
        assert encoded(["1", "True"], False, "true\n1.0\n") == ["01", "10"]


class TestOutside:
    def test_a_number_further_from_all_seen_than_their_range_is_wide(self):
        encoding = stored(read("temp\n20.2\n25\n29.2\n").encoding)
        assert encoding.features[0].limits == (11.2, 38.2)
        data = read("11.1\n11.2\n?\n38.2\n38.3\n9999\n", encoding)
        assert data.outside == {0: ["temp"], 4: ["temp"], 5: ["temp"]}
        assert data.is_outside.tolist() == [True, False, False, False, True, True]

    def test_no_row_that_was_learned_is_outside(self):
        text = as_csv([n * n % 17] for n in range(50)) + "9999\n"
        encoding = read(text).encoding
        assert (encoding.features[0].high, read(text, encoding).outside) == (16, {})
        wider = read_data(write("more.csv", "-1e6\n"), None, encoding, extend=True)
        assert wider.outside == read("-1e6\n", wider.encoding).outside == {}
        assert (wider.encoding.features[0].thresholds == encoding.features[0].thresholds).all()

    def test_each_column_at_fault_is_named(self):
        encoding = read(FRUIT, label="kind").encoding
        assert read("9,red,1\n900,blue,1\n", encoding).outside == {1: ["weight", "colour"]}


class TestNothingIsDroppedOrRetypedWithoutAWord:
    @pytest.mark.parametrize(
        ("text", "warning"),
        [
            ("purple,star\n" + SHAPES, "line 1 is taken as a header: .* --no-header"),
            ("0,1,2\n5,1,7\n3,9,4\n", "line 1 is taken as a header"),
            ("# 1,5\n2,7\n3,1\n4,4\n", "line 1 is a comment, and is skipped"),
            ("doors\n" + "2\n3\n4\n5more\n" * 3, "line 5.*'5more' is not a plain number"),
            ("n,v\n1,y\n5,Y\n2,y\n2,n\n", "line 3.*'Y' and 'y' are taken as one value"),
        ],
    )
    def test_a_guess_is_a_warning(self, text, warning):
        [found] = read(text).warnings
        assert re.search(warning, found)

    @pytest.mark.parametrize("separator", ";\t,")
    def test_a_point_that_may_mark_thousands(self, separator):
        text = "preis;ort\n950;A\n1.200;A\n12.900;B\n".replace(";", separator)
        with pytest.raises(InputError, match=r"line 3.*'1\.200'.*--decimal"):
            read(text)
        assert read(text, decimal=",").encoding.features[0].high == 12900

    def test_three_decimal_places_are_no_thousands(self):
        assert read("1.200,a\n2.400,b\n3.125,a\n").encoding.features[0].high == 3.125

    def test_sum_may_be_a_value(self):
        text = "op,width,cycles\nadd,8,1\nmul,8,4\nadd,16,2\nsum,8,3\n"
        assert len(strings(text)) == len(strings(text.replace("\n", ",\n"))) == 4

    @pytest.mark.parametrize(
        ("header", "learned"), [("age,x\n", 2), ("year,x\n", 2), ("Row,x\n", 1), ("", 1)]
    )
    def test_only_a_row_number_is_left_out_for_counting_up(self, header, learned):
        data = read(header + as_csv([n, n * n % 7] for n in range(1, 13)))
        assert (len(data.encoding.features), len(data.left_out)) == (learned, 2 - learned)

    def test_the_case_of_one_letter(self):
        answers = "smoker,drinker\ny,n\nY,N\nn,n\nN,y\ny,Y\nn,N\n"
        assert strings(answers) == ["0110", "0110", "1010", "1001", "0101", "1010"]


def test_true_and_false_are_one_and_zero():
    trained = read("x,ok\n1,True\n5,false\n9,1\n")
    assert trained.encoding.features[1].values == ("false", "True")
    assert strings("1,1\n5,0\n9,TRUE\n", trained.encoding) == to_strings(trained.patterns)


def test_a_range_of_columns():
    text = "0,1,1,0,1,0\n1,0,1,1,0,0\n"
    assert strings(text, ignore=("2-4",)) == ["010", "100"]
    one_hot = read(text, label="4-6")
    assert (to_strings(one_hot.patterns), one_hot.classes) == (
        ["011", "101"],
        ["column 5", "column 4"],
    )
    assert read(text, one_hot.encoding).classes == one_hot.classes
    with pytest.raises(InputError, match=r"line 1.*just one must be 1"):
        read(text, label="2-3")
    with pytest.raises(InputError, match="no column '5-7'"):
        read(text, ignore=("5-7",))


def test_a_recipe_gives_way_to_options_and_to_the_data():
    recipe = {"default_levels": 8, "default_complement": True}
    assert [read("x\n1\n2\n4\n", levels=n, **recipe).encoding.width for n in (None, 2)] == [16, 4]
    assert [strings("011\n", complement=c, **recipe) for c in (None, False)] == [
        ["011100"],
        ["011"],
    ]
    assert read(FRUIT, default_width=999).encoding.width == 16  # most of its columns are text
    two = {"ignore": ("stone", "kind")}
    widths = [read(FRUIT, default_width=n, **two).encoding.width for n in (10, 16, 999)]
    assert widths == [11, 15, 67]
    assert strings("011100\n101010\n", **recipe) == ["011100", "101010"]


def test_a_margin_moves_the_steps_and_not_the_limits():
    [feature] = stored(read("x\n0.1\n2\n7.1\n", default_margin=1 / 6).encoding).features
    assert (feature.low, feature.high, feature.limits) == (-1.1, 8.3, (-6.9, 14.1))
