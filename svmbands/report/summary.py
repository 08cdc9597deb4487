"""The content of summary.json. Its keys are a promise: add, but never rename or remove."""

import platform
from importlib.metadata import version
from typing import Any

from svmbands.analysis.results import PairResult, SharedResult, Trial
from svmbands.core.intake import Census
from svmbands.core.notice import Notice
from svmbands.core.version import __version__
from svmbands.io.store import plain
from svmbands.report.style import Context

FORMAT = 1
_CLEARLY_BETTER = 0.6
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "h5py", "matplotlib", "snakemake")


def summarise(
    context: Context,
    census: Census,
    pairs: list[PairResult],
    shared: SharedResult,
    config: dict[str, Any],
    reference_checksums: dict[str, str],
) -> dict[str, Any]:
    bands, intake = context.bands, census.intake
    used, excluded = {int(band) + 1 for band in census.used}, set(census.excluded)
    fixed_C = config["svm"]["C"] != "auto"
    summary = {
        "format": FORMAT,
        "simulated": context.simulated,
        "bands": {
            "centres": bands.centres,
            "unit": bands.unit,
            "count": bands.count,
            "excluded": sorted(excluded),
            "bad": sorted(set(range(1, bands.count + 1)) - used - excluded),
        },
        "classes": {
            name: {
                "pixels": intake.found[label],
                "training": census.training[label],
                "test": census.test[label],
                "gap": census.gap[label],
                "split_by": census.split_by[label],
            }
            for label, name in enumerate(context.classes)
        },
        "pairs": [_pair(context, pair) for pair in pairs],
        "shared": {
            "classes": context.classes,
            "model": shared.trials["sensor"].kind,
            **_scored(shared),
            "curve": shared.curve,
        },
        "warnings": intake.notices
        + [n for pair in pairs for n in _pair_notices(context, pair, fixed_C)],
        "split": {
            "by": " and ".join(sorted(set(census.split_by))),
            "optimistic": census.interval_unit == "pixel",
            "intervals_resample": census.interval_unit,
        },
        "standardize": {
            "by": config["standardize"],
            "centre": census.centre,
            "spread": census.spread,
        },
        "sources": intake.sources,
        "checksums": intake.checksums | reference_checksums,
        "versions": {
            "svmbands": __version__,
            "python": platform.python_version(),
            **{name: version(name) for name in _LIBRARIES},
        },
        "config": config,
    }
    return dict(plain(summary))


def _pair(context: Context, pair: PairResult) -> dict[str, Any]:
    return {
        "classes": [context.classes[label] for label in pair.classes],
        "weights": pair.weights,
        "bias": pair.bias,
        **_scored(pair),
    }


def _scored(result: PairResult | SharedResult) -> dict[str, Any]:
    scores = {name: trial.scores for name, trial in result.trials.items()}
    return {
        "kept": result.kept + 1,
        "accuracy": {name: each.accuracy for name, each in scores.items()},
        "interval": {name: each.interval for name, each in scores.items()},
        "balanced_accuracy": {name: each.balanced for name, each in scores.items()},
        "balanced_interval": {name: each.balanced_interval for name, each in scores.items()},
        "recall": {name: each.recall for name, each in scores.items()},
        "confusion": {name: each.confusion for name, each in scores.items()},
        "largest_class_share": scores["full"].largest_class_share,
        "models": {name: _model(trial) for name, trial in result.trials.items()},
        "stability": result.stability,
    }


def _model(trial: Trial) -> dict[str, Any]:
    keys = ("kind", "scaling", "C", "gamma", "solvers", "duality_gap", "training_pixels")
    return {key: getattr(trial, key) for key in keys}


def _pair_notices(context: Context, pair: PairResult, fixed_C: bool) -> list[Notice]:
    names = " against ".join(context.classes[label] for label in pair.classes)
    notices = []
    for model, bands in (("full", "all bands"), ("sensor", "the kept bands alone")):
        scores = pair.trials[model].scores
        low, high = scores.balanced_interval
        if low <= 0.5 or scores.balanced < _CLEARLY_BETTER:
            advice = "Do not rely on its bands."
            if scores.balanced >= _CLEARLY_BETTER:
                advice = "Its test pixels come from too few blocks or groups to be sure."
            message = (
                f"{names} is not clearly better than guessing with {bands}: balanced accuracy "
                f"{100 * scores.balanced:.0f} % (95 % interval {100 * low:.0f} to "
                f"{100 * high:.0f} %). {advice}"
            )
            notices.append(Notice("chance-level", message))
            break
    if not pair.weights.any() and fixed_C:
        message = f"The model for {names} uses no band. Raise svm.C, or set it to auto."
        notices.append(Notice("empty-model", message))
    gap = max(trial.duality_gap or 0.0 for trial in pair.trials.values())
    if gap > 1e-7:
        message = f"A model for {names} is not certified optimal (duality gap {gap:.0e})."
        notices.append(Notice("not-certified", message))
    return notices
