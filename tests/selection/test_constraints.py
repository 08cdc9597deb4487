"""Included bands and the spacing, against trying every set."""

from itertools import combinations

import numpy as np
import pytest

from svmbands.gas.selection.criterion import DetectionCriterion
from svmbands.gas.selection.detection_score import DetectionScore
from svmbands.selection.bands.search import BandSearch
from svmbands.selection.constraints import Candidates
from svmbands.selection.criteria.classes import SvmCriterion
from svmbands.selection.search_data import QUICK, SearchData
from svmbands.selection.training_set import TrainingSet


def allowed_sets(candidates, count):
    return [
        list(kept)
        for kept in combinations(range(len(candidates.places)), count)
        if set(candidates.included) <= set(kept)
        and (np.diff(np.sort(candidates.places[list(kept)])) >= candidates.spacing).all()
    ]


@pytest.mark.parametrize("seed", range(9))
def test_the_search_reaches_every_possible_count_and_breaks_no_constraint(seed):
    rng = np.random.default_rng(seed)
    candidates = Candidates(rng.uniform(0, 10, 11), rng.uniform(0.5, 2), [3] * (seed % 2))
    y = np.arange(90) % (2 + seed % 3 // 2)
    means = rng.standard_normal((3, 11))
    X = rng.standard_normal((90, 11)) + means[y]
    X[:, 3] = X[:, 0]  # a copy may be included
    sample = SearchData.of(TrainingSet.shuffled(X, y, None, np.arange(90), 0), QUICK, candidates)
    detection = DetectionCriterion(sample, DetectionScore(means, np.eye(11), 3), np.ones(11))
    search = BandSearch(detection if seed % 3 == 1 else SvmCriterion(sample))
    assert list(search.counts) == [n for n in range(1, 12) if allowed_sets(candidates, n)]
    for count in search.counts:
        best, allowed = search.best(count), allowed_sets(candidates, count)
        assert best.support.tolist() in allowed
        for band in best.support.tolist():
            for other in search.substitutes(best, band, 3):
                assert best.exchanged(band, other).support.tolist() in allowed


def test_the_best_band_gives_way_where_it_leaves_no_room():
    y = np.arange(200) % 2
    X = np.random.default_rng(0).standard_normal((200, 3)) + np.outer(y, [0, 9, 0])
    pixels = TrainingSet.shuffled(X, y, None, np.arange(200), 0)
    search = BandSearch(SvmCriterion(SearchData.of(pixels, QUICK, Candidates(np.arange(3.0), 2))))
    assert [search.best(n).support.tolist() for n in (1, 2)] == [[1], [0, 2]]
