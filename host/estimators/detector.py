"""Novelty detection with scikit-learn's conventions for outliers."""

from collections.abc import Mapping
from typing import Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import OutlierMixin

from art1.host.estimators.base import EncodingEstimator, Matrix, Number
from art1.host.model import Job, Model, check_rate
from art1.host.training.backends import predicting, room_on
from art1.host.training.prediction import Prediction, predict
from art1.host.training.recipes import Plan, new_model, plan_detector
from art1.host.training.trainer import Schedule

__all__ = ["NoveltyDetector"]


class NoveltyDetector(OutlierMixin, EncodingEstimator):
    """Learns normal rows of bits, numbers and text, and flags those that match no category.

    Parameters
    ----------
    false_alarms : float, Fraction or str, default=0.01
        The share of normal rows that may be flagged. Rows held out set the threshold to suit.
    vigilance : float, Fraction or str, default=None
        If given, it is the threshold in place of that, and also the vigilance to learn at. By
        default learning takes the highest that fits in `categories`, or else in 256.
    levels, threshold, complement
        As for `ARTMAP`.
    L, uncommitted, categories, refine, replace, backend, preset, baud
        As for `ART1`, but by default `uncommitted` is "last" and prototypes are not refined.

    Attributes
    ----------
    prototypes_ : ndarray of shape (n_categories, n_bits)
        As 0 and 1.
    offset_, vigilance_ : float
        The threshold on `score_samples`, which is the model's vigilance.
    n_held_out_ : int
        The rows that the threshold was tried on.
    false_alarms_ : float
        The rate of false alarms that those rows support.
    """

    _job = Job.DETECT

    def __init__(
        self,
        false_alarms: Number = 0.01,
        *,
        vigilance: Number | None = None,
        levels: int | None = None,
        threshold: float | None = None,
        complement: bool | None = None,
        L: Number = 2,
        uncommitted: str = "last",
        categories: int | None = None,
        refine: bool = False,
        replace: bool = False,
        backend: str = "golden",
        preset: str | None = None,
        baud: int | None = None,
    ) -> None:
        self.false_alarms = false_alarms
        self.vigilance = vigilance
        self.levels = levels
        self.threshold = threshold
        self.complement = complement
        self.L = L
        self.uncommitted = uncommitted
        self.categories = categories
        self.refine = refine
        self.replace = replace
        self.backend = backend
        self.preset = preset
        self.baud = baud

    def fit(self, X: Matrix, y: object = None) -> Self:
        """Learn `X`, which should be normal rows."""
        rate, data = check_rate("false_alarms", self.false_alarms), self._encode_first(X, 2)
        model = new_model(self._job, data.encoding)
        if self.vigilance is None:
            model = self._configured(model, model.rule.vigilance)
            room = room_on(self._target(), model.rule)
        else:
            model, room, rate = self._configured(model, self.vigilance), None, None
        plan = plan_detector(Plan(model, Schedule()), data.patterns, room, rate)
        self._train(X, data.patterns, plan, afresh=True)
        return self

    def predict(self, X: Matrix) -> NDArray[np.intp]:
        """1 for a normal row, and -1 for a novel one."""
        return np.where(self._predict(X).novel, -1, 1)

    def score_samples(self, X: Matrix) -> NDArray[np.float64]:
        """The share of each row's ones that its best category has, less 1 if the row is outside."""
        found = self._predict(X)
        overlaps = np.maximum(found.nearest["overlap"], found.presented["overlap"])
        return overlaps / np.maximum(found.nearest["input_size"], 1) - found.data.is_outside

    def decision_function(self, X: Matrix) -> NDArray[np.float64]:
        """Negative for a novel row."""
        return self.score_samples(X) - self.offset_

    def _predict(self, X: Matrix) -> Prediction:
        model, data = self._model(), self._encode(X)
        with predicting(self._target(), model) as runner:
            return predict(runner, data)

    @classmethod
    def _parameters_of(cls, model: Model) -> Mapping[str, object]:
        rate = model.calibration and model.calibration.false_alarms
        calibrated = {"false_alarms": rate, "vigilance": None} if rate else {}
        return {**super()._parameters_of(model), **calibrated}

    def _keep(self, model: Model) -> None:
        super()._keep(model)
        self.offset_, calibration = self.vigilance_, model.calibration
        self.n_held_out_ = calibration.held_out if calibration else 0
        self.false_alarms_ = calibration.supported_rate if calibration else np.nan
