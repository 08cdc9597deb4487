"""Accuracy, with 95 % intervals that resample whole cubes, blocks or groups."""

from dataclasses import replace

import numpy as np
from scipy.special import stdtrit

from svmbands.analysis.results import Difference, Scores
from svmbands.core.arrays import Floats, Ints

_DRAWS = 1000  # leaves 25 draws beyond each end of an interval
_MAX_UNITS = 2000  # lumping more independent units together changes nothing but the cost
_Z = 1.959964  # the normal quantile of a 95 % interval


def score(truth: Ints, predicted: Ints, unit: Ints, n_classes: int = 0, rounds: int = 1) -> Scores:
    """A class that `truth` lacks has no recall. Each pixel is in it `rounds` times."""
    n_classes = max(n_classes, int(truth.max()) + 1)
    confusion = np.zeros((n_classes, n_classes), dtype=int)
    np.add.at(confusion, (truth, predicted), 1)
    sizes = confusion.sum(axis=1)
    present, recall = sizes > 0, confusion.diagonal() / np.where(sizes > 0, sizes, np.nan)
    accuracy, balanced = float(confusion.trace() / len(truth)), float(recall[present].mean())
    even_size = present.sum() ** 2 / sum(1 / sizes[present])  # of a test with that variance

    unit, weights = _bootstrap(unit)
    totals, hits = np.zeros((2, unit.max() + 1, n_classes))
    np.add.at(totals, (unit, truth), 1)
    np.add.at(hits, (unit, truth), truth == predicted)
    drawn_hits, drawn_totals = weights @ hits[:, present], weights @ totals[:, present]
    overall = drawn_hits.sum(axis=1) / drawn_totals.sum(axis=1)
    by_class = (drawn_hits / drawn_totals).mean(axis=1)
    return Scores(
        accuracy=accuracy,
        interval=_interval(accuracy, overall, len(totals), len(truth) / rounds),
        balanced=balanced,
        balanced_interval=_interval(balanced, by_class, len(totals), even_size / rounds),
        recall=recall,
        confusion=confusion,
        largest_class_share=float(sizes.max() / len(truth)),
    )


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
        low, high = (
            min(low, value - _Z / (len(totals) + 2)),
            max(high, value + _Z / (len(totals) + 2)),
        )
    ends = max(-1, min(low, centre - half)), min(1, max(high, centre + half))
    return Difference(value, (float(ends[0]), float(ends[1])))


def _bootstrap(unit: Ints) -> tuple[Ints, Floats]:
    """Each pixel's unit, numbered from 0, and the weights of draws × units."""
    unit = np.unique(unit, return_inverse=True)[1] % _MAX_UNITS
    # The Bayesian bootstrap weights units rather than drawing them, so it never loses a class.
    return unit, np.random.default_rng(0).exponential(size=(_DRAWS, unit.max() + 1))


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
