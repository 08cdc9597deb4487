"""Simulated studies with repeats, plots and batches. With an `effect` of 0, classes mean nothing.

Each function writes its files, and returns the config.
"""

from dataclasses import replace

import numpy as np

from svmbands import load_model
from svmbands.analysis.other_splits import fold_outcomes
from svmbands.analysis.shared_bands import assess_shared, shared_problems
from svmbands.analysis.split_dataset import split_dataset
from svmbands.core.pixels import join
from svmbands.sensor.model_file import save_model
from svmbands.study.load import load_study
from svmbands.tasks.registry import task_for
from tests.workflow.helpers import save_config, save_envi, save_release

NM = np.arange(500.0, 900, 20)


def bump(centre, width):
    return np.exp(-0.5 * ((NM - centre) / width) ** 2)


def smooth(rng, count, size):
    return rng.normal(0, size, (count, 10)) @ [bump(c, 25) for c in np.linspace(500, 880, 10)]


def scans(rng, specimens, repeats, *, effect=0, between=0.03, within=0.003):
    """The spectra in random order, with their classes, and the whole and scan that each is."""
    whole, scan = np.divmod(rng.permutation(specimens * repeats), repeats)
    label = rng.permutation(np.arange(specimens) % 2)[whole]
    spectra = 0.5 + smooth(rng, specimens, between)[whole] + smooth(rng, len(whole), within)
    return spectra - effect * label[:, None] * bump(620, 20), label, whole, scan


def write_rows(path, spectra, **columns):
    header = [*columns, *(f"{nm:g} nm" for nm in NM)]
    cells = zip(np.round(spectra, 6), *columns.values(), strict=True)
    rows = [header, *([*text, *values] for values, *text in cells)]
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return {"table": {"file": path.name, "label": "kind"}}


def table(folder, rng, specimens, repeats, name=None, *, in_order=False, **sizes):
    spectra, label, whole, scan = scans(rng, specimens, repeats, **sizes)
    spectra += rng.normal(0, 0.001, spectra.shape)
    rows = np.argsort(whole, kind="stable") if in_order else slice(None)
    names = {"id": np.array(list(map(name.format, whole, scan)))[rows]} if name else {}
    return write_rows(
        folder / "t.csv", spectra[rows], kind=np.array(["a", "b"])[label][rows], **names
    )


def given_test(folder, rng):
    """The test table has 24 further scans of samples that were trained on, and 20 new samples."""
    spectra, label, whole, scan = scans(rng, 80, 2)
    kind, is_test = np.array(["a", "b"])[label], ((scan == 1) & (whole < 24)) | (whole >= 60)
    write_rows(folder / "test.csv", spectra[is_test], kind=kind[is_test])
    config = write_rows(folder / "t.csv", spectra[~is_test], kind=kind[~is_test])
    return config | {"split": {"test": {"file": "test.csv"}}}


def fruit(rng, spectrum, tray=None, size=16):
    """A disc on a dark belt, and where it lies."""
    distance = np.hypot(*np.indices((size, size)) - size / 2)
    cube, disc = np.full((size, size, len(NM)), 0.06), distance < 5
    if tray is not None:
        cube[3:-3, 3:-3] = tray
    cube[disc] = spectrum * rng.normal(1, 0.03, (disc.sum(), 1))
    return (cube + rng.normal(0, 0.003, cube.shape)).astype("f4"), disc


def specimens(folder, rng, specimens, repeats, name=None, **sizes):
    for number, (spectrum, label, *ids) in enumerate(
        zip(*scans(rng, specimens, repeats, **sizes), strict=True)
    ):
        stem = name.format(*ids) if name else f"{number:03d}"
        save_envi(folder / "ab"[label] / f"{stem}.hdr", fruit(rng, spectrum)[0], NM, "nm")
    return {"specimens": {"cubes": {name: f"{name}/**/*.hdr" for name in "ab"}}}


def plots(folder, rng, across=6, side=24, dates=1, effect=0, between=0.02):
    plot = np.kron(np.arange(across**2).reshape(across, -1), np.ones((side, side), int))
    label = rng.permutation(np.arange(across**2) % 2)
    plot_spectra = 0.4 + smooth(rng, across**2, between) - effect * label[:, None] * bump(620, 20)
    labels, is_path = 1 + label[plot], np.arange(len(plot)) % side == 0
    labels[is_path] = labels[:, is_path] = 0
    np.save(folder / "labels.npy", labels)
    for date in range(dates):
        cube = (
            plot_spectra[plot] + smooth(rng, 1, 0.003) + rng.normal(0, 0.01, (*plot.shape, len(NM)))
        )
        save_envi(folder / f"day{date}.hdr", cube.astype("f4"), NM, "nm")
    return {"scene": [{"cube": f"day{n}.hdr", "labels": "labels.npy"} for n in range(dates)]}


def scenes(folder, rng, count=14):
    """Each shows one class."""
    entries = []
    for number, (spectrum, label, *_) in enumerate(zip(*scans(rng, count, 1), strict=True)):
        save_envi(folder / f"{number}.hdr", spectrum + rng.normal(0, 0.01, (20, 20, 20)), NM, "nm")
        np.save(folder / f"{number}.npy", np.full((20, 20), label + 1))
        entries.append({"cube": f"{number}.hdr", "labels": f"{number}.npy"})
    return {"scene": entries}


def releases(folder, rng):
    """One gas under two names."""
    scene, gas = rng.integers(10_000, size=2)
    return {
        "releases": {
            name: save_release(folder / name, scene, gas, take=take)[0]
            for take, name in enumerate("AB")
        }
    }


def library(folder, rng):
    """One spectrum under two names."""
    entry = save_release(folder / "A", *rng.integers(10_000, size=2))[0]
    microns = np.linspace(7.5, 12, 400)
    line = np.exp(-(((microns - rng.uniform(8.5, 11)) / 0.2) ** 2))
    np.savetxt(
        folder / "gas.csv", np.c_[microns, line], delimiter=",", header="um,absorbance", comments=""
    )
    return {
        "library": {"gases": {"A": "gas.csv", "B": "gas.csv"}, "background": entry["background"]}
    }


def dataset_of(folder, config):
    """Of a table, scenes or specimens, with its summary and the study."""
    study = load_study(save_config(folder, **config))
    job = study.job_settings()
    loading = {key: job[key] for key in ("classes", "bands", "exclude", "max_pixels")}
    pixels = join([source.labelled_pixels(**loading) for source in job["sources"]])
    plan = job["splitting"]
    return *split_dataset(pixels, *task_for(plan.task), plan, job["seed"]), study


def shared_result(data, study, count):
    """The shared bands' result, with any folds, but without the workflow around it or a curve."""
    plan = replace(study.training, curve_counts=(), resamples=1)
    folds = [fold_outcomes(data, number + 1, plan, count) for number in range(data.n_folds)]
    return assess_shared(shared_problems(data, plan), count, folds)[0]


def stored_for(folder, config, count):
    """The dataset, the shared result and the loaded model."""
    data, _, study = dataset_of(folder, config)
    shared = shared_result(data, study, count)
    save_model(folder / "model.h5", shared.stored.model)
    return data, shared, load_model(folder / "model.h5")
