"""Specimens and tables with planted truth, made apart from the package and its examples."""

import numpy as np

from tests.workflow.helpers import save_envi

NM = 900.0 + 20 * np.arange(12)
PLANTED, LAMP = 4, 9  # band numbers
CALIBRATION = {"white": "{folder}/white.hdr", "dark": "{folder}/dark.hdr"}


def disc(shape, radius, centre=None):
    rows, columns = np.indices(shape)
    row, column = centre or (shape[0] / 2, shape[1] / 2)
    return np.hypot(rows - row, columns - column) <= radius


def light(label, columns=24):
    """The second class's lamp has a line, far stronger than what the specimens differ by."""
    lamp = 2000 * (1 + 0.5 * label * (np.arange(12) == LAMP - 1))
    return np.linspace(0.8, 1.1, columns)[:, None] * lamp


def specimen(rng, label, rows=24, radius=7):
    """Raw counts on a dark tray, and the true mask."""
    specimen_spectrum = np.linspace(0.5, 0.7, 12) * rng.normal(1, 0.004, 12)
    specimen_spectrum[PLANTED - 1] -= 0.06 * label
    mask = disc((rows, 24), radius)
    reflectance = np.where(mask[..., None], specimen_spectrum, 0.06) + rng.normal(
        0, 0.012, (rows, 24, 12)
    )
    return 100 + reflectance * light(label), mask


def save_specimens(folder, count=5, seed=0):
    """Returns the `specimens` section, and each cube's mask by its name."""
    rng, masks = np.random.default_rng(seed), {}
    for label, name in enumerate(["sound", "bruised"]):
        for kind, level in (("white", light(label)), ("dark", 0 * light(label))):
            save_cube(folder / name / f"{kind}.hdr", 100 + level + rng.normal(0, 2, (4, 24, 12)))
        for number in range(count):
            cube, mask = specimen(rng, label, 24 + 3 * number, 4.5 + number % 5)
            save_cube(folder / name / f"{name}_{number}.hdr", cube)
            masks[f"{name}/{name}_{number}.hdr"] = mask
    return {"cubes": {name: f"{name}/*.hdr" for name in ("sound", "bruised")}}, masks


def save_cube(path, values):
    save_envi(path, np.asarray(values, dtype=np.float32), NM, "nm")


def collinear(n_samples, n_classes=3, seed=0, repeats=1):
    """Smooth baselines a thousand times the classes' peaks, which lie at columns 8, 20 and 32."""
    rng, axis = np.random.default_rng(seed), np.linspace(-1, 1, 40)
    y = np.repeat(np.arange(n_samples) % n_classes, repeats)
    peaks = np.exp(-0.5 * (np.arange(40) - np.array([[8], [20], [32]])) ** 2)
    baselines = rng.normal(0, [0.1, 0.05], (len(y), 2)) @ [np.ones(40), axis]
    X = 1 + baselines + 1e-3 * peaks[y] + rng.normal(0, 1e-4, (len(y), 40))
    return X, y, np.repeat(np.arange(n_samples), repeats)


def save_rows(path, X, **columns):
    header = [*columns, *(f"{1000 + 5 * band} nm" for band in range(X.shape[1]))]
    rows = ([*cells, *values] for values, *cells in zip(X, *columns.values(), strict=True))
    path.write_text("\n".join(",".join(map(str, row)) for row in (header, *rows)) + "\n")
