"""The cluster-robust standard error of a mean loss.

A *unit* is a cluster of spectra whose errors go together, such as the scans of one sample. The
units are chosen with the split, by `_with_units` in `analysis.splitting.images` for images, and in
`analysis.splitting.samples` for tables and specimens.

Every confidence interval of an accuracy or an RMSE rests on `standard_error`. `selection.metrics`
decides the intervals' ends from it, and from the effective sample sizes that are found here.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import scipy

from svmbands.core.arrays import Floats, Ints

NORMAL_QUANTILE = 1.959964  # a 95 % interval reaches this many standard errors to either side
# Each fold's model is trained on the spectra that the other folds test, so the folds' errors are
# not independent. That can double the variance. In simulations of 40 samples, the intervals need
# this factor on it.
FOLD_INFLATION = 1.8
# The weight, in units, of the prior belief that the residuals within a unit are fully correlated.
_PRIOR_UNITS = 2


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95 % interval."""

    value: float
    interval: tuple[float, float]

    def negated(self) -> "Estimate":
        """Return the same difference, taken the other way round."""
        low, high = self.interval
        return Estimate(0.0 - self.value, (0.0 - high, 0.0 - low))


@dataclass(frozen=True, eq=False)
class ErrorClusters:
    """The cube, region, block, stretch, group or row that each tested spectrum belongs to.

    Different units are taken to be independent of each other, up to `inflation`.
    """

    number: Ints
    # True if all spectra of a unit tend to be wrong together, as a sample's do and a block's do
    # not.
    are_whole: bool = True
    are_stretches: bool = False  # of samples that were listed in an order that matters
    inflation: float = 1.0  # the factor on every variance
    # How often each spectrum is listed, as it is once for each round of a cross-validation.
    rounds: int = 1

    @property
    def assumed_correlation(self) -> float:
        """Return the correlation of a unit's errors, for where their signs are not at hand."""
        return 1.0 if self.are_whole else 0.0

    def take(self, rows: Ints) -> "ErrorClusters":
        """Return the units of these spectra."""
        return replace(self, number=self.number[rows])


class StandardError(NamedTuple):
    """The standard error of a mean, with what it rests on."""

    value: float
    freedom: float  # Satterthwaite's degrees of freedom
    units: float  # Kish's effective number: so many units of one size would weigh as these do

    @property
    def margin_of_error(self) -> float:
        """Return how far Student's 95 % interval extends to either side."""
        return float(scipy.special.stdtrit(self.freedom, 0.975) * self.value)


def standard_error(values: Floats, strata: Ints, unit: Ints) -> StandardError | None:
    """Return the standard error of the mean over the strata of their mean values.

    This is the cluster-robust error: each unit adds the square of its weighted deviation from its
    stratum's mean. A large unit pulls that mean toward itself, so its deviation is divided by what
    is left of its variance. A single unit has no standard error, and gives None.

        error² = Σ over units (Σ over strata p × deviation / (S × √(1 − 2p + Σp²)))²

    Here S is the number of strata, p is the unit's share of a stratum, and Σp² runs over the units
    of that stratum.
    """
    unit = np.unique(unit, return_inverse=True)[1]
    stratum = np.unique(strata, return_inverse=True)[1]
    if not unit.any():
        return None

    # A cell holds the spectra of one unit in one stratum.
    n_strata = int(stratum.max()) + 1
    cells, cell = np.unique(unit * n_strata + stratum, return_inverse=True)
    unit, stratum = np.divmod(cells, n_strata)
    sizes = np.bincount(cell)
    cell_means = np.bincount(cell, values) / sizes
    shares = sizes / np.bincount(stratum, sizes)[stratum]
    means = np.bincount(stratum, shares * cell_means)
    squared_shares = np.bincount(stratum, shares**2)

    # A unit that is alone in its stratum is set against the other strata.
    is_alone = squared_shares > 1 - 1e-9
    deviations = cell_means - np.where(is_alone, means.mean(), means)[stratum]
    variance_left = np.where(
        is_alone[stratum], 1 - 1 / n_strata, 1 - 2 * shares + squared_shares[stratum]
    )
    errors = shares * deviations / np.sqrt(variance_left) / n_strata

    units = 1 / float((np.bincount(unit, shares / n_strata) ** 2).sum())
    # The errors may all come from one stratum, which then sets the degrees of freedom.
    variances = np.bincount(stratum, errors**2)
    parts = variances / (variances.max() or 1.0) + 1e-30
    freedom = parts.sum() ** 2 / (parts**2 / np.maximum(1 / squared_shares - 1, 1)).sum()
    return StandardError(
        value=float(np.sqrt((np.bincount(unit, errors) ** 2).sum())),
        freedom=max(1.0, min(float(freedom), units - 1)),
        units=units,
    )


def between_units(values: Floats, strata: Ints, units: ErrorClusters) -> StandardError | None:
    """Return the standard error between these units, with their inflation."""
    error = standard_error(values, strata, units.number)
    return error and error._replace(value=error.value * units.inflation**0.5)


def correlation_within(residuals: Floats, unit: Ints) -> float:
    """Return the intraclass correlation of the residuals, leaning toward 1 where units are few."""
    _, unit, sizes = np.unique(unit, return_inverse=True, return_counts=True)
    sums, squares = np.bincount(unit, residuals), np.bincount(unit, residuals**2)
    shared = (sizes > 1) & (squares > 0)
    if not shared.any():
        return 1.0
    products = ((sums**2 - squares)[shared] / (sizes * (sizes - 1))[shared]).sum()
    seen = max(0.0, products / (squares / sizes)[shared].sum())
    return float((shared.sum() * seen + _PRIOR_UNITS) / (shared.sum() + _PRIOR_UNITS))


def independent_count(unit: Ints, correlation: float) -> float:
    """Return how many independent values these are worth, by Kish's design effect.

    For units of sizes n, that is (Σn)² / Σ(n + n × (n − 1) × correlation).
    """
    sizes = np.unique(unit, return_counts=True)[1]
    return float(sizes.sum() ** 2 / (sizes + sizes * (sizes - 1) * correlation).sum())
