"""Warnings that a new cube is unlike the training cubes."""

import numpy as np

from svmbands.core.arrays import Ints
from svmbands.core.bands import Bands, convert, unit_symbol
from svmbands.core.notice import Notice
from svmbands.gas.detection import clutter
from svmbands.preprocess.quality import has_data
from svmbands.sensor.heads.base import View
from svmbands.sensor.model import SensorModel

OFF_CENTRE = 0.04  # of a band's width; a line on its flank then changes by a tenth
OTHER_WIDTH = 1.15  # as a ratio; a narrow line's depth changes by as much


def scale_notices(model: SensorModel, view: View, *, is_table: bool = False) -> list[Notice]:
    known = model.head.training_range
    if known is None:
        return []
    slabs = view.image.slabs()
    spectra = clutter.sample(slabs, has_data(slabs))
    if not model.head.is_unlike_training(spectra, is_table=is_table):
        return []
    ratio = known.ratio(spectra)
    message = (
        f"The values in {view.path} are unlike those of the training pixels, and about {ratio:.3g} "
        "times as large. If its unit, gain or calibration differs, the classes may be wrong: "
        "convert it, or train on data like it."
    )
    if model.reading.calibrated:
        message += " The model was trained on reflectance, so raw counts need --white and --dark."
    return [Notice("scale-differs", message)]


def band_notices(model: SensorModel, name: str, theirs: Bands, columns: Ints) -> list[Notice]:
    """`columns` are where the kept bands lie among `theirs`."""
    ours, kept = model.bands, model.filters.support
    if ours.centres is None or theirs.centres is None:
        return []
    centres = convert(theirs.centres, theirs.unit, ours.unit)
    unit = unit_symbol(ours.unit)
    offsets = np.abs(centres[columns] - ours.centres[kept])
    widths = ours.response_widths[kept]
    faults = {f"lie up to {offsets.max():.3g} {unit} off": offsets > OFF_CENTRE * widths}
    # A width keeps its share of the centre in any unit.
    stretch = np.abs(centres / np.where(theirs.centres == 0, 1, theirs.centres))
    ratios = (theirs.response_widths * stretch)[columns] / widths
    if ours.widths is not None and theirs.widths is not None:
        faults["have other widths"] = np.maximum(ratios, 1 / ratios) > OTHER_WIDTH
    elif theirs.count > len(kept):  # a cube of few bands has wide gaps, whatever their widths
        gaps = Bands(ours.count, ours.centres).response_widths[kept]
        closer = Bands(theirs.count, centres).response_widths[columns] * OTHER_WIDTH < gaps
        faults["are closer together, and so likely narrower"] = closer
    return [
        Notice(
            "bands-differ",
            f"Beside the training cubes, band(s) {ours.describe(kept[which])} of {name} {fault}. "
            "The map may be wrong: resample the cube, or train on cubes from this instrument.",
        )
        for fault, which in faults.items()
        if which.any()
    ]
