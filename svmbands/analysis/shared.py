"""The bands that all classes share, and the model that is stored."""

import logging
from collections.abc import Callable
from typing import Any

import numpy as np

from svmbands.analysis.built import stored_model
from svmbands.analysis.comparison import Comparison
from svmbands.analysis.dataset import Dataset
from svmbands.analysis.results import Curve, CurvePoint, SharedChoice, SharedResult
from svmbands.analysis.scores import Units, balanced_interval
from svmbands.core.arrays import Ints, Losses
from svmbands.core.filters import Filters
from svmbands.core.progress import counted
from svmbands.core.seeds import named_seed
from svmbands.selection.bands.choice import choose_bands
from svmbands.selection.bands.search import BandSearch
from svmbands.selection.count import allowed_loss
from svmbands.selection.crossval import CrossValidation
from svmbands.sensor.model import SensorModel
from svmbands.study.plans import TrainingPlan

_log = logging.getLogger(__name__)


def shared_comparison(data: Dataset[Any], plan: TrainingPlan, threads: int = 1) -> Comparison:
    data = data.task.as_judged(data)
    comparison = Comparison(
        data,
        range(len(data.classes)),
        lambda training: data.task.objective(data, training, plan.svm),
        plan,
        seed=named_seed(plan.seed, "shared"),
        threads=threads,
        is_built=True,
    )
    objective = data.task.revised_objective(data, comparison.cv)
    comparison.cv = comparison.cv.searching(objective, BandSearch)
    return comparison


def choose_shared(comparison: Comparison, count: int | None) -> Filters:
    """`count` bands, or else the fewest whose loss is allowed."""
    _log.info("Shared bands: searching")
    comparison.check_count("bands.shared", count)
    data, cv = comparison.data, comparison.cv
    return data.task.completed(data, cv, choose_bands(cv, count), count)


def shared_choice(comparison: Comparison, count: int | None) -> SharedChoice:
    filters = choose_shared(comparison, count)
    points = {each: _curve_point(comparison, each) for each in comparison.cv.nested_counts}
    return SharedChoice(filters.among(comparison.data.used), points)


def _curve_point(comparison: Comparison, count: int) -> CurvePoint:
    losses = comparison.cv.nested(count).losses
    return CurvePoint(losses, comparison.cv.typical(count).among(comparison.data.used))


def evenly_spaced_scores(comparison: Comparison) -> dict[int, float]:
    """By count: what the curve of the chosen bands is set against."""
    cv = comparison.cv
    counts = counted(comparison.curve_counts(cv.search.counts), "Evenly spaced bands: count")
    return {count: _evenly_spaced(cv, count) for count in counts}


def _evenly_spaced(cv: CrossValidation[BandSearch], count: int) -> float:
    bands = (np.arange(count) + 0.5) * len(cv.all_bands) / count
    return cv.tune(Filters.of_bands(bands)).score


def assess_shared(
    comparison: Comparison, choice: SharedChoice, even: dict[int, float]
) -> tuple[SharedResult, SensorModel]:
    filters = choice.filters.within(comparison.data.used)
    curve = shared_curve(comparison, filters, choice.points, even, balanced_interval)
    _log.info("Shared bands: keeping %d; testing, and looking for substitutes", len(filters))
    result, models = comparison.assess(
        filters, comparison.cv.objective.baselines, comparison.searcher(len(filters))
    )
    ratios = comparison.cv.search.criterion.limit_ratios(filters)
    model, built = stored_model(
        comparison, filters, comparison.cv.simplest(filters), *models["sensor"]
    )
    return SharedResult(**vars(result), curve=curve, built=built, limit_ratios=ratios), model


def shared_curve(
    comparison: Comparison,
    kept: Filters,
    known: dict[int, CurvePoint],
    even: dict[int, float],
    interval: Callable[[Ints, Losses, Units, int], tuple[float, float]],
) -> Curve:
    """Of the objective's scores. `interval` takes strata, losses, units and the folds' rounds."""
    cv, data = comparison.cv, comparison.data
    held = np.concatenate(cv.held_out)
    counts = sorted({*comparison.curve_counts(cv.search.counts), len(kept)})
    unit = data.units.take(comparison.held_out_rows())
    strata = cv.pixels.strata[held]
    chosen, intervals, sets = [], [], []
    for count in counts:
        point = known.get(count) or _curve_point(comparison, count)
        losses = point.losses
        sets.append(kept.among(data.used) if count == len(kept) else point.filters)
        chosen.append(cv.objective.score(strata, losses))
        intervals.append(interval(strata, losses, unit, cv.rounds))
        _log.info("Shared bands: cross-validated %d", count)
    return Curve(
        counts=counts,
        chosen=chosen,
        intervals=intervals,
        evenly_spaced=[even[n] if n in even else _evenly_spaced(cv, n) for n in counts],
        all_bands=cv.full.score,
        best_full=cv.best_full.score,
        allowed_loss=allowed_loss(cv),
        filters=sets,
    )
