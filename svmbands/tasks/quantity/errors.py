"""The figures of merit of a calibration, and their 95 % intervals."""

from dataclasses import dataclass

import numpy as np
import scipy

from svmbands.analysis.results import Difference
from svmbands.analysis.scores import Units
from svmbands.core.arrays import Floats
from svmbands.selection.intervals import standard_error


@dataclass(frozen=True)
class Errors:
    """Of predictions against reference values. The last three need references that differ."""

    rmse: float
    interval: tuple[float, float]
    bias: float
    slope: float | None  # of predicted on reference
    r2: float | None
    rpd: float | None  # the references' standard deviation over the RMSE

    @classmethod
    def of(cls, truth: Floats, predicted: Floats, units: Units) -> "Errors":
        squares, centred = (predicted - truth) ** 2, truth - truth.mean()
        rmse, varies = float(np.sqrt(squares.mean())), bool(np.ptp(truth))
        return cls(
            rmse=rmse,
            interval=rmse_interval(squares, units),
            bias=float((predicted - truth).mean()),
            slope=float(centred @ predicted / (centred @ centred)) if varies else None,
            r2=float(1 - squares.sum() / (centred @ centred)) if varies else None,
            rpd=float(truth.std(ddof=1) / rmse) if varies and rmse else None,
        )


def rmse_interval(squares: Floats, units: Units, share: float = 1.0) -> tuple[float, float]:
    """A chi-square's, for as many errors as the spread between units is worth, times `share`."""
    mean, error, count = _mean_and_error(squares, units)
    if not mean:
        return 0.0, 0.0
    # The spread is itself uncertain, and samples that fail whole give one error each.
    widening = (scipy.special.stdtrit(max(1, count - 1), 0.975) / scipy.special.ndtri(0.975)) ** 2
    most = count if units.are_whole else len(squares)
    freedom = max(1.0, share * min(most, 2 / max((error / mean) ** 2, 1e-12) / widening))
    low, high = np.sqrt(mean * freedom / scipy.special.chdtri(freedom, [0.025, 0.975]))
    return float(low), float(high)


def rmse_difference(theirs: Floats, ours: Floats, units: Units) -> Difference:
    """One RMSE less another, from their squared errors on the same samples."""
    steps = np.where(np.isclose(theirs, ours, rtol=1e-6, atol=1e-9 * ours.mean()), 0, theirs - ours)
    mean, error, count = _mean_and_error(steps, units)
    both = float(np.sqrt(theirs.mean()) + np.sqrt(ours.mean())) or 1.0
    reach = float(scipy.special.stdtrit(max(1, count - 1), 0.975)) * error
    return Difference(mean / both, ((mean - reach) / both, (mean + reach) / both))


def _mean_and_error(values: Floats, units: Units) -> tuple[float, float, float]:
    """With the number of units, whose spectra may err together."""
    error = standard_error(values, np.zeros(len(values), dtype=int), units.number)
    return float(values.mean()), error.value if error else 0.0, error.units if error else 1
