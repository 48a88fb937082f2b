"""ART1 as a scikit-learn clusterer."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import ClusterMixin
from sklearn.utils.validation import check_array, validate_data

from art1.golden.bits import Bits
from art1.golden.errors import InputError
from art1.golden.operations import Nearest, Present, Presentation, Results, Status, familiarity
from art1.golden.state import State
from art1.host.data.encoding import BitEncoding, Encoding
from art1.host.data.layout import Layout, Role
from art1.host.estimators.base import Estimator, Matrix, Number, schedule_of
from art1.host.model import Job, Model
from art1.host.training.backends import predicting
from art1.host.training.recipes import Plan, new_model
from art1.host.training.trainer import Schedule

__all__ = ["ART1"]


class ART1(ClusterMixin, Estimator):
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
    replace : bool, default=False
        Whether a full network forgets a category that has not won lately, for a new one.
    epochs : int, default=None
        The passes that `fit` makes. By default, until one changes nothing, or one with `replace`.
    complement : bool, default=False
        Append the complement of each pattern, so that zeros count as much as ones.
    backend : str, default="golden"
        "golden", "verilator", "icarus", "serial:PORT" or "udp:HOST[:PORT]".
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

    _job = Job.CLUSTER

    def __init__(
        self,
        vigilance: Number = 0.6,
        *,
        L: Number = 2,
        uncommitted: str = "hagan",
        categories: int | None = None,
        refine: bool = True,
        replace: bool = False,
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
        self.replace = replace
        self.epochs = epochs
        self.complement = complement
        self.backend = backend
        self.preset = preset
        self.baud = baud

    def fit(self, X: Matrix, y: object = None) -> Self:
        """Forget any earlier categories, and learn `X`."""
        return self._learn(X, schedule_of(self.epochs), afresh=True)

    def partial_fit(self, X: Matrix, y: object = None) -> Self:
        """Learn `X` in one pass, going on from the categories so far."""
        return self._learn(X, Schedule(epochs=1), afresh=not self.__sklearn_is_fitted__())

    def predict(self, X: Matrix) -> NDArray[np.intp]:
        """The category of each row, or -1 if none passes vigilance. Nothing is learned."""
        request = Present(self._patterns(X), commit=False, refine=False)
        return self._ask(request)["category"].astype(np.intp)

    def score_samples(self, X: Matrix) -> NDArray[np.float64]:
        """The familiarity of each row: its Tanimoto similarity to the nearest prototype."""
        return familiarity(self._ask(Nearest(self._patterns(X))))

    def score(self, X: Matrix, y: object = None) -> float:
        """The mean familiarity of `X`."""
        return float(self.score_samples(X).mean())

    def _learn(self, X: Matrix, schedule: Schedule, *, afresh: bool) -> Self:
        if afresh:
            csr: Any = "csr"  # scikit-learn has no annotations, and its default is a bool
            bits = _to_bits(check_array(X, accept_sparse=csr, estimator=self, input_name="X"))
            encoding = BitEncoding(bits.shape[1], None, bool(self.complement), layout=_layout(X))
            model = self._configured(new_model(self._job, encoding), self.vigilance)
            patterns = encoding.encode(bits)
        else:
            model, patterns = self._model(), self._patterns(X)
        training = self._train(X, patterns, Plan(model, schedule), afresh=afresh)
        self.labels_ = training.labels.astype(np.intp)
        self.n_full_ = training.epochs[-1].count(Status.FULL)
        return self

    def _ask(self, request: Presentation) -> Results:
        with predicting(self._target(), self._model()) as runner:
            return runner.run("predicting", [request])

    def _expect_columns(self, encoding: Encoding) -> None:
        super()._expect_columns(_of_bits(encoding))

    def _keep(self, model: Model) -> None:
        super()._keep(model)
        self.cluster_centers_ = model.prototypes.astype(np.uint8)

    def _model(self) -> Model:
        """The categories as `cluster_centers_` has them, under the parameters as they are now."""
        model = super()._model()
        if bool(self.complement) != _of_bits(model.encoding).complement:
            raise InputError("complement has changed since the last fit")
        if not np.array_equal(prototypes := self.cluster_centers_ != 0, model.prototypes):
            model = replace(model, state=State(prototypes))
        return self._configured(model, self.vigilance)

    def _patterns(self, X: Matrix) -> Bits:
        encoding = _of_bits(self._model().encoding)
        return encoding.encode(_to_bits(validate_data(self, X, reset=False, accept_sparse="csr")))


def _of_bits(encoding: Encoding) -> BitEncoding:
    """A model of a table takes its encoded patterns here."""
    return encoding if isinstance(encoding, BitEncoding) else BitEncoding(encoding.width)


def _layout(X: Matrix) -> Layout | None:
    names = tuple(X.columns if hasattr(X, "columns") else [])
    is_named = names and all(isinstance(name, str) for name in names)
    return Layout((Role.INPUT,) * len(names), names) if is_named else None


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
    if matrix.dtype == np.uint8 and matrix.max() <= 1:  # a copy costs more than a board's answers
        return matrix.view(np.bool_)
    bits = matrix == 1
    if np.count_nonzero(matrix) != np.count_nonzero(bits):
        raise _not_binary(matrix, *np.unravel_index((matrix != bits).argmax(), bits.shape))
    return bits


def _not_binary(matrix: Matrix, row: np.integer, column: np.integer) -> InputError:
    return InputError(
        f"ART1 takes only 0 and 1, and X[{row}, {column}] is {matrix[row, column]}: "
        "put a Binarizer, a KBinsDiscretizer or a OneHotEncoder before it"
    )
