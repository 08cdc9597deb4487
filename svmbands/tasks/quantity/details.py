"""What the report tells of a quantity alone: its L1 weights, and every sample's error."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from svmbands.analysis.dataset import Dataset
from svmbands.analysis.results import SharedResult, SparseFit
from svmbands.config.settings import SvmSettings
from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.preprocess.scaling import Scaling
from svmbands.selection.bands.search import BandSearch
from svmbands.selection.criteria.quantity import EPSILON, standardized
from svmbands.selection.crossval import CrossValidation
from svmbands.selection.training_set import TrainingSet
from svmbands.selection.tuning import Fold
from svmbands.sensor.heads.quantity.head import OUTSIDE, QuantityHead
from svmbands.solver.linear.svr import least_C, svr_path

_OUTLIER = 2  # half-widths of the intervals: 3.3 standard deviations
_L1_STEPS = 1.5 ** np.arange(1, 25)
_L1_ROWS = 2000


@dataclass(frozen=True, eq=False)
class SampleErrors:
    """Each spectrum, as predicted by a model that was not trained on it."""

    file: Ints
    row: Ints
    column: Ints
    fold: Ints  # from 1, or 0 in a study without folds
    is_test: Bools
    reference: Floats
    predicted: Floats
    is_outside: Bools
    is_outlier: Bools


@dataclass(frozen=True, eq=False)
class QuantityDetails:
    """Values are in the quantity's unit."""

    l1: SparseFit  # on standardized bands, for a standardized quantity
    samples: SampleErrors
    spread: float  # of the training values
    edges: Floats  # of those values' thirds
    thirds: Floats  # the mean spectrum of each, over all bands


def quantity_details(
    data: Dataset[Any],
    cv: CrossValidation[BandSearch],
    svm: SvmSettings,
    folds: Sequence[Fold],
    result: SharedResult,
) -> QuantityDetails:
    """Return the details of the shared bands' calibration."""
    edges, thirds = _thirds(data)
    return QuantityDetails(
        l1=_sparse_fit(data, cv.training, svm, len(result.kept)),
        samples=_sample_errors(data, cv, folds, result),
        spread=float(cv.training.y.std()),
        edges=edges,
        thirds=thirds,
    )


def _sparse_fit(
    data: Dataset[Any], training: TrainingSet, svm: SvmSettings, count: int
) -> SparseFit:
    """Return the L1 support vector regression on all bands.

    It is the fit at `svm.C`, or else the first along rising C that uses twice `count` bands.
    """
    pixels = data.target.transform_for_search(data, training.subsample(_L1_ROWS))
    X = Scaling.fit(pixels.X, "band").apply(pixels.X)
    y, weights = standardized(pixels.y), np.ones(len(pixels.y))
    Cs = [svm.C] if svm.C else (_L1_STEPS * least_C(X, y, weights)).tolist()
    for C, fit in zip(Cs, svr_path(X, y, weights, Cs, EPSILON, solver=svm.solver), strict=True):
        found = SparseFit(C, fit.b, data.widen(fit.w))
        if np.count_nonzero(fit.w) >= min(2 * count, X.shape[1]):
            break
    return found


def _thirds(data: Dataset[Any]) -> tuple[Floats, Floats]:
    """Return the range of each third of the training values, and each third's mean spectrum."""
    assert data.pixels.value is not None
    values, spectra = data.pixels.value[~data.is_test], data.unscaled()[~data.is_test]
    parts = np.array_split(np.argsort(values, kind="stable"), 3)
    means = np.array([spectra[rows].mean(axis=0) for rows in parts])
    means[:, np.setdiff1d(np.arange(data.bands.count), data.used)] = np.nan
    return np.array([values[rows[[0, -1]]] for rows in parts]), means


def _sample_errors(
    data: Dataset[Any], cv: CrossValidation[BandSearch], folds: Sequence[Fold], result: SharedResult
) -> SampleErrors:
    """Return the tested spectra, and with a hold-out the training spectra too, in file order."""
    tested, measured = result.outcome, result.outcome.measured
    parts = [
        (
            tested.places,
            tested.places[:, -1] == 0,
            tested.truth,
            tested.predicted["sensor"],
            measured["outside"] > 0,
            measured["half_width"],
        )
    ]
    if not data.n_folds:
        parts.append(_training_errors(data, cv, folds, result))
    columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
    order = np.lexsort(columns[0].T[2::-1])
    places, is_test, reference, predicted, is_outside, half_width = (c[order] for c in columns)
    file, row, column, fold = places.T
    is_outlier = np.abs(predicted - reference) > _OUTLIER * half_width
    return SampleErrors(
        file, row, column, fold, is_test, reference, predicted, is_outside, is_outlier
    )


def _training_errors(
    data: Dataset[Any], cv: CrossValidation[BandSearch], folds: Sequence[Fold], result: SharedResult
) -> tuple[Ints, Bools, Floats, Floats, Bools, Floats]:
    """Return the training spectra, each as predicted by the first inner fold that lacked it."""
    head, filters = result.stored.model.head, result.filters.within(data.used)
    assert isinstance(head, QuantityHead) and data.pixels.value is not None
    by_fold = [
        fold.predicted().reshape(-1, len(held)).mean(axis=0)
        for fold, held in zip(folds, cv.held_out, strict=True)
    ]
    rows, first = np.unique(data.held_out_rows(cv), return_index=True)
    predicted, pixels = np.concatenate(by_fold)[first], data.pixels.take(rows)
    return (
        np.column_stack([pixels.file, pixels.row, pixels.column, np.zeros_like(rows)]),
        np.zeros(len(rows), dtype=bool),
        data.pixels.value[rows],
        predicted,
        head.decide(filters.apply(pixels.spectra)) == OUTSIDE,
        head.intervals.half_width(predicted),
    )
