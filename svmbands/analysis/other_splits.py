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

from svmbands.analysis.assess import assess, predict_test_set, train
from svmbands.analysis.dataset import Dataset
from svmbands.analysis.outcomes import Outcome
from svmbands.analysis.problem import SelectionProblem
from svmbands.analysis.results import Assessment
from svmbands.analysis.shared_bands import (
    choose_shared,
    choose_smaller_set,
    shared_problems,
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
    problems, filters = _chosen_afresh(fold, f"Fold {number}", plan, count)
    fewest = choose_smaller_set(problems[0], filters, count) or filters
    stored = (train_shared(each, filters).with_stored() for each in problems)
    trained = (with_smaller_sets(each, fewest) for each in stored)
    return [match_decision_level(data, fold, predict_test_set(each)) for each in trained]


def repeat_assessments(
    data: Dataset[Any], pixels: PixelSet, number: int, plan: TrainingPlan, count: int | None
) -> list[Assessment]:
    """Return the figures of a further split of the study's `pixels`, as they were loaded."""
    plan = replace(plan, seed=named_seed(plan.seed, "repeat", str(number)))
    other, _ = split_dataset(pixels, data.sampling, data.target, data.plan, plan.seed)
    problems, filters = _chosen_afresh(other, f"Split {number}", plan, count)
    assessments = []
    for problem in problems:
        cv = problem.cv
        sensor, best_full = (filters, cv.final_tuning(filters)), (cv.all_bands, cv.best_full)
        trained = train(problem, {"sensor": sensor, "best_full": best_full})
        assessments.append(assess(trained, predict_test_set(trained)))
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


def match_decision_level(data: Dataset[Any], fold: Dataset[Any], outcome: Outcome) -> Outcome:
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
) -> tuple[list[SelectionProblem], Filters]:
    """Return the comparisons of this dataset, and the shared bands that are chosen on it."""
    problems = shared_problems(data, plan)
    filters = choose_shared(problems[0], count)
    _log.info("%s: %d band(s)", name, len(filters))
    return problems, filters
