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

_CHANCE = 1e-4  # that like spectra are called different, over all bands
_LEAST_DIFFERENCE = 0.02  # of the specimens' level; less could not part their classes
_SAME_SHAPE = 0.05  # radians between the mean spectra of one tray in two cubes
_UNEVEN = 1.3  # as a ratio of their levels
_MOST_CUBES = 0.75  # show the tray; in the others, the specimen may hide it
_STEADIER = 2  # a tray varies this much less from cube to cube than what lies on it


def check_backdrops(pixels: PixelSet) -> None:
    """Refuse masks that hold the backdrop, and classes that were recorded under different light."""
    origin, is_backdrop = pixels.provenance, pixels.label == BACKDROP
    files = np.unique(pixels.file[is_backdrop])
    if not len(files):
        return
    sides = (
        pixels.take(side & np.isin(pixels.file, files)) for side in (is_backdrop, ~is_backdrop)
    )
    around, inside = (means_by(each.spectra, each.file)[0] for each in sides)
    usual = np.median(around, axis=0)
    labels = np.array([origin.mask_previews[file].label for file in files])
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
    """A material that is alike in the training cubes of every class becomes backdrop."""
    assert pixels.part is not None
    rows = np.flatnonzero((pixels.label != BACKDROP) & (pixels.part > SEAM))
    if not len(rows):
        return pixels
    means, first, _ = means_by(pixels.spectra[rows], identify(pixels.file[rows], pixels.part[rows]))
    file, part, label = (each[rows[first]] for each in (pixels.file, pixels.part, pixels.label))
    is_tray = _trays(means, file, label, np.isin(file, trained), len(trained))
    origin, labels = pixels.provenance, pixels.label.copy()
    files, previews, found = list(origin.files), list(origin.mask_previews), dict(origin.found)
    is_seam = np.zeros(len(labels), dtype=bool)
    for own in np.unique(file[is_tray]):
        if is_tray[file == own].all():
            raise InputError(
                f"{files[own].name} shows nothing but what all cubes show, such as their tray. "
                "Remove it, or give your own specimens.mask."
            )
        gone, preview = [SEAM, *part[is_tray & (file == own)]], previews[own]
        labels[(pixels.file == own) & np.isin(pixels.part, gone)] = BACKDROP
        is_seam |= (pixels.file == own) & (pixels.part == SEAM)
        stays = ~np.isin(np.arange(len(preview.areas)), gone)
        previews[own] = replace(
            preview,
            parts=preview.parts * stays[preview.parts],
            areas=preview.areas * stays,
            sums=preview.sums * stays[:, None],
        )
        lost = int(preview.areas[gone].sum())
        files[own] = replace(files[own], pixels=files[own].pixels - lost)
        found[classes[preview.label]] -= lost
    origin = replace(origin, files=files, mask_previews=previews, found=found)
    return replace(pixels, label=labels, provenance=origin).take(~is_seam)


def _trays(means: Floats, file: Ints, label: Ints, is_trained: Bools, n_trained: int) -> Bools:
    """For each material of each cube. They are compared in shape, since light may be uneven."""
    sizes = np.linalg.norm(means, axis=1)
    shapes, is_tray = means / sizes[:, None], np.zeros(len(file), dtype=bool)

    def matches(material: int) -> Bools:
        alike = np.linalg.norm(shapes - shapes[material], axis=1) < _SAME_SHAPE
        return np.asarray(alike & (np.abs(np.log(sizes / sizes[material])) < np.log(_UNEVEN)))

    def spread(rows: Bools) -> tuple[float, Floats, Ints]:
        own, first, _ = means_by(shapes[rows], file[rows])
        offsets = np.linalg.norm(own - np.median(own, axis=0), axis=1)
        return float(np.median(offsets)), own, label[rows][first]

    for material in np.flatnonzero(np.isin(file, np.unique(file[is_trained])[:3])).tolist():
        same = matches(material) & ~is_tray
        rest = ~same & ~is_tray & is_trained
        shown = np.intersect1d(file[same & is_trained], file[rest])
        if len(shown) >= _MOST_CUBES * n_trained:
            own, tray, labels = spread(same & is_trained)
            others, beside, their_labels = spread(rest)
            is_steady = _STEADIER * own < others or _class_differences(beside, their_labels).any()
            if is_steady and not _class_differences(tray, labels).any():
                is_tray |= same
    return is_tray


def _class_differences(spectra: Floats, labels: Ints) -> Floats:
    """In each band, the range of the classes' means, or 0 where chance could explain it."""
    means, _, own = means_by(spectra, labels)
    freedom = len(means) - 1, len(spectra) - len(means)
    if min(freedom) < 1:
        return np.zeros(spectra.shape[1])
    between = ((means[own] - spectra.mean(axis=0)) ** 2).sum(axis=0) / freedom[0]
    within = ((spectra - means[own]) ** 2).sum(axis=0) / freedom[1]
    chance = scipy.special.fdtrc(*freedom, between / (within + 1e-12 * between + 1e-300))
    return np.asarray(np.ptp(means, axis=0) * (chance < _CHANCE / spectra.shape[1]))
