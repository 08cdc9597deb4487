"""Designs against planted truth, and gradients against differences."""

import numpy as np
import pytest
from scipy import ndimage
from sklearn.datasets import make_circles

from svmbands import FilterDesigner, InputError
from svmbands.core.bands import Bands, Extent
from svmbands.core.coverage import segments
from svmbands.gas.selection.criterion import DetectionLoss
from svmbands.gas.selection.detection_score import DetectionScore
from svmbands.selection.bands.search import BandSearch
from svmbands.selection.constraints import Constraints
from svmbands.selection.criteria.classes import SvmCriterion
from svmbands.selection.criteria.pixel_losses import (
    DiscriminantLoss,
    LinearLoss,
    RbfLoss,
)
from svmbands.selection.criteria.rbf_score import FOR_BANDS, LeaveOneOut
from svmbands.selection.filters.equal_bins import equal_bins
from svmbands.selection.filters.search import FilterSearch
from svmbands.selection.filters.space import FilterSpace
from svmbands.selection.search_data import QUICK, SearchData
from svmbands.selection.training_set import TrainingSet
from tests.gas.field import bump

NM = np.arange(400.0, 900, 5)


def planted(axis, features, n=2000, seed=0):
    """Class k has the k-th feature more than class 0, in white noise."""
    y = np.arange(n) % (len(features) + 1)
    noise = np.random.default_rng(seed).standard_normal((n, len(axis)))
    return 100 + noise + np.vstack([0 * axis, *features])[y], y


def designed(X, y, count, space):
    pixels = TrainingSet.shuffled(X[:, space.used], y, None, np.arange(len(y)), 0)
    sample = SearchData.of(pixels, QUICK, space.constraints.of_bands(space.bands, space.used))
    bands = BandSearch(SvmCriterion(sample))
    return FilterSearch(bands, space).best(count).among(space.used)


@pytest.mark.parametrize(
    ("axis", "centre", "width"),
    [(NM, 612, 40), (NM[::-1], 700, 90), (np.geomspace(400, 900, 110), 533, 30), (None, 41.5, 8)],
    ids=["even", "descending", "uneven", "numbered"],
)
def test_a_planted_feature_gives_back_its_centre_and_width(axis, centre, width):
    positions = np.arange(1.0, 81) if axis is None else axis
    X, y = planted(positions, [bump(positions, centre, width)])
    designer = FilterDesigner(1, axis, random_state=0).fit(X, y)
    assert designer.centres_[0] == pytest.approx(centre, abs=0.1 * width)
    assert designer.widths_[0] == pytest.approx(width, rel=0.2)
    assert designer.response_.min() >= 0
    np.testing.assert_allclose(designer.response_.sum(axis=1), 1)
    np.testing.assert_allclose(designer.response_ @ positions, designer.centres_, atol=0.02 * width)
    np.testing.assert_allclose(designer.transform(X), X @ designer.response_.T)


def test_three_classes_get_a_filter_for_each_feature_within_the_widths():
    X, y = planted(NM, [bump(NM, 500, 100), 2 * bump(NM, 750, 10)], n=450)
    designer = FilterDesigner(2, NM, (20, 60), random_state=0).fit(X, y)
    np.testing.assert_allclose(designer.centres_, [500, 750], atol=15)
    np.testing.assert_allclose(designer.widths_, [60, 20], rtol=0.1)


def test_a_line_between_noisy_neighbours_keeps_the_band_itself():
    X, y = planted(NM, [2 * (NM == 600)], n=600)
    X[:, NM != 600] *= 50
    designer = FilterDesigner(1, NM, random_state=0).fit(X, y)
    np.testing.assert_array_equal(designer.response_[0], NM == 600)


def test_a_class_inside_another_gets_both_of_its_features():
    amounts, y = make_circles(300, noise=0.1, factor=0.3, random_state=0)
    noise = 0.7 * np.random.default_rng(0).standard_normal((300, 100))
    X = amounts @ bump(NM, np.array([[500], [800]]), 60) + noise
    designer = FilterDesigner(2, NM, random_state=0).fit(X, y)
    np.testing.assert_allclose(designer.centres_, [500, 800], atol=15)


