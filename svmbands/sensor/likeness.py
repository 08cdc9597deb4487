"""New data that is unlike the training data: in its scale, or in its bands."""

import numpy as np

from svmbands.core.arrays import Ints
from svmbands.core.bands import Bands, convert
from svmbands.core.coverage import segments
from svmbands.core.filters import Filters
from svmbands.errors import InputError
from svmbands.gas.detection import clutter
from svmbands.preprocess.quality import has_data
from svmbands.sensor.heads.base import View
from svmbands.sensor.model import SensorModel

OFF_CENTRE = 0.04  # of a band's width; a line on its flank then changes by a tenth
OTHER_WIDTH = 1.15  # as a ratio; a narrow line's depth changes by as much


def check_scale(model: SensorModel, view: View) -> None:
    known = model.head.training_range
    if known is None:
        return
    slabs = view.image.slabs()
    spectra = clutter.sample(slabs, has_data(slabs))
    if model.head.is_unlike_training(spectra, is_table=view.is_table):
        remedy = "Convert them to the same unit, gain and calibration, or train on data like them."
        if model.reading.calibrated and not view.is_table:
            remedy = f"Raw counts need --white and --dark. {remedy}"
        raise InputError(
            f"The values in {view.path} are unlike the training data's, and about "
            f"{known.ratio(spectra):.3g} times as large, so the model does not hold. {remedy}"
        )


def resampling(model: SensorModel, name: str, theirs: Bands, columns: Ints) -> Filters | None:
    """The kept bands as filters over `theirs`, unless they are the `columns` as they stand."""
    ours, kept = model.bands, model.filters.support
    if ours.centres is None or theirs.centres is None:
        return None
    centres = convert(theirs.centres, theirs.unit, ours.unit)
    offsets, widths = ours.centres[kept] - centres[columns], ours.response_widths[kept]
    stated = None
    if ours.widths is not None and theirs.widths is not None:
        # A width keeps its share of the centre in any unit.
        stated = theirs.widths * np.abs(centres / np.where(theirs.centres == 0, 1, theirs.centres))
    theirs = Bands(theirs.count, centres, ours.unit, stated)
    steps, our_steps = (Bands(each.count, each.centres).response_widths for each in (theirs, ours))
    is_sparse = steps[columns] > OTHER_WIDTH * our_steps[kept]
    if stated is None:  # a cube of few bands has wide gaps, whatever their widths
        widths, ratios = our_steps[kept], np.minimum(steps[columns] / our_steps[kept], 1)
    else:
        ratios = stated[columns] / widths
    is_off, is_finer = (
        np.abs(offsets) > OFF_CENTRE * ours.response_widths[kept],
        ratios * OTHER_WIDTH < 1,
    )
    # Only a finer sampling shows what lies between narrower bands.
    is_open = is_finer & (steps[columns] > OTHER_WIDTH * ratios * widths)
    faults = {
        "are wider": ratios > OTHER_WIDTH,
        "are narrower": is_open,
        "lie off centre": is_off & is_sparse,
    }
    for fault, which in faults.items():
        if which.any():
            raise InputError(
                f"Beside the training data's, band(s) {ours.describe(kept[which])} of {name} "
                f"{fault}, and cannot be resampled. Train on data from this instrument."
            )
    if not (is_off | is_finer).any():
        return None
    matrix = (np.arange(theirs.count) == columns[:, None]).astype(float)
    for segment in segments(theirs, np.arange(theirs.count)):
        for place in np.flatnonzero(np.isin(columns, segment.columns)):
            own, band = matrix[place, segment.columns], slice(place, place + 1)
            matrix[place, segment.columns] = (
                segment.weights(ours.centres[kept][band], widths[band])[0]
                if is_finer[place]
                else segment.shifted(own, offsets[place])
            )
    return Filters.of_matrix(matrix, ours.centres[kept], widths)
