"""Choosing bands for a quantity, and predicting it from them, as a scikit-learn regressor."""

from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from svmbands.core.arrays import Floats
from svmbands.estimators.selector import BandChooser, training_set
from svmbands.estimators.validation import as_input_error, check_choice
from svmbands.preprocess.scaling import Scaling
from svmbands.selection.bands.choice import choose_bands
from svmbands.selection.bands.search import BandSearch
from svmbands.selection.criteria.base import Criterion
from svmbands.selection.criteria.quantity import RidgeCriterion
from svmbands.selection.crossval import CrossValidation
from svmbands.selection.families.regression import RidgeFamily
from svmbands.selection.features import FeatureSets, band_by_band
from svmbands.selection.metrics import Rmse
from svmbands.selection.prediction_intervals import PredictionIntervals
from svmbands.selection.quantity_objective import (
    QuantityObjective,
)
from svmbands.selection.sample import Effort, Sample
from svmbands.selection.sampling import TrainingSet
from svmbands.solver.regressor import Regressor


class BandRegressor(RegressorMixin, BandChooser):  # type: ignore[misc]
    """Choose the bands that best measure a quantity, and fit a model on those alone.

    L1-norm SVM regression proposes sets, and swaps refine them. The result does not depend on the
    bands' scales.

    Parameters
    ----------
    n_bands : int or "auto", default="auto"
        Exactly this many, or the fewest whose cross-validated RMSE is within 0.5 % of the spread of
        y of the best model's on all bands, or within one standard error where that is larger.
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
    """

    def __init__(
        self, n_bands: int | str = "auto", model: str = "auto", random_state: Any = None
    ) -> None:
        self.n_bands = n_bands
        self.model = model
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Samples of one group, such as the scans of one specimen, are held out together."""
        check_choice("model", self.model, ("auto", "linear"))
        with as_input_error():
            samples, values = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
            values = values.astype(float)
        strata, count = np.zeros(len(values), dtype=int), self._count()
        training, seed = training_set(samples, values, strata, groups, self.random_state)
        objective = QuantityObjective(Rmse.of(values), partial(_criterion, self.model == "auto"))
        objective.check_trainable(training, count, "n_bands")
        if self.model == "linear":
            objective = replace(objective, families=[RidgeFamily()])
        features = FeatureSets([band_by_band(Scaling("none"))])
        cv = CrossValidation(training, objective, BandSearch, features, seed=seed)
        filters = choose_bands(cv, count)
        tuning = cv.simplest(filters)
        self._keep(filters.support)
        self._regressor = tuning.in_full().fit(training, filters).model
        self._intervals = PredictionIntervals.fit(cv.folds(filters, tuning))
        linear = cv.tune(filters, [RidgeFamily()]).fit(training, filters).model
        assert isinstance(linear, Regressor)
        self.model_ = self._regressor.kind
        self.coef_, self.intercept_ = linear.weights, linear.intercept
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """X has all bands, of which only the chosen ones are used."""
        check_is_fitted(self)
        with as_input_error():
            samples = validate_data(self, X, dtype=np.float64, reset=False)
        return self._regressor.predict(samples[:, self.support_])

    def predict_interval(self, X: ArrayLike) -> tuple[Floats, Floats]:
        """Return the ends of 90 % intervals, for samples like those of training.

        They are wider at the predicted values where the held-out errors were larger.
        """
        values = self.predict(X)
        half_width = self._intervals.half_width(values)
        return values - half_width, values + half_width


def _criterion(may_curve: bool, pixels: TrainingSet, effort: Effort) -> Criterion:
    return RidgeCriterion(Sample.of(pixels, effort), may_curve)
