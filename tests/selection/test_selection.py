import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.svm import SVC

from svmbands import BandSelector, InputError
from svmbands.selection.criteria import rbf_score
from svmbands.selection.families.svm import DenseFamily, SparseFamily
from svmbands.selection.training_set import TrainingSet, first_of_each_class


def planted(n_pixels, n_bands, bands, seed=0, shift=4.0):
    """Class k + 1 stands out in band k alone."""
    rng = np.random.default_rng(seed)
    y = rng.integers(0, len(bands) + 1, n_pixels)
    X = rng.standard_normal((n_pixels, n_bands))
    for label, band in enumerate(bands, 1):
        X[y == label, band] += shift
    return X, y


def chosen(selector, *data):
    return selector.fit(*data).get_support(indices=True).tolist()


@pytest.mark.parametrize("n_bands", [20, 2000])
def test_finds_planted_bands_whatever_their_scale(n_bands):
    X, y = planted(400, n_bands, [3, 11, 17])
    scales = np.logspace(-3, 3, n_bands)
    assert chosen(BandSelector(3, random_state=0), X * scales, y) == [3, 11, 17]


def test_auto_keeps_just_the_planted_bands():
    X, y = planted(450, 30, [4, 20], shift=6)
    assert chosen(BandSelector(random_state=0), X, y) == [4, 20]


def test_finds_a_band_that_only_cancels_noise():
    X, y = planted(600, 40, [7], shift=2)
    X[:, [7, 30]] += 8 * np.random.default_rng(1).standard_normal((600, 1))
    assert chosen(BandSelector(2, random_state=0), X, y) == [7, 30]


def test_finds_bands_where_one_class_surrounds_the_other():
    X, y = planted(600, 30, [0], shift=0)
    X[np.ix_(y == 1, [5, 9])] *= 6
    assert chosen(BandSelector(2, random_state=0), X, y) == [5, 9]


def test_a_rare_class_among_100000_pixels_gets_its_band():
    X, y = planted(100_000, 20, [2])
    y[:25], X[:25, 13] = 2, 6.0
    assert chosen(BandSelector(2, random_state=0), X, y) == [2, 13]


@pytest.mark.parametrize("count", [1, 2, 7, 9, 10])
def test_gives_exactly_k_and_the_same_for_a_seed(count):
    X, y = planted(200, 10, [1, 2], shift=1)
    X[:, 0], X[:, 5] = 3.0, X[:, 1]
    first = chosen(BandSelector(count, random_state=4), X, y, np.arange(200) // 20)
    assert len(first) == count
    assert (0 in first) == (count == 10)
    assert first == chosen(BandSelector(count, random_state=4), X, y, np.arange(200) // 20)


@pytest.mark.parametrize("count", [0, 11, 2.5, "best"])
def test_impossible_counts_are_refused(count):
    with pytest.raises(InputError, match="n_bands"):
        BandSelector(count).fit(*planted(50, 10, [1]))


def test_closed_form_loss_equals_refitting_without_each_pixel():
    X, y = planted(40, 3, [0, 1], shift=1.5)
    score = rbf_score.RbfScore(X, y, np.ones(40), np.arange(40) % 2)
    ridge = KernelRidge(
        alpha=rbf_score.FOR_BANDS.ridge, kernel="rbf", gamma=rbf_score.FOR_BANDS.gamma / 3
    )
    others = ~np.eye(40, dtype=bool)
    votes = np.vstack([ridge.fit(X[o], np.eye(3)[y[o]]).predict(X[~o]) for o in others])
    odds = np.exp(votes / rbf_score.FOR_BANDS.temperature)
    belief = odds[np.arange(40), y] / odds.sum(axis=1)
    assert score.loss([0, 1, 2]) == pytest.approx(-np.log((belief + 0.05) / 1.05).sum(), rel=1e-3)


@pytest.mark.parametrize("seed", range(10))
def test_folds_keep_groups_whole_and_every_class_in_training(seed):
    rng = np.random.default_rng(seed)
    groups = rng.integers(0, 12, 300)
    y = np.where(groups == 0, 3, rng.integers(0, 3, 300))
    folds = TrainingSet(y[:, None], y, groups, np.arange(300), y).folds(3, seed)
    assert all(np.ptp(folds[groups == group]) == 0 for group in range(1, 12))
    assert all(set(y[folds != fold]) == {0, 1, 2, 3} for fold in range(3))


def test_subsample_spares_rare_classes():
    y = np.repeat([0, 1, 2], [100_000, 5000, 8])
    counts = np.bincount(y[first_of_each_class(y, 2000)])
    assert counts[2] == 8
    assert 1990 <= counts.sum() <= 2000


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("bands", [[1], [0, 1, 2]])
def test_stored_machines_predict_as_libsvm_does(kernel, bands):
    X, y = planted(300, 4, bands, shift=2)
    (classifier,) = DenseFamily(kernel, 1000).fit(X + 50, y, 1)
    oracle = SVC(
        C=classifier.C, kernel=kernel, gamma=classifier.gamma or 1, class_weight="balanced"
    )
    assert (classifier.predict(X + 50) == oracle.fit(X, y).predict(X)).mean() > 0.99


def test_imbalance_does_not_yield_an_empty_model():
    X, y = planted(4020, 5, [2], shift=0)
    y = (np.arange(4020) < 20).astype(int)
    X[y == 1, 2] += 3
    (classifier,) = SparseFamily(C=0.01).fit(X, y)
    assert classifier.predict(X[y == 1]).mean() >= 0.85
