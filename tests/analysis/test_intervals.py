"""Every interval covers the truth, by simulation."""

import numpy as np
import pytest
from scipy.stats import binomtest, chi2, norm, sem, t

from svmbands.estimators.selector import cross_validation
from svmbands.selection.families.discriminants import LdaFamily
from svmbands.selection.metrics import Accuracy, Rmse
from svmbands.selection.standard_errors import FOLD_INFLATION, ErrorClusters, standard_error

DRAWS = 300


def score(truth, predicted, units, n_classes=6):
    return Accuracy(n_classes).scores(truth, predicted, truth != predicted, units)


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
        scores = score(
            truth, np.where(is_right, truth, (truth + 1) % n_classes), ErrorClusters(unit)
        )
        covered.append(
            [a <= mean <= b for a, b in (scores.overall.interval, scores.balanced.interval)]
        )
    assert np.mean(covered, axis=0).min() >= 0.925  # two standard errors below 95 %


@pytest.mark.parametrize("mean", [0.6, 0.9, 0.99])
def test_intervals_cover_the_truth_where_blocks_hold_every_class(mean):
    rng, unit, truth = np.random.default_rng(0), np.arange(1200) // 100, np.arange(1200) % 3
    covered = []
    for _ in range(DRAWS):
        is_right = rng.random(1200) < accuracies(rng, mean, 0.1, 12)[unit]
        scores = score(
            truth, np.where(is_right, truth, (truth + 1) % 3), ErrorClusters(unit, False)
        )
        covered.append(
            [a <= mean <= b for a, b in (scores.overall.interval, scores.balanced.interval)]
        )
    assert np.mean(covered, axis=0).min() >= 0.925


@pytest.mark.parametrize(("count", "size"), [(6, 30), (12, 30), (40, 1)])
@pytest.mark.parametrize("likeness", [0.05, 1])
def test_the_interval_of_a_paired_difference_covers_the_truth(count, size, likeness):
    rng, unit, covered = np.random.default_rng(0), np.repeat(np.arange(count), size), []
    for _ in range(DRAWS):
        theirs, ours = (
            rng.random(len(unit)) < accuracies(rng, m, likeness, count)[unit] for m in (0.95, 0.8)
        )
        low, high = Accuracy(2).shortfall(~ours, ~theirs, ErrorClusters(unit)).interval
        covered.append(low <= 0.15 <= high)
    assert np.mean(covered) >= 0.925


def test_independent_spectra_get_the_exact_binomial_interval():
    for right, count in [(12, 12), (40, 60), (0, 5)]:
        predicted = 1 * (np.arange(count) >= right)
        interval = score(
            0 * predicted, predicted, ErrorClusters(np.arange(count)), 2
        ).overall.interval
        assert interval == pytest.approx(tuple(binomtest(right, count).proportion_ci()), abs=1e-6)


