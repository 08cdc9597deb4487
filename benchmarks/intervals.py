"""Whether the intervals of a study in folds hold the truth: `make bench-intervals`.

All studies are simulated. The truth is what the stored model, and the best model on all bands, get
on 4,000 new samples.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from benchmarks.commands import header, row
from svmbands.analysis.assess import assess, outcome_of_test
from svmbands.analysis.other_splits import fold_outcomes
from svmbands.analysis.shared_bands import choose_shared, shared_problems, train_shared
from tests.studies import NM, bump, dataset_of, smooth, write_rows

COUNT = 3  # bands
SCANS = {  # of each sample
    "40 samples": lambda rng: np.ones(40, dtype=int),
    "30 samples of 3 scans": lambda rng: np.full(30, 3),
    "30 samples of 1 to about 25 scans": lambda rng: rng.lognormal(1, 1, 30).astype(int) + 1,
    "25 samples of 2 scans, and one of 50": lambda rng: rng.permutation([50] + [2] * 25),
}


def samples(rng, scans, target):
    """The spectra, with the class or reference value and the sample of each."""
    sample, count = np.repeat(np.arange(len(scans)), scans), len(scans)
    if target == "classes":
        truth = rng.permutation(np.arange(count) % 2)
        signal, flaws = 0.03 * truth, 0.006
    elif target == "quantity":
        amounts = rng.uniform(2, 12, count)
        truth, signal, flaws = amounts + rng.normal(0, 0.3, count), 0.006 * amounts, 0.002
    else:  # skewed, with errors that grow with the amount
        amounts = np.exp(rng.normal(0, 1, count))
        truth, signal, flaws = amounts * np.exp(rng.normal(0, 0.15, count)), 0.2 * amounts, 0.002
    spectra = smooth(rng, count, 0.02) + rng.normal(0, flaws, (count, len(NM)))
    spectra = 0.5 + (spectra - np.outer(signal, bump(700, 18)))[sample]
    return spectra + rng.normal(0, 0.001, spectra.shape), truth[sample].round(4), sample


def trained_on(rng, scans, target):
    """The dataset, the plan of its training, and the models of all its samples."""
    spectra, truth, sample = samples(rng, scans, target)
    with tempfile.TemporaryDirectory() as name:
        write_rows(Path(name, "t.csv"), spectra, truth=truth, sample=[f"s{n}" for n in sample])
        key = "label" if target == "classes" else "value"
        table = {"file": "t.csv", key: "truth", "group": "sample"}
        data, _, study = dataset_of(Path(name), {"table": table})
    (problem,) = shared_problems(data, study.training)
    return (
        data,
        study.training,
        train_shared(problem, choose_shared(problem, COUNT)).with_stored(),
    )


def holds_truth(scans, target, seed):
    """Whether the intervals of the sensor's figure, and of its loss against all bands, do."""
    rng = np.random.default_rng(seed)
    data, plan, trained = trained_on(rng, SCANS[scans](rng), target)
    folds = [fold_outcomes(data, number + 1, plan, COUNT)[0] for number in range(data.n_folds)]
    stated, metric = assess(trained, outcome_of_test(trained, folds)), trained.problem.cv.metric

    spectra, truth, _ = samples(rng, np.ones(4000, dtype=int), target)
    sensor, best_full = (
        metric.score(np.zeros(4000, int), metric.losses(truth, trained.fits[name].predict(spectra)))
        for name in ("sensor", "best_full")
    )
    pairs = [
        (metric.to_reported_value(sensor), stated.evaluations["sensor"].scores.overall.interval),
        (metric.scale * (best_full - sensor), stated.loss.interval),
    ]
    return [low <= value <= high for value, (low, high) in pairs]


def held_by_third(count, target, seed):
    """The share of new values within the 90 % intervals, in each third of the predictions."""
    rng = np.random.default_rng(seed)
    stored = trained_on(rng, np.ones(count, dtype=int), target)[2].stored
    spectra, truth, _ = samples(rng, np.ones(3000, dtype=int), target)
    layers = stored.head.verdicts(stored.filters.apply(spectra)).layers
    values, low, high = (layers[key][:, 0] for key in ("values", "low", "high"))
    is_held = (low <= truth) & (truth <= high)
    by_count = is_held[np.argsort(values).reshape(3, -1)].mean(axis=1)
    third = np.digitize(values, np.linspace(*np.quantile(values, [0.005, 0.995]), 4)[1:3])
    return [*by_count, *(is_held[third == each].mean() for each in range(3))]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=150)
    parser.add_argument(
        "--first-seed", type=int, default=1000, help="lower ones served development"
    )
    options = parser.parse_args()
    seeds, run = range(options.first_seed, options.first_seed + options.draws), Parallel(-1)

    header("Intervals that hold the truth, %", "Accuracy", "Its loss", "RMSE", "Its rise")
    for scans in SCANS:
        shares = [
            np.mean(run(delayed(holds_truth)(scans, target, seed) for seed in seeds), axis=0)
            for target in ("classes", "quantity")
        ]
        row(scans, *(f"{100 * share:.0f}" for share in np.ravel(shares)))

    header("Within the 90 % intervals, %", "Thirds of the predictions", "Thirds of their range")
    for target, count in (("quantity", 60), ("skewed", 60), ("skewed", 300)):
        shares = np.mean(run(delayed(held_by_third)(count, target, s) for s in seeds[:40]), axis=0)
        cells = (
            " / ".join(f"{100 * share:.0f}" for share in each) for each in shares.reshape(2, 3)
        )
        row(f"{count} samples, {target}", *cells)


if __name__ == "__main__":
    main()
