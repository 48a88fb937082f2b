"""ART1 as a scikit-learn estimator."""

from dataclasses import replace
from fractions import Fraction
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from art1.golden.bits import Bits
from art1.golden.errors import InputError
from art1.golden.operations import Status
from art1.golden.parameters import Rule
from art1.golden.state import State
from art1.host.data.encoding import BitEncoding
from art1.host.model import Model, load_model, save_model
from art1.host.training.backends import Target, learning, predicting
from art1.host.training.sizing import CoreSize
from art1.host.training.trainer import Schedule

__all__ = ["ART1"]

Matrix = Any  # an array, a sparse matrix, a DataFrame or a list of rows


class ART1(ClusterMixin, BaseEstimator):
    """Online clustering of binary patterns, with the same answers on every back end.

    Parameters
    ----------
    vigilance : float, Fraction or str, default=0.6
        The share of a pattern's ones that a prototype must have. Exact: 0.7 is 7/10.
    L : float, Fraction or str, default=2
        The choice parameter, above 1.
    uncommitted : {"hagan", "lippmann", "last"}, default="hagan"
        How the next unused category competes.
    categories : int, default=None
        The most categories. Patterns that would need another are labelled -1.
    refine : bool, default=True
        Whether a winning prototype learns.
    epochs : int, default=None
        The passes that `fit` makes. By default it goes on until one changes nothing.
    complement : bool, default=False
        Append the complement of each pattern, so that zeros count as much as ones.
    backend : str, default="golden"
        "golden", "verilator", "icarus" or "serial:PORT".
    preset : str, default=None
        Use the size of this board's core.
    baud : int, default=None
        The speed of a serial back end.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        The categories in the last epoch, with -1 for FULL and EMPTY.
    cluster_centers_ : ndarray of shape (n_categories, n_bits)
        The prototypes, as 0 and 1. With `complement`, n_bits is twice `n_features_in_`.
    n_iter_ : int
        The epochs of the last `fit` or `partial_fit`.
    n_full_ : int
        The patterns refused as FULL in the last epoch.
    """

    n_features_in_: int

    def __init__(
        self,
        vigilance: Fraction | float | str = 0.6,
        *,
        L: Fraction | float | str = 2,
        uncommitted: str = "hagan",
        categories: int | None = None,
        refine: bool = True,
        epochs: int | None = None,
        complement: bool = False,
        backend: str = "golden",
        preset: str | None = None,
        baud: int | None = None,
    ) -> None:
        self.vigilance = vigilance
        self.L = L
        self.uncommitted = uncommitted
        self.categories = categories
        self.refine = refine
        self.epochs = epochs
        self.complement = complement
        self.backend = backend
        self.preset = preset
        self.baud = baud

    def fit(self, X: Matrix, y: object = None) -> Self:
        """Forget any earlier categories, and learn `X`."""
        if self.epochs is not None and not (isinstance(self.epochs, Integral) and self.epochs > 0):
            raise InputError(
                f"epochs must be None or a whole number from 1 up, not {self.epochs!r}"
            )
        return self._learn(X, Schedule(self.epochs), afresh=True)

    def partial_fit(self, X: Matrix, y: object = None) -> Self:
        """Learn `X` in one pass, going on from the categories so far."""
        return self._learn(X, Schedule(epochs=1), afresh=not self.__sklearn_is_fitted__())

    def predict(self, X: Matrix) -> NDArray[np.intp]:
        """The category of each row, or -1 if none passes vigilance. Nothing is learned."""
        model, patterns = self._model(), self._patterns(X)
        with predicting(self._target(), model) as runner:
            return runner.predict(patterns)["category"].astype(np.intp)

    def score_samples(self, X: Matrix) -> NDArray[np.float64]:
        """The familiarity of each row: its best score in any category. Low means novel."""
        model, patterns = self._model(), self._patterns(X)
        with predicting(self._target(), model) as runner:
            return runner.familiarity(patterns)

    def score(self, X: Matrix, y: object = None) -> float:
        """The mean familiarity of `X`."""
        return float(self.score_samples(X).mean())

    def save(self, path: Path | str) -> None:
        """Write a model file for the `art1` commands."""
        save_model(self._model(), path)

    @classmethod
    def load(cls, path: Path | str, *, backend: str = "golden") -> Self:
        """From a model file. A model of a table or of images takes the encoded patterns."""
        model = load_model(path)
        rule, encoding = model.rule, model.encoding
        if not isinstance(encoding, BitEncoding):
            encoding = BitEncoding(encoding.width)
        estimator = cls(
            rule.vigilance,
            L=rule.L,
            uncommitted=rule.uncommitted.value,
            categories=rule.categories,
            refine=model.refine,
            complement=encoding.complement,
            backend=backend,
        )
        estimator._keep(model, encoding)
        estimator.n_features_in_ = encoding.bits
        return estimator

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "cluster_centers_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _learn(self, X: Matrix, schedule: Schedule, *, afresh: bool) -> Self:
        if afresh:
            csr: Any = "csr"  # scikit-learn has no annotations, and its default is a bool
            bits = _to_bits(check_array(X, accept_sparse=csr, estimator=self, input_name="X"))
            encoding = BitEncoding(bits.shape[1], complement=bool(self.complement))
            model = Model.untrained(self._rule(), bool(self.refine), encoding)
            patterns = encoding.encode(bits)
        else:
            model, encoding, patterns = self._model(), self._encoding, self._patterns(X)
        with learning(self._target(), model, patterns, schedule) as runner:
            training = runner.train(patterns, schedule)
        if afresh:  # only now, so that a fit that fails leaves the earlier one usable
            validate_data(self, X, skip_check_array=True)
        self._keep(training.model, encoding)
        self.labels_ = training.labels.astype(np.intp)
        self.n_iter_, self.n_full_ = len(training.epochs), training.epochs[-1].count(Status.FULL)
        return self

    def _keep(self, model: Model, encoding: BitEncoding) -> None:
        """`encoding` is that of `X`. The model's own may say more, and is kept for `save`."""
        self._trained, self._encoding = model, encoding
        self.cluster_centers_ = model.prototypes.astype(np.uint8)

    def _model(self) -> Model:
        """The categories so far, under the parameters as they are now."""
        check_is_fitted(self)
        if bool(self.complement) != self._encoding.complement:
            raise InputError("complement has changed since the last fit")
        state = State(self.cluster_centers_ != 0)
        return replace(self._trained, rule=self._rule(), refine=bool(self.refine), state=state)

    def _rule(self) -> Rule:
        rule = Rule(self.vigilance, self.L, self.uncommitted, self.categories)
        return replace(rule, categories=rule.categories and int(rule.categories))  # not NumPy's

    def _target(self) -> Target:
        size = CoreSize(self.preset, categories=self._rule().categories)
        return Target(self.backend, size, baud=self.baud)

    def _patterns(self, X: Matrix) -> Bits:
        matrix = validate_data(self, X, reset=False, accept_sparse="csr")
        return self._encoding.encode(_to_bits(matrix))


def _to_bits(matrix: Matrix) -> Bits:
    if sparse.issparse(matrix):
        matrix = matrix.copy()
        matrix.sum_duplicates()
        if len(strays := np.flatnonzero((matrix.data != 0) & (matrix.data != 1))):
            row = np.searchsorted(matrix.indptr, strays[0], side="right") - 1
            raise _not_binary(matrix, row, matrix.indices[strays[0]])
        return matrix.astype(np.bool_).toarray()
    if matrix.dtype == np.bool_:
        return matrix
    bits = matrix == 1
    if np.count_nonzero(matrix) != np.count_nonzero(bits):
        raise _not_binary(matrix, *np.unravel_index((matrix != bits).argmax(), bits.shape))
    return bits


def _not_binary(matrix: Matrix, row: np.integer, column: np.integer) -> InputError:
    return InputError(
        f"ART1 takes only 0 and 1, and X[{row}, {column}] is {matrix[row, column]}: "
        "put a Binarizer, a KBinsDiscretizer or a OneHotEncoder before it"
    )
