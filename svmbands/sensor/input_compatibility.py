"""New data that is unlike the training data: in its scale, or in its bands."""

import numpy as np

from svmbands.core.arrays import Ints
from svmbands.core.bands import Bands, convert
from svmbands.core.coverage import segments, unbroken_runs
from svmbands.core.filters import Filters
from svmbands.errors import InputError
from svmbands.gas.detection import clutter
from svmbands.preprocess.quality import has_data, stuck_bands
from svmbands.sensor.heads.base import FilteredInput
from svmbands.sensor.model import SensorModel

OFF_CENTRE = 0.04  # in band widths; a line on the band's flank then changes by a tenth
OTHER_WIDTH = 1.15  # as a ratio; a narrow line's depth changes by as much


def check_values(model: SensorModel, view: FilteredInput) -> None:
    """Refuse a cube or table that has a stuck channel, or another unit than the training data."""
    known = model.head.training_range
    slabs = view.image.slabs()
    spectra = clutter.sample(slabs, has_data(slabs))
    if (stuck := np.flatnonzero(stuck_bands(spectra))).size:
        names = model.filters.channels(model.bands).describe(stuck)
        if model.filters.response is None:
            names = model.bands.describe(model.filters.support[stuck])
        raise InputError(
            f"{view.path} holds a single value in the model's band(s) {names}, as when a band "
            "saturates or sticks. Record it again, or train again with those in bands.exclude."
        )
    if known and model.head.is_unlike_training(spectra, is_table=view.is_table):
        remedy = "Convert them to the same unit, gain and calibration, or train on data like them."
        if model.reading.calibrated and not view.is_table:
            remedy = f"Raw counts need --white and --dark. {remedy}"
        raise InputError(
            f"The values in {view.path} are unlike the training data's, and about "
            f"{known.ratio(spectra):.3g} times as large, so the model does not hold. {remedy}"
        )


def nearest_to_resample(model: SensorModel, theirs: Bands) -> Ints:
    """Return the nearest of `theirs` to each band that the model reads, or -1 if that cannot serve.

    A band can serve if its unbroken run reaches past the model's band on both sides, and is spaced
    about as closely as the model's bands, or more so.
    """
    ours, kept = model.bands, model.filters.support
    nearest = np.full(len(kept), -1)
    if ours.centres is None or theirs.centres is None:
        return nearest
    centres = ours.centres[kept]
    our_steps = Bands(ours.count, ours.centres).response_widths[kept]
    converted = Bands(theirs.count, convert(theirs.centres, theirs.unit, ours.unit))
    for run in unbroken_runs(converted, np.arange(theirs.count)):
        place = np.abs(run.positions - centres[:, None]).argmin(axis=1)
        is_surrounded = (run.positions[0] < centres) & (centres < run.positions[-1])
        serves = is_surrounded & (run.steps[place] <= OTHER_WIDTH * our_steps)
        nearest[serves] = run.columns[place[serves]]
    return nearest


def resampling(model: SensorModel, name: str, theirs: Bands, columns: Ints) -> Filters | None:
    """Return the filters that resample `theirs` to the bands that the model reads.

    The result is None if the `columns` serve as they are, or if either side has no wavelengths.
    Finer bands are averaged, and bands that lie off centre are shifted. Bands are refused if they
    are wider, or if they are narrower or off centre and too sparse to resample.
    """
    ours, kept = model.bands, model.filters.support
    if ours.centres is None or theirs.centres is None:
        return None
    centres = convert(theirs.centres, theirs.unit, ours.unit)
    offsets, widths = ours.centres[kept] - centres[columns], ours.response_widths[kept]
    their_widths = None
    if ours.widths is not None and theirs.widths is not None:
        # The ratio of a width to its centre is the same in any unit.
        their_widths = theirs.widths * np.abs(
            centres / np.where(theirs.centres == 0, 1, theirs.centres)
        )
    theirs = Bands(theirs.count, centres, ours.unit, their_widths)
    steps, our_steps = (Bands(each.count, each.centres).response_widths for each in (theirs, ours))
    is_sparse = steps[columns] > OTHER_WIDTH * our_steps[kept]
    if their_widths is None:  # a cube of few bands has wide gaps, whatever their widths
        widths, ratios = our_steps[kept], np.minimum(steps[columns] / our_steps[kept], 1)
    else:
        ratios = their_widths[columns] / widths
    is_off = np.abs(offsets) > OFF_CENTRE * ours.response_widths[kept]
    is_finer = ratios * OTHER_WIDTH < 1
    # Narrower bands miss what lies between them, unless they are also spaced more closely.
    has_gaps = is_finer & (steps[columns] > OTHER_WIDTH * ratios * widths)
    faults = {
        "are wider": ratios > OTHER_WIDTH,
        "are narrower": has_gaps,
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
            weights, band = matrix[place, segment.columns], slice(place, place + 1)
            matrix[place, segment.columns] = (
                segment.weights(ours.centres[kept][band], widths[band])[0]
                if is_finer[place]
                else segment.shifted(weights, offsets[place])
            )
    return Filters.of_matrix(matrix, ours.centres[kept], widths)
