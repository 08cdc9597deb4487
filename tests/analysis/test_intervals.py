"""Every interval covers the truth, by simulation."""

import numpy as np
import pytest
from scipy.stats import binomtest, t
from svmbands.analysis.scores import Units, balanced_interval, paired_difference, score

from svmbands.estimators.selector import cross_validation
from svmbands.selection.families.discriminants import LdaFamily

DRAWS = 300


def accuracies(rng, mean, likeness, count):
    """Of units. With a `likeness` of 1, each is wholly right or wrong."""
    if likeness == 1:
        return 1.0 * (rng.random(count) < mean)
    weight = 1 / likeness - 1
    return rng.beta(mean * weight, (1 - mean) * weight, count)


@pytest.mark.parametrize("is_uneven", [False, True])
@pytest.mark.parametrize(("mean", "likeness"), [(0.5, 1), (0.75, 0.03), (0.9, 0.3), (0.96, 1)])
@pytest.mark.parametrize(("n_classes", "each"), [(2, 2), (2, 9), (6, 1), (6, 4)])
def test_intervals_cover_the_truth_where_each_unit_has_one_class(
    n_classes, each, mean, likeness, is_uneven
):
    rng, count, covered = np.random.default_rng(0), n_classes * each, []
    for _ in range(DRAWS):
        sizes = rng.lognormal(3, 0.8, count).astype(int) + 2 if is_uneven else 30
        unit = np.repeat(np.arange(count), sizes)
        truth = unit % n_classes
        is_right = rng.random(len(unit)) < accuracies(rng, mean, likeness, count)[unit]
        scores = score(truth, np.where(is_right, truth, (truth + 1) % n_classes), Units(unit))
        covered.append([a <= mean <= b for a, b in (scores.interval, scores.balanced_interval)])
    assert np.mean(covered, axis=0).min() >= 0.925  # two standard errors below 95 %


@pytest.mark.parametrize("mean", [0.6, 0.9, 0.99])
def test_intervals_cover_the_truth_where_blocks_hold_every_class(mean):
    rng, unit, truth = np.random.default_rng(0), np.arange(1200) // 100, np.arange(1200) % 3
    covered = []
    for _ in range(DRAWS):
        is_right = rng.random(1200) < accuracies(rng, mean, 0.1, 12)[unit]
        scores = score(truth, np.where(is_right, truth, (truth + 1) % 3), Units(unit, False))
        covered.append([a <= mean <= b for a, b in (scores.interval, scores.balanced_interval)])
    assert np.mean(covered, axis=0).min() >= 0.925


@pytest.mark.parametrize(("count", "size"), [(6, 30), (12, 30), (40, 1)])
@pytest.mark.parametrize("likeness", [0.05, 1])
def test_the_interval_of_a_paired_difference_covers_the_truth(count, size, likeness):
    rng, unit, covered = np.random.default_rng(0), np.repeat(np.arange(count), size), []
    for _ in range(DRAWS):
        theirs, ours = (
            rng.random(len(unit)) < accuracies(rng, m, likeness, count)[unit] for m in (0.95, 0.8)
        )
        low, high = paired_difference(np.ones_like(unit), theirs, ours, Units(unit)).interval
        covered.append(low <= 0.15 <= high)
    assert np.mean(covered) >= 0.925


def test_independent_spectra_get_the_exact_binomial_interval():
    for right, count in [(12, 12), (40, 60), (0, 5)]:
        predicted = 1 * (np.arange(count) >= right)
        interval = score(0 * predicted, predicted, Units(np.arange(count)), 2).interval
        assert interval == pytest.approx(tuple(binomtest(right, count).proportion_ci()), abs=1e-6)


def test_cubes_of_one_class_give_about_the_stratified_t_interval():
    shares = np.random.default_rng(0).uniform(0.55, 0.9, (6, 4)).round(2)
    unit = np.arange(2400) // 100
    is_right = np.arange(2400) % 100 < (100 * shares.ravel()[unit]).round()
    low, high = score(unit // 4, (unit // 4 + ~is_right) % 6, Units(unit)).balanced_interval
    wanted = 2 * t.ppf(0.975, 18) * np.sqrt((shares.var(axis=1, ddof=1) / 4).sum()) / 6
    assert wanted <= high - low < 1.15 * wanted


def test_the_interval_of_a_cross_validation_holds_chance_for_meaningless_classes():
    rng, covered = np.random.default_rng(0), []
    for _ in range(100):
        cv = cross_validation(rng.standard_normal((60, 3)), np.arange(60) % 2, None, 0)
        held, tuning = np.concatenate(cv.held_out), cv.tune(cv.all_bands, [LdaFamily()])
        low, high = balanced_interval(cv.pixels.y[held], tuning.losses, Units(held), cv.rounds)
        covered.append(low <= 0.5 <= high)
    assert np.mean(covered) >= 0.925
