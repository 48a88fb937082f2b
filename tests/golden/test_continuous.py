"""The worked examples of Hagan's chapter 16, against their closed forms."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

from art1.golden.continuous import instar, layer1, layer2, orienting, outstar

TIMES = np.linspace(0, 0.3, 31)


def test_layer_1_example():
    response = layer1(p=[0, 1], W21=[[1, 1], [0, 1]], a2=[0, 1])
    closed_form = [-(1 - np.exp(-30 * TIMES)) / 6, (1 - np.exp(-40 * TIMES)) / 8]
    assert_allclose(response.at(TIMES), closed_form, atol=1e-8)
    assert response.output.tolist() == [0, 1]


def test_layer_1_copies_the_input_while_no_category_is_active():
    assert layer1(p=[0, 1], W21=[[1, 1], [0, 1]], a2=[0, 0]).output.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("lower", "output"),
    [(0.9, [0, 1, 1, 1]), (1.1, [0, 0, 0, 1]), (1.9, [0, 0, 0, 1]), (2.1, [0, 0, 0, 0])],
)
def test_layer_1_computes_and_only_between_its_bounds(lower, output):
    p, w = np.array([*product([0, 1], repeat=2)]).T
    assert layer1(p, w[:, None], [1], upper=1, lower=lower).output.tolist() == output


def test_layer_2_example():
    response = layer2(W12=[[0.5, 0.5], [1, 0]], a1=[1, 0])
    assert response.output.tolist() == [0, 1]
    # At rest, the equation of each neuron has this solution, given the winner's feedback.
    loser, winner = response.steady
    feedback = 10 * winner**2
    assert winner == pytest.approx((feedback + 1) / (feedback + 2))
    assert loser == pytest.approx((0.5 - feedback) / (1.5 + feedback))


@pytest.mark.parametrize("inputs", [(1, 1), (2 / 101, 2 / 129), (12, 10)])
def test_layer_2_cannot_choose_on_ties_or_on_weak_or_strong_inputs(inputs):
    assert layer2(np.diag(inputs), [1, 1]).output.all()


def test_orienting_example():
    response = orienting(p=[1, 1], a1=[1, 0], alpha=3, beta=4)
    assert_allclose(response.at(TIMES), [20 / 110 * (1 - np.exp(-110 * TIMES))], atol=1e-8)
    assert response.output.all()


def test_equality_does_not_reset():
    assert orienting(p=[1, 1, 1, 1], a1=[1, 1, 1, 0], alpha=3, beta=4).steady == 0


def test_learning_laws():
    w, a1, times = np.array([0.5, 0.2, 0.5]), np.array([1, 1, 0]), 10 * TIMES
    # With L = 3 and |a1| = 2, a weight whose bit is on obeys 3 - 4w, and any other -2w.
    steady, rate = 0.75 * a1[:, None], np.array([[4], [4], [2]])
    closed_form = steady + (w[:, None] - steady) * np.exp(-rate * times)
    assert_allclose(instar(w, a1, L=3).at(times), closed_form, atol=1e-7)
    closed_form = a1[:, None] + (w - a1)[:, None] * np.exp(-times)
    assert_allclose(outstar(w, a1).at(times), closed_form, atol=1e-7)
