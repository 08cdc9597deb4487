"""The steps of `preprocess` that a sensor of surfaces can take with its own channels."""

from dataclasses import replace
from typing import Any

from svmbands.analysis.dataset import Dataset
from svmbands.core.filters import Filters
from svmbands.preprocess.chain import Preprocessing, Step
from svmbands.preprocess.scaling import Scaling
from svmbands.preprocess.spectral import Absorbance, SensorStep
from svmbands.selection.training_set import TrainingSet


def on_kept_bands(
    kinds: list[type[SensorStep]], scaling: str, training: TrainingSet, filters: Filters
) -> Preprocessing:
    """Return the filters, and then these steps and this scaling as fitted to their outputs."""
    steps: list[Step] = [filters]
    X = filters.apply(training.X)
    for kind in kinds:
        steps.append(kind.fit(X))
        X = steps[-1].apply(X)
    return Preprocessing([*steps, Scaling.fit(X, scaling)])


def band_alone(data: Dataset[Any], pixels: TrainingSet) -> TrainingSet:
    """Return the pixels after the one step of `preprocess` that leaves each band to itself."""
    if data.preprocessing.step(Absorbance) is None:
        return pixels
    return replace(pixels, X=Absorbance.fit(pixels.X).apply(pixels.X))
