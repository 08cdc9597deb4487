"""Bands without labels, parts from a catalogue, and a large scene: `make bench-scenes`.

Indian Pines is judged as in `make bench-bands`: by an RBF SVM that is trained on a random tenth of
the labelled pixels. Without labels, the bands are chosen on a random half of the whole scene, and
tested on the other. The published method is our own implementation of Du and Yang's linear
prediction (IEEE Geoscience and Remote Sensing Letters 5, 564, 2008), on noise-scaled bands.
"""

import argparse
import json
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from spectral import envi
from threadpoolctl import threadpool_limits

from benchmarks import bands
from benchmarks.commands import ROOT, header, row, run
from benchmarks.filters import PINES_NM
from svmbands import SparseSVM, UnsupervisedBandSelector
from svmbands.core.bands import Bands, Extent
from svmbands.estimators.selector import cross_validation
from svmbands.selection.constraints import Constraints
from svmbands.selection.filters.catalogue import CatalogueSearch
from svmbands.selection.filters.search import FilterSearch
from svmbands.selection.filters.space import FilterSpace
from svmbands.study.catalogue import catalogue_on, read_stock

COUNTS = (3, 5, 10)
AXIS = Bands(len(PINES_NM), PINES_NM, "nm")


def judged(outputs, y, train, test):
    Z = (outputs - outputs[train].mean(axis=0)) / outputs[train].std(axis=0)
    return bands.judge("rbf", Z[train], y[train], Z[test], y[test])


def linear_prediction(X, count):
    """Start from the two least alike bands, and add the one that those kept predict worst."""
    X = X - X.mean(axis=0)

    def worst_predicted(kept):
        errors = X - X[:, kept] @ np.linalg.lstsq(X[:, kept], X)[0]
        return int((errors**2).sum(axis=0).argmax())

    kept = [0, worst_predicted([0])]
    while (following := worst_predicted(kept[1:])) != kept[0]:
        kept = [kept[1], following]
    while len(kept) < count:
        kept.append(worst_predicted(kept))
    return kept


def without_labels(seed):
    warnings.simplefilter("ignore")
    threadpool_limits(1)
    ((X, y, _, train, test),) = bands.pines(seed)
    scene = envi.open(ROOT / "examples/data/indian_pines.hdr").load().reshape(-1, X.shape[1])
    labels = envi.open(ROOT / "examples/data/indian_pines_labels.hdr").load().ravel()
    is_seen = np.random.default_rng(seed).random(len(scene)) < 0.5
    unlabelled, test = np.asarray(scene)[is_seen], test[~is_seen[np.asarray(labels) > 0][test]]
    scores = []
    for count in COUNTS:
        ours = UnsupervisedBandSelector(count, seed).fit(unlabelled)
        (even,) = bands.evenly_spaced(X, y, None, seed, [count])
        sets = ours.get_support(), linear_prediction(unlabelled / ours.noise_, count), even
        scores.append([judged(X[:, each], y, train, test) for each in sets])
    return scores


def stock_of(size, folder):
    """The example's made-up catalogue, or one of so many random parts."""
    if not size:
        return read_stock("made_up_catalogue.csv", AXIS, ROOT / "examples")
    rng = np.random.default_rng(size)
    parts = zip(rng.uniform(420, 2400, size), rng.choice([12, 25, 40, 100], size), strict=True)
    rows = [f"P{n},{centre:.1f},{width},{50 + n % 90}" for n, (centre, width) in enumerate(parts)]
    (folder / "stock.csv").write_text("\n".join(["part,centre,width,price", *rows]))
    return read_stock("stock.csv", AXIS, folder)


