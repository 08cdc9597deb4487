"""The band selector as a scikit-learn transformer."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from svmbands.core.arrays import Bools, Floats, Ints, Truth
from svmbands.errors import InputError
from svmbands.estimators.validation import as_input_error, encode_classes
from svmbands.preprocess.scaling import Scaling
from svmbands.selection.bands.choice import choose_bands
from svmbands.selection.bands.search import BandSearch
from svmbands.selection.class_objective import BASELINES, ClassObjective, surface_families
from svmbands.selection.criteria.base import Criterion
from svmbands.selection.criteria.classes import DiscriminantCriterion, SvmCriterion
from svmbands.selection.criteria.discriminant_score import is_collinear
from svmbands.selection.crossval import CrossValidation
from svmbands.selection.families.svm import SparseFamily
from svmbands.selection.features import FeatureSets, band_by_band
from svmbands.selection.metrics import Accuracy
from svmbands.selection.search_data import Effort, SearchData
from svmbands.selection.training_set import TrainingSet


def training_set(
    X: Floats, y: Truth, strata: Ints, groups: ArrayLike | None, random_state: Any
) -> tuple[TrainingSet, int]:
    """Return the samples as a shuffled training set, and the seed for all later random steps."""
    if groups is not None and np.shape(groups) != (len(y),):
        raise InputError(f"groups has shape {np.shape(groups)}. Give one for each sample.")
    try:
        units = None if groups is None else np.unique(np.asarray(groups), return_inverse=True)[1]
    except TypeError:
        raise InputError(
            "groups has missing values, or mixes kinds. Give each sample a name."
        ) from None
    seed = int(check_random_state(random_state).randint(2**31))
    return TrainingSet.shuffled(X, y, units, np.arange(len(y)), seed, strata), seed


def cross_validation(
    X: Floats, y: NDArray[Any], groups: ArrayLike | None, random_state: Any
) -> CrossValidation[BandSearch]:
    """Return the cross-validation that chooses bands for these classes.

    Collinear spectra are searched by the discriminant criterion, and others by that of the SVMs.
    """
    classes, codes, _ = encode_classes(y)
    training, seed = training_set(X, codes, codes, groups, random_state)
    collinear = is_collinear(training)

    def criterion(pixels: TrainingSet, effort: Effort) -> Criterion:
        sample = SearchData.of(pixels, effort)
        return DiscriminantCriterion(sample) if collinear else SvmCriterion(sample)

    families = surface_families(SparseFamily(), len(classes), collinear=collinear)
    objective = ClassObjective(Accuracy(len(classes)), families, criterion, BASELINES)
    features = FeatureSets([band_by_band(Scaling.fit(X, "band"))])
    return CrossValidation(training, objective, BandSearch, features, seed=seed)


class BandChooser(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """What the estimators that keep some bands share."""

    n_bands: int | str

    def _count(self) -> int | None:
        """Return the number of bands that `n_bands` asks for, or None for "auto"."""
        if self.n_bands == "auto":
            return None
        if isinstance(self.n_bands, Integral) and 1 <= int(self.n_bands) <= self.n_features_in_:
            return int(self.n_bands)
        raise InputError(
            f"n_bands must be 'auto' or a whole number from 1 to the number of bands "
            f"(n_features={self.n_features_in_}); got {self.n_bands!r}."
        )

    def _keep(self, chosen: Ints) -> None:
        self.n_bands_ = len(chosen)
        self.support_ = np.isin(np.arange(self.n_features_in_), chosen)

    def transform(self, X: ArrayLike) -> Any:
        """Keep only the chosen bands."""
        check_is_fitted(self)
        with as_input_error():
            return super().transform(X)

    def inverse_transform(self, X: ArrayLike) -> Any:
        """Put the chosen bands back in their places, with zeros between them."""
        check_is_fitted(self)
        with as_input_error():
            return super().inverse_transform(X)

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class BandSelector(BandChooser):
    """Choose the bands that best tell all classes apart.

    Forward selection and pairwise L1 SVMs propose sets, and swaps refine them: for a linear model
    if there are two classes, and for an RBF model if there are more or if no plane parts the two.
    For collinear spectra with little noise, as a laboratory's are, they are chosen for LDA.
    The choice does not depend on the bands' scales, and `transform` returns them unscaled.

    Parameters
    ----------
    n_bands : int or "auto", default="auto"
        Exactly this many, or the fewest whose cross-validated balanced accuracy is within half a
        point of the best model's on all bands, or within one standard error where that is larger.
    random_state : int, RandomState or None, default=None
        Seeds the subsamples and folds.

    Attributes
    ----------
    support_ : ndarray of shape (n_features_in_,)
        True for the chosen bands.
    n_bands_ : int
    """

    def __init__(self, n_bands: int | str = "auto", random_state: Any = None) -> None:
        self.n_bands = n_bands
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Choose bands. Samples of one group, such as a cube or a block, are held out together."""
        with as_input_error():
            samples, labels = validate_data(self, X, y, dtype=np.float64)
        cv = cross_validation(samples, labels, groups, self.random_state)
        self._keep(choose_bands(cv, self._count()).support)
        return self
