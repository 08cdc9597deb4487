"""Split pixels, with the preprocessing that was learned from the training side."""

from dataclasses import dataclass

import numpy as np

from svmbands.analysis.split import Split
from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.pixels import PixelSet
from svmbands.preprocess.recipe import Recipe


@dataclass(frozen=True, eq=False)
class Dataset:
    spectra: Floats  # background-free; each band owes nothing to the others
    used: Ints
    n_bands: int
    label: Ints
    is_test: Bools
    group: Ints | None  # None when every pixel stands alone
    unit: Ints
    covariance: Floats | None  # for gases: noise and clutter in the training cubes
    recipe: Recipe  # over all used bands

    @classmethod
    def of(cls, pixels: PixelSet, split: Split, scaling: str, n_bands: int) -> "Dataset":
        pixels, is_test = pixels.take(split.kept), split.is_test[split.kept]
        covariance = None
        if pixels.covariances is not None:
            covariance = pixels.covariances[np.unique(pixels.source[~is_test])].mean(axis=0)
        recipe = Recipe.fit(pixels.spectra[~is_test], pixels.label[~is_test], scaling, covariance)
        group = None if split.unit_name == "pixel" else split.group[split.kept]
        return cls(
            spectra=pixels.spectra,
            used=pixels.used,
            n_bands=n_bands,
            label=pixels.label,
            is_test=is_test,
            group=group,
            unit=split.unit[split.kept],
            covariance=covariance,
            recipe=recipe,
        )

    def widen(self, values: Floats, columns: Ints | slice = slice(None)) -> Floats:
        """Values of some used bands, along the last axis, among zeros for all other bands."""
        wide = np.zeros((*values.shape[:-1], self.n_bands))
        wide[..., self.used[columns]] = values
        return wide
