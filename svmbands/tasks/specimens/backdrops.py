"""What the specimens' surroundings show, once all cubes are set side by side."""

from dataclasses import replace

import numpy as np
import scipy

from svmbands.analysis.splitting.residuals import means_by
from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.pixels import BACKDROP, PixelSet
from svmbands.core.seeds import identify
from svmbands.errors import InputError
from svmbands.io.limits import listing
from svmbands.preprocess.materials import SEAM

_CHANCE = 1e-4  # the chance that like spectra are called different, over all bands
_LEAST_DIFFERENCE = 0.02  # of the specimens' level; less could not part their classes
_SAME_SHAPE = 0.05  # radians between the mean spectra of one tray in two cubes
_UNEVEN = 1.3  # as a ratio of their levels
_MOST_CUBES = 0.75  # this share of the cubes must show the tray; in others it may be hidden
_STEADIER = 2  # a tray varies this much less from cube to cube than what lies on it


def check_backdrops(pixels: PixelSet) -> None:
    """Refuse masks that hold the backdrop, and classes that were recorded under different light."""
    origin, is_backdrop = pixels.provenance, pixels.label == BACKDROP
    files = np.unique(pixels.file[is_backdrop])
    if not len(files):
        return

    def cube_means(rows: Bools) -> Floats:
        chosen = pixels.take(rows & np.isin(pixels.file, files))
        return means_by(chosen.spectra, chosen.file)[0]

    around, inside = cube_means(is_backdrop), cube_means(~is_backdrop)
    usual = np.median(around, axis=0)
    labels = np.array([origin.specimens[file].label for file in files])
    levels = np.minimum(np.abs(usual), np.abs(inside).mean(axis=0))
    if (_class_differences(around, labels) > _LEAST_DIFFERENCE * levels).any():
        raise InputError(
            "The specimens' backdrops differ from class to class, so the lamp or the camera did "
            "too, and a model would learn that. Use 'calibration' with each session's own "
            "references. If only the backdrop's material differs, give your own specimens.mask."
        )
    inverted = np.linalg.norm(inside - usual, axis=1) < np.linalg.norm(around - usual, axis=1) / 2
    if inverted.any():
        names = listing((origin.files[file].name for file in files[inverted]), 5)
        raise InputError(
            f"In {names}, the automatic mask holds what is the backdrop in the other cubes, as "
            "when a specimen covers the border. Remove them, or give your own specimens.mask."
        )


def without_trays(pixels: PixelSet, trained: Ints, classes: list[str]) -> PixelSet:
    """Return the pixels with any tray in the specimens' masks relabelled as backdrop.

    A tray is a material that is alike in the training cubes of every class. `trained` holds the
    numbers of those cubes.
    """
    assert pixels.part is not None
    rows = np.flatnonzero((pixels.label != BACKDROP) & (pixels.part > SEAM))
    if not len(rows):
        return pixels
    means, first, _ = means_by(pixels.spectra[rows], identify(pixels.file[rows], pixels.part[rows]))
    file, part, label = (each[rows[first]] for each in (pixels.file, pixels.part, pixels.label))
    is_tray = _trays(means, file, label, np.isin(file, trained), len(trained))
    origin, labels = pixels.provenance, pixels.label.copy()
    files, previews, found = list(origin.files), list(origin.mask_previews), dict(origin.found)
    specimens = list(origin.specimens)
    is_seam = np.zeros(len(labels), dtype=bool)
    for cube in np.unique(file[is_tray]):
        if is_tray[file == cube].all():
            raise InputError(
                f"{files[cube].name} shows nothing but what all cubes show, such as their tray. "
                "Remove it, or give your own specimens.mask."
            )
        gone, specimen = [SEAM, *part[is_tray & (file == cube)]], specimens[cube]
        labels[(pixels.file == cube) & np.isin(pixels.part, gone)] = BACKDROP
        is_seam |= (pixels.file == cube) & (pixels.part == SEAM)
        stays = ~np.isin(np.arange(len(specimen.areas)), gone)
        specimens[cube] = replace(
            specimen, areas=specimen.areas * stays, sums=specimen.sums * stays[:, None]
        )
        shown = previews[cube].parts
        previews[cube] = replace(previews[cube], parts=shown * stays[shown])
        lost = int(specimen.areas[gone].sum())
        files[cube] = replace(files[cube], pixels=files[cube].pixels - lost)
        found[classes[specimen.label]] -= lost
    origin = replace(origin, files=files, specimens=specimens, mask_previews=previews, found=found)
    return replace(pixels, label=labels, provenance=origin).take(~is_seam)


def _trays(means: Floats, file: Ints, label: Ints, is_trained: Bools, n_trained: int) -> Bools:
    """Return, for each material of each cube, whether it is a tray.

    Materials are compared by shape, since the light may be uneven. A tray shows beside something
    else in most training cubes, and does not differ by class. What lies beside it must vary more
    than it does, or differ by class.
    """
    sizes = np.linalg.norm(means, axis=1)
    shapes, is_tray = means / sizes[:, None], np.zeros(len(file), dtype=bool)

    def matches(material: int) -> Bools:
        alike = np.linalg.norm(shapes - shapes[material], axis=1) < _SAME_SHAPE
        return np.asarray(alike & (np.abs(np.log(sizes / sizes[material])) < np.log(_UNEVEN)))

    def spread(rows: Bools) -> tuple[float, Floats, Ints]:
        """Return how much these materials vary by cube, and each cube's mean shape and class."""
        by_cube, first, _ = means_by(shapes[rows], file[rows])
        offsets = np.linalg.norm(by_cube - np.median(by_cube, axis=0), axis=1)
        return float(np.median(offsets)), by_cube, label[rows][first]

    for material in np.flatnonzero(np.isin(file, np.unique(file[is_trained])[:3])).tolist():
        same = matches(material) & ~is_tray
        rest = ~same & ~is_tray & is_trained
        shown = np.intersect1d(file[same & is_trained], file[rest])
        if len(shown) >= _MOST_CUBES * n_trained:
            tray_spread, tray, labels = spread(same & is_trained)
            rest_spread, beside, their_labels = spread(rest)
            is_steady = (
                _STEADIER * tray_spread < rest_spread
                or _class_differences(beside, their_labels).any()
            )
            if is_steady and not _class_differences(tray, labels).any():
                is_tray |= same
    return is_tray


def _class_differences(spectra: Floats, labels: Ints) -> Floats:
    """Return the range of the classes' means in each band, or 0 where chance could explain it.

    The test is the F-test of a one-way analysis of variance, with Bonferroni's correction for the
    number of bands.
    """
    means, _, class_index = means_by(spectra, labels)
    freedom = len(means) - 1, len(spectra) - len(means)
    if min(freedom) < 1:
        return np.zeros(spectra.shape[1])
    # scikit-learn's `f_classif` warns of a constant band, and gives other answers for bands that
    # are constant within each class. It also takes about four times as long.
    between = ((means[class_index] - spectra.mean(axis=0)) ** 2).sum(axis=0) / freedom[0]
    within = ((spectra - means[class_index]) ** 2).sum(axis=0) / freedom[1]
    p_values = scipy.special.fdtrc(*freedom, between / (within + 1e-12 * between + 1e-300))
    return np.asarray(np.ptp(means, axis=0) * (p_values < _CHANCE / spectra.shape[1]))
