import numpy as np

from art1.host.output.members import group_members


def test_the_representative_differs_least_from_the_other_members():
    random = np.random.default_rng(0)
    patterns, labels = random.random((60, 9)) < 0.4, random.choice([-1, 0, 2], 60)
    first, unused, last = group_members(patterns, labels, 3)
    assert (unused.representative, unused.average.tolist()) == (None, [0] * 9)
    for label, members in (0, first), (2, last):
        rows = np.flatnonzero(labels == label)
        differences = (patterns[rows, None] != patterns[rows]).sum(axis=(1, 2))
        assert members.representative == rows[differences.argmin()]
        assert members.average.tolist() == patterns[rows].mean(axis=0).tolist()
