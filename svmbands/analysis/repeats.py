"""The analysis of the shared bands again, on other splits of the same pixels."""

import logging
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from svmbands.analysis.comparison import Comparison
from svmbands.analysis.dataset import split_dataset
from svmbands.analysis.results import Repeat
from svmbands.analysis.shared import choose_shared, shared_comparison
from svmbands.analysis.task import Task
from svmbands.core.filters import Filters
from svmbands.core.pixels import PixelSet
from svmbands.core.seeds import named_seed
from svmbands.study.plans import DatasetPlan, TrainingPlan

_log = logging.getLogger(__name__)
R = TypeVar("R")


def repeat_analysis(
    pixels: PixelSet,
    number: int,
    task: Task[Any],
    splitting: DatasetPlan,
    training: TrainingPlan,
    shared: int | None,
    score: Callable[[Comparison, Filters], R],
) -> R:
    """Nothing is carried over from another split, whose training pixels are tested here."""
    seed = named_seed(training.seed, "repeat", str(number))
    data, _ = split_dataset(pixels, task, splitting, seed)
    comparison = shared_comparison(data, replace(training, seed=seed))
    filters = choose_shared(comparison, shared)
    _log.info("Split %d: %d band(s)", number, len(filters))
    return score(comparison, filters)


def score_repeat(comparison: Comparison, filters: Filters) -> Repeat:
    cv = comparison.cv
    sensor = comparison.evaluate(filters, cv.simplest(filters), is_stored=True)[0]
    best_full = comparison.evaluate(cv.all_bands, cv.best_full)[0]
    return Repeat(filters.among(comparison.data.used).support, best_full, sensor)
