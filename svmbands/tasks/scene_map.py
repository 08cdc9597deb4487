"""The stored model's map of the first labelled scene, for the report."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from svmbands.analysis.dataset import Dataset
from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.image import Image
from svmbands.files.images import open_through
from svmbands.sensor.heads.base import FilteredInput
from svmbands.sensor.model import SensorModel
from svmbands.sources.scene import SceneSource

MAP_SIDE = 700  # pixels: about what half a figure can show


@dataclass(frozen=True, eq=False)
class SceneMap:
    """Every step-th row and column of a labelled scene; classes count from 1."""

    step: int
    labels: Ints
    predicted: Ints
    is_test: Bools
    values: tuple[Floats, Floats] | None  # of a quantity: as measured, and as predicted


def map_scene(model: SensorModel, data: Dataset[Any], source: SceneSource) -> SceneMap:
    """Return the model's map of a scene beside its labels, thinned to suit a figure."""
    image = open_through(source.cube, model.bands, model.filters)
    step = 1 + max(image.shape[:2]) // MAP_SIDE
    marked = source.label_image()
    labels = source.class_numbers(numbers := marked.values[::step, ::step])
    is_test = np.zeros(labels.shape, dtype=bool)
    tested = data.pixels.take(data.is_test & (data.pixels.file == 0))
    is_test[tested.row // step, tested.column // step] = True
    view = FilteredInput(Path(source.cube.path), Image.of(image.view(step)), [], [], {})
    strips, values = list(model.head.mapper([view], [])(view)), None
    if marked.levels is not None:
        values = marked.levels[numbers], np.vstack([s.layers["values"][..., 0] for s in strips])
    return SceneMap(step, labels, np.vstack([strip.classes for strip in strips]), is_test, values)