def test_cubes_of_one_class_give_about_the_stratified_t_interval():
    shares = np.random.default_rng(0).uniform(0.55, 0.9, (6, 4)).round(2)
    unit = np.arange(2400) // 100
    is_right = np.arange(2400) % 100 < (100 * shares.ravel()[unit]).round()
    low, high = score(unit // 4, (unit // 4 + ~is_right) % 6, ErrorClusters(unit)).balanced.interval
    wanted = 2 * t.ppf(0.975, 18) * np.sqrt((shares.var(axis=1, ddof=1) / 4).sum()) / 6
    assert wanted <= high - low < 1.15 * wanted


def test_the_interval_of_a_cross_validation_holds_chance_for_meaningless_classes():
    rng, covered = np.random.default_rng(0), []
    for _ in range(100):
        cv = cross_validation(rng.standard_normal((60, 3)), np.arange(60) % 2, None, 0)
        held, tuning = np.concatenate(cv.held_out), cv.tune(cv.all_bands, [LdaFamily()])
        units = ErrorClusters(held, inflation=FOLD_INFLATION, rounds=cv.rounds)
        low, high = cv.metric.estimate(tuning.losses, cv.pixels.y[held], units).interval
        covered.append(low <= 0.5 <= high)
    assert np.mean(covered) >= 0.925


GROUP_SIZES = {
    "single": lambda rng: np.ones(50, dtype=int),
    "equal": lambda rng: np.full(20, 4),
    "unequal": lambda rng: rng.lognormal(1, 1.2, 30).astype(int) + 1,
    "one large": lambda rng: np.array([60] + [2] * 25),
}


def accuracy_draw(rng, unit):
    """Two models' predictions and true figures. They find the same samples hard."""
    hardness = rng.normal(0, 0.8, unit.max() + 1)[unit] + rng.normal(0, 0.6, len(unit))
    ours, theirs = (0.8 * hardness + rng.normal(0, 0.6, len(unit)) > cut for cut in (0.8, 1.3))
    truth = unit % 2
    return Accuracy(2), truth, truth ^ ours, truth ^ theirs, norm.cdf(0.8), norm.cdf(1.3)


def rmse_draw(rng, unit):
    def errors():
        return rng.normal(0, 0.8, unit.max() + 1)[unit] + rng.normal(0, 0.6, len(unit))

    truth, common = rng.uniform(0, 20, unit.max() + 1)[unit], 0.8 * errors()
    ours, theirs = truth + common + 0.6 * errors(), truth + 0.7 * (common + 0.6 * errors())
    return Rmse.of(truth), truth, ours, theirs, 1.0, 0.7


@pytest.mark.parametrize("sizes", GROUP_SIZES)
@pytest.mark.parametrize("draw", [accuracy_draw, rmse_draw])
def test_each_metrics_figure_and_difference_hold_the_truth(draw, sizes):
    rng, covered = np.random.default_rng(0), []
    for _ in range(2 * DRAWS):
        counts = GROUP_SIZES[sizes](rng)
        units = ErrorClusters(np.repeat(np.arange(len(counts)), counts))
        metric, truth, ours, theirs, our_figure, their_figure = draw(rng, units.number)
        losses = [metric.losses(truth, each) for each in (ours, theirs)]
        low, high = metric.scores(truth, ours, losses[0], units).overall.interval
        least, most = metric.shortfall(*losses, units).interval
        covered.append([low <= our_figure <= high, least <= abs(our_figure - their_figure) <= most])
    assert np.mean(covered, axis=0).min() >= 0.93


def test_the_standard_error_of_equal_groups_is_that_of_their_means():
    values, unit = np.random.default_rng(0).normal(size=60), np.arange(60) // 5
    error = standard_error(values, 0 * unit, unit)
    assert (error.value, error.freedom) == pytest.approx((sem(values.reshape(12, 5).mean(1)), 11))


def test_independent_normal_errors_get_the_chi_square_interval():
    errors = norm.ppf((np.arange(40) + 0.5) / 40)
    rmse = Rmse(0, 1).estimate(errors**2, np.zeros(40, int), ErrorClusters(np.arange(40)))
    assert rmse.interval == pytest.approx(
        rmse.value * np.sqrt(40 / chi2.ppf([0.975, 0.025], 40)), rel=0.03
    )


@pytest.mark.parametrize(("noise", "least", "most"), [(0.15, 0.97, 1), (None, 0, 0.05)])
def test_a_good_model_of_a_skewed_quantity_beats_guessing_and_a_blind_one_does_not(
    noise, least, most
):
    rng, units, verdicts = np.random.default_rng(0), ErrorClusters(np.arange(50)), []
    for _ in range(DRAWS):
        training, truth = np.exp(rng.normal(0, 1.2, (2, 50)))
        predicted = training.mean() + rng.normal(0, 0.2, 50)
        if noise:
            predicted = truth * np.exp(rng.normal(0, noise, 50))
        metric = Rmse.of(training)
        verdicts.append(metric.scores(truth, predicted, (predicted - truth) ** 2, units))
    assert least <= np.mean([each.beats_guessing for each in verdicts]) <= most


def test_more_scans_of_the_same_samples_do_not_narrow_the_difference_of_two_rmses():
    ours, theirs = np.random.default_rng(0).normal(size=(2, 30)) ** 2
    once = Rmse(0, 1).shortfall(ours, theirs, ErrorClusters(np.arange(30)))
    scans = np.repeat(np.arange(30), 5)
    repeated = Rmse(0, 1).shortfall(ours[scans], theirs[scans], ErrorClusters(scans))
    assert repeated.interval == pytest.approx(once.interval)
