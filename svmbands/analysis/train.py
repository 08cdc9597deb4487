"""The two studies: the bands of one pair, and the bands that all classes share."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from svmbands.analysis.dataset import Dataset
from svmbands.analysis.evaluate import score
from svmbands.analysis.experiment import Choice, Experiment, Fitted
from svmbands.analysis.options import TrainingOptions
from svmbands.analysis.results import Curve, PairResult, SharedResult, Trial
from svmbands.core.arrays import Ints
from svmbands.errors import InputError
from svmbands.selection.count import fewest_that_hold, ladder
from svmbands.selection.models import DenseFamily, Family

_log = logging.getLogger(__name__)
_TUNING_PIXELS = 1000  # for the L2 machines, whose cost is quadratic in the pixels


def train_pair(
    data: Dataset,
    classes: tuple[int, int],
    options: TrainingOptions,
    rng: np.random.Generator,
) -> PairResult:
    _check_count("bands.keep", options.count, data)
    # Machines score the later class as positive, so the pair's first class goes last.
    study = Experiment(data, classes[::-1], options, rng)
    everything, sparse = study.all_bands, [study.sparse]
    full = study.tune(everything, sparse, sensor=False)

    def held_accuracy(count: int) -> float:
        by_fold = study.choose_by_fold(count)
        views = (True, False) if study.mixes_bands else (False,)
        return min(study.tune(by_fold, sparse, sensor=sensor).balanced for sensor in views)

    count = options.count or fewest_that_hold(
        ladder(len(everything)), held_accuracy, full.balanced, options.tolerance
    )
    kept = study.choose(count)
    fits = {"full": study.test(everything, full), **_on_kept_bands(study, kept, sparse)}
    for kernel in ("linear", "rbf"):
        dense = study.tune(everything, [DenseFamily(kernel, _TUNING_PIXELS)], sensor=False)
        fits[f"l2_{kernel}"] = study.test(everything, dense)
    reduced = fits["reduced"].machine
    return PairResult(
        classes=classes,
        kept=data.used[kept],
        weights=data.widen(reduced.coefficients[:, 0], kept),
        bias=float(reduced.intercepts[0]),
        full_weights=data.widen(fits["full"].machine.coefficients[:, 0]),
        dense_weights=data.widen(fits["l2_linear"].machine.coefficients[:, 0]),
        trials={name: _first_class_first(fit.trial) for name, fit in fits.items()},
        stability=study.stability(count),
    )


def train_shared(
    data: Dataset, options: TrainingOptions, rng: np.random.Generator, threads: int = 1
) -> tuple[SharedResult, Fitted]:
    """The result, and the sensor model that `predict` applies."""
    _check_count("bands.shared", options.count, data)
    classes = range(int(data.label.max()) + 1)
    study = Experiment(data, classes, options, rng, shared=True, threads=threads)
    everything = study.all_bands
    families: list[Family] = [study.sparse, DenseFamily("rbf", 2 * _TUNING_PIXELS)]
    full = study.tune(everything, families, sensor=False)
    # With many pairs, the family that lost on all bands is too dear to try at every count.
    curve = _curve(study, families if len(classes) <= 5 else [full.family], full)
    count = options.count or fewest_that_hold(
        curve.counts, dict(zip(curve.counts, curve.chosen, strict=True)).__getitem__,
        full.balanced, options.tolerance,
    )
    _log.info("Shared bands: choosing %d, and resampling", count)
    kept = study.choose(count)
    fits = {"full": study.test(everything, full), **_on_kept_bands(study, kept, families)}
    trials = {name: fit.trial for name, fit in fits.items()}
    return SharedResult(data.used[kept], trials, curve, study.stability(count)), fits["sensor"]


def _on_kept_bands(study: Experiment, kept: Ints, families: Sequence[Family]) -> dict[str, Fitted]:
    return {
        name: study.test(kept, study.tune(kept, families, sensor=name == "sensor"))
        for name in ("reduced", "sensor")
    }


def _curve(study: Experiment, families: list[Family], full: Choice) -> Curve:
    n_bands, asked = len(study.all_bands), study.options.count
    counts = sorted({*ladder(n_bands), *([asked] if asked else [])})
    truth, unit = study.y[study.cv], study.data.unit[study.cv]
    chosen, even = [], []
    for count in counts:
        best = study.tune(study.choose_by_fold(count), families, sensor=True)
        chosen.append(score(truth, best.predicted, unit))
        spaced = np.linspace(0, n_bands - 1, count).round() if count > 1 else [n_bands // 2]
        even.append(study.tune(np.array(spaced, dtype=int), families, sensor=True).balanced)
        _log.info("Shared bands: %d give %.1f %% in cross-validation", count, 100 * best.balanced)
    intervals = [scores.balanced_interval for scores in chosen]
    return Curve(counts, [scores.balanced for scores in chosen], intervals, even, full.balanced)


def _first_class_first(trial: Trial) -> Trial:
    scores = trial.scores
    turned = replace(scores, recall=scores.recall[::-1], confusion=scores.confusion[::-1, ::-1])
    return replace(trial, scores=turned)


def _check_count(key: str, count: int | None, data: Dataset) -> None:
    if count and count > len(data.used):
        raise InputError(
            f"{key}: {count} is more than the {len(data.used)} bands that are left without the "
            "bad, dead and excluded ones. Ask for fewer."
        )
