from fractions import Fraction

import numpy as np
import pytest
from sklearn.datasets import load_digits

from art1.golden import search
from art1.golden.backend import Backend
from art1.golden.bits import from_strings, to_strings
from art1.golden.errors import InputError
from art1.golden.network import Network
from art1.golden.operations import (
    Clear,
    Configure,
    Present,
    Read,
    Receipt,
    Status,
    Write,
    familiarity,
)
from art1.golden.parameters import MAX_CATEGORIES, Rule, Uncommitted
from art1.golden.state import State
from support.cases import CASES, EXTENDED_CASES, OWN_CASES, check_case, needs_outside_cases

CHOICES = ["2", "3/2", "1.01", "1.000000001", "1.6180339887", "3", "7.123456789", "1e30"]


@pytest.mark.parametrize("case", CASES + EXTENDED_CASES, ids=lambda case: case.name)
def test_known_answers(case):
    check_case(Network(case.patterns.shape[1]), case)


@needs_outside_cases
def test_the_answers_of_other_programs_are_among_them():
    assert len(CASES) > len(OWN_CASES)
    assert "artlib_sixty" in [case.name for case in EXTENDED_CASES]


class ByTheBook:
    """The reset loop in exact fractions, with the marks and the hand as docs/rule.md has them."""

    def __init__(self, n):
        self.prototypes, self.classes, self.marks, self.hand = np.zeros((0, n), bool), [], [], 0

    def present(self, pattern, rule, commit, refine, taught=-1):
        size = int(pattern.sum())
        attempts = search.trace(
            self.prototypes, pattern, rule, commit=commit, classes=self.classes, taught=taught
        )
        if size == 0:
            return Status.EMPTY, -1, 0, 0, 0, -1
        if any(attempt.raises_bar and attempt.overlap == size for attempt in attempts):
            return Status.CONFLICT, -1, size, 0, 0, -1
        if not attempts or not attempts[-1].resonates:
            if commit and rule.replace:
                return Status.REPLACED, self.replace(pattern, taught), size, 0, 0, taught
            return Status.FULL if commit else Status.NO_MATCH, -1, size, 0, 0, -1
        j, overlap = attempts[-1].category, attempts[-1].overlap
        if j == len(self.prototypes):
            self.prototypes = np.vstack([self.prototypes, pattern])
            self.classes.append(taught)
            self.marks.append(False)
            return Status.NEW, j, size, 0, 0, taught
        before = int(self.prototypes[j].sum())
        self.prototypes[j] &= pattern | (not refine)
        self.marks[j] |= commit and rule.replace
        status = Status.MATCHED if self.prototypes[j].sum() == before else Status.LEARNED
        return status, j, size, overlap, before, self.classes[j]

    def replace(self, pattern, taught):
        while self.marks[self.hand]:
            self.marks[self.hand] = False
            self.hand = (self.hand + 1) % len(self.marks)
        j, self.hand = self.hand, (self.hand + 1) % len(self.marks)
        self.prototypes[j], self.classes[j] = pattern, taught
        return j


@pytest.mark.parametrize("seed", range(60))
def test_one_pass_in_floats_equals_the_reset_loop_in_fractions(seed):
    random = np.random.default_rng(seed)
    n, L = int(random.choice([1, 3, 5, 8, 64, 65])), Fraction(CHOICES[seed % len(CHOICES)])
    rules = [kind for kind in Uncommitted if L <= 2 or kind is not Uncommitted.LIPPMANN]
    network, book = Network(n), ByTheBook(n)
    for count in (140, 20, 20, 20):  # the first crosses a block
        vigilance, limit = Fraction(int(random.integers(1, 7)), 6), int(random.integers(2, 20))
        rule = Rule(vigilance, L, random.choice(rules), limit, replace=random.random() < 0.5)
        commit, refine = (random.random(2) < 0.75).tolist()
        patterns = random.random((count, n)) < random.uniform(0.3, 0.9)
        classes = random.integers(-1, random.choice([0, 3]), count)
        network.configure(rule)
        results = network.present(patterns, commit=commit, refine=refine, classes=classes)
        for pattern, taught, result in zip(patterns, classes, results.tolist(), strict=True):
            assert result == book.present(pattern, rule, commit, refine, taught)
        assert network.read_state() == State(book.prototypes, book.classes, book.marks, book.hand)

        any_overlap = Rule(Fraction(1, n), L)
        expected = [book.present(pattern, any_overlap, False, False) for pattern in patterns[:10]]
        assert network.nearest(patterns[:10]).tolist() == expected


@pytest.mark.parametrize("vigilance", [0.25, 0.5, 0.75])
def test_labels_equal_artlibs_simple_artmap(vigilance):
    artlib = pytest.importorskip("artlib", reason="artlib is not installed")
    images, digits = load_digits(return_X_y=True)
    patterns = np.hstack([images >= 8, images < 8])
    peer = artlib.SimpleARTMAP(artlib.BinaryFuzzyART(vigilance))
    peer.fit(patterns.astype(np.int32), digits)
    network = Network(128, Rule(vigilance, 1 + Fraction(1, 129), "last"))
    assert network.present(patterns, classes=digits)["category"].tolist() == peer.labels_a.tolist()
    assert network.read_state().classes.tolist() == list(peer.map.values())


def test_learning_in_pieces_through_the_operations_equals_one_run():
    random, rule = np.random.default_rng(0), Rule("0.6", categories=7, replace=True)
    patterns, classes = random.random((300, 6)) < 0.5, random.integers(-1, 2, 300)
    whole, state, pieces = Network(6, rule), State.empty(6), []
    for rows in np.split(np.arange(300), 20):
        network = Network(6, rule)
        network.execute(state.writes())
        pieces += network.present(patterns[rows], classes=classes[rows]).tolist()
        state = Backend.read_state(network)
    assert pieces == whole.present(patterns, classes=classes).tolist()
    assert state == whole.read_state()
    assert {result[0] for result in pieces} >= {Status.REPLACED, Status.CONFLICT}


def test_only_an_equal_pattern_is_wholly_familiar():
    network = Network(6, Rule(1))
    network.write_prototypes(from_strings(["110000", "001110"]))
    nearest = network.nearest(from_strings(["110000", "111111", "100000", "000001", "000000"]))
    assert familiarity(nearest).tolist() == [1, 3 / 6, 1 / 2, 0, 0]


def test_it_is_full_at_the_most_categories():
    network = Network(2)
    network.write_prototypes(np.tile([True, False], (MAX_CATEGORIES, 1)))
    assert network.present(from_strings(["01"]))["status"] == Status.FULL
    assert network.execute([Write(MAX_CATEGORIES, np.ones(2, bool))])[0].status is Status.REFUSED


@pytest.mark.parametrize("classes", [[0], [0.0, 1.0], [0, -2], [0, 65535], ["a", "b"]])
def test_bad_classes_are_refused_before_anything_is_learned(classes):
    network, patterns = Network(2), from_strings(["10", "01"])
    with pytest.raises(InputError, match="class"):
        network.execute([Present(patterns), Present(patterns, classes=np.array(classes))])
    assert network.read_state() == State.empty(2)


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
        (Read(0), Receipt(done, 2, "011", at_hand=True)),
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
