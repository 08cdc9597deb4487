"""How errors are counted: as an accuracy for classes, and as an RMSE for a quantity.

Their 95 % confidence intervals are decided here, from the standard error of
`selection.standard_errors`:

- `Accuracy.estimate` gives Clopper and Pearson's interval, for an effective number of spectra.
- `_root_mean` gives the interval of an RMSE, which covers a chi-square and a Student interval.
- Each metric's `shortfall` gives the interval of the difference between two models.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import scipy

from svmbands.core.arrays import Floats, Ints, Losses, Tree, Truth
from svmbands.selection.standard_errors import (
    NORMAL_QUANTILE,
    ErrorClusters,
    Estimate,
    StandardError,
    between_units,
    correlation_within,
    independent_count,
    standard_error,
)

# What one error of a built sensor may cost: so much accuracy, or this share of the RMSE.
BEARABLE_ACCURACY_LOSS, BEARABLE_RMSE_RISE = 0.02, 0.1
_CLEARLY_BETTER = 1.2  # times a guess's balanced accuracy; below it bands are of no use to anyone
_PARTS = 10  # a block or frame without errors counts as up to this many independent samples
_WIDEST_LOG_RATIO = 20.0  # stands for an interval without ends, which JSON cannot hold


@dataclass(frozen=True, eq=False)
class Scores:
    """How well some predictions match the truth."""

    overall: Estimate  # the accuracy, or the RMSE
    balanced: Estimate  # the same, with every class weighed alike
    beats_guessing: bool
    details: Tree  # recalls and confusions; or bias, slope, R², RPD, SEP and RPIQ


class Metric(Protocol):
    """How errors are counted.

    The searches compare *scores*, which are 1 for a flawless model, and lower for a worse one.
    Users are told *figures*, which are in their own unit.
    """

    @property
    def scale(self) -> float:
        """Return what a difference of 1 between two scores is in the figures' unit."""

    def losses(self, truth: Truth, predicted: Truth) -> Losses:
        """Return a loss for each spectrum, which is 0 if its prediction is right."""

    def score(self, strata: Ints, losses: Losses) -> float:
        """Return the score of these losses."""

    def score_error(self, score: float, loss_error: float, count: int) -> float:
        """Return the standard error of a score on `count` spectra, from that of their mean loss."""

    def score_of_guessing(self) -> float:
        """Return the score of a model that reads no band."""

    def to_reported_value(self, score: float) -> float:
        """Return the figure that a score stands for."""

    def tolerated_loss(self, mean_loss: float) -> float:
        """Return how far one error of a built sensor may raise this mean loss."""

    def estimate(self, losses: Losses, strata: Ints, units: ErrorClusters) -> Estimate:
        """Return the figure of these losses, with the strata weighed alike."""

    def shortfall(self, ours: Losses, theirs: Losses, units: ErrorClusters) -> Estimate:
        """Return by how much our figure is worse than theirs, on the same spectra."""

    def scores(
        self, truth: Truth, predicted: Truth, losses: Losses, units: ErrorClusters
    ) -> Scores:
        """Return all figures of a test. The losses may be those of many built units, as means."""


