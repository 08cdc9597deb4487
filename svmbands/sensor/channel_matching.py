"""Cubes from a sensor that was built with a model's filters, and has one channel for each."""

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.core.bands import Bands, convert
from svmbands.core.notice import Notice
from svmbands.errors import InputError
from svmbands.sensor.input_compatibility import OFF_CENTRE, OTHER_WIDTH
from svmbands.sensor.model import SensorModel

_FARTHEST = 0.5  # in filter widths; a channel centred past a filter's edge is another filter


def built_channels(model: SensorModel, name: str, theirs: Bands) -> Ints | None:
    """Return the index of each filter's channel, or None if the cube is not from a built sensor.

    The channels are matched to the filters first in the order given, and then in the order of their
    centres. A cube is refused if it has a channel for each filter but fits neither way and lacks
    the model's bands, or if nothing tells whether it holds channels or bands.
    """
    filters, count = model.filters, len(model.filters)
    if theirs.count != count or (filters.response is None and not _are_shifted(model, theirs)):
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
    # A cube that has every band which the filters read is taken to hold plain bands, unless its
    # widths match the filters'.
    has_bands = (
        filters.response is not None and (model.bands.locate(filters.support, theirs) >= 0).all()
    )
    by_centre = np.empty(count, dtype=int)
    by_centre[np.argsort(ours.positions, kind="stable")] = np.argsort(
        convert(theirs.centres, theirs.unit, ours.unit), kind="stable"
    )
    for channels in (in_order, by_centre):
        offsets, ratios = _misfits(ours, theirs, channels)
        in_step = np.array_equal(channels, by_centre) or (offsets <= OFF_CENTRE).all()
        alike = ratios is not None and (ratios <= OTHER_WIDTH).all()
        if (
            in_step
            and (offsets <= np.maximum(_FARTHEST, model.centre_error / ours.response_widths)).all()
            and (alike or not has_bands)
        ):
            return channels
    if has_bands:
        return None
    raise InputError(
        f"{name} has a channel for each of the model's {count} filters, but they are "
        f"{theirs.describe(in_order)}, and the filters {ours.describe(in_order)}. Check its "
        "'wavelengths' and 'unit', or score that sensor under filters.given and 'use' it."
    )


def channel_notices(model: SensorModel, name: str, theirs: Bands, channels: Ints) -> list[Notice]:
    """Return the notices about a built sensor's channels.

    Channels that lie too far off centre for the model, or have other widths, are refused.
    """
    ours = model.filters.channels(model.bands)
    if theirs.centres is None or model.bands.centres is None:
        message = f"{name} is taken to have a channel for each filter, in the order sheet's order."
        return [Notice("assumed-format", message)]
    offsets, ratios = _misfits(ours, theirs, channels)
    allowed = np.maximum(OFF_CENTRE, (1 + 1e-6) * model.centre_error / ours.response_widths)
    largest = ours.with_unit((offsets * ours.response_widths).max())
    faults = {f"lie up to {largest} off": offsets > allowed}
    if ratios is not None:
        faults["have other widths"] = ratios > OTHER_WIDTH
    for fault, which in faults.items():
        if which.any():
            raise InputError(
                f"Beside the model's filter(s) {ours.describe(np.flatnonzero(which))}, the "
                f"channels of {name} {fault}. Put the filters as built under filters.given, and "
                "'use' them."
            )
    message = f"The channels of {name} are off by up to {largest}, which the model tolerates."
    return [Notice("bands-differ", message)] if (offsets > OFF_CENTRE).any() else []


def _are_shifted(model: SensorModel, theirs: Bands) -> bool:
    """Return whether `theirs` are the chosen bands, shifted by no more than the model tolerates."""
    ours = model.filters.channels(model.bands)
    if theirs.centres is None or model.bands.centres is None:
        return False
    offsets = np.abs(
        np.sort(convert(theirs.centres, theirs.unit, ours.unit)) - np.sort(ours.positions)
    )
    is_off = (offsets > OFF_CENTRE * ours.response_widths.min()).any()
    return bool(is_off and (offsets <= (1 + 1e-6) * model.centre_error).all())


def _misfits(ours: Bands, theirs: Bands, channels: Ints) -> tuple[Floats, Floats | None]:
    """Return how far each channel is from its filter, in centre and in width.

    The offsets of the centres are in filter widths. The widths are compared as the greater over the
    lesser, or give None if `theirs` states no widths.
    """
    centres = convert(theirs.positions, theirs.unit, ours.unit)[channels]
    # The middle of a filter's edges depends on the unit, and either unit's middle is accepted.
    edges = convert(
        ours.positions + np.outer([-0.5, 0.5], ours.response_widths), ours.unit, theirs.unit
    )
    middles = convert(edges.mean(axis=0), theirs.unit, ours.unit)
    offsets = (
        np.fmin(np.abs(centres - ours.positions), np.abs(centres - middles)) / ours.response_widths
    )
    if theirs.widths is None:
        return offsets, None
    # The ratio of a width to its centre is the same in any unit.
    ratios = (theirs.widths / theirs.positions)[channels] * centres / ours.response_widths
    return offsets, np.maximum(ratios, 1 / ratios)
