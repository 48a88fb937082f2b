import io

import numpy as np
import pytest

from art1.golden.bits import to_strings
from art1.golden.errors import InputError
from art1.host.data.reader import read_data
from art1.host.data.settings import ReadSettings
from support.datasets import PUBLIC, needs_public_data, write

ROWS = ["0011", "0100", "1110"]


def read(text, **settings):
    return read_data(write("data.txt", text), ReadSettings(**settings))


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "0011\n0100\n1110\n",
        "0011\r\n0100\r\n1110",
        "0011\r0100\r1110\r",
        "\ufeff0011\n\n  0100 \n \n1110\n\n",
        "# a comment\n0011\n0100\n1110\n",
        "pattern\n0011\n0100\n1110\n",
        '"0011"\n"0100"\n"1110"\n',
        "0 0 1 1\n0 1 0 0\n1 1 1 0\n",
        "0  0\t1 1\n 0 1 0 0\n1 1 1   0 \n",
        "0,0,1,1\n0,1,0,0\n1,1,1,0\n",
        "0;0;1;1;\n0;1;0;0;\n1;1;1;0;\n",
        "0\t0\t1\t1\n0\t1\t0\t0\n1\t1\t1\t0",
        "00 11\n01 00\n11 10\n",
        "00 11\n01 00\n11 10",
        "00_11\n01_00\n11_10",
        "a,b,c,d\n0,0,1,1\n0,1,0,0\n1,1,1,0\n",
        "x1,x10,x11,x100\n0,0,1,1\n0,1,0,0\n1,1,1,0\n",
        "0,1,2,3\n0,0,1,1\n0,1,0,0\n1,1,1,0\n",
        "id,bits\n7,0011\n3,0100\n9,1110\n",
        "-1,-1,1,1\n-1,+1,-1,-1\n1,1,1,-1\n",
        "0.0 0.0 1.0 1.0\n0e0 1e0 0 0\n1.000 1 1 0\n",
        npy(np.array([[0, 0, 1, 1], [0, 1, 0, 0], [1, 1, 1, 0]], bool)),
        npy(np.array([[-1, -1, 1, 1], [-1, 1, -1, -1], [1, 1, 1, -1]], np.float32)),
        npy(np.asfortranarray([[[0, 0], [1, 1]], [[0, 1], [0, 0]], [[1, 1], [1, 0]]])),
    ],
    ids=lambda text: repr(text[:24]),
)
def test_every_spelling_gives_the_same_patterns(text):
    assert to_strings(read(text).patterns) == ROWS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "data.txt: there is no data"),
        ("\n \n", "data.txt: there is no data"),
        ("0011\n010\n1110\n", "line 2, column 1: it has 3 bits, and the other lines 4"),
        ("0011\n\n01000\n", "line 3, column 1: it has 5 bits"),
        ("1011\n11\n1110\n", "leading zeros"),
        ("0011\n01x0\n1110\n", "line 2, column 1: character 3 is 'x'"),
        ("01x0\n0011\n1110\n", "line 1, column 1: character 3 is 'x'"),
        ("0011\n0120\n", "line 2, column 1: character 3 is '2'"),
        ("101\n1x1\n", "line 2, column 1: character 2 is 'x'"),
        ("0011\n01 0\n1110\n", "line 2, column 1: character 3 is ' '"),
        ("0011\n0100\nend\n", "line 3, column 1: character 1 is 'e'"),
        ("0 0 1\n0 1\n1 1 0\n", "line 2 has 2 of the 3 fields"),
        ("0,0,1\n0,1,1,1\n1,1,0\n", "line 2 has 4 fields"),
        ("0 0 1\n0 2 1\n1 1 0\n", "line 2, column 2: '2' is not 0 or 1"),
        ("0,0,1\n0,x,1\n", "line 2, column 2: 'x' is not 0 or 1"),
        ("0,0,1\n0,,1\n1,1,0\n", "line 2, column 2: an empty cell"),
        ("0,0,1\n0,-1,1\n1,1,0\n", "line 2, column 2: '-1' is not 0 or 1"),
        ("0,x,1\n0,0,1\n1,1,0\n", "line 1, column 2: 'x' is not a number"),
        ("0011,a\n0100,b\n1110,a\n", "column 1: it holds bit strings.*--label"),
        ("1" * 4097 + "\n", "from 1 to 4096, not 4097"),
        ("1" * 200_000, "line 1: field larger"),
        ("0011\n0100\n".encode("utf-16"), "not UTF-8"),
        (npy(np.ones(4)), r"one pattern a row, not float64 of shape \(4,\)"),
        (npy(np.ones((4, 4)))[:-9], "not a usable NumPy file"),
        (npy(np.array([[{}]])), "not a usable NumPy file"),
    ],
    ids=lambda value: repr(value[:24]),
)
def test_a_slip_is_named_with_its_place(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_label_beside_bit_strings():
    data = read("0011,a\n0100,b\n1110,a\n", label="2")
    assert (to_strings(data.patterns), data.classes) == (ROWS, ["a", "b", "a"])


def test_a_label_of_zeros_and_ones_is_not_learned():
    data = read("1,0,0,1,1\n0,0,1,0,0\n1,1,1,1,0\n", label="1")
    assert (to_strings(data.patterns), data.classes) == (ROWS, ["1", "0", "1"])


def test_complement():
    assert to_strings(read("001\n110\n", complement=True).patterns) == ["001110", "110001"]


@pytest.mark.parametrize("text", ["0,7,8\n16,8,7.9\n", npy(np.array([[0, 7, 8], [16, 8, 7.9]]))])
def test_threshold_is_inclusive(text):
    assert to_strings(read(text, threshold=8).patterns) == ["001", "110"]


def test_threshold_refuses_a_missing_pixel():
    with pytest.raises(InputError, match="line 2, column 1: --threshold needs a number"):
        read(npy(np.array([[0, 7], [np.nan, 8]])), threshold=8)


def test_threshold_must_be_a_number():
    with pytest.raises(InputError, match="finite"):
        read("0,7\n9,8\n", threshold=np.nan)


def test_an_array_of_images_keeps_its_shape():
    assert read(npy(np.ones((2, 7, 5), bool))).encoding.picture_shape == (7, 5)


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"0011\n0100\n1110\n")))
    assert to_strings(read_data("-").patterns) == ROWS


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(5 << 30)  # sparse, so it takes no room
    with pytest.raises(InputError, match="the limit for data is 4 GiB"):
        read_data("huge")


def test_the_digits_are_scikit_learns():
    from sklearn.datasets import load_digits

    digits, data = load_digits(), read_data("sample:digits")
    assert (data.patterns == np.hstack([digits.data >= 8, digits.data < 8])).all()
    assert data.classes == [str(digit) for digit in digits.target]


@needs_public_data
def test_the_digits_are_the_published_workload():
    published = (PUBLIC / "digits-128.txt").read_text().split()
    assert to_strings(read_data("sample:digits").patterns) == published
