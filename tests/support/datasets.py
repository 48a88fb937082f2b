"""Data for tests: public sets where they are at hand, and small files made on the spot."""

from pathlib import Path

import pytest

PUBLIC = Path(__file__).parents[3] / "shared" / "data"
MUSHROOMS = PUBLIC / "agaricus-lepiota.data"

needs_public_data = pytest.mark.skipif(
    not MUSHROOMS.exists(), reason="the UCI data sets are not in ../shared/data"
)

FRUIT = """\
name,weight,colour,stone,kind
ap1,150.5,red,0,apple
ap2,170,green,0,apple
ap3,162.25,red,0,apple
ch1,8.5,red,1,cherry
ch2,7.75,black,1,cherry
ch3,9,red,1,cherry
pl1,60.5,black,1,plum
pl2,55,black,1,plum
pl3,71.5,green,1,plum
ap4,140,green,0,apple
"""
BITS = "110000\n111000\n000111\n000110\n110001\n011100\n100011\n"


def write(name, text):
    """In the working folder, byte for byte."""
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def iris_rows():
    from sklearn.datasets import load_iris

    return load_iris().data.tolist()


def as_csv(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)