@dataclass(frozen=True)
class Accuracy(Metric):
    """The metric for classes. Its score is the balanced accuracy, the mean of their recalls."""

    n_classes: int

    @property
    def scale(self) -> float:
        """Return 1, since the score is itself the figure."""
        return 1.0

    def losses(self, truth: Truth, predicted: Truth) -> Losses:
        """Return True for each spectrum that is given the wrong class."""
        return np.asarray(truth != predicted)

    def score(self, strata: Ints, losses: Losses) -> float:
        """Return the mean over the strata of the share of spectra that are right."""
        sizes = np.bincount(strata)
        return float((np.bincount(strata, 1.0 - losses)[sizes > 0] / sizes[sizes > 0]).mean())

    def score_error(self, score: float, loss_error: float, count: int) -> float:
        """Return the mean loss's standard error, but at least Wilson's 1 / (count + 1).

        A flawless score on few spectra is not certain.
        """
        return max(loss_error, 1 / (count + 1))

    def score_of_guessing(self) -> float:
        """Return 1 over the number of classes."""
        return 1 / self.n_classes

    def to_reported_value(self, score: float) -> float:
        """Return the score unchanged."""
        return score

    def tolerated_loss(self, mean_loss: float) -> float:
        """Return the error rate plus `BEARABLE_ACCURACY_LOSS`."""
        return mean_loss + BEARABLE_ACCURACY_LOSS + 1e-9

    def estimate(self, losses: Losses, strata: Ints, units: ErrorClusters) -> Estimate:
        """Return the mean accuracy over the strata, with its 95 % confidence interval.

        The interval is Clopper and Pearson's, for the effective number of spectra. A single unit
        gives the whole range from 0 to 1.
        """
        value = self.score(strata, losses)
        error = between_units(1.0 - losses, strata, units)
        if error is None:
            return Estimate(value, (0.0, 1.0))
        sizes = np.unique(strata, return_counts=True)[1]
        count = len(sizes) ** 2 / sum(1 / sizes) / units.rounds
        count = _effective_count(count, value * (1 - value), min(value, 1 - value), error, units)
        right, wrong = count * np.clip([value, 1 - value], 1e-9, 1)
        low, high = scipy.special.betaincinv([right, right + 1], [wrong + 1, wrong], [0.025, 0.975])
        return Estimate(value, (float(min(low, value)), float(max(high, value))))

    def shortfall(self, ours: Losses, theirs: Losses, units: ErrorClusters) -> Estimate:
        """Return our error rate less theirs, with its 95 % confidence interval.

        The interval is the adjusted Wald interval for paired proportions, on the effective number
        of spectra.
        """
        differences = 1.0 * ours - theirs
        value, error = (
            float(differences.mean()),
            between_units(differences, _one_stratum(differences), units),
        )
        if error is None:
            return Estimate(value, (-1.0, 1.0))
        disputed = float(np.abs(differences).mean())
        count = _effective_count(len(differences), disputed - value**2, disputed, error, units)
        # Half a spectrum is added to each of the four outcomes, since a few on which two models
        # agree do not prove them equal.
        centre = value * count / (count + 2)
        spread = np.sqrt(((disputed * count + 1) / (count + 2) - centre**2) / (count + 2))
        reach = scipy.special.stdtrit(count + 1, 0.975) * spread
        low, high = max(-1, min(value, centre - reach)), min(1, max(value, centre + reach))
        return Estimate(value, (float(low), float(high)))

    def scores(
        self, truth: Truth, predicted: Truth, losses: Losses, units: ErrorClusters
    ) -> Scores:
        """Return the overall and the balanced accuracy, the recalls and the confusion matrix."""
        confusion = np.zeros((self.n_classes, self.n_classes), dtype=int)
        np.add.at(confusion, (truth, predicted), 1)
        sizes = confusion.sum(axis=1).tolist()
        right = confusion.diagonal().tolist()
        balanced, n_tested = self.estimate(losses, truth, units), np.count_nonzero(sizes)
        chance = 1 / n_tested
        is_clear = balanced.interval[0] > chance and balanced.value >= _CLEARLY_BETTER * chance
        return Scores(
            overall=self.estimate(losses, _one_stratum(losses), units),
            balanced=balanced,
            beats_guessing=bool(n_tested < 2 or is_clear),  # a single class has no guess to beat
            details={
                "recall": [
                    n / size if size else None for n, size in zip(right, sizes, strict=True)
                ],
                "confusion": confusion,
                "largest_class_share": max(sizes) / len(truth),
            },
        )


def _effective_count(
    count: float, variance: float, rarer_share: float, error: StandardError, units: ErrorClusters
) -> float:
    """Return how many independent spectra of this variance would give Student's interval.

    It lies between the number of units and that of spectra. With few errors, the spread cannot show
    whether the errors come in clusters. So the count is capped at units × exp(m), where m is the
    number of units times the share of the rarer outcome. If whole units failed at that rate, a test
    would meet none of them with the probability exp(−m).
    """
    by_spread = (variance + 1e-12) * (NORMAL_QUANTILE / (error.margin_of_error + 1e-12)) ** 2
    unseen = error.units * np.exp(min(error.units * rarer_share, 50))
    most = min(count, unseen * (1 if units.are_whole else _PARTS))
    return float(min(most, max(error.units, by_spread * units.inflation)) / units.inflation)