def from_catalogues(seed):
    """The accuracy and the seconds of a free design, and of three catalogues."""
    threadpool_limits(1)
    warnings.simplefilter("ignore")
    SparseSVM().fit([[0], [1], [2]], [0, 1, 1])  # loading the solver is no part of any time
    ((X, y, _, train, test),) = bands.pines(seed)
    used, found = np.arange(X.shape[1]), []
    for size in (None, 0, 200, 2000):
        start, search = time.perf_counter(), cross_validation(X[train], y[train], None, seed).search
        if size is None:
            space = FilterSpace(AXIS, used, Constraints(), (Extent(10, "nm"), Extent(300, "nm")))
            filters = FilterSearch(search, space).best(5)
        else:
            with tempfile.TemporaryDirectory() as folder:
                stock = stock_of(size, Path(folder))
            catalogue, _ = catalogue_on(stock, FilterSpace(AXIS, used, Constraints()))
            filters = CatalogueSearch(search, catalogue).best(5)
        seconds = time.perf_counter() - start
        found.append([judged(filters.apply(X), y, train, test), seconds])
    return found


def large_scene(folder, side=5000, n_bands=40):
    """A cube of 4 GB, with 10,000 square fields of four classes in degrees."""
    from pyproj import Transformer

    rng, field = np.random.default_rng(0), side // 100
    classes = rng.integers(4, size=(100, 100))
    spectra = (1 + 0.3 * rng.standard_normal((4, n_bands))).astype(np.float32)
    noise = 0.2 * rng.standard_normal((field + 100, side, n_bands), dtype=np.float32)
    with (folder / "cube.img").open("wb") as file:
        for number, row_classes in enumerate(classes):
            file.write(
                (spectra[row_classes.repeat(field)] + noise[number : number + field]).tobytes()
            )
    fields = {"lines": side, "samples": side, "bands": n_bands, "data type": 4, "byte order": 0}
    fields |= {"interleave": "bip", "wavelength": list(range(400, 400 + 10 * n_bands, 10))}
    fields["map info"] = ["UTM", 1, 1, 500000, 5000000, 1, 1, 32, "North", "WGS-84"]
    envi.write_envi_header(folder / "cube.hdr", fields)

    to_degrees, features = Transformer.from_crs(32632, 4326, always_xy=True).transform, []
    square = np.array([[2, 2], [field - 2, 2], [field - 2, field - 2], [2, field - 2], [2, 2]])
    for (down, across), label in np.ndenumerate(classes):
        x, y = (square + field * np.array([across, down])).T
        ring = np.column_stack(to_degrees(500000 + x, 5000000 - y)).tolist()
        shape = {"type": "Polygon", "coordinates": [ring]}
        features.append({"type": "Feature", "geometry": shape, "properties": {"crop": f"c{label}"}})
    layer = {"type": "FeatureCollection", "features": features}
    (folder / "fields.geojson").write_text(json.dumps(layer))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="*", default=["unlabelled", "catalogue", "memory"])
    parser.add_argument("--first-seed", type=int, default=100, help="0-3 served development")
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    if "unlabelled" in options.parts:
        scores = np.array(Parallel(2)(map(delayed(without_labels), seeds)))
        header("Accuracy, %", "Ours", "Linear prediction", "Evenly spaced", "Ours less even")
        for count, by_method in zip(COUNTS, scores.swapaxes(0, 1), strict=True):
            row(
                f"{count} bands",
                bands.cells(np.column_stack([by_method, by_method[:, 0] - by_method[:, 2]])),
            )
    if "catalogue" in options.parts:
        found = np.array(Parallel(2)(map(delayed(from_catalogues), seeds)))
        header("Five filters", "Accuracy, %", "Less a free design", "Time over a free design's")
        for place, name in enumerate(("Free design", "133 parts", "200 parts", "2,000 parts")):
            scores = np.column_stack([found[:, place, 0], found[:, place, 0] - found[:, 0, 0]])
            row(name, bands.cells(scores), f"{found[:, place, 1].sum() / found[:, 0, 1].sum():.2f}")
    if "memory" in options.parts:
        header("A scene of 4 GB", "Peak memory, MB")
        with tempfile.TemporaryDirectory() as place:
            large_scene(folder := Path(place))
            for name, labels in (("10,000 polygons", "fields.geojson"), ("No labels", "none")):
                cost = run(
                    folder, scene={"cube": "cube.hdr", "labels": labels}, bands={"shared": 3}
                )
                row(name, f"{cost.megabytes:.0f}")


if __name__ == "__main__":
    main()
