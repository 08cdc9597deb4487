"""Telling classes of surface apart, in a scene or a table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

import numpy as np

from svmbands.analysis.comparison import BALANCE, search_sample
from svmbands.analysis.dataset import Dataset
from svmbands.analysis.notices import check_precision
from svmbands.analysis.split import Split, given_sides, require_pixels, split_pixels
from svmbands.analysis.task import Prepared, Task
from svmbands.config.settings import SvmSettings
from svmbands.core.arrays import Bools, Floats
from svmbands.core.filters import Filters
from svmbands.core.notice import Notice
from svmbands.core.pixels import PixelSet
from svmbands.core.seeds import named_seed
from svmbands.errors import InputError
from svmbands.preprocess.chain import Preprocessing, Step
from svmbands.preprocess.scaling import Scaling
from svmbands.preprocess.spectral import Absorbance, SensorStep, SpectralStep, fit_steps
from svmbands.selection.class_objective import BASELINES, ClassObjective, surface_families
from svmbands.selection.criteria.base import Criterion
from svmbands.selection.criteria.classes import DiscriminantCriterion, SvmCriterion
from svmbands.selection.criteria.discriminant_score import is_collinear
from svmbands.selection.families.svm import SparseFamily
from svmbands.selection.features import (
    SENSOR_SCALINGS,
    Features,
    FeatureSets,
    after_all_bands,
    band_by_band,
)
from svmbands.selection.objective import Objective
from svmbands.selection.sample import Effort
from svmbands.selection.sampling import TrainingSet
from svmbands.sensor.heads.backdrop import Backdrop
from svmbands.sensor.heads.base import Head
from svmbands.sensor.heads.classes import ClassHead
from svmbands.sensor.training_range import TrainingRange
from svmbands.solver.classifier import Classifier
from svmbands.study.plans import DatasetPlan

# Shares of the training values at or below zero. Noise on a dark specimen gives the first.
_SOME_CLIPPED, _TOO_MANY_CLIPPED = 0.001, 0.2


@dataclass(frozen=True)
class Classes(Task[Floats]):
    """Each pixel gets its own decision. The background is the backdrop's pixels, if any."""

    target: ClassVar[str] = "surface"

    preprocess: list[str | dict[str, int]]

    def prepare(self, pixels: PixelSet, plan: DatasetPlan, seed: int) -> Prepared[Floats]:
        require_pixels(pixels, plan.classes)
        given = given_sides(pixels, plan.classes, plan, tests_every_class=False)
        split = self._split(pixels, plan, named_seed(seed, "split"), given)
        spectra = pixels.spectra[split.is_training]
        check_precision(spectra, plan.standardize)
        notices = _absorbance_notices(spectra) if "absorbance" in self.preprocess else []
        steps, spectra = fit_steps(self.preprocess, spectra, plan.bands, pixels.provenance.used)
        names = ", ".join(step.name for step in steps)
        return Prepared(
            pixels=pixels,
            split=split,
            preprocessing=Preprocessing([*steps, Scaling.fit(spectra, plan.standardize)]),
            background=pixels.spectra[:0],
            mean_label=f"Mean after {names}" if steps else "Mean value (the data's unit)",
            notices=notices,
        )

    def features(self, data: Dataset[Floats], classes: Sequence[int]) -> FeatureSets:
        """A sensor takes absorbance, and may correct scatter over its own channels.

        Smoothing and derivatives need the neighbouring bands, which it lacks.
        """
        steps = [step for step in data.preprocessing.steps if isinstance(step, SpectralStep)]
        own: list[type[SensorStep]] = [type(s) for s in steps if isinstance(s, SensorStep)]
        alone: list[type[SensorStep]] = [kind for kind in own if kind is Absorbance]
        by_pixel = data.scaling.by == "pixel"
        sensor: list[Features] = [partial(_on_kept_bands, alone, by) for by in SENSOR_SCALINGS]
        if own != alone:
            sensor[-1] = partial(_on_kept_bands, own, "band")
        elif steps and not by_pixel:
            sensor = [partial(_on_kept_bands, alone, data.scaling.by)]
        elif not by_pixel:
            sensor = [band_by_band(data.scaling)]
        mixes_bands = len(steps) > len(alone)
        if not (mixes_bands or by_pixel):
            return FeatureSets(sensor)
        # A derivative has nothing to say of the band alone.
        reduced = after_all_bands(data.preprocessing)
        return FeatureSets(sensor, reduced, heeds_reduced=not mixes_bands)

    def as_searched(self, data: Dataset[Floats], pixels: TrainingSet) -> TrainingSet:
        """After the one step of `preprocess` that leaves each band to itself."""
        if data.preprocessing.step(Absorbance) is None:
            return pixels
        return replace(pixels, X=Absorbance.fit(pixels.X).apply(pixels.X))

    def objective(
        self, data: Dataset[Floats], training: TrainingSet, svm: SvmSettings
    ) -> Objective:
        collinear = is_collinear(self.as_searched(data, training))

        def criterion(pixels: TrainingSet, effort: Effort) -> Criterion:
            sample = search_sample(data, pixels, effort)
            if collinear:
                return DiscriminantCriterion(sample)
            return SvmCriterion(sample, BALANCE, svm.solver)

        n_classes = len(data.classes)
        families = surface_families(SparseFamily(svm.C, svm.solver), n_classes, collinear=collinear)
        return ClassObjective(n_classes, families, criterion, BASELINES)

    def head(
        self,
        data: Dataset[Floats],
        filters: Filters,
        preprocessing: Preprocessing,
        classifier: Classifier,
    ) -> Head:
        own = filters.apply(data.pixels.spectra[~data.is_test])
        around = filters.apply(data.background)
        return ClassHead(
            classes=data.classes,
            preprocessing=preprocessing,
            classifier=classifier,
            training_range=TrainingRange.of(np.vstack([own, around])),
            backdrop=Backdrop.fit(around, own, data.pixels.label[~data.is_test]),
        )

    def _split(self, pixels: PixelSet, plan: DatasetPlan, seed: int, given: Bools | None) -> Split:
        return split_pixels(pixels, plan.classes, plan.split, seed, given)


