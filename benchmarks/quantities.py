"""How well K bands measure a quantity, beside the peers: `make bench-quantities DATA=folder`.

Each CSV file there has the quantity, then perhaps `split` (train or test) or `group`, and then the
bands. A figure is a method's test RMSE over that of PLS on all bands, pooled over a table's splits.
The peers are our own implementations.
"""

import argparse
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from benchmarks import regression_peers as peers
from benchmarks.commands import header, row
from svmbands import BandRegressor
from svmbands.selection.families.regression import CurvedFamily

COUNTS = (3, 5, 10)


def load(path):
    """Spectra, values, groups, and the masks of the test rows: the published, or three drawn."""
    head, *rows = (line.split(",") for line in path.read_text().splitlines())
    rows, kind = np.array(rows), head[1]
    X = rows[:, 1 + (kind in ("group", "split")) :].astype(float)
    groups = np.unique(rows[:, 1], return_inverse=True)[1] if kind == "group" else np.arange(len(X))
    drawn = [peers.ranks(groups, seed) < round(0.3 * len(set(groups))) for seed in range(3)]
    return X, rows[:, 0].astype(float), groups, [rows[:, 1] == "test"] if kind == "split" else drawn


def curved(X, y, groups):
    return CurvedFamily().in_full().fit(X, y, None, groups)[0].predict


def trial(X, y, groups, test, count):
    """Each method's errors on the test rows, and which of them our intervals hold."""
    training, errors = (X[~test], y[~test], groups[~test]), {}
    for name, model in (("svmbands", "auto"), ("svmbands, linear", "linear")):
        regressor = BandRegressor(count, model, random_state=0).fit(*training)
        errors[name] = regressor.predict(X[test]) - y[test]
        if model == "auto":
            low, high = regressor.predict_interval(X[test])
    for name, select in peers.SELECTORS.items():
        bands = np.sort(select(*training, count))
        for title, model in ((name, peers.pls), (f"{name}, curved", curved)):
            predict = model(training[0][:, bands], *training[1:])
            errors[title] = predict(X[test][:, bands]) - y[test]
    errors["All bands, curved"] = curved(*training)(X[test]) - y[test]
    errors["PLS"] = peers.pls(*training)(X[test]) - y[test]
    return errors, (low <= y[test]) & (y[test] <= high)


def figures(path, count):
    X, y, groups, tests = load(path)
    errors, held = zip(*(trial(X, y, groups, test, count) for test in tests), strict=True)
    rmse = {name: np.linalg.norm(np.concatenate([e[name] for e in errors])) for name in errors[0]}
    pls = rmse.pop("PLS")
    return {name: each / pls for name, each in rmse.items()}, np.concatenate(held).mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    paths = sorted(parser.parse_args().folder.glob("*.csv"))
    by_count = [Parallel(-1)(delayed(figures)(path, k) for path in paths) for k in COUNTS]
    header("RMSE over PLS, for 3 / 5 / 10 bands", *(path.stem for path in paths), "Geometric mean")
    for name in by_count[0][0][0]:
        ratios = np.array([[by_method[name] for by_method, _ in tables] for tables in by_count]).T
        ratios = [*ratios, np.exp(np.log(ratios).mean(axis=0))]
        row(name, *(" / ".join(f"{each:.2f}" for each in by_size) for by_size in ratios))
    held = 100 * np.array([[share for _, share in tables] for tables in by_count]).T
    cells = (
        " / ".join(f"{each:.0f}" for each in by_size) for by_size in [*held, held.mean(axis=0)]
    )
    row("Within the 90 % intervals, % (mean)", *cells)


if __name__ == "__main__":
    main()
