"""Scoring a quantity's chosen bands, its sets of filters and its further splits."""

import logging
from dataclasses import replace

import numpy as np

from svmbands.analysis.comparison import Comparison
from svmbands.analysis.filter_sets import contenders
from svmbands.analysis.results import KeptBands, SharedChoice, SparseFit
from svmbands.analysis.scores import Units
from svmbands.analysis.shared import shared_curve
from svmbands.core.arrays import Floats, Ints, Losses
from svmbands.core.filters import Filters
from svmbands.preprocess.scaling import Scaling
from svmbands.selection.bands.substitutes import N_SUBSTITUTES
from svmbands.selection.criteria.quantity import EPSILON, standardized
from svmbands.selection.families.regression import PlsRegressionFamily
from svmbands.selection.quantity_objective import check_trainable, fitted, held_out_residuals
from svmbands.selection.tuning import Fold, Tuning
from svmbands.sensor.heads.quantity.head import OUTSIDE
from svmbands.sensor.model import SensorModel
from svmbands.solver.linear.svr import least_C, svr_path
from svmbands.solver.regressor import Regressor
from svmbands.study.filter_plan import FilterPlan
from svmbands.tasks.quantity.calibration import calibrate
from svmbands.tasks.quantity.errors import Errors, rmse_difference, rmse_interval
from svmbands.tasks.quantity.results import (
    CalibratedSets,
    CalibratedSplit,
    Calibration,
    QuantityResult,
    SampleErrors,
)

_log = logging.getLogger(__name__)
_OUTLIER = 2  # half-widths of the intervals: 3.3 standard deviations
_L1_STEPS = 1.5 ** np.arange(1, 25)
_L1_ROWS = 2000


def calibrate_shared(
    comparison: Comparison, choice: SharedChoice, even: dict[int, float]
) -> tuple[QuantityResult, SensorModel]:
    data, cv, test = comparison.data, comparison.cv, comparison.test_set()
    filters, units = choice.filters.within(data.used), comparison.test_pixels()[2]
    spread, tuning = float(cv.training.y.std()), cv.simplest(filters)
    curve = shared_curve(comparison, filters, choice.points, even, _score_interval)
    _log.info("Shared bands: keeping %d; testing, and looking for substitutes", len(filters))
    folds = list(cv.folds(filters, tuning))
    sensor = calibrate(comparison, filters, tuning, folds)
    pls, by_pls = _tested(comparison, cv.all_bands, cv.baseline(PlsRegressionFamily()))
    best, by_best = _tested(comparison, cv.all_bands, cv.best_full)
    kept = comparison.kept_bands(
        filters, tuning, comparison.searcher(len(filters)), N_SUBSTITUTES, spread
    )
    edges, thirds = _thirds(comparison)
    result = QuantityResult(
        **vars(kept),
        sensor=sensor,
        pls=Errors.of(test.y, by_pls, units),
        pls_components=pls.components or 0,
        best_full=Errors.of(test.y, by_best, units),
        best_kind=best.kind,
        loss=rmse_difference((sensor.predicted - test.y) ** 2, (by_best - test.y) ** 2, units),
        curve=replace(
            curve,
            chosen=_rmse(curve.chosen, spread),
            intervals=[(spread * (1 - high), spread * (1 - low)) for low, high in curve.intervals],
            evenly_spaced=_rmse(curve.evenly_spaced, spread),
            all_bands=spread * (1 - cv.baseline(PlsRegressionFamily()).score),
            best_full=spread * (1 - curve.best_full),
            allowed_loss=spread * curve.allowed_loss,
        ),
        l1=_sparse_fit(comparison, len(filters)),
        samples=_sample_errors(comparison, filters, sensor, folds),
        spread=spread,
        edges=edges,
        thirds=thirds,
    )
    return result, sensor.model


