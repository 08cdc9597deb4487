"""The `repeats` part of summary.json."""

from typing import Any

import numpy as np

from svmbands.analysis.results import Repeat, SharedResult
from svmbands.core.bands import Bands


def every_split(shared: SharedResult, others: list[Repeat]) -> list[Repeat]:
    """The study's own split first; nothing if it is the only one."""
    own = Repeat(shared.kept, shared.evaluations[shared.best_full], shared.evaluations["sensor"])
    return [own, *others] if others else []


def repeats_summary(bands: Bands, splits: list[Repeat]) -> dict[str, Any]:
    models = {
        "best_full": [each.best_full for each in splits],
        "sensor": [each.sensor for each in splits],
    }
    accuracy = {name: [each.scores.accuracy for each in own] for name, own in models.items()}
    kept = np.array([np.isin(np.arange(bands.count), each.kept) for each in splits])
    summary = {
        "count": len(splits),
        "accuracy": accuracy,
        "balanced_accuracy": {
            name: [each.scores.balanced for each in own] for name, own in models.items()
        },
        "mean": {name: float(np.mean(values)) for name, values in accuracy.items()},
        "spread": {name: float(np.std(values, ddof=1)) for name, values in accuracy.items()},
        "kept": [each.kept + 1 for each in splits],
        "by_band": kept.mean(axis=0),
        "by_region": bands.near(kept).mean(axis=0),
    }
    if splits[0].sensor.by_specimen:
        summary["specimen_accuracy"] = {
            name: [each.by_specimen and each.by_specimen.accuracy for each in own]
            for name, own in models.items()
        }
    return summary
