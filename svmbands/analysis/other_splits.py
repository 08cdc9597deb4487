"""Repeating the whole choice of the shared bands on another split of the same pixels.

The folds test each sample once, so their outcomes are pooled. The further splits of `split.repeats`
overlap, so each is assessed alone. In either case, the bands that they choose show how stable the
choice is.
"""

import logging
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from svmbands.analysis.assess import assess, held_out, train
from svmbands.analysis.comparison import Comparison
from svmbands.analysis.dataset import Dataset
from svmbands.analysis.outcomes import Outcome
from svmbands.analysis.results import Assessment
from svmbands.analysis.shared import (
    choose_fewest,
    choose_shared,
    shared_comparisons,
    train_shared,
    with_smaller_sets,
)
from svmbands.analysis.split_dataset import split_dataset
from svmbands.core.filters import Filters
from svmbands.core.pixels import PixelSet
from svmbands.core.seeds import named_seed
from svmbands.study.plans import TrainingPlan

_log = logging.getLogger(__name__)


def fold_outcomes(
    data: Dataset[Any],
    number: int,
    plan: TrainingPlan,
    count: int | None,
) -> list[Outcome]:
    """Return the test of one fold, for the classes or for each quantity.

    The bands and the models are chosen without the fold's test pixels. The fold also finds its own
    smallest set that loses little, and tests it as `fewest`.
    """
    fold = data.of_fold(number)
    comparisons, filters = _chosen_afresh(fold, f"Fold {number}", plan, count)
    fewest = choose_fewest(comparisons[0], filters, count) or filters
    stored = (train_shared(each, filters).with_stored() for each in comparisons)
    trained = (with_smaller_sets(each, fewest) for each in stored)
    return [counted_as(data, fold, held_out(each)) for each in trained]


def repeat_assessments(
    data: Dataset[Any], pixels: PixelSet, number: int, plan: TrainingPlan, count: int | None
) -> list[Assessment]:
    """Return the figures of a further split of the study's `pixels`, as they were loaded."""
    plan = replace(plan, seed=named_seed(plan.seed, "repeat", str(number)))
    other, _ = split_dataset(pixels, data.sampling, data.target, data.plan, plan.seed)
    comparisons, filters = _chosen_afresh(other, f"Split {number}", plan, count)
    assessments = []
    for comparison in comparisons:
        cv = comparison.cv
        sensor, best_full = (filters, cv.simplest(filters)), (cv.all_bands, cv.best_full)
        trained = train(comparison, {"sensor": sensor, "best_full": best_full})
        assessments.append(assess(trained, held_out(trained)))
    return assessments


def other_splits(
    data: Dataset[Any],
    loaded: Callable[[], PixelSet],
    numbers: list[int],
    plan: TrainingPlan,
    count: int | None,
) -> list[list[Outcome]] | list[list[Assessment]]:
    """Return the results of the study's folds or further splits that have these numbers.

    The jobs are planned before the data show whether `auto` means folds, so there may be none.
    """
    if data.plan.split.folds == "none":
        pixels = loaded()
        return [repeat_assessments(data, pixels, number, plan, count) for number in numbers]
    folds = [number for number in numbers if number <= data.n_folds]
    return [fold_outcomes(data, number, plan, count) for number in folds]


def counted_as(data: Dataset[Any], fold: Dataset[Any], outcome: Outcome) -> Outcome:
    """Return a fold's outcome by pixels or by specimens, as the stored model's figures are.

    Each fold decides for itself whether to judge a specimen by its mean spectrum.
    """
    if fold.by_mean == data.by_mean:
        return outcome
    if data.by_mean:
        return outcome.by_specimen()
    assert outcome.specimen is not None and fold.specimen is not None
    return outcome.take(np.searchsorted(outcome.specimen, fold.specimen[fold.is_test]))


def _chosen_afresh(
    data: Dataset[Any], name: str, plan: TrainingPlan, count: int | None
) -> tuple[list[Comparison], Filters]:
    """Return the comparisons of this dataset, and the shared bands that are chosen on it."""
    comparisons = shared_comparisons(data, plan)
    filters = choose_shared(comparisons[0], count)
    _log.info("%s: %d band(s)", name, len(filters))
    return comparisons, filters
