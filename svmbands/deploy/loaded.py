"""A stored model that works on arrays in memory."""

from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from svmbands.core.arrays import Floats
from svmbands.core.image import Image
from svmbands.errors import InputError
from svmbands.prediction import Prediction, prediction_of, whole_map
from svmbands.preprocess.quality import blank_dead_pixels
from svmbands.sensor.heads.base import FilteredInput, MapStrip
from svmbands.sensor.heads.surfaces.surface import SurfaceHead
from svmbands.sensor.input_compatibility import check_values
from svmbands.sensor.model import SensorModel
from svmbands.sensor.model_file import read_model


class Model:
    """A stored model that predicts for arrays in memory, as `load_model` returns it.

    Attributes
    ----------
    names : list of str
        The names that the numbers in a prediction's `classes` stand for.
    centres : ndarray of shape (channels,)
        The channels' centres, as the order sheet lists them. Without wavelengths, they are band
        numbers.
    unit : {"nm", "um", "cm-1"} or None
    """

    def __init__(self, path: Path) -> None:
        self._path, self._model = path, read_pixel_model(path)
        channels = self._model.filters.channels(self._model.bands)
        self.names = self._model.head.legend
        self.centres = channels.positions
        self.unit = channels.unit

    def predict(self, array: ArrayLike) -> Prediction:
        """Predict for an array whose last axis is the model's channels.

        An array of rows × columns × channels is a frame, in which a model of specimens finds
        objects.
        """
        head, values = self._model.head, self._checked(array)
        assert isinstance(head, SurfaceHead)
        is_frame = values.ndim == 3 and head.finds_objects and values.size > 0
        image = values if is_frame else values.reshape(-1, 1, values.shape[-1])
        image = blank_dead_pixels(image.astype(float))
        view = FilteredInput(self._path, Image.of(image), [], [], {}, is_table=not is_frame)
        if not head.has_novelty_test and values.size:
            check_values(self._model, view._replace(path=Path("the array")))
        if is_frame:
            return prediction_of(head, view, whole_map(head.mapper([view], [])(view), True))
        classes, layers = head.verdicts(image[:, 0])
        shape = values.shape[:-1]
        layers = {key: each.reshape(*shape, each.shape[-1]) for key, each in layers.items()}
        return prediction_of(head, view, MapStrip(classes.reshape(shape), layers))

    def _checked(self, array: ArrayLike) -> Floats:
        if isinstance(array, np.ma.MaskedArray):
            array = np.where(array.mask, np.nan, array.data)
        try:
            values = np.asarray(array)
        except ValueError:
            raise InputError(
                f"The spectra differ in length. Give each the model's {len(self.centres)} channels."
            ) from None
        if values.dtype.kind not in "iuf" or values.shape[-1:] != self.centres.shape:
            raise InputError(
                f"The array has shape {values.shape} and type {values.dtype}. The model takes "
                f"numbers whose last axis holds its {len(self.centres)} channels, in the order of "
                "`centres`."
            )
        return values


def load_model(path: str | PathLike[str]) -> Model:
    """Open a run's model.h5, to predict for arrays in memory."""
    return Model(Path(path))


def read_pixel_model(path: Path) -> SensorModel:
    """Return the stored model. One of gases is refused, since it needs whole frames."""
    model = read_model(path)
    if model.head.needs_whole_frames:
        raise InputError(
            f"{path} is a model of gases, which needs whole frames, since a plume is found against "
            "its surroundings. Map cubes with 'svmbands predict'."
        )
    return model
