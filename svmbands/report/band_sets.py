"""What is told alike of the shared bands and of each pair's."""

from dataclasses import asdict
from typing import Any

from svmbands.analysis.results import BandSet, Built, KeptBands
from svmbands.core.arrays import Tree
from svmbands.core.notice import Notice

_CLEARLY_BETTER = 1.2  # times a guess's balanced accuracy; below it bands are of no use to anyone


def band_set_summary(result: BandSet) -> dict[str, Any]:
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
        **kept_summary(result),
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
                "ignores_brightness": each.ignores_brightness,
                "shrinkage": each.shrinkage,
                "components": each.components,
            }
            for name, each in result.evaluations.items()
        },
    }


def kept_summary(result: KeptBands) -> Tree:
    return {
        "kept": result.kept + 1,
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
            "resamples": len(result.stability.picks),
            "reach": result.stability.bands.reach,
        },
    }


def chance_notices(names: str, result: BandSet) -> list[Notice]:
    for model, bands in ((result.best_full, "all bands"), ("sensor", "the kept bands alone")):
        scores = result.evaluations[model].scores
        low, high = scores.balanced_interval
        tested = len(scores.recalls) - scores.recalls.count(None)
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


def built_summary(built: Built, config: Tree) -> Tree:
    """For the shared bands, or a set of filters."""
    keys: Tree = {"needs": asdict(built.needs)}
    if "unknown_rate" in config["sensor"]:
        keys["unknown"] = {"rate": config["sensor"]["unknown_rate"], "measured": built.unknown}
    if scores := built.scores:
        keys["built"] = {
            "accuracy": scores.accuracy,
            "interval": scores.interval,
            "balanced_accuracy": scores.balanced,
            "balanced_interval": scores.balanced_interval,
            "costliest": built.costliest,
        }
    return keys