def calibrate_filters(
    comparison: Comparison, shared: KeptBands, plan: FilterPlan
) -> CalibratedSets:
    if plan.designs:
        check_trainable(comparison.cv.training, plan.count, "filters.design")
    found, sets = contenders(comparison, shared, plan), []
    for name, is_given, filters in found.named:
        _log.info("Filters: testing %s", name)
        designs = found.designs if name == "designed" and not is_given else None
        tuning = comparison.cv.simplest(filters)
        folds = list((designs or comparison.cv).folds(filters, tuning, designed=bool(designs)))
        own = calibrate(comparison, filters, tuning, folds)
        sets.append(replace(own, name=name, is_given=is_given))
    truth, units = comparison.test_set().y, comparison.test_pixels()[2]
    ours, *others = ((each.predicted - truth) ** 2 for each in sets)
    differences = [None, *(rmse_difference(each, ours, units) for each in others)]
    curve, spread = found.curve(comparison), float(comparison.cv.training.y.std())
    curve = replace(curve, designed=_rmse(curve.designed, spread), even=_rmse(curve.even, spread))
    return CalibratedSets(sets, differences, found.stored_place, curve, found.notices)


def calibrate_repeat(comparison: Comparison, filters: Filters) -> CalibratedSplit:
    cv, truth = comparison.cv, comparison.test_set().y
    best_full, sensor = (
        float(np.sqrt(((_tested(comparison, *each)[1] - truth) ** 2).mean()))
        for each in ((cv.all_bands, cv.best_full), (filters, cv.simplest(filters)))
    )
    return CalibratedSplit(filters.among(comparison.data.used).support, best_full, sensor)


def _tested(comparison: Comparison, filters: Filters, tuning: Tuning) -> tuple[Regressor, Floats]:
    preprocessing, model = fitted(tuning, comparison.cv.training, filters)
    return model, model.predict(preprocessing.apply(comparison.test_set().X))


def _rmse(scores: list[float], spread: float) -> list[float]:
    return [spread * (1 - score) for score in scores]


def _score_interval(strata: Ints, losses: Losses, units: Units, rounds: int) -> tuple[float, float]:
    """Its errors count for half as many, since folds share their luck."""
    low, high = rmse_interval(losses.astype(float), units, 0.5)
    return 1 - high, 1 - low


def _sparse_fit(comparison: Comparison, count: int) -> SparseFit:
    """At `svm.C`, or else the first along the path with twice as many bands as are kept."""
    data, svm = comparison.data, comparison.plan.svm
    pixels = data.task.as_searched(data, comparison.cv.training.subsample(_L1_ROWS))
    X, y, weights = (
        Scaling.fit(pixels.X, "band").apply(pixels.X),
        standardized(pixels.y),
        1 + 0 * pixels.y,
    )
    Cs = [svm.C] if svm.C else (_L1_STEPS * least_C(X, y, weights)).tolist()
    for C, fit in zip(Cs, svr_path(X, y, weights, Cs, EPSILON, solver=svm.solver), strict=True):
        found = SparseFit(C, fit.b, data.widen(fit.w))
        if np.count_nonzero(fit.w) >= min(2 * count, X.shape[1]):
            break
    return found


def _thirds(comparison: Comparison) -> tuple[Floats, Floats]:
    data = comparison.data
    values, spectra = comparison.truth[~data.is_test], data.unscaled()[~data.is_test]
    parts = np.array_split(np.argsort(values, kind="stable"), 3)
    means = np.array([spectra[rows].mean(axis=0) for rows in parts])
    means[:, np.setdiff1d(np.arange(data.bands.count), data.used)] = np.nan
    return np.array([values[rows[[0, -1]]] for rows in parts]), means


def _sample_errors(
    comparison: Comparison, filters: Filters, sensor: Calibration, folds: list[Fold]
) -> SampleErrors:
    data, sizes = comparison.data, map(len, comparison.cv.held_out)
    residuals = np.concatenate(
        [
            held_out_residuals(f).reshape(-1, n).mean(axis=0)
            for f, n in zip(folds, sizes, strict=True)
        ]
    )
    held, first = np.unique(comparison.held_out_rows(), return_index=True)
    predicted = np.full(len(data.is_test), np.nan)
    predicted[held] = comparison.truth[held] + residuals[first]
    predicted[data.is_test] = sensor.predicted
    rows = np.flatnonzero(np.isfinite(predicted))
    pixels, truth = data.pixels.take(rows), comparison.truth[rows].astype(float)
    return SampleErrors(
        file=pixels.file,
        row=pixels.row,
        column=pixels.column,
        is_test=data.is_test[rows],
        reference=truth,
        predicted=predicted[rows],
        is_outside=sensor.model.head.decide(filters.apply(pixels.spectra)) == OUTSIDE,
        is_outlier=np.abs(predicted[rows] - truth) > _OUTLIER * sensor.half_width,
    )
