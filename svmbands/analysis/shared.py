"""The bands that all classes share, and the model that is stored."""

import logging
from dataclasses import replace
from functools import partial

import numpy as np

from svmbands.analysis.comparison import Comparison
from svmbands.analysis.dataset import Dataset
from svmbands.analysis.results import Curve, SharedChoice, SharedResult
from svmbands.analysis.scores import score
from svmbands.config.settings import SvmSettings
from svmbands.core.arrays import Ints
from svmbands.core.filters import Filters
from svmbands.core.progress import counted
from svmbands.core.seeds import named_seed
from svmbands.gas.detection.clear import training_part
from svmbands.gas.selection.detection_score import DetectionScore
from svmbands.preprocess.chain import Preprocessing
from svmbands.selection.bands.choice import choose_bands
from svmbands.selection.bands.search import BandSearch
from svmbands.selection.count import fewest_that_detect, ladder, still_detects
from svmbands.selection.crossval import CrossValidation
from svmbands.selection.families.svm import BASELINES, linear_and_rbf
from svmbands.sensor.backdrop import Backdrop
from svmbands.sensor.model import SensorModel
from svmbands.sensor.sensing import Sensing
from svmbands.sensor.training_range import TrainingRange
from svmbands.solver.classifier import Classifier

_log = logging.getLogger(__name__)


def shared_comparison(
    data: Dataset, *, tolerance: float, svm: SvmSettings, seed: int, threads: int = 1
) -> Comparison:
    return Comparison(
        data,
        range(len(data.classes)),
        linear_and_rbf(len(data.classes), svm.C, svm.solver),
        shared=True,
        tolerance=tolerance,
        solver=svm.solver,
        seed=named_seed(seed, "shared"),
        threads=threads,
    )


def choose_shared(comparison: Comparison, count: int | None) -> Filters:
    """`count` bands, or else the fewest that hold the accuracy."""
    _log.info("Shared bands: searching")
    comparison.check_count("bands.shared", count)
    cv, score = comparison.cv, comparison.cv.search.criterion
    if not isinstance(score, DetectionScore):
        return choose_bands(cv, count)
    least = count or fewest_that_detect(cv.search, score)
    return choose_bands(cv, count, partial(still_detects, score), least)


def shared_choice(comparison: Comparison, count: int | None) -> SharedChoice:
    filters, cv = choose_shared(comparison, count), comparison.cv
    predicted = {each: cv.nested(each).predicted for each in cv.nested_counts}
    return SharedChoice(filters.among(comparison.data.used), predicted)


def evenly_spaced_scores(comparison: Comparison) -> dict[int, float]:
    """By count: what the curve of the chosen bands is set against."""
    cv = comparison.cv
    counts = counted(ladder(cv.search.counts), "Evenly spaced bands: count")
    return {count: _evenly_spaced(cv, count) for count in counts}


def _evenly_spaced(cv: CrossValidation[BandSearch], count: int) -> float:
    bands = (np.arange(count) + 0.5) * len(cv.all_bands) / count
    return cv.tune(Filters.of_bands(bands)).balanced


def assess_shared(
    comparison: Comparison, choice: SharedChoice, even: dict[int, float]
) -> tuple[SharedResult, SensorModel]:
    filters = choice.filters.within(comparison.data.used)
    curve = _curve(comparison, len(filters), choice.predicted, even)
    _log.info("Shared bands: keeping %d; testing, and looking for substitutes", len(filters))
    result, models = comparison.assess(filters, BASELINES)
    shared = SharedResult(
        **vars(result), curve=curve, limit_ratios=limit_ratios(comparison, filters)
    )
    return shared, sensor_model(comparison.data, filters, *models["sensor"])


def sensor_model(
    data: Dataset, filters: Filters, preprocessing: Preprocessing, classifier: Classifier
) -> SensorModel:
    sensing = backdrop = None
    if data.gas is None:
        own, around = map(filters.apply, (data.pixels.spectra[~data.is_test], data.backdrop))
        backdrop = Backdrop.fit(around, own, data.pixels.label[~data.is_test])
        spectra = np.vstack([own, around])
    else:
        gas = data.gas.through(filters)
        clear = training_part(gas.clear)
        sensing = replace(Sensing.fit(clear, gas.physics, gas.targets), shapes=gas.shapes)
        spectra = sensing.light.radiance(np.vstack([sample.signal for sample in clear]))
    return SensorModel(
        classes=data.classes,
        bands=data.bands,
        filters=filters.among(data.used),
        preprocessing=Preprocessing(preprocessing.steps[1:]),  # the first step is the filters
        classifier=classifier,
        target=data.target,
        simulated=data.simulated,
        calibration=sensing,
        level=TrainingRange.of(spectra),
        reading=data.reading,
        backdrop=backdrop,
    )


def limit_ratios(comparison: Comparison, filters: Filters) -> list[float]:
    """Without each filter, the factor by which the limit of the gas that needs it most rises."""
    gas, score = comparison.data.gas, comparison.cv.search.criterion
    if gas is None or not isinstance(score, DetectionScore) or len(filters) == 1:
        return []
    filters = gas.on_changes(filters)
    fewer = [score.shares_of(filters.without_filter(place)) for place in range(len(filters))]
    return list(((score.shares_of(filters) + 1e-6) / (np.array(fewer) + 1e-6)).max(axis=1).tolist())


def _curve(
    comparison: Comparison, kept: int, known: dict[int, Ints], even: dict[int, float]
) -> Curve:
    cv, data = comparison.cv, comparison.data
    held = np.concatenate(cv.held_out)
    counts = sorted({*ladder(cv.search.counts), kept})
    by_identity = np.argsort(data.pixels.identity)
    places = np.searchsorted(data.pixels.identity, cv.pixels.identity[held], sorter=by_identity)
    chosen, unit = [], data.unit[by_identity[places]]
    for count in counts:
        predicted = known[count] if count in known else cv.nested(count).predicted
        chosen.append(score(cv.pixels.y[held], predicted, unit, rounds=cv.rounds))
        percent = 100 * chosen[-1].balanced
        _log.info("Shared bands: %d give %.1f %% in cross-validation", count, percent)
    intervals = [scores.balanced_interval for scores in chosen]
    sets = [cv.search.best(count).among(data.used) for count in counts] if data.gas else []
    balanced = [scores.balanced for scores in chosen]
    spaced = [even[count] if count in even else _evenly_spaced(cv, count) for count in counts]
    return Curve(counts, balanced, intervals, spaced, cv.full.balanced, cv.best_full.balanced, sets)
