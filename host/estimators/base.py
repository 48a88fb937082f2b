"""What the estimators share: parameters as a rule and a back end, model files, and encoding."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from inspect import signature
from numbers import Integral
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from art1.golden.bits import Bits
from art1.golden.errors import InputError
from art1.golden.parameters import MAX_INPUTS, Rule, check_count
from art1.host.data.dataset import Dataset
from art1.host.data.encoding import BitEncoding, Encoding
from art1.host.data.in_memory import encode_rows
from art1.host.data.settings import ReadSettings
from art1.host.model import Job, Model, load_model, save_model
from art1.host.training.backends import Target, learning
from art1.host.training.recipes import Plan, reading_defaults
from art1.host.training.sizing import CoreSize
from art1.host.training.trainer import Schedule, Training

__all__ = ["EncodingEstimator", "Estimator", "Matrix", "Number", "schedule_of"]

Matrix = Any  # an array, a sparse matrix, a DataFrame or a list of rows
Number = Fraction | float | str
_ESTIMATORS = {Job.CLUSTER: "ART1", Job.CLASSIFY: "ARTMAP", Job.DETECT: "NoveltyDetector"}


class Estimator(BaseEstimator):
    _job: ClassVar[Job]
    _trained: Model
    L: Number
    uncommitted: str
    categories: int | None
    refine: bool
    replace: bool
    backend: str
    preset: str | None
    baud: int | None
    n_features_in_: int

    def save(self, path: Path | str) -> None:
        """Write a model file for the `art1` commands."""
        save_model(self._model(), path)

    @classmethod
    def load(cls, path: Path | str, *, backend: str = "golden") -> Self:
        """From a model file."""
        model = load_model(path)
        if model.job is not cls._job:
            raise InputError(f"{path}: this model is for {_ESTIMATORS[model.job]}.load")
        known, parameters = signature(cls).parameters, cls._parameters_of(model)
        estimator = cls(**{name: value for name, value in parameters.items() if name in known})
        estimator.backend = backend
        estimator._keep(model)
        estimator._expect_columns(model.encoding)
        return estimator

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_trained")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    @classmethod
    def _parameters_of(cls, model: Model) -> Mapping[str, object]:
        parameters = vars(model.rule) | {"uncommitted": model.rule.uncommitted.value}
        if isinstance(encoding := model.encoding, BitEncoding):
            parameters |= {"complement": encoding.complement, "threshold": encoding.threshold}
        return parameters | {"refine": model.refine}

    def _expect_columns(self, encoding: Encoding) -> None:
        is_bits = isinstance(encoding, BitEncoding)
        self.n_features_in_ = encoding.bits if is_bits else len(encoding.features)
        if encoding.names:
            self.feature_names_in_ = np.array(encoding.names, object)

    def _keep(self, model: Model) -> None:
        self._trained = model

    def _model(self) -> Model:
        check_is_fitted(self)
        return self._trained

    def _configured(self, model: Model, vigilance: Number) -> Model:
        """`model` under the parameters as they are now."""
        rule = Rule(vigilance, self.L, self.uncommitted, self.categories, self.replace)
        rule = replace(rule, categories=rule.categories and int(rule.categories))  # not NumPy's
        return replace(model, refine=bool(self.refine)).with_rule(rule)

    def _target(self) -> Target:
        size = CoreSize(self.preset, categories=self.categories and int(self.categories))
        return Target(self.backend, size, baud=self.baud)

    def _train(self, X: Matrix, patterns: Bits, plan: Plan, *, afresh: bool) -> Training:
        with learning(self._target(), plan.model, patterns, plan.schedule) as runner:
            training = runner.train(patterns, plan.schedule)
        if afresh:  # only now, so that a fit that fails leaves the earlier one usable
            validate_data(self, X, skip_check_array=True)
        self._keep(training.model)
        self.n_iter_ = len(training.epochs)
        return training


class EncodingEstimator(Estimator):
    """Takes numbers and text, through the commands' own encoder."""

    levels: int | None
    threshold: float | None
    complement: bool | None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags

    def _keep(self, model: Model) -> None:
        super()._keep(model)
        self.prototypes_ = model.prototypes.astype(np.uint8)
        self.vigilance_ = float(model.rule.vigilance)

    def _encode_first(self, X: Matrix, least_rows: int = 1) -> Dataset:
        """Under an encoding that is made for `X`."""
        if self.levels is not None:
            check_count("levels", self.levels, MAX_INPUTS // 2)
        settings = ReadSettings(
            levels=self.levels and int(self.levels),
            threshold=None if self.threshold is None else float(self.threshold),
            complement=None if self.complement is None else bool(self.complement),
            **reading_defaults(self._job),
        )
        data = encode_rows(self._checked(X, least_rows), settings)
        for remark in *data.warnings, *data.left_out:
            warnings.warn(remark, stacklevel=3)
        return data

    def _encode(self, X: Matrix, *, extend: bool = False) -> Dataset:
        encoding, rows = self._model().encoding, self._checked(X)
        # The encoder finds columns by name, and knows those that the training data had beside them.
        by_name = hasattr(rows, "iloc") and encoding.names
        if not by_name and not (encoding.layout and rows.shape[1] == len(encoding.layout.roles)):
            validate_data(self, X, reset=False, skip_check_array=True)
        return encode_rows(rows, encoding=encoding, extend=extend)

    def _checked(self, X: Matrix, least_rows: int = 1) -> Matrix:
        if hasattr(X, "iloc") and X.ndim == 2:  # an array would lose the columns' types
            return X
        options: dict[str, Any] = {"dtype": None, "ensure_all_finite": "allow-nan"}
        options |= {"accept_sparse": "csr", "ensure_min_samples": least_rows}
        X = check_array(X, estimator=self, input_name="X", **options)
        is_numbers = sparse.issparse(X) and self.threshold is None and (X.data != 1).any()
        return X.toarray() if is_numbers else X


def schedule_of(epochs: int | None) -> Schedule:
    if epochs is not None and not (isinstance(epochs, Integral) and epochs > 0):
        raise InputError(f"epochs must be None or a whole number from 1 up, not {epochs!r}")
    return Schedule(epochs)
