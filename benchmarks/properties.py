"""Shared bands against each property's own, and our PLS against another: `make bench-properties`.

DATA is the folder of `make bench-instruments`, with fishoil.npz too. TABLES is that of
`make bench-quantities`. Every sample is tested once, in five random folds of whole groups. The
other PLS is scikit-learn's, after whichever of five preprocessings by SciPy wins ten folds.
"""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from scipy.signal import savgol_filter
from sklearn.cross_decomposition import PLSRegression
from threadpoolctl import threadpool_limits

from benchmarks import quantities
from benchmarks import regression_peers as peers
from benchmarks.commands import header, row, run
from svmbands.analysis.assess import predict_test_set
from svmbands.analysis.shared_bands import choose_shared, shared_problems, train_shared
from tests.studies import dataset_of

SHARED, FEW, FOLDS = 8, 5, 5
SETS = {  # the spectra, their axis, and the properties
    "corn": ("X_mp5", "nm", ["moisture", "oil", "protein", "starch"]),
    "leaves": ("X", "nm", ["nitrogen", "lma", "water"]),
    "cane": ("X_micronir", "nm_micronir", ["TS", "CP", "ADF", "IVOMD"]),
    "barley": ("X", "nm", ["protein", "moisture"]),
    "fishoil": ("X", "cm", ["iodine"]),
}


def real_sets(data, tables):
    """Yield each set's name, spectra, values by property, and groups."""
    for name, (spectra, _, properties) in SETS.items():
        file = np.load(data / f"{name}.npz")
        groups = file["sample"] if name == "fishoil" else np.arange(len(file[spectra]))
        yield name, file[spectra], {each: file[each] for each in properties}, groups
    for path in sorted(tables.glob("*.csv")):
        X, y, groups, _ = quantities.load(path)
        yield path.stem, X, {"value": y}, groups


def save(folder, X, values, groups, is_test):
    heading = ",".join(["group", "test", *values, *(f"b{band + 1}" for band in range(X.shape[1]))])
    rows = np.column_stack([groups, is_test, *values.values(), X])
    np.savetxt(folder / "table.csv", rows, "%.8g", ",", header=heading, comments="")


def ours(folder, properties, count):
    """Return each property's outcome, as a run with a given test set finds it."""
    table = {"file": "table.csv", "value": properties, "group": "group"}
    data, _, study = dataset_of(
        folder, {"table": table, "split": {"test": {"column": "test", "value": 1}}}
    )
    problems = shared_problems(data, study.training)
    filters = choose_shared(problems[0], count)
    return [predict_test_set(train_shared(each, filters).with_stored()) for each in problems]


def independent_pls(X, y, groups, new):
    """Return the predictions for `new` spectra."""

    def snv(X):
        return (X - X.mean(axis=1, keepdims=True)) / X.std(axis=1, keepdims=True)

    def derivative(X, order=1):
        return savgol_filter(X, 11, 2, order, axis=1)

    def by_components(X, y, new):
        model = PLSRegression(min(20, len(y) - 2), scale=False).fit(X, y)
        return y.mean() + np.cumsum(model.transform(new) * model.y_loadings_, axis=1)

    def errors(X):
        tested = peers.folds(groups)
        squares = ((by_components(X[~t], y[~t], X[t]) - y[t, None]) ** 2 for t in tested)
        return sum(each.sum(axis=0) for each in squares)

    ways = [np.copy, snv, derivative, lambda X: derivative(X, 2), lambda X: derivative(snv(X))]
    way, count = divmod(int(np.argmin([errors(each(X)) for each in ways])), 20)
    return by_components(ways[way](X), y, ways[way](new))[:, count]


def trial(X, values, groups, seed, fold):
    """Return, by property, the squared errors of each method and whether each interval held."""
    threadpool_limits(1)
    order = np.random.RandomState(seed).permutation(len(X))
    X, groups = X[order], np.unique(groups, return_inverse=True)[1][order]
    values = {name: column[order] for name, column in values.items()}
    is_test, found = peers.ranks(groups, seed) % FOLDS == fold, {}
    with tempfile.TemporaryDirectory() as place:
        save(folder := Path(place), X, values, groups, is_test)
        for (name, y), shared in zip(values.items(), ours(folder, [*values], SHARED), strict=True):
            alone = ours(folder, name, SHARED)[0] if len(values) > 1 else shared
            (few,) = ours(folder, name, FEW)
            training, rows = ~is_test & np.isfinite(y), few.places[:, 1] - 2
            other = independent_pls(X[training], y[training], groups[training], X[rows])
            squares = {
                key: (outcome.predicted[model] - outcome.truth) ** 2
                for key, outcome, model in (
                    ("shared", shared, "sensor"),
                    ("own", alone, "sensor"),
                    ("few", few, "sensor"),
                    ("few, linear", few, "linear"),
                    ("pls", few, "pls"),
                )
            }
            found[name] = squares | {
                "other pls": (other - y[rows]) ** 2,
                "held": squares["shared"] <= shared.measured["half_width"] ** 2,
            }
    return found


def accuracy(sets, seeds):
    ratios = {
        f"{SHARED} shared over own": ("shared", "own"),
        "Our PLS over the other": ("pls", "other pls"),
        f"{FEW} bands over our PLS": ("few", "pls"),
        "The same, linear": ("few, linear", "pls"),
    }
    header("Ratios of RMSE", *ratios, "Within the intervals, %")
    logs, shared_sets = [], []
    with ProcessPoolExecutor(2) as pool:
        for name, X, values, groups in sets:
            splits = [(seed, fold) for seed in seeds for fold in range(FOLDS)]
            found = [
                job.result() for job in [pool.submit(trial, X, values, groups, *s) for s in splits]
            ]
            by_property = []
            for each in values:
                means = {
                    key: np.concatenate([split[each][key] for split in found]).mean()
                    for key in found[0][each]
                }
                by_property.append(
                    [*(np.log(means[a] / means[b]) / 2 for a, b in ratios.values()), means["held"]]
                )
                show(f"{name}, {each}", by_property[-1])
            logs += by_property
            shared_sets += [np.mean(by_property, axis=0)] * (len(values) > 1)
    show("Mean over the sets with several properties", np.mean(shared_sets, axis=0))
    show("Mean over all properties", np.mean(logs, axis=0))


def show(name, figures):
    row(name, *(f"{np.exp(each):.2f}" for each in figures[:-1]), f"{100 * figures[-1]:.0f}")


def times(sets):
    header("Time of all properties, over that of one on the mean", f"{SHARED} bands", "auto")
    for name, X, values, groups in (each for each in sets if len(each[2]) > 2):
        with tempfile.TemporaryDirectory() as place:
            save(folder := Path(place), X, values, np.arange(len(groups)), 0 * groups)

            def seconds(value, count, folder=folder):
                table = {"file": "table.csv", "value": value}
                return run(folder, table=table, bands={"shared": count}).seconds

            ratios = (
                seconds([*values], count) / np.mean([seconds(each, count) for each in values])
                for count in (SHARED, "auto")
            )
            row(f"{name}, {len(values)} properties", *(f"{each:.2f}" for each in ratios))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("tables", type=Path)
    parser.add_argument(
        "--seeds", type=int, nargs="*", default=[100, 101], help="0 served development"
    )
    parser.add_argument("--no-times", action="store_true")
    options = parser.parse_args()
    sets = list(real_sets(options.data, options.tables))
    if options.seeds:
        accuracy(sets, options.seeds)
    if not options.no_times:
        times(sets)


if __name__ == "__main__":
    main()
