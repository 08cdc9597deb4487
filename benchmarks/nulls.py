"""Whether meaningless classes score at chance, and honest studies lose nothing: `make bench-nulls`.

All studies are simulated.
"""

import argparse
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from benchmarks.commands import header, row
from svmbands.analysis.shared import assess_shared, shared_choice, shared_comparison
from svmbands.errors import InputError
from svmbands.storage.work import load
from tests import studies
from tests.workflow.helpers import run_rules

BATCH = {"between": 0.008, "within": 0.01}
NULLS = {
    "Table, no repeats": partial(studies.table, wholes=120, repeats=1),
    "Table, repeats by name": partial(
        studies.table, wholes=60, repeats=3, name="s{}_{}", within=0.015
    ),
    "Table, repeats in order": partial(
        studies.table, wholes=60, repeats=3, in_order=True, within=0.015
    ),
    "Table, shuffled repeats": partial(studies.table, wholes=60, repeats=3),
    "Table, batches by name": partial(studies.table, wholes=12, repeats=12, name="day {}", **BATCH),
    "Table, unnamed batches": partial(studies.table, wholes=12, repeats=12, within=0.01),
    "Table, a related test set": studies.given_test,
    "Specimens, repeats by name": partial(
        studies.specimens, wholes=20, repeats=3, name="apple{}_scan{}", within=0.015
    ),
    "Specimens, shuffled repeats": partial(studies.specimens, wholes=20, repeats=3),
    "Specimens, batches in folders": partial(
        studies.specimens, wholes=10, repeats=6, name="day{}/{}", **BATCH
    ),
    "Scene, 36 plots": studies.plots,
    "Scene, 16 plots": partial(studies.plots, across=4),
    "Scenes, the same plots thrice": partial(studies.plots, side=12, dates=3),
    "Scenes, one class each": studies.scenes,
    "Releases of one gas": studies.releases,
    "Library of one gas": studies.library,
}
# Each with the split that takes no care of repeats or plots. Neither has any to take care of.
HONEST = {
    "Table": (partial(studies.table, wholes=150, repeats=1, name="s{}", effect=0.08), "pixel"),
    "Table of tight classes": (
        partial(studies.table, wholes=60, repeats=1, between=0.002, effect=0.015),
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
            shared = load(run_rules(folder, "train_shared", **config) / "work" / "shared.h5")
            repeats = 0
        else:  # without the workflow, whose start would take most of the time
            data, summary, study = studies.dataset_of(folder, config)
            comparison = shared_comparison(
                data, replace(study.training, curve_counts=(), resamples=1)
            )
            shared = assess_shared(comparison, shared_choice(comparison, 3), {})[0]
            repeats = summary.repeats
        own = [shared.evaluations[model].scores for model in ("sensor", shared.best_full)]
        return own, shared, repeats


def null_draw(make, seed):
    try:
        own, shared, _ = scores(make, seed)
    except InputError:
        return None
    ends = [*(each.balanced_interval for each in own), shared.curve.intervals[0]]
    low, high = shared.loss.interval
    return [own[1].balanced, *(a <= 0.5 <= b for a, b in ends), low <= 0 <= high]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=30)
    parser.add_argument(
        "--first-seed", type=int, default=1000, help="lower ones served development"
    )
    parser.add_argument("--only", default="", help="a word in the titles to run")
    options = parser.parse_args()
    seeds, run = range(options.first_seed, options.first_seed + options.draws), Parallel(-1)
    header(
        "Null study",
        "Mean on all bands, %",
        "Holds chance: sensor, %",
        "All bands",
        "Curve",
        "Loss",
        "Refused",
    )
    for title, make in NULLS.items():
        if options.only in title:
            draws = run(delayed(null_draw)(make, seed) for seed in seeds)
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
            ours, theirs = (
                run(delayed(scores)(make, s, way) for s in seeds) for way in ("auto", by)
            )
            own, other = (
                100 * np.array([each[0][0].accuracy for each in side]) for side in (ours, theirs)
            )
            gap = f"{(own - other).mean():.1f} ± {(own - other).std() / np.sqrt(len(own)):.1f}"
            row(
                title,
                f"{own.mean():.1f}",
                gap,
                f"{own.std():.1f}",
                f"{np.mean([each[2] for each in ours]):.0f}",
            )


if __name__ == "__main__":
    main()
