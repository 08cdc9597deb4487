"""The bands that all classes share, and the model that is stored."""

import logging
from dataclasses import replace
from functools import partial

import numpy as np

from svmbands.analysis.comparison import Comparison
from svmbands.analysis.dataset import Dataset
from svmbands.analysis.results import Curve, SharedResult
from svmbands.analysis.scores import score
from svmbands.config.settings import SvmSettings
from svmbands.core.filters import Filters
from svmbands.core.seeds import file_of, named_seed
from svmbands.gas.clear import training_part
from svmbands.preprocess.chain import Preprocessing
from svmbands.selection.choice import choose_bands
from svmbands.selection.count import fewest_that_detect, ladder, still_detects
from svmbands.selection.families import linear_and_rbf
from svmbands.sensor.level import Level
from svmbands.sensor.model import SensorModel
from svmbands.sensor.sensing import Sensing

_log = logging.getLogger(__name__)


def choose_shared(
    data: Dataset,
    *,
    shared: int | None,
    tolerance: float,
    svm: SvmSettings,
    seed: int,
    threads: int = 1,
) -> tuple[Comparison, Filters]:
    """`shared` is the number of bands, or None for the fewest that hold the accuracy."""
    _log.info("Shared bands: searching")
    comparison = Comparison(
        data,
        range(len(data.classes)),
        linear_and_rbf(len(data.classes), svm.C, svm.solver),
        shared=True,
        tolerance=tolerance,
        solver=svm.solver,
        seed=named_seed(seed, "shared"),
        threads=threads,
    )
    comparison.check_count("bands.shared", shared)
    cv = comparison.cv
    if data.gas is None:
        return comparison, choose_bands(cv, shared)
    score = data.gas.detection_score(file_of(cv.training.identity), cv.training.group)
    least = shared or fewest_that_detect(cv.search, score)
    return comparison, choose_bands(cv, shared, partial(still_detects, score), least)


def assess_shared(comparison: Comparison, filters: Filters) -> tuple[SharedResult, SensorModel]:
    data, curve = comparison.data, _curve(comparison, len(filters))
    _log.info("Shared bands: keeping %d; testing, and looking for substitutes", len(filters))
    result, models = comparison.assess(filters)
    preprocessing, classifier = models["sensor"]
    model = SensorModel(
        classes=data.classes,
        bands=data.bands,
        filters=result.filters,
        preprocessing=Preprocessing(preprocessing.steps[1:]),  # the first step is the filters
        classifier=classifier,
        target=data.target,
        simulated=data.simulated,
        calibration=_calibration(data, filters),
        level=_level(data, filters),
    )
    return SharedResult(**vars(result), curve=curve), model


def _calibration(data: Dataset, filters: Filters) -> Sensing | None:
    if data.gas is None:
        return None
    gas = data.gas.in_bands(filters.support)
    sensing = Sensing.fit(training_part(gas.clear), gas.physics, gas.targets)
    return replace(sensing, shapes=gas.shapes)


def _level(data: Dataset, filters: Filters) -> Level:
    if data.gas is None:
        return Level.of(filters.apply(data.pixels.spectra[~data.is_test]))
    gas = data.gas.in_bands(filters.support)
    signal = np.vstack([sample.signal for sample in training_part(gas.clear)])
    logarithmic = gas.physics.light.logarithmic
    signal[:, logarithmic] = np.exp(signal[:, logarithmic])
    return Level.of(signal)


def _curve(comparison: Comparison, kept: int) -> Curve:
    cv, data = comparison.cv, comparison.data
    n_bands, held = len(cv.all_bands), np.concatenate(cv.held_out)
    counts = sorted({*ladder(n_bands), kept})
    by_identity = np.argsort(data.pixels.identity)
    places = np.searchsorted(data.pixels.identity, cv.pixels.identity[held], sorter=by_identity)
    chosen, even = [], []
    for count in counts:
        best = cv.nested(count)
        chosen.append(score(cv.pixels.y[held], best.predicted, data.unit[by_identity[places]]))
        even.append(cv.tune(Filters.of_bands((np.arange(count) + 0.5) * n_bands / count)).balanced)
        _log.info("Shared bands: %d give %.1f %% in cross-validation", count, 100 * best.balanced)
    intervals = [scores.balanced_interval for scores in chosen]
    sets = [cv.search.best(count).among(data.used) for count in counts] if data.gas else []
    balanced = [scores.balanced for scores in chosen]
    return Curve(counts, balanced, intervals, even, cv.full.balanced, sets)
