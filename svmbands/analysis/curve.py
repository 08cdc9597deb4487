"""The curve of the cross-validated score by the number of bands.

The job that chooses the bands begins it with the counts that it has had to score. Later jobs
complete it, so that the answer need not wait.
"""

from dataclasses import replace

import numpy as np

from svmbands.analysis.problem import SelectionProblem
from svmbands.analysis.results import Curve, CurvePoint, SharedResult
from svmbands.core.filters import Filters
from svmbands.core.progress import counted
from svmbands.selection.count import allowed_loss
from svmbands.selection.standard_errors import FOLD_INFLATION


def begun_curve(problem: SelectionProblem, chosen: list[Filters]) -> Curve:
    """Return the curve at the counts that are known, and at those of the `chosen` sets."""
    cv, data, metric = problem.cv, problem.data, problem.cv.metric
    points = {count: _point(problem, count) for count in {*cv.nested_counts, *map(len, chosen)}}
    for filters in chosen:
        points[len(filters)] = replace(points[len(filters)], filters=filters.among(data.used))
    family = cv.objective.baselines.get(data.target.curve_baseline)
    return Curve(
        points=dict(sorted(points.items())),
        evenly_spaced=[],
        all_bands=metric.to_reported_value((cv.baseline(family) if family else cv.full).score),
        best_full=metric.to_reported_value(cv.best_full.score),
        tolerance=metric.scale * cv.tolerance,
        allowed_loss=metric.scale * allowed_loss(cv),
        shortlist=cv.shortlist,
    )


def resumed_problems(
    problems: list[SelectionProblem], results: list[SharedResult]
) -> list[tuple[SelectionProblem, SharedResult]]:
    """Return each comparison beside its result, ready to go on with that result's curve.

    It takes over the shortlist of models, or all bands would be cross-validated again.
    """
    pairs = list(zip(problems, results, strict=True))
    for problem, shared in pairs:
        problem.cv.shortlist = shared.curve.shortlist
    return pairs


def completed_curve(problem: SelectionProblem, shared: SharedResult) -> Curve:
    """Return the curve with the chosen bands' score at all of its counts."""
    curve = shared.curve
    counts = counted(_all_counts(problem, shared), "Curve: count")
    points = {count: curve.points.get(count) or _point(problem, count) for count in counts}
    return replace(curve, points=points)


def evenly_spaced_scores(problem: SelectionProblem, shared: SharedResult) -> list[float]:
    """Return the cross-validated figure of evenly spaced bands, at each count of the curve."""
    cv = problem.cv
    counts = _all_counts(problem, shared)
    sets = (Filters.evenly_spaced(count, len(cv.all_bands)) for count in counts)
    return [cv.metric.to_reported_value(cv.tune(filters).score) for filters in sets]


def _all_counts(problem: SelectionProblem, shared: SharedResult) -> list[int]:
    """Return the counts of the whole curve, which include those of the kept and fewest bands."""
    kept = len(shared.kept)
    fewest = len(shared.fewest[0]) if shared.fewest else kept
    return sorted({*problem.curve_counts(problem.cv.search.counts, kept), fewest, kept})


def _point(problem: SelectionProblem, count: int) -> CurvePoint:
    """Return the nested cross-validation of this count, with a set that is typical of its folds."""
    cv, data = problem.cv, problem.data
    units = data.units.take(data.held_out_rows(cv))
    units = replace(units, inflation=FOLD_INFLATION, rounds=cv.rounds)
    strata = cv.pixels.strata[np.concatenate(cv.held_out)]
    estimate = cv.metric.estimate(cv.nested(count).losses, strata, units)
    return CurvePoint(estimate, cv.typical(count).among(data.used))
