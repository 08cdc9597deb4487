"""False alarms, limits and wide plumes over ground that training never saw: `make bench-grounds`.

All is simulated, apart from the package. The emissivities are made up, unless a table gives real
ones: a row for each, with its ground, its kind of material, and 32 values from 8 to 12 µm.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from scipy.ndimage import gaussian_filter

from benchmarks.commands import header, row, run
from svmbands import InputError, predict
from tests.gas.landscapes import patch
from tests.workflow.helpers import save_envi

UM, SIDE = np.linspace(8, 12, 32), 192
FINE = np.arange(7.6, 12.4, 0.005)
RESPONSE = np.exp(-0.5 * ((FINE - UM[:, None]) * 2.355 / (UM[1] - UM[0])) ** 2)
RESPONSE /= RESPONSE.sum(axis=1, keepdims=True)
GASES = {
    "10.6 µm": 0.0485 * np.exp(-0.5 * ((FINE - 10.56) / 0.06) ** 2),
    "8.8 µm": 0.004 * np.exp(-0.5 * ((FINE - 8.77) / 0.08) ** 2),
}


def planck(kelvin):
    return 1.191e8 / UM**5 / np.expm1(14388 / (UM * kelvin))


def emissivities(file):
    """From each ground to an array for each kind of material."""
    if file is None:
        rng = np.random.default_rng(0)
        centres, widths = rng.uniform(8, 12, (3, 20, 3, 1)), rng.uniform(0.2, 1, (3, 20, 3, 1))
        dips = (rng.random(centres.shape) * np.exp(-(((UM - centres) / widths) ** 2))).sum(axis=2)
        depths = {"smooth": 0.02, "rough": 0.06, "rougher": 0.12}
        return {name: list(0.99 - depth * dips) for name, depth in depths.items()}
    grounds = {}
    for ground, kind, *values in np.loadtxt(file, str, delimiter=",", skiprows=1):
        grounds.setdefault(ground, {}).setdefault(kind, []).append(np.array(values, float))
    return {name: list(map(np.array, kinds.values())) for name, kinds in grounds.items()}


def scene(kinds, rng):
    materials = np.concatenate([rng.permutation(kind)[:4] for kind in kinds])
    fields = gaussian_filter(rng.normal(size=(SIDE, SIDE, len(materials) + 1)), (6, 6, 0))
    fields /= fields.std()
    shares = np.exp(6 * fields[..., 1:])
    emissivity = shares / shares.sum(axis=-1, keepdims=True) @ materials
    return emissivity * planck(300 + 2 * fields[..., :1]) + (1 - emissivity) * planck(260)


def recorded(path, radiance, rng):
    noise = rng.normal(size=radiance.shape) * (planck(300.06) - planck(300))
    save_envi(path, (radiance + noise).astype("f4"), UM)
    return path


def with_gas(cube, depth, where):
    """The air is 5 K colder than the ground looks."""
    kelvin = 14388 / UM / np.log1p(1.191e8 / UM**5 / np.median(cube, axis=(0, 1)))
    passed = RESPONSE @ np.exp(-depth)
    return np.where(where[..., None], passed * cube + (1 - passed) * planck(kelvin - 5), cube)


def shares_marked(folder, cube, absorption, rng):
    """Of a clear frame, at its limit, and at ten limits: two wide plumes, and a filled frame."""
    model, frame = folder / "out/model.h5", folder / "frame.hdr"

    def marked(amount, share, **given):
        where = patch(share, SIDE)
        recorded(frame, with_gas(cube, amount * absorption, where), rng)
        try:
            return predict(model, frame, **given)[0].present["G"][where].mean()
        except InputError:
            return 0.0

    (clear,) = predict(model, recorded(frame, cube, rng))
    limit, before = clear.limits["G"], recorded(folder / "before.hdr", cube, rng)
    with_reference = predict(model, frame, background=before)[0].limits["G"]
    return [
        clear.present["G"].mean(),
        marked(limit, 0.05),
        marked(10 * limit, 0.3),
        marked(10 * limit, 0.45),
        marked(10 * with_reference, 2, background=before),
    ]


def trial(grounds, absorption, seed):
    """Six bands are trained on the first ground, and tried on two new scenes of each."""
    rng = np.random.default_rng(seed)
    with tempfile.TemporaryDirectory() as scratch:
        folder, heading = Path(scratch), "wavelength (um),absorption (1/(ppm m))"
        rows = np.c_[FINE, absorption]
        np.savetxt(folder / "gas.csv", rows, delimiter=",", header=heading, comments="")
        recorded(folder / "clear.hdr", scene(grounds[0], rng), rng)
        library = {"gases": {"G": "gas.csv"}, "background": "clear.hdr"}
        run(folder, library=library, bands={"shared": 6}, pairs="none")
        return [
            [shares_marked(folder, scene(kinds, rng), absorption, rng) for _ in range(2)]
            for kinds in grounds
        ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--emissivities")
    parser.add_argument("--seeds", type=int, default=8)
    parser.add_argument("--first-seed", type=int, default=300, help="lower ones served development")
    options = parser.parse_args()
    grounds = emissivities(options.emissivities)
    cases = "False alarms", "At its limit", "30 % of the frame", "45 %", "All, with a reference"
    header("Marked, %: mean (worst)", *cases)
    for gas, absorption in GASES.items():
        shares = Parallel(-1)(
            delayed(trial)(list(grounds.values()), absorption, options.first_seed + seed)
            for seed in range(options.seeds)
        )
        for ground, by_scene in zip(grounds, 100 * np.concatenate(shares, axis=1), strict=True):
            false, *found = by_scene.T
            cells = (f"{each.mean():.1f} ({each.min():.1f})" for each in found)
            row(f"{gas}, {ground}", f"{false.mean():.2f} ({false.max():.2f})", *cells)


if __name__ == "__main__":
    main()
