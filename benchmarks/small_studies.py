"""Small real tables in folds, beside the last release's hold-out: `make bench-small DATA=folder`.

Each CSV file there has the class or the quantity, then perhaps `group`, and then the bands. A
random fifth of the samples is set aside, and five bands are chosen on the rest, as listed.
"""

import argparse
import csv
import json
import tempfile
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from benchmarks.commands import RELEASE, checked_out, header, row, run
from svmbands import load_model
from svmbands.core.quantity import looks_measured
from svmbands.report.answer.wording import wording_of

SEEDS = (100, 101, 102)
ASIDE = 0.2


def trial(path, seed, package):
    """The width of the stated interval, and the split's name. For a quantity, also the squared
    errors of the samples that were set aside, and which of them the 90 % intervals hold.
    """
    head, *rows = csv.reader(path.read_text().splitlines())
    rows, has_groups = np.array(rows), head[1] == "group"
    is_quantity = looks_measured(rows[:, 0].tolist())
    group = np.unique(rows[:, 1], return_inverse=True)[1] if has_groups else np.arange(len(rows))
    count = group.max() + 1
    is_aside = (np.random.default_rng(seed).permutation(count) < ASIDE * count)[group]

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with (folder / "t.csv").open("w", newline="") as file:
            csv.writer(file).writerows([head, *rows[~is_aside]])
        table = {"file": "t.csv", "value" if is_quantity else "label": head[0]}
        table |= {"group": "group"} if has_groups else {}
        run(folder, package=package, table=table, pairs="none", bands={"shared": 5}, seed=seed)
        summary = json.loads((folder / "out/summary.json").read_text())
        model = load_model(folder / "out/model.h5")

    _, interval = wording_of(summary).recorded(summary["shared"])
    figures = {"width": np.ptp(interval), "by": summary["split"]["by"]}
    if is_quantity:
        spectra = rows[is_aside, 1 + has_groups :].astype(float)
        result = model.predict(spectra[:, np.array(summary["shared"]["kept"]) - 1])
        truth = rows[is_aside, 0].astype(float)
        figures["squares"] = np.mean((result.values - truth) ** 2)
        figures["held"] = np.mean((result.low <= truth) & (truth <= result.high))
    return figures


def mean(trials, key):
    return np.mean([each.get(key, np.nan) for each in trials])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    paths, ratios = sorted(parser.parse_args().folder.resolve().glob("*.csv")), []
    over = f"over that of {RELEASE}"
    header("Table", f"Interval {over}", f"Error {over}", "Within 90 % intervals", "In stretches")
    with tempfile.TemporaryDirectory() as scratch:
        release = checked_out(scratch)
        for path in paths:
            jobs = (delayed(trial)(path, s, package) for package in (None, release) for s in SEEDS)
            trials = Parallel(2, prefer="threads")(jobs)
            ours, theirs = trials[: len(SEEDS)], trials[len(SEEDS) :]
            width, squares = (mean(ours, k) / mean(theirs, k) for k in ("width", "squares"))
            ratios.append([width, np.sqrt(squares), mean(ours, "held")])
            in_stretches = sum(each["by"] == "stretch" for each in ours)
            row(
                path.stem,
                *(f"{each:.2f}" for each in ratios[-1]),
                f"{in_stretches} of {len(SEEDS)}",
            )
    row("Mean", *(f"{each:.2f}" for each in np.nanmean(ratios, axis=0)), "")


if __name__ == "__main__":
    main()
