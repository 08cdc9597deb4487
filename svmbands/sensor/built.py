"""Cubes from a sensor that was built with a model's filters, and has one channel for each."""

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.core.bands import Bands, convert
from svmbands.core.notice import Notice
from svmbands.errors import InputError
from svmbands.sensor.likeness import OFF_CENTRE, OTHER_WIDTH
from svmbands.sensor.model import SensorModel

_FARTHEST = 0.5  # of a filter's width; a channel centred past its edge is another filter


def built_channels(model: SensorModel, name: str, theirs: Bands) -> Ints | None:
    """Each filter's channel, or None for a cube that is not from such a sensor."""
    filters, count = model.filters, len(model.filters)
    if filters.response is None or theirs.count != count:
        return None
    ours = filters.channels(model.bands)
    in_order = np.arange(count)
    if theirs.centres is None or model.bands.centres is None:
        if count == model.bands.count and not np.array_equal(filters.matrix(count), np.eye(count)):
            raise InputError(
                f"{name} has {count} bands, as have both the training cubes and a sensor with the "
                "model's filters. To tell which it is, both it and the model need 'wavelengths'."
            )
        return in_order
    # Unless its widths are the filters', a cube that has all the bands to read is taken for those.
    has_bands = (model.bands.locate(filters.support, theirs) >= 0).all()
    by_centre = np.empty(count, dtype=int)
    by_centre[np.argsort(ours.positions, kind="stable")] = np.argsort(
        convert(theirs.centres, theirs.unit, ours.unit), kind="stable"
    )
    for channels in (in_order, by_centre):
        offsets, ratios = _misfits(ours, theirs, channels)
        in_step = np.array_equal(channels, by_centre) or (offsets <= OFF_CENTRE).all()
        alike = ratios is not None and (ratios <= OTHER_WIDTH).all()
        if in_step and (offsets <= _FARTHEST).all() and (alike or not has_bands):
            return channels
    if has_bands:
        return None
    raise InputError(
        f"{name} has a channel for each of the model's {count} filters, but they are "
        f"{theirs.describe(in_order)}, and the filters {ours.describe(in_order)}. Check its "
        "'wavelengths' and 'unit', or score that sensor under filters.given and 'use' it."
    )


def channel_notices(model: SensorModel, name: str, theirs: Bands, channels: Ints) -> list[Notice]:
    ours = model.filters.channels(model.bands)
    if theirs.centres is None or model.bands.centres is None:
        message = f"{name} is taken to have a channel for each filter, in the order sheet's order."
        return [Notice("assumed-format", message)]
    offsets, ratios = _misfits(ours, theirs, channels)
    faults = {f"lie up to {100 * offsets.max():.0f} % of a width off": offsets > OFF_CENTRE}
    if ratios is not None:
        faults["have other widths"] = ratios > OTHER_WIDTH
    return [
        Notice(
            "bands-differ",
            f"Beside the model's filter(s) {ours.describe(np.flatnonzero(which))}, the channels of "
            f"{name} {fault}. For the best map, put the filters as built under filters.given, and "
            "'use' them.",
        )
        for fault, which in faults.items()
        if which.any()
    ]


def _misfits(ours: Bands, theirs: Bands, channels: Ints) -> tuple[Floats, Floats | None]:
    """Offsets in filter widths, and the greater width over the lesser where theirs are stated."""
    centres = convert(theirs.positions, theirs.unit, ours.unit)[channels]
    offsets = np.abs(centres - ours.positions) / ours.response_widths
    if theirs.widths is None:
        return offsets, None
    # A width keeps its share of the centre in any unit.
    ratios = (theirs.widths / theirs.positions)[channels] * centres / ours.response_widths
    return offsets, np.maximum(ratios, 1 / ratios)
