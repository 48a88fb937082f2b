"""ARTMAP as a scikit-learn classifier."""

from dataclasses import replace
from fractions import Fraction
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets, unique_labels
from sklearn.utils.validation import assert_all_finite, check_consistent_length, column_or_1d

from art1.golden.errors import InputError
from art1.golden.operations import NO_CLASS, Classes, Nearest
from art1.host.estimators.base import EncodingEstimator, Matrix, Number, schedule_of
from art1.host.model import Job, Model
from art1.host.training.backends import predicting, room_on
from art1.host.training.recipes import Plan, new_model, plan_classifier
from art1.host.training.trainer import Schedule

__all__ = ["ARTMAP"]

_ONLINE_VIGILANCE = Fraction(3, 4)
_TYPES = {"i": "int", "u": "int", "f": "float", "b": "bool"}
_PARSERS = {"int": int, "float": float, "bool": "True".__eq__}


class ARTMAP(ClassifierMixin, EncodingEstimator):
    """Online classification of bits, numbers and text, with the same answers on every back end.

    A row's class is that of its nearest category.

    Parameters
    ----------
    vigilance : float, Fraction or str, default=None
        By default `fit` takes the highest that fits in `categories`, or else in 256. If
        `partial_fit` comes first, it cannot know the data to come, and takes 0.75.
    levels : int, default=None
        The equal steps in the code of a numeric column. By default 8, or up to 32 where the
        pattern still fits in 128 bits.
    threshold : float, default=None
        For images and counts: one bit for each number, which is on from here upwards.
    complement : bool, default=None
        Whether bit patterns get their complements appended. By default, if they lack them.
    L, uncommitted, categories, refine, replace, epochs, backend, preset, baud
        As for `ART1`, but `uncommitted` is "last" by default.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        In sorted order.
    prototypes_ : ndarray of shape (n_categories, n_bits)
        As 0 and 1.
    prototype_classes_ : ndarray of shape (n_categories,)
        The class of each.
    vigilance_ : float
        The vigilance that was used.
    labels_ : ndarray of shape (n_samples,)
        The categories in the last epoch, with -1 for rows that none took.
    n_iter_ : int
        The epochs of the last `fit` or `partial_fit`.
    """

    _job = Job.CLASSIFY

    def __init__(
        self,
        vigilance: Number | None = None,
        *,
        levels: int | None = None,
        threshold: float | None = None,
        complement: bool | None = None,
        L: Number = 2,
        uncommitted: str = "last",
        categories: int | None = None,
        refine: bool = True,
        replace: bool = False,
        epochs: int | None = None,
        backend: str = "golden",
        preset: str | None = None,
        baud: int | None = None,
    ) -> None:
        self.vigilance = vigilance
        self.levels = levels
        self.threshold = threshold
        self.complement = complement
        self.L = L
        self.uncommitted = uncommitted
        self.categories = categories
        self.refine = refine
        self.replace = replace
        self.epochs = epochs
        self.backend = backend
        self.preset = preset
        self.baud = baud

    def fit(self, X: Matrix, y: ArrayLike) -> Self:
        """Forget any earlier categories, and learn `X`."""
        schedule = schedule_of(self.epochs)
        return self._learn(X, y, schedule, afresh=True, searches=self.vigilance is None)

    def partial_fit(self, X: Matrix, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Learn `X` in one pass. New classes may come at any time, so `classes` is optional."""
        afresh = not self.__sklearn_is_fitted__()
        expected = [] if classes is None else [np.asarray(classes)]
        expected += [] if afresh else [self.classes_]
        self._learn(X, y, Schedule(epochs=1), afresh=afresh, searches=False)
        self.classes_ = unique_labels(self.classes_, *expected)
        return self

    def predict(self, X: Matrix) -> NDArray[Any]:
        """A row that overlaps no category gets the class that has the most categories."""
        model, patterns = self._model(), self._encode(X).patterns
        with predicting(self._target(), model) as runner:
            return self._values(runner.run("predicting", [Nearest(patterns)])["class_"])

    def _learn(
        self, X: Matrix, y: ArrayLike, schedule: Schedule, *, afresh: bool, searches: bool
    ) -> Self:
        if afresh:
            data = self._encode_first(X)
            model, vigilance = new_model(self._job, data.encoding), _ONLINE_VIGILANCE
        else:
            data = self._encode(X, extend=True)
            model = self._model().with_encoding(data.encoding)
            vigilance = model.rule.vigilance
        model = self._configured(model, vigilance if self.vigilance is None else self.vigilance)
        model, classes = _index(model, y)
        check_consistent_length(data.patterns, classes)
        room = room_on(self._target(), model.rule) if searches else None
        plan = plan_classifier(Plan(model, schedule), data.patterns, classes, room)
        self.labels_ = self._train(X, data.patterns, plan, afresh=afresh).labels.astype(np.intp)
        return self

    def _keep(self, model: Model) -> None:
        super()._keep(model)
        parse = _PARSERS.get(model.class_type or _likely_type(model.class_names), str)
        self._class_values = np.array([parse(name) for name in model.class_names])
        self.classes_ = np.unique(self._class_values)
        self.prototype_classes_ = self._values(model.state.classes)

    def _values(self, classes: Classes) -> NDArray[Any]:
        held = self._trained.state.classes
        commonest = np.bincount(held[held != NO_CLASS], minlength=1).argmax()
        return self._class_values[np.where(classes == NO_CLASS, commonest, classes)]


def _index(model: Model, y: ArrayLike) -> tuple[Model, Classes]:
    """`model` with any new classes, in the order of their first rows, and each row's index."""
    labels = column_or_1d(y, warn=True)
    assert_all_finite(labels, input_name="y")
    check_classification_targets(labels)
    values, first, codes = np.unique(labels, return_index=True, return_inverse=True)
    class_type = _TYPES.get(values.dtype.kind, "str")
    if model.class_names:
        earlier = model.class_type or _likely_type(model.class_names)
        if earlier != class_type and {earlier, class_type} != {"int", "float"}:
            raise InputError(f"the classes so far are of type {earlier}, and these {class_type}")
    names = [str(int(value) if isinstance(value, float) else value) for value in values.tolist()]
    known = dict.fromkeys([*model.class_names, *(names[i] for i in np.argsort(first))])
    index = {name: number for number, name in enumerate(known)}
    classes = np.array([index[name] for name in names])[codes]
    return replace(model, class_names=tuple(known), class_type=class_type), classes


def _likely_type(names: tuple[str, ...]) -> str:
    """Of classes that came from a file, which a program would have read as integers if it could."""
    are_integers = all(name.removeprefix("-").isdecimal() and len(name) < 19 for name in names)
    return "int" if are_integers and all(name == str(int(name)) for name in names) else "str"
