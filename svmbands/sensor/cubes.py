"""New cubes as a stored model sees them: the outputs of its filters."""

from dataclasses import dataclass

import numpy as np

from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.bands import Bands
from svmbands.core.filters import Filters
from svmbands.core.image import Image
from svmbands.core.notice import Notice
from svmbands.errors import InputError
from svmbands.files.images import as_reflectance
from svmbands.files.refs import bands_of
from svmbands.io.cube import CubeFile
from svmbands.sensor.channel_matching import built_channels, channel_notices
from svmbands.sensor.heads.base import FilteredInput
from svmbands.sensor.input_compatibility import nearest_to_resample, resampling
from svmbands.sensor.model import SensorModel

_MOST_NAMED = 12  # bands in a message; wide filters read hundreds


def sensor_view(
    model: SensorModel, cube: CubeFile, white: CubeFile | None = None, dark: CubeFile | None = None
) -> FilteredInput:
    """Return a view of the cube as the outputs of the model's filters.

    The cube may hold the bands that the filters read, or come from a sensor that has the filters.
    """
    found = locate_bands(model, str(cube.path), bands_of(cube))
    image = _watched(cube, as_reflectance(cube, found.columns, white, dark), found)
    notices = [Notice("assumed-format", note) for note in cube.notes] + found.notices
    if white and not dark and model.reading.with_dark:
        raise InputError(
            "The model was trained with a dark reference, so it needs --dark too. If the cubes and "
            "the white have had theirs subtracted, give one of zeros."
        )
    return FilteredInput(cube.path, found.outputs(image), notices, [], {})


@dataclass(frozen=True, eq=False)
class Located:
    """Where a model's bands are in a file: its `columns` stand for the `kept` ones of `bands`."""

    columns: Ints
    bands: Bands
    kept: Ints
    steps: list[Filters]  # applied in order, they turn those columns into the filters' outputs
    notices: list[Notice]

    def outputs(self, image: Image) -> Image:
        """Return the outputs of the model's filters for an image of the `columns`."""
        for filters in self.steps:
            image = filters.outputs(image)
        return image


def locate_bands(model: SensorModel, name: str, theirs: Bands) -> Located:
    """Return the columns of a file that the model reads, and the steps from those to its outputs.

    A built sensor's channels are taken as they are. Otherwise each band that the filters read is
    looked up in `theirs`, and resampled if needed. A file that lacks one is refused.
    """
    if (channels := built_channels(model, name, theirs)) is not None:
        ours = model.filters.channels(model.bands)
        notices = channel_notices(model, name, theirs, channels)
        return Located(channels, ours, np.arange(len(channels)), [], notices)
    kept, notices = model.filters.support, []
    columns = model.bands.locate(kept, theirs)
    columns = np.where(columns < 0, nearest_to_resample(model, theirs), columns)
    if model.bands.centres is None and theirs.count == len(kept):
        columns = np.arange(theirs.count)
    if len(missing := kept[columns < 0]):
        built = "" if model.filters.response is None else " or a channel for each filter"
        more = f" and {len(missing) - _MOST_NAMED} more" if len(missing) > _MOST_NAMED else ""
        raise InputError(
            f"{name} has {theirs.span()}, and lacks the model's band(s) "
            f"{model.bands.describe(missing[:_MOST_NAMED])}{more}. Use a file that has "
            f"them{built}, or give its 'wavelengths' and 'unit'."
        )
    if theirs.centres is None and model.bands.centres is not None:
        message = f"{name} has no wavelengths, so its bands are taken to be the model's."
        notices.append(Notice("assumed-format", message))
    resampled = resampling(model, name, theirs, columns)
    if resampled is None:
        return Located(columns, model.bands, kept, [model.filters], notices)
    message = f"The bands of {name} lie off the model's, or are finer, and were resampled to them."
    notices.append(Notice("bands-differ", message))
    return Located(
        resampled.support, theirs, resampled.support, [resampled, model.filters], notices
    )


def _watched(cube: CubeFile, image: Image, found: Located) -> Image:
    """Return the same image, which raises `InputError` once a band proves to have no data.

    A band that the file itself marks as bad is refused at once.
    """
    columns = found.columns
    bands = found.bands
    kept = found.kept
    unread = np.ones(cube.shape[0], dtype=bool)
    empty = np.ones(len(kept), dtype=bool)

    def refuse(bad: Bools) -> None:
        if bad.any():
            raise InputError(
                f"{cube.path} has no good data in the model's band(s) "
                f"{bands.describe(kept[bad])}. Train again with them in bands.exclude."
            )

    def read(rows: slice) -> Floats:
        """Return a strip and note its empty bands, so that no cube is read just to check it."""
        strip = image.read(rows)
        if empty.any():
            unread[rows] = False
            empty[:] = empty & ~np.isfinite(strip).any(axis=(0, 1))
            # A blank cube is all no-data, which is no error.
            if not unread.any() and (not empty.all() or len(kept) == 1):
                refuse(empty)
        return strip

    if cube.good_bands is not None:
        refuse(~cube.good_bands[columns])
    return Image(image.shape, read)
