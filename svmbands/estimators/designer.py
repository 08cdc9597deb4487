"""The filter designer as a scikit-learn transformer."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from svmbands.config.values import MOST_FILTERS
from svmbands.core.arrays import Floats
from svmbands.core.bands import Bands, Extent
from svmbands.errors import InputError
from svmbands.estimators.selector import cross_validation
from svmbands.estimators.validation import as_input_error
from svmbands.selection.constraints import Constraints
from svmbands.selection.filters.search import FilterSearch, choose_filters
from svmbands.selection.filters.space import FilterSpace


class FilterDesigner(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Design the Gaussian filters that best tell all classes apart.

    Centres and widths are fitted by gradient steps, from the bands that the L1 SVMs choose and
    from other starts. A filter is never narrower than the bands' spacing, and keeps a full width
    from the ends, from gaps and from constant bands. It adds up bands, so give X as it was
    measured, not standardized.

    Parameters
    ----------
    n_filters : int or "auto", default="auto"
        Exactly this many, up to 40, or the fewest whose cross-validated balanced accuracy is
        within half a point of that of all bands, or within one standard error where that is larger.
    wavelengths : array-like of shape (n_features,), optional
        The bands' centres, in any unit and order. Without them, bands are numbered from 1.
    widths : (float, float), optional
        The least and the greatest FWHM, in the same unit. By default, all that the bands can show.
    random_state : int, RandomState or None, default=None
        Seeds the subsamples and folds.

    Attributes
    ----------
    centres_, widths_ : ndarray of shape (n_filters,)
        By ascending centre. Widths are FWHM.
    response_ : ndarray of shape (n_filters, n_features_in_)
        Each filter's weights. They are not negative, and sum to 1.
    """

    def __init__(
        self,
        n_filters: int | str = "auto",
        wavelengths: ArrayLike | None = None,
        widths: ArrayLike | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_filters = n_filters
        self.wavelengths = wavelengths
        self.widths = widths
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Design filters. Samples of one group, such as a specimen, are held out together."""
        with as_input_error():
            samples, labels = validate_data(self, X, y, dtype=np.float64)
        n_bands = samples.shape[1]
        varies = np.ptp(samples, axis=0) > 0
        used = np.flatnonzero(varies | ~varies.any())
        cv = cross_validation(samples[:, used], labels, groups, self.random_state)
        space = FilterSpace(self._bands(n_bands), used, Constraints(), self._widths())
        if not space.windows:
            raise InputError(f"widths: {space.why_empty()}")
        count = self._count(min(MOST_FILTERS, space.counts[-1]), n_bands)
        filters = choose_filters(
            cv.with_wrapped_search(lambda bands: FilterSearch(bands, space)), count
        )
        self.centres_ = filters.centres
        self.widths_ = filters.widths
        self.response_ = filters.among(used).matrix(n_bands)
        self._n_features_out = len(filters)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Return the filters' outputs, ``X @ response_.T``."""
        check_is_fitted(self)
        with as_input_error():
            samples = validate_data(self, X, dtype=np.float64, reset=False)
        return np.asarray(samples @ self.response_.T)

    def _count(self, most: int, n_bands: int) -> int | None:
        if isinstance(self.n_filters, str) and self.n_filters == "auto":
            return None
        if isinstance(self.n_filters, Integral) and 1 <= int(self.n_filters) <= most:
            return int(self.n_filters)
        raise InputError(
            f"n_filters must be 'auto' or a whole number from 1 to {most}, for these widths and "
            f"bands (n_features={n_bands}); got {self.n_filters!r}."
        )

    def _bands(self, n_bands: int) -> Bands:
        if self.wavelengths is None:
            return Bands(n_bands)
        centres = _numbers(self.wavelengths)
        is_axis = centres.shape == (n_bands,) and np.isfinite(centres).all()
        if not is_axis or (n_bands > 1 and not np.ptp(centres)):
            raise InputError(
                f"wavelengths must hold a finite centre for each of the {n_bands} bands, not all "
                f"the same; got {np.size(self.wavelengths)} value(s)."
            )
        return Bands(n_bands, centres)

    def _widths(self) -> tuple[Extent, Extent] | None:
        if self.widths is None:
            return None
        widths = _numbers(self.widths)
        if widths.shape != (2,) or not 0 <= widths[0] <= widths[1]:
            raise InputError(
                "widths must be the least and the greatest FWHM, as in (10, 100); got "
                f"{self.widths!r}."
            )
        return Extent(float(widths[0])), Extent(float(widths[1]))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def _numbers(values: ArrayLike) -> Floats:
    """Return the values as floats, or an empty array if any is not a number."""
    try:
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        return np.zeros(0)
