import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import binomtest
from sklearn.metrics import balanced_accuracy_score, confusion_matrix

from svmbands import InputError
from svmbands.analysis.splitting.images import split_images
from svmbands.config.settings import SplitSettings
from svmbands.core.pixels import PixelSet, join
from svmbands.core.provenance import FileCount, Provenance
from svmbands.selection.holdout import Places, split_blocks
from svmbands.selection.metrics import Accuracy
from svmbands.selection.standard_errors import ErrorClusters


def split(images, seed=0, by="auto", folds="none"):
    source, row, column = np.nonzero(images)
    label = np.asarray(images)[source, row, column] - 1
    place = row * len(images[0][0]) + column
    provenance = Provenance(np.arange(1), {}, [], [FileCount("x", 0, 0)] * len(images))
    pixels = PixelSet(label[:, None], label, source, row, column, place, provenance)
    classes = list("abcd")[: label.max() + 1]
    return pixels, split_images(pixels, classes, SplitSettings(by=by, folds=folds), seed)


@pytest.mark.parametrize("seed", range(8))
def test_blocks_leave_a_gap_and_every_class_on_both_sides(seed):
    labels = np.kron(
        np.random.default_rng(seed).permutation(36).reshape(6, 6) % 3, np.ones((10, 10))
    )
    labels = labels.astype(int) + 1
    labels[2:13, 3:6] = 4  # inside one block
    pixels, division = split([labels], seed)
    test, train = division.is_test, division.kept & ~division.is_test
    places = np.column_stack([pixels.row, pixels.column])
    assert cdist(places[train], places[test], "chebyshev").min() > 2
    assert set(pixels.label[train]) == set(pixels.label[test]) == {0, 1, 2, 3}
    assert 0.15 < test.mean() < 0.45


def test_a_class_too_small_to_split_is_named_with_a_remedy():
    labels = np.ones((40, 40), dtype=int)
    labels[5:7, 5:7] = 2
    with pytest.raises(InputError, match=r"'b' cannot be split.*scene\.ignore"):
        split([labels])


def test_classes_with_several_cubes_split_by_cube_and_the_rest_by_block():
    pixels, division = split([np.full((40, 40), label) for label in (1, 1, 1, 2)])
    assert division.by == ["cube", "block"]
    shares = [division.is_test[pixels.file == source].mean() for source in range(4)]
    assert sorted(shares[:3]) == [0, 0, 1]
    assert 0 < shares[3] < 1


@pytest.mark.parametrize("by", ["block", "pixel"])
def test_losing_a_pixel_moves_hardly_any_other_across_the_split(by):
    labels = np.kron(np.arange(16).reshape(4, 4) % 2 + 1, np.ones((16, 16), dtype=int))
    labels = np.pad(labels, (0, 1))
    labels[-1, -1] = 1  # a block of its own, which also sets the extent of all pixels
    whole = split([labels], by=by)[1].is_test
    labels[-1, -1] = labels[0, 0] = 0
    assert (split([labels], by=by)[1].is_test != whole[1:-1]).sum() <= 2


def test_joined_sources_keep_their_classes_groups_and_counts():
    def part(label, used, found):
        provenance = Provenance(np.array(used), {}, [], [FileCount("x", 2, 0)], found)
        spectra, zeros, both = np.tile(used, (2, 1)), np.zeros(2, dtype=int), np.arange(2)
        return PixelSet(spectra, np.array(label), zeros, both, zeros, both, provenance, both)

    pixels = join([part([0, 1], [0, 1, 2], {"a": 1, "b": 1}), part([1, 1], [1, 2, 3], {"b": 2})])
    assert pixels.spectra.tolist() == [[1, 2]] * 4
    assert (pixels.label.tolist(), pixels.group.tolist()) == ([0, 1, 1, 1], [0, 1, 0, 1])
    assert pixels.provenance.found == {"a": 1, "b": 3}
    assert len(set(pixels.identity)) == 4


def test_scores_match_scikit_learn():
    truth, predicted = np.random.default_rng(0).choice(3, (2, 500), p=[0.7, 0.2, 0.1])
    scores = Accuracy(3).scores(truth, predicted, truth != predicted, ErrorClusters(np.arange(500)))
    assert scores.balanced.value == pytest.approx(balanced_accuracy_score(truth, predicted))
    assert scores.details["confusion"].tolist() == confusion_matrix(truth, predicted).tolist()
    assert scores.details["largest_class_share"] == (truth == 0).mean()
    wilson = binomtest(int((truth == predicted).sum()), 500).proportion_ci(method="wilson")
    assert scores.overall.interval == pytest.approx(tuple(wilson), abs=0.01)


@pytest.mark.parametrize("seed", range(12))
def test_a_tiny_compact_class_lies_on_both_sides_with_its_gap(seed):
    rows, columns = np.indices((40, 40)).reshape(2, -1)
    label = ((rows < 10) & (columns < 2)).astype(int)
    split = split_blocks(Places(0 * rows, rows, columns), label, SplitSettings(), seed)
    assert split.failed == []
    tested, trained = (np.c_[rows, columns][split.kept & (split.is_test == s)] for s in (1, 0))
    assert np.abs(tested[:, None] - trained).max(axis=2).min() > SplitSettings().gap
