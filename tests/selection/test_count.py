"""How many bands `auto` keeps, and when another set takes their place."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from svmbands.core.filters import Filters
from svmbands.preprocess.scaling import Scaling
from svmbands.selection import count
from svmbands.selection.bands import choice
from svmbands.selection.bands.search import BandSearch
from svmbands.selection.class_objective import ClassObjective
from svmbands.selection.criteria.classes import SvmCriterion
from svmbands.selection.crossval import CrossValidation
from svmbands.selection.families.svm import SparseFamily
from svmbands.selection.features import FeatureSets, band_by_band
from svmbands.selection.sample import Sample
from svmbands.selection.sampling import TrainingSet


@pytest.fixture(scope="module")
def cv():
    """Bands 2 and 5 each tell the classes apart in part, and band 7 a little less well."""
    rng, y = np.random.default_rng(0), np.arange(3000) % 2
    X = rng.standard_normal((3000, 10)) + np.outer(y, [0, 0, 3, 0, 0, 3, 0, 2, 0, 0])
    training = TrainingSet.shuffled(X, y, None, np.arange(3000), 0)
    features = FeatureSets([band_by_band(Scaling.fit(X, "band"))])
    objective = ClassObjective(2, [SparseFamily()], lambda *given: SvmCriterion(Sample.of(*given)))
    return CrossValidation(training, objective, BandSearch, features, seed=0)


class WithoutBand5(SvmCriterion):
    def allows(self, before, after):
        return 5 not in after.support


def curve(full, *scores, size=3000):
    by_count = dict(zip(count.ladder(range(1, 11)), scores, strict=True))
    return SimpleNamespace(
        search=SimpleNamespace(counts=range(1, 11)),
        tolerance=0.005,
        features=FeatureSets([]),
        pixels=SimpleNamespace(y=np.zeros(size)),
        best_full=SimpleNamespace(score=full),
        nested=lambda n, sensor: SimpleNamespace(score=by_count[n]),
    )


@pytest.mark.parametrize(
    ("scores", "kept"),
    [
        ((0.7, 0.9, 0.98, 0.996, 0.997, 0.998, 0.999, 1), 4),
        ((0.7, 0.9, 0.9949, 0.9951, 0.997, 0.998, 0.999, 1), 3),  # the mark is only just missed
        ((0.7, 0.9, 0.992, 0.9925, 0.993, 0.9935, 0.994, 0.996), 3),  # a long, flat approach
        ((0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 1), 10),
        ((0.5, 0.6, 0.7, 0.8, 0.9, 0.9, 0.902, 0.901), 5),  # out of reach
    ],
)
def test_the_count_stops_where_more_bands_buy_nothing(scores, kept):
    assert count.fewest_that_hold(curve(1.0, *scores)) == kept


@pytest.mark.parametrize(
    "scores",
    [
        (0.2, 0.5, 0.85, 0.92, 0.89, 0.93, 0.955, 0.96),
        (0.2, 0.5, 0.80, 0.84, 0.89, 0.93, 0.955, 0.97),
    ],
)
def test_in_a_small_study_one_lucky_count_does_not_win(scores):
    assert count.fewest_that_hold(curve(1.0, *scores, size=50)) in (6, 8)


def test_a_clearly_better_substitute_is_taken_unless_it_is_vetoed(cv):
    features = replace(cv.features, reduced=cv.features.sensor[0], heeds_reduced=True)
    mixing = CrossValidation(cv.training, cv.objective, BandSearch, features, seed=0)
    poor = Filters.of_bands([2, 9])
    assert choice.polished(mixing, poor).support.tolist() == [2, 5]
    vetoing = replace(cv.objective, criterion=lambda *given: WithoutBand5(Sample.of(*given)))
    spared = choice.polished(mixing.searching(vetoing, BandSearch), poor)
    assert spared.support.tolist() == [2, 7]


def test_idle_bands_are_dropped_and_useful_ones_stay(cv):
    padded = Filters.of_bands([0, 2, 4, 5, 7, 9])
    assert choice.without_idle_bands(cv, padded, guarded=True).support.tolist() == [2, 5, 7]


@pytest.mark.parametrize(
    ("own", "rival", "fixed", "kept"),
    [
        ([0, 1, 2, 3], [2, 5, 9], None, [2, 5]),
        ([2], [2, 5, 7, 8, 9], None, [2, 5, 7]),
        ([2, 5, 7], [0, 2], None, [2, 5, 7]),
        ([2, 7], [0, 2, 5, 9], 2, [2, 5]),
        ([0, 7], [5], 2, [2, 5]),
        ([2, 5], [2, 7], 2, [2, 5]),
    ],
)
def test_own_bands_never_lose_to_a_rival_set(cv, own, rival, fixed, kept):
    winner = choice.unless_beaten(cv, Filters.of_bands(own), Filters.of_bands(rival), fixed)
    assert winner.support.tolist() == kept
