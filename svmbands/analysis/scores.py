"""Accuracy, with 95 % intervals that resample whole cubes, blocks or groups."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy.special import stdtrit

from svmbands.analysis.results import Difference, Scores
from svmbands.core.arrays import Floats, Ints, Losses
from svmbands.selection.crossval import mean_score

_DRAWS = 1000  # leaves 25 draws beyond each end of an interval
_MAX_UNITS = 2000  # lumping more independent units together changes nothing but the cost
_Z = 1.959964  # the normal quantile of a 95 % interval


def score(truth: Ints, predicted: Ints, unit: Ints, n_classes: int = 0) -> Scores:
    """A class that `truth` lacks has no recall."""
    n_classes = max(n_classes, int(truth.max()) + 1)
    confusion = np.zeros((n_classes, n_classes), dtype=int)
    np.add.at(confusion, (truth, predicted), 1)
    sizes = confusion.sum(axis=1)
    is_wrong = truth != predicted
    return Scores(
        accuracy=float(confusion.trace() / len(truth)),
        interval=balanced_interval(np.zeros_like(truth), is_wrong, unit),
        balanced=mean_score(truth, is_wrong),
        balanced_interval=balanced_interval(truth, is_wrong, unit),
        recall=confusion.diagonal() / np.where(sizes > 0, sizes, np.nan),
        confusion=confusion,
        largest_class_share=float(sizes.max() / len(truth)),
    )


def balanced_interval(
    strata: Ints, losses: Losses, unit: Ints, rounds: int = 1
) -> tuple[float, float]:
    """Of the `mean_score`. Each pixel is among these `rounds` times."""
    _, stratum, sizes = np.unique(strata, return_inverse=True, return_counts=True)
    unit, weights = _bootstrap(unit)
    totals, hits = np.zeros((2, unit.max() + 1, len(sizes)))
    np.add.at(totals, (unit, stratum), 1)
    np.add.at(hits, (unit, stratum), 1.0 - losses)
    draws = (weights @ hits / (weights @ totals)).mean(axis=1)
    even_size = len(sizes) ** 2 / sum(1 / sizes)  # of a test with that variance
    return _interval(mean_score(strata, losses), draws, len(totals), even_size / rounds)


def among_specimens(scores: Scores, unit: Ints) -> Scores:
    """With room for specimens unlike all that were tested, of which a bootstrap knows nothing.

    Pixels of one specimen fail together, so twelve flawless specimens do not prove 99.9 %.
    """
    unseen = _Z**2 / (len(np.unique(unit)) + _Z**2)  # Wilson's bound on a share that never showed

    def widened(value: float, ends: tuple[float, float]) -> tuple[float, float]:
        return min(ends[0], value * (1 - unseen)), max(ends[1], value + (1 - value) * unseen)

    return replace(
        scores,
        interval=widened(scores.accuracy, scores.interval),
        balanced_interval=widened(scores.balanced, scores.balanced_interval),
    )


def decisions(votes: Floats, specimen: Ints) -> Ints:
    """For each specimen, by number: the class of most of its pixels. Their votes settle a tie."""
    ids, own = np.unique(specimen, return_inverse=True)
    wins, totals = np.zeros((2, len(ids), votes.shape[1]))
    np.add.at(wins, (own, votes.argmax(axis=1)), 1)
    np.add.at(totals, own, votes)
    return np.asarray(np.where(wins == wins.max(axis=1)[:, None], totals, -np.inf).argmax(axis=1))


def paired_difference(
    truth: Ints, theirs: Ints, ours: Ints, unit: Ints, *, specimens: bool = False
) -> Difference:
    """Their accuracy less ours. Both meet the same units in each draw, so shared luck cancels."""
    gains = (theirs == truth).astype(float) - (ours == truth)
    unit, weights = _bootstrap(unit)
    totals, value = np.bincount(unit), float(gains.mean())
    if len(totals) < 2:
        return Difference(value, (-1.0, 1.0))
    low, high = _widened(
        value, weights @ np.bincount(unit, gains) / (weights @ totals), len(totals)
    )
    # Never narrower than for independent pixels. Half a pixel is added to each of the four
    # outcomes, since a few pixels on which two models agree do not prove them equal.
    count = len(gains) + 2
    centre = gains.sum() / count
    half = _Z * np.sqrt(((np.abs(gains).sum() + 1) / count - centre**2) / count)
    if specimens:  # likewise, had the two agreed on every one
        low = min(low, value - _Z / (len(totals) + 2))
        high = max(high, value + _Z / (len(totals) + 2))
    ends = max(-1, min(low, centre - half)), min(1, max(high, centre + half))
    return Difference(value, (float(ends[0]), float(ends[1])))


def _bootstrap(unit: Ints) -> tuple[Ints, Floats]:
    """Each pixel's unit, numbered from 0, and the weights of draws × units."""
    unit = np.unique(unit, return_inverse=True)[1] % _MAX_UNITS
    return unit, _weights(int(unit.max()) + 1)


@lru_cache(maxsize=2)  # the units of pixels, and those of specimens
def _weights(n_units: int) -> Floats:
    """The Bayesian bootstrap weights units rather than drawing them, so it never loses a class."""
    return np.random.default_rng(0).exponential(size=(_DRAWS, n_units))


def _widened(value: float, draws: Floats, n_units: int) -> Floats:
    widening = stdtrit(n_units - 1, 0.975) / _Z * np.sqrt((n_units + 1) / (n_units - 1))
    return np.asarray(value + widening * (np.quantile(draws, [0.025, 0.975]) - value))


def _interval(value: float, draws: Floats, n_units: int, n_pixels: float) -> tuple[float, float]:
    """Widened for few units, and never narrower than independent pixels would allow (Wilson)."""
    if n_units < 2:
        return 0.0, 1.0
    low, high = _widened(value, draws, n_units)
    prior = _Z**2 / n_pixels
    centre = (value + prior / 2) / (1 + prior)
    half = np.sqrt(prior * value * (1 - value) + prior**2 / 4) / (1 + prior)
    return float(max(0, min(low, centre - half, value))), float(
        min(1, max(high, centre + half, value))
    )
