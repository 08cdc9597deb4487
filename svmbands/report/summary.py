"""The content of summary.json. Its keys are a promise: add, but never rename or remove."""

import json
import platform
from importlib.metadata import version
from typing import Any

from svmbands.analysis.dataset import DatasetSummary
from svmbands.analysis.results import (
    BandSet,
    Detection,
    FilterResult,
    PairResult,
    Repeat,
    SharedResult,
)
from svmbands.core.notice import Notice
from svmbands.core.version import __version__
from svmbands.files.refs import FileRef, checksums
from svmbands.report.detection import detection_notices, detection_summary
from svmbands.report.filters import filter_notices, filters_summary
from svmbands.report.repeats import repeats_summary
from svmbands.solver.solution import WARNING_GAP

FORMAT = 1
_CLEARLY_BETTER = 1.2  # times a guess's balanced accuracy; below it bands are of no use to anyone
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "h5py", "matplotlib", "snakemake")


def summarise(
    data: DatasetSummary,
    pairs: list[PairResult],
    shared: SharedResult,
    detections: list[Detection],
    filters: FilterResult | None,
    splits: list[Repeat],
    config: dict[str, Any],
    reference_files: list[FileRef],
) -> dict[str, Any]:
    bands, provenance, curve = data.bands, data.provenance, shared.curve
    fixed_C = config["svm"]["C"] != "auto"
    notices = provenance.notices + [n for pair in pairs for n in _pair_notices(data, pair, fixed_C)]
    notices += [] if pairs else _chance_notices("The shared model", shared)
    optional = {"repeats": repeats_summary(bands, splits)} if splits else {}
    if detections:
        detection = detections[filters.stored_place if filters else 0]
        optional["detection"] = detection_summary(data, detection)
        notices += detection_notices(detection, optional["detection"])
    if filters:
        optional["filters"] = filters_summary(data, filters, detections)
        notices += filter_notices(filters)
    summary = {
        "format": FORMAT,
        "simulated": data.simulated,
        "target": data.target,
        **optional,
        "bands": {
            "centres": bands.centres,
            "widths": bands.widths,
            "unit": bands.unit,
            "count": bands.count,
            "excluded": data.excluded,
            "bad": data.bad,
        },
        "classes": {
            name: {
                "pixels": provenance.found[name],
                "training": data.training[label],
                "test": data.test[label],
                "gap": data.gap[label],
                "split_by": data.split_by[label],
            }
            for label, name in enumerate(data.classes)
        },
        "pairs": [
            {
                "classes": [data.classes[label] for label in pair.classes],
                "weights": pair.weights,
                "bias": pair.bias,
                **_scored(pair),
            }
            for pair in pairs
        ],
        "shared": {
            "classes": data.classes,
            "model": shared.evaluations["sensor"].kind,
            **_scored(shared),
            "curve": {
                "counts": curve.counts,
                "chosen": curve.chosen,
                "intervals": curve.intervals,
                "evenly_spaced": curve.evenly_spaced,
                "all_bands": curve.all_bands,
                "best_full": curve.best_full,
            },
        },
        "warnings": [{"code": notice.code, "message": notice.message} for notice in notices],
        "split": {
            "by": " and ".join(sorted(set(data.split_by))),
            "optimistic": "pixel" in data.split_by,
            "intervals_resample": data.interval_unit,
        },
        "standardize": {
            "by": data.scaling.by,
            "centre": data.scaling.centre,
            "spread": data.scaling.spread,
        },
        "sources": [
            {
                "name": file.name,
                "pixels": file.pixels,
                "no_data_pixels": file.no_data_pixels,
            }
            | ({"intruder_pixels": file.intruder_pixels} if data.target == "plume" else {})
            for file in provenance.files
        ],
        "checksums": provenance.checksums | checksums(reference_files),
        "versions": {
            "svmbands": __version__,
            "python": platform.python_version(),
            **{name: version(name) for name in _LIBRARIES},
        },
        "config": config,
    }
    return dict(json.loads(summary_text(summary)))