@dataclass(frozen=True)
class Rmse(Metric):
    """The metric for a quantity. Its score is 1 − RMSE / the spread of the training values."""

    mean: float  # of the training values, as is the spread
    spread: float

    @classmethod
    def of(cls, values: Floats) -> "Rmse":
        """Return the metric for these training values."""
        return cls(float(values.mean()), float(values.std()) or 1.0)

    @property
    def scale(self) -> float:
        """Return the standard deviation of the training values."""
        return self.spread

    def losses(self, truth: Truth, predicted: Truth) -> Losses:
        """Return each spectrum's squared error."""
        return np.asarray((predicted - truth) ** 2)

    def score(self, strata: Ints, losses: Losses) -> float:
        """Return 1 − RMSE / spread. The strata play no part."""
        return 1 - float(np.sqrt(losses.mean())) / self.spread

    def score_error(self, score: float, loss_error: float, count: int) -> float:
        """Return the score's standard error by the delta method: error / (2 × RMSE × spread)."""
        return loss_error / (2 * self.to_reported_value(score) * self.spread) if score < 1 else 0.0

    def score_of_guessing(self) -> float:
        """Return 0, which is the score of always predicting the mean."""
        return 0.0

    def to_reported_value(self, score: float) -> float:
        """Return the RMSE that this score stands for."""
        return self.spread * (1 - score)

    def tolerated_loss(self, mean_loss: float) -> float:
        """Return the mean square at which the RMSE has risen by `BEARABLE_RMSE_RISE`."""
        return mean_loss * (1 + BEARABLE_RMSE_RISE) ** 2

    def estimate(self, losses: Losses, strata: Ints, units: ErrorClusters) -> Estimate:
        """Return the RMSE, with the 95 % confidence interval of `_root_mean`."""
        return _root_mean(losses, units, units.assumed_correlation)

    def shortfall(self, ours: Losses, theirs: Losses, units: ErrorClusters) -> Estimate:
        """Return our RMSE less theirs, with its 95 % confidence interval.

        The interval is Student's, by the delta method on the two mean squares. As for an RMSE, it
        covers two intervals: that for normal errors, and that from the spread between the units.
        """
        if np.allclose(ours, theirs, rtol=1e-6, atol=1e-9 * ours.mean()):
            return Estimate(0.0, (0.0, 0.0))
        our_rmse, their_rmse = float(np.sqrt(ours.mean())), float(np.sqrt(theirs.mean()))
        differences = (ours / (our_rmse or 1) - theirs / (their_rmse or 1)) / 2
        error = between_units(differences, _one_stratum(differences), units)
        reach = error.margin_of_error if error else our_rmse + their_rmse
        correlation = units.assumed_correlation
        reach = max(reach, _normal_reach(ours, theirs, _freedom(ours, units, correlation)))
        # A test whose errors happen to be small also understates their spread. So the reach is
        # scaled halfway, in logarithms, toward the upper end of the errors' own interval.
        both = _root_mean(ours + theirs, units, correlation)
        reach *= float(np.sqrt(both.interval[1] / both.value))
        value = our_rmse - their_rmse
        return Estimate(value, (value - reach, value + reach))

    def scores(
        self, truth: Truth, predicted: Truth, losses: Losses, units: ErrorClusters
    ) -> Scores:
        """Return the RMSE, with the bias, slope, R², RPD, SEP and RPIQ as details.

        The slope is that of the predictions against the truth, and SEP is the residuals' standard
        deviation. RPD and RPIQ are the truth's standard deviation and interquartile range, each
        divided by the RMSE.
        """
        residuals, centred = predicted - truth, truth - truth.mean()
        correlation = correlation_within(residuals, units.number)
        rmse = _root_mean(losses, units, correlation)
        details: Tree = {"bias": float(residuals.mean()), "slope": None, "r2": None, "rpd": None}
        details |= {"sep": float(residuals.std(ddof=1)), "rpiq": None}
        if np.ptp(truth):
            details["slope"] = float(centred @ predicted / (centred @ centred))
            details["r2"] = float(1 - losses.sum() / (centred @ centred))
            details["rpd"] = float(truth.std(ddof=1) / rmse.value) if rmse.value else None
            quartile_range = np.ptp(np.quantile(truth, [0.25, 0.75]))
            details["rpiq"] = float(quartile_range / rmse.value) if rmse.value else None
        beats_guessing = _beats(losses, (truth - self.mean) ** 2, units, correlation)
        if units.are_stretches:
            beats_guessing = beats_guessing and _follows_steps(truth, predicted, units)
        return Scores(rmse, rmse, beats_guessing, details)


