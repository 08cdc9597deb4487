"""How many bands `auto` keeps, and when another set takes their place."""

from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
from scipy.stats import binomtest, norm

from svmbands.preprocess.scaling import Scaling
from svmbands.selection import count
from svmbands.selection.bands import choice
from svmbands.selection.bands.search import BandSearch
from svmbands.selection.class_objective import ClassObjective
from svmbands.selection.criteria.classes import SvmCriterion
from svmbands.selection.crossval import CrossValidation
from svmbands.selection.families.svm import SparseFamily
from svmbands.selection.features import FeatureSets, band_by_band
from svmbands.selection.metrics import Accuracy
from svmbands.selection.search_data import SearchData
from svmbands.selection.training_set import TrainingSet


@pytest.fixture(scope="module")
def cv():
    """Bands 2 and 5 each tell the classes apart in part, and band 7 a little less well."""
    rng, y = np.random.default_rng(0), np.arange(3000) % 2
    X = rng.standard_normal((3000, 10)) + np.outer(y, [0, 0, 3, 0, 0, 3, 0, 2, 0, 0])
    training = TrainingSet.shuffled(X, y, None, np.arange(3000), 0)
    features = FeatureSets([band_by_band(Scaling.fit(X, "band"))])
    objective = ClassObjective(
        Accuracy(2), [SparseFamily()], lambda *given: SvmCriterion(SearchData.of(*given))
    )
    return CrossValidation(training, objective, BandSearch, features, seed=0)


COUNTS = count.ladder(range(1, 11))


def scoring(scores, error=0.0, tolerance=0.005):
    """All bands score 1. `scores` are by count, from 1 to 10 as on the ladder."""
    return Mock(
        search=SimpleNamespace(counts=range(1, 11)),
        held_out=[None],
        tolerance=tolerance,
        standard_error=lambda tuning: error,
        best_full=SimpleNamespace(score=1.0),
        nested=lambda n: SimpleNamespace(score=scores[COUNTS.index(n)]),
    )


def kept_of(scores, error=0.0, tolerance=0.005, limits=None, others=()):
    cv = scoring(scores, error, tolerance)
    cv.peers = [cv, *others]
    criterion = SimpleNamespace(limit_loss=lambda search, n: limits and limits[COUNTS.index(n)])
    return count.choose_band_count(cv, criterion)


RISING = (0.7, 0.9, 0.98, 0.9949, 0.995, 0.998, 0.999, 1)


@pytest.mark.parametrize(
    ("tolerance", "error", "kept"),
    [(0.005, 0, 5), (0.005, 0.001, 5), (0.005, 0.02, 3), (0.1, 0.02, 2), (0, 0, 10)],
)
def test_the_count_is_the_first_within_the_tolerance_or_one_standard_error(tolerance, error, kept):
    assert kept_of(RISING, error, tolerance) == kept


def test_where_all_bands_are_out_of_reach_the_loss_counts_from_the_best_set():
    assert kept_of((0.5, 0.6, 0.7, 0.8, 0.9, 0.9, 0.902, 0.901)) == 5


def test_a_detection_limit_is_part_of_the_loss_and_has_no_standard_error():
    limits = (1, 0.1, 0.05, 0.02, 0.01, 0.006, 0.005, 0)
    assert kept_of(RISING, limits=limits) == kept_of(RISING, 0.03, limits=limits) == 8


def test_the_standard_error_is_binomial_for_lone_pixels_and_grows_with_groups(cv):
    wrong = (np.random.default_rng(0).random(3000) < 0.2).astype(float)
    assert cv.standard_error(replace(cv.full, losses=wrong)) == pytest.approx(
        np.sqrt(0.2 * 0.8 / 3000), rel=0.05
    )
    rows = np.arange(3000)
    training = TrainingSet.shuffled(cv.training.X, rows % 2, rows % 60, rows, 0)
    grouped = CrossValidation(training, cv.objective, BandSearch, cv.features, seed=0)
    groups = grouped.pixels.group[np.concatenate(grouped.held_out)]
    fails_whole = np.isin(groups, np.unique(groups)[::5]).astype(float)
    assert grouped.standard_error(replace(cv.full, losses=fails_whole)) == pytest.approx(
        np.sqrt(0.2 * 0.8 / 60), rel=0.05
    )


def test_a_flawless_score_has_the_error_of_wilsons_interval(cv):
    interval = binomtest(3000, 3000).proportion_ci(2 * norm.cdf(1) - 1, "wilson")
    error = cv.standard_error(replace(cv.full, losses=np.zeros(3000)))
    assert error == pytest.approx(1 - interval.low)


def test_auto_keeps_the_planted_bands(cv):
    assert choice.choose_bands(cv, None).support.tolist() == [2, 5, 7]


def test_every_quantity_must_stay_within_its_own_allowance():
    late = (0.5, 0.6, 0.7, 0.8, 0.9, 0.97, 1, 1)
    assert kept_of(RISING, others=[scoring(late)]) == 8
    assert kept_of(RISING, others=[scoring(late, error=0.04)]) == 6
