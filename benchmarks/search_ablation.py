"""What each part of the band search gains: `make bench-search`.

Each part is switched off in turn, and the bands are chosen and judged again on the same splits.
Laboratory tables of classes, and a folder of tables of quantities, are included if they are given.
"""

import argparse
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from benchmarks import bands, quantities, regression_peers, tables
from benchmarks.commands import header, row
from svmbands import BandRegressor

SELECTION = "svmbands.selection"
CLASSES, QUANTITY = f"{SELECTION}.criteria.classes", f"{SELECTION}.criteria.quantity"


def unchanged(moves, start, *_, **__):
    return list(start)


def forward_only(criterion, moves):
    return criterion._swapped(moves, moves.forward([]))


# Each part, with what to put in its place to switch it off.
PARTS = {
    "Swaps": (f"{SELECTION}.moves.Moves.swapped", unchanged),
    "Elimination": (f"{CLASSES}.SvmCriterion._refined", forward_only),
    "Forward selection": (f"{CLASSES}.MAX_FORWARD", 0),
    "Many first bands": (f"{CLASSES}.MAX_FORWARD", 0),
    "Swaps for a quantity": (f"{QUANTITY}.RidgeScore.swapped", unchanged),
    "Starts from L1 regression": (f"{QUANTITY}.RidgeCriterion._heaviest", []),
    "The final model ranks the best sets": (f"{QUANTITY}._FINALISTS", 1),
}
SWAPS, ELIMINATION, FORWARD, FIRST_BANDS, *FOR_QUANTITIES = PARTS


def accuracies(task, seed):
    return bands.trial(task, "BandSelector", seed)[:-1]


def table_accuracies(files, seed):
    """LDA's balanced accuracy at each count, as a mean over the tables."""
    with patch.object(tables, "METHODS", {"ours": bands.band_selector}):
        scores = [tables.trial(*tables.own_table(*each)[1:], seed)[0][1] for each in files]
    return np.mean(scores, axis=0)


def log_errors(folder, seed):
    """Minus the logarithm of the test RMSE, times 100, so that a gain is in per cent."""
    errors = []
    for path in sorted(folder.glob("*.csv")):
        X, y, groups, _ = quantities.load(path)
        test = regression_peers.ranks(groups, seed) < round(0.3 * len(set(groups)))
        models = (BandRegressor(count, random_state=0) for count in quantities.COUNTS)
        fitted = (model.fit(X[~test], y[~test], groups[~test]) for model in models)
        errors.append([np.linalg.norm(model.predict(X[test]) - y[test]) for model in fitted])
    return -100 * np.log(errors).mean(axis=0)


def without(part, trial, seed):
    with patch(*PARTS[part]) if part else nullcontext(), threadpool_limits(1):
        return trial(seed)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", nargs="+", action="append", default=[], metavar="FILE LABEL")
    parser.add_argument("--quantities", type=Path, metavar="FOLDER")
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    for_classes = [SWAPS, ELIMINATION, FORWARD]
    cases = [
        (bands.TASKS[task][0], bands.TASKS[task][2], partial(accuracies, task), for_classes)
        for task in ("pines", "four", "pairs")
    ]
    if options.table:
        trial = partial(table_accuracies, options.table)
        cases.append(("Laboratory tables", tables.COUNTS, trial, [SWAPS, FIRST_BANDS]))
    if options.quantities:
        trial = partial(log_errors, options.quantities)
        cases.append(("Quantities", quantities.COUNTS, trial, FOR_QUANTITIES))

    seeds = range(100, 100 + options.seeds)
    for title, counts, trial, parts in cases:
        whole, *lacking = (
            np.array(Parallel(-1)(delayed(without)(part, trial, seed) for seed in seeds))
            for part in (None, *parts)
        )
        header(f"{title}: gain", *(f"K = {count}" for count in counts))
        for part, scores in zip(parts, lacking, strict=True):
            row(part, bands.cells(whole - scores))


if __name__ == "__main__":
    main()
