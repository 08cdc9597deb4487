"""Studies of the field simulator's gases, checked against that simulator's truth."""

import numpy as np

from svmbands import predict
from tests.gas import field
from tests.workflow.helpers import pixels_of, save_envi

GASES = ("SF6", "NH3", "methanol")


def save_spectrum(folder, gas):
    rows = np.column_stack([field.GRID, field.absorption(gas)])
    heading = "wavenumber (cm-1),absorption (1/(ppm m))"
    np.savetxt(folder / f"{gas}.csv", rows, delimiter=",", header=heading, comments="")
    return {"spectrum": f"{gas}.csv"}


def save_cubes(folder, stem, cubes, wavenumbers):
    for number, cube in enumerate(cubes, 1):
        save_envi(folder / f"{stem}_{number}.hdr", cube, wavenumbers, "Wavenumber")
    return f"{stem}_*.hdr"


def ground_contrast(release, air=field.AIR):
    """How many kelvin warmer than the air the lower half of the frame looks, as a user measures."""
    radiance, nu = release.clear[:, release.clear.shape[1] // 2 :], release.wavenumbers
    return float((1.438777 * nu / np.log1p(1.191042e-6 * nu**3 / radiance)).mean() - air)


def library_config(folder, gases=GASES, seed=0, **options):
    empty = field.render(None, seed, frames=0, **options)
    return {
        "gases": {gas: save_spectrum(folder, gas) for gas in gases},
        "background": save_cubes(folder, "empty", empty.clear, empty.wavenumbers),
        "contrast": round(ground_contrast(empty), 1),
    }


def releases_config(folder, gases=GASES, seed=0, **options):
    """Also gives each gas's release, with its truth."""
    truths, config = {gas: field.render(gas, seed, **options) for gas in gases}, {}
    for gas, release in truths.items():
        config[gas] = {
            key: save_cubes(folder, f"{gas}_{key}", cubes, release.wavenumbers)
            for key, cubes in (("cubes", release.frames), ("background", release.clear))
            if len(cubes)
        }
    return config, truths


def kept_pixels(output, gas, release):
    """Frames × rows × columns: which pixels of that release were trained or tested on."""
    pixels, kept = pixels_of(output), np.zeros(release.snr.shape, dtype=bool)
    is_gas = pixels["label"] == gas
    frames = [
        int(name.removesuffix(".hdr").split("_")[-1]) - 1 for name in pixels["source"][is_gas]
    ]
    kept[frames, pixels["row"][is_gas], pixels["column"][is_gas]] = True
    return kept


def mapped(model, folder, release):
    """The predictions of a release's frames, against its own plume-free cubes if it has any."""
    folder.mkdir()
    frames = save_cubes(folder, "gas", release.frames, release.wavenumbers)
    clear = save_cubes(folder, "clear", release.clear, release.wavenumbers)
    return predict(model, folder / frames, background=folder / clear if len(release.clear) else ())


def stack(results, kind, gas=None):
    layers = [getattr(result, kind) for result in results]
    return np.array([layer[gas] for layer in layers] if gas else layers)


def named_as(gases, results, release):
    """The share of the visible plume that bears one of those names."""
    names = np.array(results[0].names)[stack(results, "classes")]
    return np.isin(names[release.snr >= 5], gases).mean()


def falsely_named(results, release, below=0.5):
    """The share of the plume-free pixels that bear a gas's name."""
    classes = stack(results, "classes")[release.snr < below]
    return ((classes > 0) & (classes <= len(results[0].present))).mean()


def marked_in_overlap(results, release):
    """Where both gases of a mixture are visible: the shares with both, and with any other."""
    overlap = np.all([snr >= 5 for snr in release.snr_alone.values()], axis=0)
    marks = {gas: stack(results, "present", gas)[overlap] for gas in results[0].present}
    both = np.all([marks.pop(gas) for gas in release.cl], axis=0)
    return both.mean(), np.any(list(marks.values()), axis=0).mean()


def measured_limit(amounts, detected):
    """Where a logistic curve in the logarithm of the true amount reaches nine in ten."""
    from sklearn.linear_model import LogisticRegression

    start = np.median(amounts[detected & (amounts > 0.01 * amounts.max())]) / 4
    for _ in range(3):  # far from the limit, the curve has other shapes
        near = (amounts > start / 2.5) & (amounts < 2 * start)
        fit = LogisticRegression(C=1e4).fit(np.log(amounts[near])[:, None], detected[near])
        start = np.exp((np.log(9) - fit.intercept_[0]) / fit.coef_[0, 0])
    return float(start)