def test_auto_keeps_as_many_filters_as_there_are_features():
    axis = NM[::4]
    X, y = planted(axis, [5 * bump(axis, 500, 60), 5 * bump(axis, 750, 60)], n=150)
    assert len(FilterDesigner(wavelengths=axis, random_state=0).fit(X, y).centres_) == 2


@pytest.mark.parametrize("hole", ["missing", "constant"])
def test_no_filter_leans_on_a_hole_in_a_feature(hole):
    X, y = planted(NM, [bump(NM, 640, 120)], n=800)
    inside, axis = np.abs(NM - 640) < 20, NM
    X[:, inside] = 0
    if hole == "missing":
        X, axis = X[:, ~inside], NM[~inside]
    designer = FilterDesigner(2, axis, random_state=0).fit(X, y)
    assert (np.abs(designer.centres_ - 640) - designer.widths_ >= 17.5 - 1e-6).all()
    assert not designer.response_[:, np.abs(axis - 640) < 20].any()
    assert designer.centres_[0] < 640 < designer.centres_[1]


@pytest.mark.parametrize("seed", range(6))
def test_every_constraint_holds_on_a_random_wavenumber_axis(seed):
    rng = np.random.default_rng(seed)
    axis = 1250 - np.cumsum(rng.uniform(4, 8, 70))
    low, included = rng.uniform(1000, 1100), int(rng.integers(8, 15))
    used = np.flatnonzero((axis < low) | (axis > low + 20))
    constraints = Constraints({included: axis[included]}, [(low, low + 20)], Extent(400, "nm"))
    widths = Extent(100, "nm"), Extent(0.3, "um")
    X, y = planted(axis, [bump(axis, low + 10, 80) + bump(axis, 900, 30)], n=300, seed=seed)
    space = FilterSpace(Bands(70, axis, "cm-1"), used, constraints, widths)
    filters = designed(X, y, 5, space)
    nm, widths_nm = 1e7 / filters.centres, filters.widths * 1e7 / filters.centres**2
    assert len(filters) == 5
    assert axis[included] in filters.centres
    assert np.abs(np.diff(nm)).min() >= 400 - 1e-3
    assert 100 - 1e-3 <= widths_nm.min() <= widths_nm.max() <= 300 + 1e-3
    assert (np.abs(filters.centres - low - 10) - filters.widths >= 10 - 1e-6).all()
    assert np.isin(filters.support, used).all()


def test_a_makers_error_moves_the_filter_from_a_sharp_feature_to_a_broad_one():
    axis = np.arange(400.0, 600, 2)
    X, y = planted(axis, [2.4 * bump(axis, 450, 4) + 0.65 * bump(axis, 540, 30)])
    centres = []
    for tolerance in (None, Extent(5)):
        space = FilterSpace(Bands(100, axis), np.arange(100), Constraints(), None, tolerance)
        centres += designed(X, y, 1, space).centres.tolist()
    np.testing.assert_allclose(centres, [450, 540], atol=4)


def test_a_makers_error_moves_the_filter_off_a_slope_of_the_mean_spectrum():
    X, y = planted(NM, [bump(NM, 500, 30) + 0.85 * bump(NM, 800, 30)])
    X += 0.4 * NM.clip(max=600)
    centres = []
    for tolerance in (None, Extent(1)):
        space = FilterSpace(Bands(100, NM), np.arange(100), Constraints(), None, tolerance)
        centres += designed(X, y, 1, space).centres.tolist()
    np.testing.assert_allclose(centres, [500, 800], atol=5)


@pytest.mark.parametrize("shift", [-7, 1, 2.5, 12])
def test_a_shift_moves_the_centre_and_averages_no_noise_away(shift):
    (segment,) = segments(Bands(100, NM), np.arange(100))
    moved = segment.shifted(1.0 * (NM == 600), shift)
    assert (moved.sum(), moved @ NM) == pytest.approx((1, 600 + shift))
    assert moved @ moved >= 1


