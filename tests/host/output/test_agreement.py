import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix

from art1.host.output.agreement import agreement


@pytest.mark.parametrize(("rows", "groups"), [(1, 1), (5, 1), (40, 3), (200, 50), (200_000, 2)])
def test_against_scikit_learn(rows, groups):
    random = np.random.default_rng(rows)
    classes = random.integers(groups, size=rows)
    labels = np.where(random.random(rows) < 0.7, classes, random.integers(-1, groups, size=rows))
    found = agreement(labels.astype(np.int32), [str(name) for name in classes])
    assert found.adjusted_rand_index == pytest.approx(adjusted_rand_score(classes, labels))
    assert found.purity == pytest.approx(contingency_matrix(classes, labels).max(0).sum() / rows)
