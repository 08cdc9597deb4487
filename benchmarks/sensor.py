"""Whether the stated figures hold for a built sensor: `make bench-sensor`.

The sensors are simulated here, apart from the package: by interpolation, gains and noise.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from scipy.interpolate import CubicSpline

from benchmarks.commands import header, row
from tests.studies import dataset_of, stored_for

PINES = Path(__file__).parents[1] / "examples" / "data"
SCENE = {
    "scene": {"cube": f"{PINES}/indian_pines.hdr", "labels": f"{PINES}/indian_pines_labels.hdr"}
}
UNITS = 30


def trained(config, seed, count=5):
    """The dataset, the shared result, and the stored model as a user loads it."""
    with tempfile.TemporaryDirectory() as folder:
        split = config.get("split", {}) | {"folds": "none"}  # the test needs samples to spare
        return stored_for(Path(folder), config | {"seed": seed, "split": split}, count)


def built_accuracy(data, shared, model, *, snr=np.inf, gain=0, shift=0):
    rng, positions = np.random.default_rng(0), data.bands.positions[data.used]
    order, hits = np.argsort(positions), []
    spectra, truth = data.pixels.spectra[data.is_test], data.pixels.label[data.is_test]
    step = 1 + len(truth) // 2000
    curve = CubicSpline(positions[order], spectra[::step, order], axis=1)
    noise = (
        np.abs(data.pixels.spectra[~data.is_test].mean(axis=0)[np.isin(data.used, shared.kept)])
        / snr
    )
    for _ in range(UNITS):
        count = len(model.centres)
        read = curve(model.centres + shift * rng.choice([-1, 1], count)) * rng.normal(
            1, gain, count
        )
        hits.append((model.predict(rng.normal(read, noise)).classes == truth[::step] + 1).mean())
    return 100 * np.mean(hits)


def with_errors(config, seed):
    figures = []
    for stated, errors in (
        ({"sensor": {"snr": 300}}, {"snr": 300}),
        ({"filters": {"tolerance": 2}}, {"shift": 2}),
    ):
        data, shared, model = trained(config | stated, seed)
        figures += [
            built_accuracy(data, shared, model, **errors),
            100 * shared.built.as_delivered.scores.overall.value,
        ]
    data, shared, model = trained(config, seed)
    needs, recorded = shared.built.needs, built_accuracy(data, shared, model)
    alone = {"snr": needs.snr, "gain": needs.gain_error, "shift": needs.centre_error}
    lost = max(
        recorded - built_accuracy(data, shared, model, **{key: size}) for key, size in alone.items()
    )
    return [recorded, built_accuracy(data, shared, model, snr=300), *figures, lost]


def left_out(config, seed):
    """The shares that are `unknown` at a rate of 5 %: of one class that was ignored, and of the
    rest.
    """
    with tempfile.TemporaryDirectory() as folder:
        whole = dataset_of(Path(folder), config)[0]
    ((kind, section),) = (
        (key, settings) for key, settings in config.items() if key != "preprocess"
    )
    label = seed % len(whole.classes)
    fewer = config | {
        kind: section | {"ignore": [whole.classes[label]]},
        "sensor": {"unknown_rate": 0.05},
    }
    _, shared, model = trained(fewer, seed)
    spectra = whole.pixels.spectra[whole.pixels.label == label][:, np.isin(whole.used, shared.kept)]
    return 100 * (
        model.predict(spectra).classes == len(model.names) - 1
    ).mean(), 100 * shared.built.unknown


def foreign(config, other, seed):
    """The other table's spectra, stretched over this one's bands and brought to its mean level."""
    data, shared, model = trained(config, seed)
    with tempfile.TemporaryDirectory() as folder:
        spectra = dataset_of(Path(folder), other)[0].pixels.spectra
    spectra = spectra[:, shared.kept * spectra.shape[1] // data.bands.count]
    spectra *= data.pixels.spectra[:, np.isin(data.used, shared.kept)].mean() / spectra.mean()
    return 100 * (model.predict(spectra).classes == len(model.names) - 1).mean()


def calibration(by, seed):
    """The calibration error is over ten bins of the highest probability."""
    data, shared, model = trained(SCENE | {"split": {"by": by}}, seed, 10)
    spectra = data.pixels.spectra[data.is_test][:, np.isin(data.used, shared.kept)]
    result = model.predict(spectra)
    top = np.max(list(result.probabilities.values()), axis=0)
    gaps = top - (result.classes == data.pixels.label[data.is_test] + 1)
    error = np.abs(np.bincount((9.999 * top).astype(int), gaps)).sum() / len(top)
    return (
        100 * shared.evaluations["sensor"].scores.overall.value,
        100 * error,
        100 * shared.built.unknown,
    )


def table(file, label, group=None):
    return {"table": {"file": str(Path(file).resolve()), "label": label, "group": group}}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--table", nargs="+", action="append", default=[], metavar="FILE LABEL [GROUP]"
    )
    parser.add_argument("--absorbance", action="append", default=[], help="a table to take it of")
    parser.add_argument("--first-seed", type=int, default=300, help="lower ones served development")
    parser.add_argument("--seeds", type=int, default=24)
    parser.add_argument("--scene-seeds", type=int, default=16)
    options = parser.parse_args()
    seeds, run = range(options.first_seed, options.first_seed + options.seeds), Parallel(-1)
    tables = {
        Path(entry[0]).stem: table(*entry)
        | {"preprocess": ["absorbance"] * (entry[0] in options.absorbance)}
        for entry in options.table
    }

    def mean(trial, *arguments, seeds=seeds):
        figures = np.mean(run(delayed(trial)(*arguments, seed) for seed in seeds), axis=0)
        return [f"{figure:.1f}" for figure in np.atleast_1d(figures)]

    header(
        "Five bands",
        "Recorded",
        "SNR 300, unstated",
        "Stated",
        "The report's",
        "Shift of 2",
        "The report's",
        "Worst loss at a need",
    )
    for name, config in tables.items():
        row(name, *mean(with_errors, config))
    header("Unknown, %", "A left-out class", "Known spectra", "Foreign spectra")
    for (name, config), other in zip(tables.items(), [*tables.values()][::-1], strict=True):
        row(name, *mean(left_out, config), *mean(foreign, config, other, seeds=seeds[:4]))
    if scene_seeds := range(options.first_seed, options.first_seed + options.scene_seeds):
        row("Indian Pines", *mean(left_out, SCENE, seeds=scene_seeds), "")
        header("Indian Pines, ten bands", "Accuracy", "Calibration error", "Unknown at 1 %")
        for by in ("auto", "block"):
            row(by, *mean(calibration, by, seeds=scene_seeds[:4]))


if __name__ == "__main__":
    main()