@dataclass(frozen=True)
class Samples(Classes):
    """A table's groups also get one decision each, if each has one class, and else its rows do."""

    def prepare(self, pixels: PixelSet, plan: DatasetPlan, seed: int) -> Prepared[Floats]:
        specimen = pixels.identity
        if pixels.group is not None:
            pairs = np.unique(np.column_stack([pixels.group, pixels.label]), axis=0)
            if len(pairs) == len(np.unique(pixels.group)):
                specimen = pixels.group
        return replace(super().prepare(pixels, plan, seed), specimen=specimen)


def _on_kept_bands(
    kinds: list[type[SensorStep]], scaling: str, training: TrainingSet, filters: Filters
) -> Preprocessing:
    steps: list[Step] = [filters]
    X = filters.apply(training.X)
    for kind in kinds:
        steps.append(kind.fit(X))
        X = steps[-1].apply(X)
    return Preprocessing([*steps, Scaling.fit(X, scaling)])


def _absorbance_notices(spectra: Floats) -> list[Notice]:
    share = float((spectra <= 0).mean())
    fault = f"{100 * share:.2g} % of the values are zero or below, and have no absorbance."
    if share > _TOO_MANY_CLIPPED:
        raise InputError(
            f"preprocess: {fault} It needs reflectance or transmittance: remove the step if the "
            "spectra are absorbance or were centred already."
        )
    message = (
        f"{fault} They were raised to a thousandth of their band's mean. "
        "Check the dark reference, or exclude those bands."
    )
    return [Notice("absorbance-clipped", message)] if share > _SOME_CLIPPED else []
