"""The 90 % intervals around a quantity's predictions, which widen where the errors grow.

Each is for one predicted value. The confidence interval of an RMSE is in `selection.metrics`.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from svmbands.core.arrays import Floats
from svmbands.selection.standard_errors import correlation_within, independent_count
from svmbands.selection.tuning import Fold

COVERAGE = 0.9
# Each knot starts as if so many samples had shown the mean error there, so that no width falls to
# nothing by chance. More would outweigh the few high samples of a skewed quantity.
_PRIOR_SAMPLES = 1
_ITERATIONS = 50


@dataclass(frozen=True, eq=False)
class PredictionIntervals:
    """Intervals whose half-width is piecewise linear in the predicted value, between knots."""

    knots: Floats  # rising
    half_widths: Floats  # at the knots
    mean_half_width: float  # over the training samples

    @classmethod
    def fit(cls, folds: Iterable[Fold]) -> "PredictionIntervals":
        """Return intervals from held-out residuals, by normalised conformal prediction.

        The residuals' size is fitted against the predicted value, at its least, its median and its
        greatest. That line is then scaled until it holds 90 % of them. Each fold must have chosen
        its own bands, or its residuals would flatter.
        """
        parts = [(fold.predicted(), fold.held.y, fold.held.group) for fold in folds]
        predicted, truth, group = map(np.concatenate, zip(*parts, strict=True))
        sizes = np.abs(predicted - truth)
        knots = np.unique(np.quantile(predicted, [0, 0.5, 1]))
        if not sizes.any():
            return cls(knots, np.zeros(len(knots)), 0.0)
        hats = np.transpose([np.interp(predicted, knots, peak) for peak in np.eye(len(knots))])
        # Scans, the rounds of a cross-validation and built units all list a sample several times.
        samples = np.unique(np.column_stack([group, truth]), return_index=True, axis=0)[1]
        at_knots = _mean_sizes(hats, sizes, _PRIOR_SAMPLES * len(sizes) / len(samples))
        correlation = correlation_within((predicted - truth)[samples], group[samples])
        level = min(1.0, COVERAGE * (1 + 1 / independent_count(group[samples], correlation)))
        half_widths = at_knots * np.quantile(sizes / (hats @ at_knots), level)
        return cls(knots, half_widths, float((hats @ half_widths).mean()))

    def half_width(self, values: Floats) -> Floats:
        """Return the half-width for each predicted value.

        Beyond the knots it goes on widening if it was, and never narrows.
        """
        widths = np.interp(values, self.knots, self.half_widths)
        if len(self.knots) > 1:
            slopes = np.diff(self.half_widths) / np.diff(self.knots)
            widths += max(0.0, -slopes[0]) * (self.knots[0] - values).clip(0)
            widths += max(0.0, slopes[-1]) * (values - self.knots[-1]).clip(0)
        return np.asarray(widths)


def _mean_sizes(hats: Floats, sizes: Floats, prior: float) -> Floats:
    """Return the mean absolute residual at each knot, by maximum likelihood for Laplace's law.

    The updates are multiplicative, so the sizes stay positive.
    """
    mean = float(sizes.mean())
    at_knots = np.full(hats.shape[1], mean)
    for _ in range(_ITERATIONS):
        fitted = hats @ at_knots
        seen = (sizes / fitted**2) @ hats + prior * mean / at_knots**2
        expected = (1 / fitted) @ hats + prior / at_knots
        at_knots *= np.sqrt(seen / expected)
    return at_knots
