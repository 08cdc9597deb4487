"""Whether meaningless targets score at chance, and honest studies lose nothing: `make bench-nulls`.

All studies are simulated.
"""

import argparse
import tempfile
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
from joblib import Parallel, delayed

from benchmarks.commands import header, row
from svmbands.errors import InputError
from svmbands.storage.work import load
from tests import related, studies
from tests.workflow.helpers import run_rules

BATCH = {"between": 0.008, "within": 0.01}
NULLS = {
    "Table, no repeats": partial(studies.table, specimens=120, repeats=1),
    "Table, repeats by name": partial(
        studies.table, specimens=60, repeats=3, name="s{}_{}", within=0.015
    ),
    "Table, repeats in order": partial(
        studies.table, specimens=60, repeats=3, in_order=True, within=0.015
    ),
    "Table, shuffled repeats": partial(studies.table, specimens=60, repeats=3),
    "Table, batches by name": partial(
        studies.table, specimens=12, repeats=12, name="day {}", **BATCH
    ),
    "Table, unnamed batches": partial(studies.table, specimens=12, repeats=12, within=0.01),
    "Table, 1,600 shuffled repeats": partial(studies.table, specimens=800, repeats=2, within=0.001),
    "Table, a related test set": studies.given_test,
    "Table, drift": partial(related.drift, classes=True),
    "Table, six lots": partial(related.lots, count=6, classes=True),
    "Table, long runs": partial(related.lots, count=20, size=120, classes=True, within=0.003),
    "Quantity, skewed": related.skewed,
    "Quantity, drift": related.drift,
    "Quantity, drift in one direction": partial(related.drift, directions=1, scatter=0.01),
    "Quantity, eight lots": related.lots,
    "Quantity, four lots": partial(related.lots, count=4, size=40),
    "Quantity, lots by name": partial(related.lots, named=True, shuffled=True),
    "Quantity, a smooth map": partial(related.smooth_map, side=48, width=7),
    "Specimens, repeats by name": partial(
        studies.specimens, specimens=20, repeats=3, name="apple{}_scan{}", within=0.015
    ),
    "Specimens, shuffled repeats": partial(studies.specimens, specimens=20, repeats=3),
    "Specimens, batches in folders": partial(
        studies.specimens, specimens=10, repeats=6, name="day{}/{}", **BATCH
    ),
    "Scene, 36 plots": studies.plots,
    "Scene, 16 plots": partial(studies.plots, across=4),
    "Scenes, the same plots thrice": partial(studies.plots, side=12, dates=3),
    "Scenes, one class each": studies.scenes,
    "Releases of one gas": studies.releases,
    "Library of one gas": studies.library,
}
# What `--without` puts in the place of each way to find related samples.
_SPLITTING = "svmbands.analysis.splitting"
WITHOUT = {
    "stretches": (f"{_SPLITTING}.samples.stretches", lambda _, label: np.arange(len(label))),
    "names": (f"{_SPLITTING}.related.Related.by_names", lambda *_: None),
    "clusters": (f"{_SPLITTING}.related.Related.by_clusters", lambda *_: None),
    "nearness": (f"{_SPLITTING}.related.Related.by_nearness", lambda *_: None),
}
# Each with the split that takes no care of repeats or plots. Neither has any to take care of.
HONEST = {
    "Table": (partial(studies.table, specimens=150, repeats=1, name="s{}", effect=0.08), "pixel"),
    "Table of tight classes": (
        partial(studies.table, specimens=60, repeats=1, between=0.002, effect=0.015),
        "pixel",
    ),
    "Scene of like plots": (partial(studies.plots, between=0, effect=0.025), "block"),
}


def scores(make, seed, by="auto"):
    """Those of three bands and of all, and how many samples were grouped."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        config = make(folder, np.random.default_rng(seed)) | {
            "pairs": "none",
            "bands": {"shared": 3},
        }
        config["split"] = config.get("split", {}) | {"by": by}
        if {"releases", "library"} & config.keys():
            (shared,) = load(run_rules(folder, "train_shared", **config) / "work" / "shared.h5")
            repeats = 0
        else:  # without the workflow, whose start would take most of the time
            data, summary, study = studies.dataset_of(folder, config)
            shared = studies.shared_result(data, study, 3)
            repeats = summary.repeats
        model_scores = [shared.evaluations[model].scores for model in ("sensor", "best_full")]
        return model_scores, repeats


def null_draw(make, seed, without):
    """The figure on all bands, and whether the kept bands and all bands each pass for a guess."""
    try:
        with patch(*WITHOUT[without]) if without else nullcontext():
            both, _ = scores(make, seed)
    except InputError:
        return None
    if "r2" in both[1].details:
        return [both[1].details["r2"], *(not each.beats_guessing for each in both)]
    intervals = (each.balanced.interval for each in both)
    return [both[1].balanced.value, *(low <= 0.5 <= high for low, high in intervals)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=30)
    parser.add_argument(
        "--first-seed", type=int, default=1000, help="lower ones served development"
    )
    parser.add_argument("--only", default="", help="a word in the titles to run")
    parser.add_argument("--without", choices=WITHOUT, help="a way to find related samples")
    options = parser.parse_args()
    seeds, run = range(options.first_seed, options.first_seed + options.draws), Parallel(-1)
    header(
        "Null study",
        "Mean accuracy or R² on all bands, %",
        "Holds chance: sensor, %",
        "All bands",
        "Refused",
    )
    for title, make in NULLS.items():
        if options.only in title:
            draws = run(delayed(null_draw)(make, seed, options.without) for seed in seeds)
            means = 100 * np.mean([each for each in draws if each], axis=0)
            row(title, *(f"{mean:.0f}" for mean in means), draws.count(None))
    header(
        "Honest study",
        "Accuracy, %",
        "Less that of the careless split",
        "Spread between draws",
        "Grouped",
    )
    for title, (make, by) in HONEST.items():
        if options.only in title:
            careful, careless = (
                run(delayed(scores)(make, seed, way) for seed in seeds) for way in ("auto", by)
            )
            accuracy, careless_accuracy = (
                100 * np.array([kept_bands.overall.value for (kept_bands, _), _ in draws])
                for draws in (careful, careless)
            )
            gaps = accuracy - careless_accuracy
            row(
                title,
                f"{accuracy.mean():.1f}",
                f"{gaps.mean():.1f} ± {gaps.std() / np.sqrt(len(gaps)):.1f}",
                f"{accuracy.std():.1f}",
                f"{np.mean([grouped for _, grouped in careful]):.0f}",
            )


if __name__ == "__main__":
    main()
