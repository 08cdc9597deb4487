"""How time and memory grow with the work: the second part of `make bench-workflow`.

All data are simulated. It needs 10 GB of disk.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import h5py
import numpy as np

from benchmarks.commands import header, row, run, svmbands, write_table
from benchmarks.workloads import mixtures
from examples.write_specimens import CLASSES, write
from tests.gas.strangers import strange_release
from tests.workflow.helpers import MICRONS, save_envi

SIDE, BANDS = 3200, 100  # 4.1 GB in single precision
TILES = 16  # of 128 pixels along each side; twelve such cubes of 20 bands are 4.0 GB


def table_bands(folder, count):
    return {"table": write_table(folder, *mixtures(300, count, seed=100, n_classes=3))}


def classes(folder, count):
    return {"table": write_table(folder, *mixtures(60 * count, 30, seed=100, n_classes=count))}


def blends(rows, bands):
    """Twelve substances with broad bands, on a baseline, and the share of the first."""
    rng, axis = np.random.default_rng(100), np.linspace(0, 1, bands)
    pure = np.exp(-0.5 * ((axis - rng.random((12, 3, 1))) / 0.04) ** 2).sum(axis=1)
    shares = rng.random((rows, 12))
    spectra = 0.1 * shares @ pure + rng.normal(1, 0.05, (rows, 1))
    return rng.normal(spectra, 0.002), shares[:, 0]


def quantity_rows(folder, count):
    return {"table": write_table(folder, *blends(count, 700))}


def quantity_bands(folder, count):
    return {"table": write_table(folder, *blends(200, count))}


def quantity_as_classes(folder, count):
    spectra, values = blends(200, 700)
    return {"table": write_table(folder, spectra, (values * count).astype(int))}


def gas_bands(_, count):
    return {"simulate": {"size": 128, "bands": {"from": "8 um", "to": "11 um", "count": count}}}


def pixels(_, count):
    return {"simulate": {"size": round(count**0.5)}}


def time_steps(folder, count):
    """Each release is one file."""
    releases, hints = {}, {"axes": "time,row,column,band", "wavelengths": MICRONS.tolist()}
    for gas in (100, 101):
        clear, frames, _ = strange_release(100, gas, size=48, n_frames=50)
        rng = np.random.default_rng(gas)
        noise = np.diff(frames[0], axis=1).std() / 100  # so that no two steps are the same
        steps = [frames[n % 50] + noise * rng.standard_normal((48, 48, 20)) for n in range(count)]
        for name, cubes in (("gas", steps), ("clear", clear)):
            with h5py.File(folder / f"{name}{gas}.h5", "w") as file:
                file["cube"] = np.array(cubes, "f4")
        entries = ({"file": f"{name}{gas}.h5", "unit": "um", **hints} for name in ("gas", "clear"))
        releases[f"gas{gas}"] = dict(zip(("cubes", "background"), entries, strict=True))
    return {"releases": releases}


def specimens(folder, count):
    write(folder, count, seed=100)
    cubes = {name: f"{name}/*/capture/{name}_*.hdr" for name in CLASSES}
    references = {key: f"{{folder}}/{key.upper()}REF_{{stem}}.hdr" for key in ("white", "dark")}
    return {"specimens": {"cubes": cubes}, "calibration": references}


def write_large_scene(folder, kind):
    """Every pixel is labelled, and each class stands out in one band."""
    rng = np.random.default_rng(0)
    labels = np.kron(rng.integers(1, 4, (40, 40), "u1"), np.ones((SIDE // 40,) * 2, "u1"))
    np.save(folder / "labels.npy", labels)
    means = (4 * np.eye(BANDS, dtype="f4"))[[0, 10, 50, 90]]
    strips = (
        rng.standard_normal((40, SIDE, BANDS), dtype="f4") + means[labels[row : row + 40]]
        for row in range(0, SIDE, 40)
    )
    if kind == "hdf5":
        with h5py.File(folder / "cube.h5", "w") as file:
            cube = file.create_dataset("cube", (SIDE, SIDE, BANDS), "f4")
            for index, strip in enumerate(strips):
                cube[40 * index : 40 * index + 40] = strip
        return "cube.h5"
    with (folder / "cube.img").open("wb") as file:
        for strip in strips:
            file.write(strip.transpose(0, 2, 1).tobytes())
    (folder / "cube.hdr").write_text(
        f"ENVI\nsamples = {SIDE}\nlines = {SIDE}\nbands = {BANDS}\ndata type = 4\n"
        "interleave = bil\nbyte order = 0\n"
    )
    return "cube.hdr"


def large_scene(kind, folder):
    cube = write_large_scene(folder, kind)
    return {"scene": {"cube": cube, "labels": "labels.npy"}}, [cube]


def large_release(folder):
    """A small scene, tiled, beside a small release of another gas."""
    for gas, tiles in ((100, TILES), (101, 1)):
        clear, frames, _ = strange_release(100, gas, size=128, n_frames=8)
        for kind, cubes in (("clear", clear), ("gas", frames)):
            for number, cube in enumerate(cubes):
                tiled = np.tile(cube.astype("f4"), (tiles, tiles, 1))
                save_envi(folder / f"{gas}/{kind}_{number}.hdr", tiled)
    names = {"large": 100, "small": 101}
    releases = {
        name: {"cubes": f"{gas}/gas_*.hdr", "background": f"{gas}/clear_*.hdr"}
        for name, gas in names.items()
    }
    return {"releases": releases}, ["100/gas_0.hdr", "--background", "100/clear_*.hdr"]


GROWING = {
    "table-bands": ("Bands of a table", table_bands, 200),
    "quantity-rows": ("Rows of a quantity", quantity_rows, 200),
    "quantity-bands": ("Bands of a quantity", quantity_bands, 700),
    "gas-bands": ("Bands of releases", gas_bands, 20),
    "pixels": ("Pixels of a frame", pixels, 256**2),
    "time-steps": ("Time steps in a file", time_steps, 50),
    "specimens": ("Specimens", specimens, 36),
    "classes": ("Classes", classes, 2),
}
LARGE = {
    "envi": ("4.1 GB ENVI scene", partial(large_scene, "envi")),
    "hdf5": ("4.1 GB HDF5 scene", partial(large_scene, "hdf5")),
    "release": ("4.0 GB gas release", large_release),
}


def cost_of(prepare, count):
    with tempfile.TemporaryDirectory() as scratch:
        return run(Path(scratch), **prepare(Path(scratch), count))


def main():
    parser, names = argparse.ArgumentParser(description=__doc__), [*GROWING, *LARGE]
    parser.add_argument("--cases", nargs="+", choices=names, default=names)
    chosen = parser.parse_args().cases
    header("Ten times the", "From", "Before (s)", "After (s)", "Ratio", "Peak MB")
    for name, prepare, count in (GROWING[case] for case in chosen if case in GROWING):
        small, large = cost_of(prepare, count), cost_of(prepare, 10 * count)
        ratio = large.seconds / small.seconds
        times = (f"{each:.1f}" for each in (small.seconds, large.seconds, ratio))
        row(name, f"{count:,}", *times, f"{large.megabytes:.0f}")
    if "quantity-rows" in chosen:
        cases = (quantity_rows, 200), (quantity_as_classes, 2), (quantity_as_classes, 3)
        header("200 × 700, a quantity (s)", "As two classes (s)", "As three (s)")
        row(*(f"{cost_of(*case).seconds:.1f}" for case in cases))
    header("Input", "Run (s)", "Peak MB", "`predict` (s)", "Peak MB")
    for name, prepare in (LARGE[case] for case in chosen if case in LARGE):
        with tempfile.TemporaryDirectory() as scratch:
            config, cubes = prepare(folder := Path(scratch))
            costs = (
                run(folder, **config),
                svmbands(folder, "predict", "out/model.h5", *cubes, "-o", "maps"),
            )
            cells = (value for cost in costs for value in (cost.seconds, cost.megabytes))
            row(name, *(f"{value:.0f}" for value in cells))


if __name__ == "__main__":
    main()
