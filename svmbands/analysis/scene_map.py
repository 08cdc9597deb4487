"""The stored model's map of the first labelled scene, for the report."""

import numpy as np

from svmbands.analysis.dataset import Dataset
from svmbands.analysis.results import SceneMap
from svmbands.core.image import Image
from svmbands.files.images import open_through
from svmbands.sensor.model import SensorModel
from svmbands.sources.scene import SceneSource

_MAP_SIDE = 700  # pixels: about what half a figure can show


def map_scene(model: SensorModel, data: Dataset, source: SceneSource) -> SceneMap:
    image = open_through(source.cube, model.bands, model.filters)
    step = 1 + max(image.shape[:2]) // _MAP_SIDE
    labels = source.class_numbers(
        source.labels.labels_on(source.cube.open()).values[::step, ::step]
    )
    is_test = np.zeros(labels.shape, dtype=bool)
    tested = data.pixels.take(data.is_test & (data.pixels.file == 0))
    is_test[tested.row // step, tested.column // step] = True
    strips = model.map_scene(Image.of(image.view(step)))
    return SceneMap(step, labels, np.vstack([strip.classes for strip in strips]), is_test)