def summary_text(summary: dict[str, Any]) -> str:
    return json.dumps(summary, indent=1, allow_nan=False, default=lambda a: a.tolist()) + "\n"


def _scored(result: BandSet) -> dict[str, Any]:
    scores = {name: evaluation.scores for name, evaluation in result.evaluations.items()}
    best = result.evaluations[result.best_full]
    named = {**result.evaluations, "best_full": best}
    wholes = {name: each.by_specimen for name, each in named.items() if each.by_specimen}
    by_specimen = {
        "specimen_accuracy": {name: each.accuracy for name, each in wholes.items()},
        "specimen_interval": {name: each.interval for name, each in wholes.items()},
        "test_specimens": sum(each.confusion.sum() for each in list(wholes.values())[:1]),
    }
    return {
        "kept": result.kept + 1,
        "best_full": {
            "model": result.best_full,
            "kind": best.kind,
            "accuracy": best.scores.accuracy,
            "interval": best.scores.interval,
            "balanced_accuracy": best.scores.balanced,
            "loss": result.loss.value,
            "loss_interval": result.loss.interval,
        },
        **(by_specimen if wholes else {}),
        "accuracy": {name: each.accuracy for name, each in scores.items()},
        "interval": {name: each.interval for name, each in scores.items()},
        "balanced_accuracy": {name: each.balanced for name, each in scores.items()},
        "balanced_interval": {name: each.balanced_interval for name, each in scores.items()},
        "recall": {name: each.recalls for name, each in scores.items()},
        "confusion": {name: each.confusion for name, each in scores.items()},
        "largest_class_share": scores["full"].largest_class_share,
        "models": {
            name: {
                "kind": each.kind,
                "scaling": each.scaling,
                "C": each.C,
                "gamma": each.gamma,
                "solvers": each.solvers,
                "duality_gap": each.duality_gap,
                "training_pixels": each.training_pixels,
                "preprocess": each.steps,
                "shrinkage": each.shrinkage,
                "components": each.components,
            }
            for name, each in result.evaluations.items()
        },
        "substitutes": [
            {
                "band": each.band + 1,
                "cost_without": each.cost_without,
                "options": [{"band": band + 1, "cost": cost} for band, cost in each.costs.items()],
            }
            for each in result.substitutes
        ],
        "stability": {
            "by_band": result.stability.by_band,
            "by_region": result.stability.by_region,
            "resamples": result.stability.resamples,
            "reach": result.stability.reach,
        },
    }


def _chance_notices(names: str, result: BandSet) -> list[Notice]:
    for model, bands in ((result.best_full, "all bands"), ("sensor", "the kept bands alone")):
        scores = result.evaluations[model].scores
        (low, high), tested = (
            scores.balanced_interval,
            len(scores.recalls) - scores.recalls.count(None),
        )
        is_poor = scores.balanced < _CLEARLY_BETTER / tested
        if tested > 1 and (low <= 1 / tested or is_poor):
            advice = "Its test pixels come from too few blocks or groups to be sure."
            message = (
                f"{names} is not clearly better than guessing with {bands}: balanced accuracy "
                f"{100 * scores.balanced:.0f} % (95 % interval {100 * low:.0f} to "
                f"{100 * high:.0f} %). {'Do not rely on its bands.' if is_poor else advice}"
            )
            return [Notice("chance-level", message)]
    return []


def _pair_notices(data: DatasetSummary, pair: PairResult, fixed_C: bool) -> list[Notice]:
    names = " against ".join(data.classes[label] for label in pair.classes)
    notices = _chance_notices(names, pair)
    if not pair.weights.any() and fixed_C:
        message = f"The model for {names} uses no band. Raise svm.C, or set it to auto."
        notices.append(Notice("empty-model", message))
    gap = max(evaluation.duality_gap or 0.0 for evaluation in pair.evaluations.values())
    if gap > WARNING_GAP:
        message = f"A model for {names} is not certified optimal (duality gap {gap:.0e})."
        notices.append(Notice("not-certified", message))
    return notices