def _beats(squares: Losses, guessed: Losses, units: ErrorClusters, correlation: float) -> bool:
    """Return whether these squared errors are clearly smaller than a guess's.

    As for the RMSE's interval, two tests must agree. For n independent normal samples, the
    logarithm of 1 − R² has a standard error of 2R / √n. The other test goes by the spread between
    the units, and by the ratio of the absolute errors, since a few samples of a skewed quantity
    rule the squares.
    """
    if not squares.any() or not guessed.any():
        return bool(guessed.any())
    unexplained = squares.mean() / guessed.mean()
    count = independent_count(units.number, correlation) / units.inflation
    error = 2 * np.sqrt(max(0.0, 1 - unexplained) / count)
    is_clear_if_normal = np.log(unexplained) + NORMAL_QUANTILE * error < 0
    ours, theirs = np.sqrt(squares), np.sqrt(guessed)
    reach = _log_reach(ours / ours.mean() - theirs / theirs.mean(), units)
    return bool(is_clear_if_normal and np.log(ours.mean() / theirs.mean()) + reach < 0)


def _follows_steps(truth: Floats, predicted: Floats, units: ErrorClusters) -> bool:
    """Return whether the predictions rise and fall with the values, from one sample to the next.

    Two series that drift can agree over a whole table by chance, but their steps cannot.
    """

    def rises_in_rank(values: Floats) -> Ints:
        return np.diff(np.searchsorted(np.sort(values), values))

    products = 1.0 * rises_in_rank(truth) * rises_in_rank(predicted)
    error = standard_error(products, _one_stratum(products), units.number[1:])
    if error is None:
        return False
    return bool(products.mean() > scipy.special.stdtrit(error.freedom, 0.95) * error.value)


def _root_mean(squares: Losses, units: ErrorClusters, correlation: float) -> Estimate:
    """Return an RMSE, with a 95 % confidence interval that covers two others.

    One is a chi-square's, for normal errors with this `correlation` within a unit, on
    Satterthwaite's degrees of freedom. The other is Student's for the logarithm, from the spread of
    the squares between the units. That one is the wider where the errors have heavy tails.
    """
    mean = float(squares.mean())
    if not mean:
        return Estimate(0.0, (0.0, 0.0))
    freedom = _freedom(squares, units, correlation)
    low, high = freedom / scipy.special.chdtri(freedom, [0.025, 0.975])
    factor = np.exp(_log_reach(squares / mean, units))
    low, high = np.sqrt(mean * np.array([min(low, 1 / factor), max(high, factor)]))
    return Estimate(float(np.sqrt(mean)), (float(low), float(high)))


def _freedom(squares: Losses, units: ErrorClusters, correlation: float) -> float:
    """Return the degrees of freedom of the mean square of normal errors."""
    # The squares of normal errors correlate by the square of those errors' correlation.
    count = min(independent_count(units.number, correlation**2), len(squares) / units.rounds)
    return max(1.0, count / units.inflation)


def _normal_reach(ours: Losses, theirs: Losses, freedom: float) -> float:
    """Return how far the interval of the difference of two RMSEs reaches, for normal errors."""
    alike = max(0.0, np.corrcoef(ours, theirs)[0, 1]) if np.ptp(ours) and np.ptp(theirs) else 0.0
    means = np.array([ours.mean(), theirs.mean()])
    variance = max(0.0, means.sum() - 2 * alike * np.sqrt(means.prod())) / (2 * freedom)
    return float(scipy.special.stdtrit(freedom, 0.975) * np.sqrt(variance))


def _log_reach(shares: Floats, units: ErrorClusters) -> float:
    """Return how far the interval of a logarithm reaches, by the delta method."""
    error = between_units(shares, _one_stratum(shares), units)
    return min(error.margin_of_error, _WIDEST_LOG_RATIO) if error else _WIDEST_LOG_RATIO


def _one_stratum(values: Losses) -> Ints:
    return np.zeros(len(values), dtype=int)
