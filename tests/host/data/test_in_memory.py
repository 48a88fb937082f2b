import io

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from art1.golden.errors import InputError
from art1.host.data.in_memory import encode_rows
from art1.host.data.reader import read_data
from art1.host.data.settings import ReadSettings
from support.datasets import FRUIT, as_csv, iris_rows, write

FRAME = pd.read_csv(io.StringIO(FRUIT)).drop(columns="name")


@pytest.mark.parametrize("frame", [FRAME, FRAME.convert_dtypes(), FRAME.astype(object)])
def test_a_data_frame_is_encoded_as_its_file(frame):
    frame = frame.copy()
    frame.iloc[2, :2] = None
    expected, data = read_data(write("f.csv", frame.to_csv(index=False))), encode_rows(frame)
    assert data.encoding.features == expected.encoding.features
    assert data.encoding.names == ("weight", "colour", "stone", "kind")
    assert (data.patterns == expected.patterns).all()
    reordered = encode_rows(frame[frame.columns[::-1]], encoding=data.encoding)
    assert (reordered.patterns == data.patterns).all()


@pytest.mark.parametrize("kind", [list, np.array, pd.DataFrame])
def test_numbers_are_encoded_as_their_file(kind):
    expected = read_data(write("iris.csv", as_csv(iris_rows())))
    assert (encode_rows(kind(iris_rows())).patterns == expected.patterns).all()


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array, pd.DataFrame])
def test_bits_stay_bits(kind):
    data = encode_rows(kind([[0, 1, 1], [1, 0, 0]]), ReadSettings(default_complement=True))
    assert data.patterns.tolist() == [[0, 1, 1, 1, 0, 0], [1, 0, 0, 0, 1, 1]]


def test_types_are_taken_as_given():
    frame = pd.DataFrame({"id": range(9), "grade": pd.Categorical([1, 2, 3] * 3)})
    assert encode_rows(frame).encoding.describe() == [
        "bits 0-7: id: numbers from 0 to 8, in 4 steps",
        "bits 8-10: grade: 3 values: 1, 2, 3",
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [([1, 2], r"shape \(2,\)"), ([[1j]], "real numbers"), ([[1], [2], [3], [np.inf]], "'inf'")],
)
def test_bad_rows(rows, message):
    with pytest.raises(InputError, match=message):
        encode_rows(rows)