def test_overlapping_bands_and_the_weights_add_up_to_the_ordered_width():
    fine = np.arange(400.0, 900, 0.5)
    (segment,) = segments(Bands(100, NM, "nm", np.full(100, 20.0)), np.arange(100))
    response = segment.weights(np.array([650.0]), np.array([30.0])) @ bump(fine, NM[:, None], 20)
    assert np.ptp(fine[response[0] >= response.max() / 2]) == pytest.approx(30, abs=1)


def test_equal_bins_are_plain_means_on_an_even_axis_and_never_empty():
    X = np.random.default_rng(0).random((3, 100))
    bins = equal_bins(segments(Bands(100, NM), np.arange(100)), 5)
    np.testing.assert_allclose(bins.apply(X), X.reshape(3, 5, 20).mean(axis=2))
    np.testing.assert_allclose(bins.widths, 100)
    uneven = segments(Bands(6, np.array([1.0, 2, 4, 8, 16, 32])), np.arange(6))
    np.testing.assert_allclose(equal_bins(uneven, 6).matrix(6), np.eye(6))


def test_leaving_a_group_out_equals_fitting_without_it():
    rng, y, groups = np.random.default_rng(0), np.arange(30) % 3, np.arange(30) // 4
    X, targets = rng.standard_normal((30, 2)), np.eye(3)[y]
    K = np.exp(-FOR_BANDS.gamma / 2 * ((X[:, None] - X) ** 2).sum(axis=2))
    errors = LeaveOneOut(X, y, np.ones(30), FOR_BANDS, groups).errors
    for out in (groups == 0, groups == 7):
        inner = K[~out][:, ~out] + FOR_BANDS.ridge * np.eye(sum(~out))
        predicted = K[out][:, ~out] @ np.linalg.solve(inner, targets[~out])
        np.testing.assert_allclose(errors[out], targets[out] - predicted, atol=2e-3)


@pytest.mark.parametrize("kind", ["linear", "rbf", "repeats", "discriminant", "gas"])
@pytest.mark.parametrize("versions", [1, 2])
def test_a_gradient_equals_the_differences(kind, versions):
    rng = np.random.default_rng(0)
    signatures = rng.standard_normal((1 if kind == "linear" else 2, 12))
    X, y = planted(np.arange(12.0), signatures, n=120)
    X -= 90  # so that the charge for slopes is neither nothing nor at its bound
    if kind == "gas":
        covariance = np.cov(ndimage.gaussian_filter1d(X, 0.6).T)
        loss = DetectionLoss(DetectionScore(signatures, covariance, 3), rng.uniform(1, 2, 12))
    else:
        groups = np.arange(120) // (3 if kind == "repeats" else 1)
        loss_class = {"linear": LinearLoss, "discriminant": DiscriminantLoss}.get(kind, RbfLoss)
        loss = loss_class.of(TrainingSet(X, y, groups, np.arange(120), y))
    matrices = rng.standard_normal((3, 12)) + 0.1 * rng.standard_normal((versions, 3, 12))
    gradient = loss(matrices, gradient=True)[1]
    step = 0.01 * gradient / np.linalg.norm(gradient)
    up, down = (loss(matrices + sign * step, gradient=False)[0] for sign in (1, -1))
    assert (up - down) / 2 == pytest.approx((gradient * step).sum(), rel=0.05)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"n_filters": 0}, "n_filters must be"),
        ({"n_filters": 41}, "from 1 to 40"),
        ({"wavelengths": NM[1:]}, "each of the 100 bands"),
        ({"widths": (50, 10)}, "the least and the greatest"),
        ({"wavelengths": NM, "widths": (1, 3)}, "nothing narrower than 5"),
        ({"wavelengths": NM, "widths": (400, 500)}, "wider than 247.5 would lean"),
    ],
)
def test_bad_arguments_are_explained(options, words):
    with pytest.raises(InputError, match=words):
        FilterDesigner(**options).fit(*planted(NM, [0 * NM], n=20))
