from fractions import Fraction

import numpy as np
import pytest

from art1.golden import search
from art1.golden.bits import from_strings, to_strings
from art1.golden.errors import InputError
from art1.golden.network import Network
from art1.golden.operations import Clear, Configure, Read, Receipt, Status, Write
from art1.golden.parameters import Rule, Uncommitted
from support.cases import CASES, OWN_CASES, check_case, needs_outside_cases

CHOICES = ["2", "3/2", "1.01", "1.000000001", "1.6180339887", "3", "7.123456789", "1e30"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_known_answers(case):
    check_case(Network(case.patterns.shape[1]), case)


@needs_outside_cases
def test_the_answers_of_other_programs_are_among_them():
    assert len(CASES) > len(OWN_CASES)


def by_the_book(prototypes, pattern, rule, commit, refine):
    """One result from the reset loop in exact fractions, and the prototypes after it."""
    size, attempts = int(pattern.sum()), search.trace(prototypes, pattern, rule, commit=commit)
    if size == 0:
        return (Status.EMPTY, -1, 0, 0, 0), prototypes
    if not attempts or not attempts[-1].resonates:
        return (Status.FULL if commit else Status.NO_MATCH, -1, size, 0, 0), prototypes
    j, overlap = attempts[-1].category, attempts[-1].overlap
    if j == len(prototypes):
        return (Status.NEW, j, size, 0, 0), np.vstack([prototypes, pattern])
    after = prototypes.copy()
    after[j] &= pattern | (not refine)
    status = Status.MATCHED if (after == prototypes).all() else Status.LEARNED
    return (status, j, size, overlap, int(prototypes[j].sum())), after


@pytest.mark.parametrize("seed", range(40))
def test_one_pass_in_floats_equals_the_reset_loop_in_fractions(seed):
    random = np.random.default_rng(seed)
    n, L = int(random.choice([1, 3, 5, 8, 64, 65])), Fraction(CHOICES[seed % len(CHOICES)])
    rules = [kind for kind in Uncommitted if L <= 2 or kind is not Uncommitted.LIPPMANN]
    network, prototypes = Network(n), np.zeros((0, n), bool)
    for count in (140, 20, 20, 20):  # the first crosses a block
        vigilance = Fraction(int(random.integers(1, 7)), 6)
        rule = Rule(vigilance, L, random.choice(rules), int(random.integers(2, 20)))
        commit, refine = (random.random(2) < 0.75).tolist()
        patterns = random.random((count, n)) < random.uniform(0.3, 0.9)
        network.configure(rule)
        results = network.present(patterns, commit=commit, refine=refine)
        for pattern, result in zip(patterns, results.tolist(), strict=True):
            expected, prototypes = by_the_book(prototypes, pattern, rule, commit, refine)
            assert result == expected
        assert to_strings(network.read_prototypes()) == to_strings(prototypes)


def test_it_grows_without_a_capacity():
    patterns = np.eye(700, dtype=bool)
    network = Network(700)
    assert network.present(patterns)["category"].tolist() == list(range(700))
    assert network.predict(patterns[::-1])["category"].tolist() == list(range(700))[::-1]


def test_only_committed_or_next_indices_are_served():
    a, b = from_strings(["110", "011"])
    done, refused = Status.DONE, Status.REFUSED
    script = [
        (Read(0), Receipt(refused, 0)),
        (Write(1, a), Receipt(refused, 0)),
        (Write(0, a), Receipt(done, 1)),
        (Write(1, a), Receipt(done, 2)),
        (Write(2, a), Receipt(refused, 2)),
        (Write(-1, b), Receipt(refused, 2)),
        (Write(0, b), Receipt(done, 2)),
        (Read(0), Receipt(done, 2, "011")),
        (Configure(Rule(categories=3)), Receipt(refused, 2)),
        (Clear(), Receipt(done, 0)),
    ]
    operations, receipts = zip(*script, strict=True)
    assert Network(3, capacity=2).execute(operations) == list(receipts)


def test_a_limit_stops_only_new_categories_and_a_zero_prototype_never_resonates():
    network = Network(3, Rule("0.01", categories=1))
    network.write_prototypes(from_strings(["000", "100", "010"]))
    assert network.present(from_strings(["010", "001"]))["category"].tolist() == [2, -1]


def test_prototypes_that_do_not_fit_leave_the_old_ones():
    network = Network(2, capacity=1)
    network.present(from_strings(["10"]))
    with pytest.raises(InputError, match="holds 1 categories, not 2"):
        network.write_prototypes(from_strings(["01", "11"]))
    assert to_strings(network.read_prototypes()) == ["10"]


@pytest.mark.parametrize("patterns", [np.ones((1, 4), bool), np.full((1, 3), 2), np.ones(3, bool)])
def test_anything_but_rows_of_booleans_is_refused(patterns):
    with pytest.raises(InputError, match="rows of 3 booleans"):
        Network(3).present(patterns)
