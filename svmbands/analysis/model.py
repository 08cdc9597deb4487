"""The stored model, and its map of a new cube."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.bands import Bands
from svmbands.core.image import Image
from svmbands.preprocess.background import Background
from svmbands.preprocess.cluster import FAINT
from svmbands.preprocess.plume import PlumeFinder
from svmbands.preprocess.quality import has_data
from svmbands.preprocess.recipe import Recipe
from svmbands.solver.machine import Machine

_VOTE_WIDTH = 5


@dataclass(frozen=True, eq=False)
class Model:
    """This class, with those of its fields, is the format of model.h5: only add, with defaults."""

    classes: list[str]
    bands: Bands
    kept: Ints
    recipe: Recipe
    machine: Machine
    simulated: bool
    version: str

    def map_scene(self, image: Image) -> Ints:
        """Classes from 1, and 0 for no data. `image` holds the kept bands alone."""
        classes = np.zeros(image.shape[:2], dtype=np.uint8)
        for rows in image.strips(share=2):
            strip = image.read(rows)
            classes[rows] = self._classify(strip, has_data(strip))
        return classes

    def map_plume(self, frame: Image, background: Background) -> Ints:
        """Gases from 1, and 0 for the background."""
        gas = self.recipe.gas
        assert gas is not None
        classes = np.zeros(frame.shape[:2], dtype=np.uint8)
        finder = PlumeFinder.fit(frame, background, signatures=gas.signatures)
        for rows, residual, plume in finder.strips(FAINT):
            named = self._classify(residual, plume)
            # Faint pixels are noisy, so neighbours vote, the stronger ones louder.
            strength = (
                np.minimum(np.abs(np.nan_to_num(residual) @ gas.matched).max(axis=2), 10) ** 2
            )
            votes = [
                ndimage.uniform_filter(strength * (named == label), _VOTE_WIDTH)
                for label in range(1, len(self.classes) + 1)
            ]
            classes[rows] = np.where(plume, np.argmax(votes, axis=0) + 1, 0)
        return classes

    def _classify(self, cube: Floats, where: Bools) -> Ints:
        classes = np.zeros(where.shape, dtype=np.uint8)
        classes[where] = 1 + self.machine.predict(self.recipe.apply(cube[where]))
        return classes
