"""The curve of the cross-validated score by the number of bands.

The job that chooses the bands begins it with the counts that it has had to score. Later jobs
complete it, so that the answer need not wait.
"""

from dataclasses import replace

import numpy as np

from svmbands.analysis.comparison import Comparison
from svmbands.analysis.results import Curve, CurvePoint, SharedResult
from svmbands.core.filters import Filters
from svmbands.core.progress import counted
from svmbands.selection.count import allowed_loss
from svmbands.selection.intervals import FOLD_INFLATION


def begun_curve(comparison: Comparison, chosen: list[Filters]) -> Curve:
    """Return the curve at the counts that are known, and at those of the `chosen` sets."""
    cv, data, metric = comparison.cv, comparison.data, comparison.cv.metric
    points = {count: _point(comparison, count) for count in {*cv.nested_counts, *map(len, chosen)}}
    for filters in chosen:
        points[len(filters)] = replace(points[len(filters)], filters=filters.among(data.used))
    family = cv.objective.baselines.get(data.target.yardstick)
    return Curve(
        points=dict(sorted(points.items())),
        evenly_spaced=[],
        all_bands=metric.figure((cv.baseline(family) if family else cv.full).score),
        best_full=metric.figure(cv.best_full.score),
        tolerance=metric.scale * cv.tolerance,
        allowed_loss=metric.scale * allowed_loss(cv),
        rivalry=cv.rivalry,
    )


def resumed_comparisons(
    comparisons: list[Comparison], results: list[SharedResult]
) -> list[tuple[Comparison, SharedResult]]:
    """Return each comparison beside its result, ready to go on with that result's curve.

    It takes over the shortlist of models, or all bands would be cross-validated again.
    """
    pairs = list(zip(comparisons, results, strict=True))
    for comparison, shared in pairs:
        comparison.cv.rivalry = shared.curve.rivalry
    return pairs


def completed_curve(comparison: Comparison, shared: SharedResult) -> Curve:
    """Return the curve with the chosen bands' score at all of its counts."""
    curve = shared.curve
    counts = counted(_all_counts(comparison, shared), "Curve: count")
    points = {count: curve.points.get(count) or _point(comparison, count) for count in counts}
    return replace(curve, points=points)


def evenly_spaced_scores(comparison: Comparison, shared: SharedResult) -> list[float]:
    """Return the cross-validated figure of evenly spaced bands, at each count of the curve."""
    cv = comparison.cv
    counts = _all_counts(comparison, shared)
    sets = (Filters.evenly_spaced(count, len(cv.all_bands)) for count in counts)
    return [cv.metric.figure(cv.tune(filters).score) for filters in sets]


def _all_counts(comparison: Comparison, shared: SharedResult) -> list[int]:
    """Return the counts of the whole curve, which include those of the kept and fewest bands."""
    kept = len(shared.kept)
    fewest = len(shared.fewest[0]) if shared.fewest else kept
    return sorted({*comparison.curve_counts(comparison.cv.search.counts, kept), fewest, kept})


def _point(comparison: Comparison, count: int) -> CurvePoint:
    """Return the nested cross-validation of this count, with a set that is typical of its folds."""
    cv, data = comparison.cv, comparison.data
    units = data.units.take(data.held_out_rows(cv))
    units = replace(units, inflation=FOLD_INFLATION, rounds=cv.rounds)
    strata = cv.pixels.strata[np.concatenate(cv.held_out)]
    estimate = cv.metric.estimate(cv.nested(count).losses, strata, units)
    return CurvePoint(estimate, cv.typical(count).among(data.used))
