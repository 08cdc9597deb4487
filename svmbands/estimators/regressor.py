"""Choosing bands for a quantity, and predicting it from them, as a scikit-learn regressor."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from svmbands.config.settings import MAX_QUANTITIES
from svmbands.core.arrays import Floats
from svmbands.core.filters import Filters
from svmbands.errors import InputError
from svmbands.estimators.selector import BandChooser, training_set
from svmbands.estimators.validation import as_input_error, check_choice
from svmbands.preprocess.scaling import Scaling
from svmbands.selection.bands.choice import choose_bands
from svmbands.selection.bands.search import BandSearch
from svmbands.selection.criteria.base import Criterion
from svmbands.selection.criteria.quantity import RidgeCriterion
from svmbands.selection.crossval import CrossValidation
from svmbands.selection.families.base import Predictor
from svmbands.selection.families.regression import RidgeFamily
from svmbands.selection.features import FeatureSets, band_by_band
from svmbands.selection.prediction_intervals import PredictionIntervals
from svmbands.selection.quantity_crossval import check_each_trainable, for_each_quantity
from svmbands.selection.quantity_objective import (
    QuantityObjective,
)
from svmbands.selection.search_data import Effort, SearchData
from svmbands.selection.training_set import TrainingSet
from svmbands.solver.regressor import Regressor


class BandRegressor(RegressorMixin, BandChooser):  # type: ignore[misc]
    """Choose the bands that best measure one quantity or several, and fit models on those alone.

    L1-norm SVM regression proposes sets, and swaps refine them. The result does not depend on the
    bands' scales. A two-dimensional y has a column for each quantity, with NaN for a value that is
    missing. All then share the bands, and each has its own model and intervals.

    Parameters
    ----------
    n_bands : int or "auto", default="auto"
        Exactly this many, or the fewest whose cross-validated RMSE is within 0.5 % of the spread of
        y of the best model's on all bands, or within one standard error where that is larger.
        That must hold for every quantity.
    model : {"auto", "linear"}, default="auto"
        Ridge regression, to which "auto" adds a curved term where cross-validation prefers that.
    random_state : int, RandomState or None, default=None
        Seeds the subsamples and folds.

    Attributes
    ----------
    support_ : ndarray of shape (n_features_in_,)
        True for the chosen bands.
    n_bands_ : int
    model_ : {"linear", "curved"}
    coef_ : ndarray of shape (n_bands_,)
    intercept_ : float
        The linear model on the chosen bands, which `predict` uses unless `model_` is "curved".
        With a two-dimensional y, these three have an entry or a row for each quantity.
    """

    def __init__(
        self, n_bands: int | str = "auto", model: str = "auto", random_state: Any = None
    ) -> None:
        self.n_bands = n_bands
        self.model = model
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Choose bands, and fit each quantity's model and intervals on them.

        Samples of one group, such as the scans of one specimen, are held out together.
        """
        check_choice("model", self.model, ("auto", "linear"))
        with as_input_error():
            is_table = y is not None and np.asarray(y).ndim == 2
            of_y = {"ensure_2d": False, "ensure_all_finite": "allow-nan" if is_table else True}
            checks = {"dtype": np.float64}, {"dtype": np.float64, **of_y}
            samples, values = validate_data(self, X, y, validate_separately=checks)
            check_consistent_length(samples, values)
        values = values.reshape(len(values), -1)
        if values.shape[1] > MAX_QUANTITIES:
            raise InputError(
                f"y has {values.shape[1]} columns, and the limit is {MAX_QUANTITIES}. Give fewer."
            )
        if (is_empty := np.isnan(values).all(axis=0)).any():
            raise InputError(f"Column {is_empty.argmax()} of y is all NaN. Leave it out.")
        strata, count = np.zeros(len(values), dtype=int), self._count()
        training, seed = training_set(samples, values, strata, groups, self.random_state)
        training = training.take(np.flatnonzero(np.isfinite(training.y).any(axis=1)))
        objective = QuantityObjective(partial(_criterion, self.model == "auto"))
        if self.model == "linear":
            objective = replace(objective, families=[RidgeFamily()])
        features = FeatureSets([band_by_band(Scaling("none"))])
        cvs = for_each_quantity(
            CrossValidation(training, objective, BandSearch, features, seed=seed)
        )
        names = [f"column {column} of y" for column in range(len(cvs))]
        check_each_trainable(cvs[0], names, count, "n_bands")
        filters = choose_bands(cvs[0], count)
        self._keep(filters.support)

        self._quantity_models = [_QuantityModels.of(cv, filters) for cv in cvs]
        self._is_table = is_table
        kinds = [each.stored.kind for each in self._quantity_models]
        weights = np.array([each.linear.weights for each in self._quantity_models])
        intercepts = np.array([each.linear.intercept for each in self._quantity_models])
        self.model_ = kinds if is_table else kinds[0]
        self.coef_ = weights if is_table else weights[0]
        self.intercept_ = intercepts if is_table else float(intercepts[0])
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Return the predicted values. X has all bands, of which only the chosen are used."""
        check_is_fitted(self)
        with as_input_error():
            samples = validate_data(self, X, dtype=np.float64, reset=False)[:, self.support_]
        values = np.column_stack([each.stored.predict(samples) for each in self._quantity_models])
        return values if self._is_table else values[:, 0]

    def predict_interval(self, X: ArrayLike) -> tuple[Floats, Floats]:
        """Return the ends of 90 % intervals, for samples like those of training.

        They are wider at the predicted values where the held-out errors were larger.
        """
        values = self.predict(X)
        columns = zip(self._quantity_models, values.reshape(len(values), -1).T, strict=True)
        half_width = np.column_stack(
            [models.intervals.half_width(column) for models, column in columns]
        )
        half_width = half_width.reshape(values.shape)
        return values - half_width, values + half_width

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return R², as the mean over the quantities. Missing values are left out."""
        predicted = self.predict(X)
        check_consistent_length(predicted, y, sample_weight)
        shape = len(predicted), len(self._quantity_models)
        truth, predicted = np.asarray(y, dtype=float).reshape(shape), predicted.reshape(shape)
        weights = np.ones(len(truth)) if sample_weight is None else np.asarray(sample_weight)
        scores = [
            r2_score(truth[known, n], predicted[known, n], sample_weight=weights[known])
            for n, known in enumerate(~np.isnan(truth.T))
            if known.any()
        ]
        return float(np.mean(scores))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


class _QuantityModels(NamedTuple):
    """One quantity's models on the chosen bands."""

    stored: Predictor
    linear: Regressor
    intervals: PredictionIntervals

    @classmethod
    def of(cls, cv: CrossValidation[BandSearch], filters: Filters) -> "_QuantityModels":
        tuning = cv.final_tuning(filters)
        linear = cv.tune(filters, [RidgeFamily()]).fit(cv.training, filters).model
        assert isinstance(linear, Regressor)
        stored = tuning.in_full().fit(cv.training, filters).model
        return cls(stored, linear, PredictionIntervals.fit(cv.folds(filters, tuning)))


def _criterion(may_curve: bool, pixels: TrainingSet, effort: Effort) -> Criterion:
    return RidgeCriterion(SearchData.of(pixels, effort), may_curve)
