"""Accuracy, with 95 % intervals in which the spectra of one unit may fail together."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from svmbands.analysis.results import Difference, MeanScores, Scores
from svmbands.core.arrays import Floats, Ints, Losses
from svmbands.selection.intervals import standard_error
from svmbands.selection.tuning import mean_score

_Z = 1.959964  # the normal quantile of a 95 % interval
_PARTS = 10  # a block or frame that shows no error counts as this many samples that show none


@dataclass(frozen=True, eq=False)
class Units:
    """The cube, region, block, group or row of each tested spectrum."""

    number: Ints
    are_whole: bool = True  # samples, which may fail as wholes

    def take(self, rows: Ints) -> "Units":
        return Units(self.number[rows], self.are_whole)


def score(truth: Ints, predicted: Ints, units: Units, n_classes: int = 0) -> Scores:
    """A class that `truth` lacks has no recall."""
    n_classes = max(n_classes, int(truth.max()) + 1)
    confusion = np.zeros((n_classes, n_classes), dtype=int)
    np.add.at(confusion, (truth, predicted), 1)
    sizes = confusion.sum(axis=1)
    is_wrong = truth != predicted
    return Scores(
        accuracy=float(confusion.trace() / len(truth)),
        interval=balanced_interval(np.zeros_like(truth), is_wrong, units),
        balanced=mean_score(truth, is_wrong),
        balanced_interval=balanced_interval(truth, is_wrong, units),
        recall=confusion.diagonal() / np.where(sizes > 0, sizes, np.nan),
        confusion=confusion,
        largest_class_share=float(sizes.max() / len(truth)),
    )


def mean_scores(truth: Ints, losses: Losses, units: Units) -> MeanScores:
    plain = 1 - float(losses.mean()), balanced_interval(np.zeros_like(truth), losses, units)
    return MeanScores(*plain, mean_score(truth, losses), balanced_interval(truth, losses, units))


def balanced_interval(
    strata: Ints, losses: Losses, units: Units, rounds: int | None = None
) -> tuple[float, float]:
    """Clopper and Pearson's, for as many independent spectra as the `mean_score` of these is worth.

    In cross-validation, each is held out in so many `rounds`. The folds then share their luck,
    since each is trained on the others, which about doubles the variance.
    """
    value = mean_score(strata, losses)
    spread = _spread(strata, 1.0 - losses, units.number)
    if spread is None:
        return 0.0, 1.0
    sizes = np.unique(strata, return_counts=True)[1]
    independent = len(sizes) ** 2 / sum(1 / sizes) / (rounds or 1)
    worth = min(independent, spread.worth(value * (1 - value), min(value, 1 - value), units))
    right, wrong = worth / (2 if rounds else 1) * np.clip([value, 1 - value], 1e-9, 1)
    low, high = scipy.special.betaincinv([right, right + 1], [wrong + 1, wrong], [0.025, 0.975])
    return float(min(low, value)), float(max(high, value))


def paired_difference(truth: Ints, theirs: Ints, ours: Ints, units: Units) -> Difference:
    """Their accuracy less ours. Both meet the same units, so shared luck cancels."""
    gains = (theirs == truth).astype(float) - (ours == truth)
    value, spread = float(gains.mean()), _spread(np.zeros_like(truth), gains, units.number)
    if spread is None:
        return Difference(value, (-1.0, 1.0))
    share = float(np.abs(gains).mean())
    worth = min(len(gains), spread.worth(share - value**2, share, units))
    # Half a spectrum is added to each of the four outcomes, since a few on which two models agree
    # do not prove them equal.
    centre = value * worth / (worth + 2)
    error = np.sqrt(((share * worth + 1) / (worth + 2) - centre**2) / (worth + 2))
    half = scipy.special.stdtrit(worth + 1, 0.975) * error
    ends = max(-1, min(value, centre - half)), min(1, max(value, centre + half))
    return Difference(value, (float(ends[0]), float(ends[1])))


def decisions(votes: Floats, specimen: Ints) -> Ints:
    """For each specimen, by number: the class of most of its pixels. Their votes settle a tie."""
    ids, own = np.unique(specimen, return_inverse=True)
    wins, totals = np.zeros((2, len(ids), votes.shape[1]))
    np.add.at(wins, (own, votes.argmax(axis=1)), 1)
    np.add.at(totals, own, votes)
    return np.asarray(np.where(wins == wins.max(axis=1)[:, None], totals, -np.inf).argmax(axis=1))


class _Spread(NamedTuple):
    reach: float  # of Student's interval, to either side
    units: float  # so many of one size would weigh as these do

    def worth(self, variance: float, errors: float, units: Units) -> float:
        """In independent spectra of that variance. `errors` is the share of the rarer outcome.

        With few errors, the spread cannot show whether units fail whole. If they did, a test with
        errors that add up to m units would have met none of them with the chance exp(-m).
        """
        by_spread = max(self.units, (variance + 1e-12) * (_Z / (self.reach + 1e-12)) ** 2)
        unseen = self.units * np.exp(min(self.units * errors, 50))
        return float(min(by_spread, unseen * (1 if units.are_whole else _PARTS)))


def _spread(strata: Ints, values: Floats, unit: Ints) -> _Spread | None:
    """Of the mean over the strata of their mean values. None with a single unit."""
    error = standard_error(values, strata, unit)
    return error and _Spread(error.reach, error.units)
