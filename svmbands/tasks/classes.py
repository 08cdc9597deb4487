"""Telling classes of surface apart, in a scene or a table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

import numpy as np

from svmbands.analysis.comparison import BALANCE
from svmbands.analysis.dataset import Dataset
from svmbands.analysis.notices import check_precision
from svmbands.analysis.search_samples import sensor_sample
from svmbands.analysis.splitting.images import split_images
from svmbands.analysis.splitting.residuals import means_by
from svmbands.analysis.splitting.samples import SampleSet, split_samples
from svmbands.analysis.splitting.split import Split, given_sides, require_pixels
from svmbands.analysis.task import Prepared, SensorFit, Task
from svmbands.analysis.units import check_one_unit
from svmbands.config.settings import SvmSettings
from svmbands.core.arrays import Floats
from svmbands.core.filters import Filters
from svmbands.core.notice import Notice
from svmbands.core.pixels import PixelSet
from svmbands.core.seeds import identify, named_seed
from svmbands.errors import InputError
from svmbands.files.survey import check_no_cube_costs_bands
from svmbands.preprocess.chain import Preprocessing, Step
from svmbands.preprocess.scaling import Scaling
from svmbands.preprocess.spectral import Absorbance, SensorStep, Shape, SpectralStep, fit_steps
from svmbands.selection.bands.search import BandSearch
from svmbands.selection.class_objective import BASELINES, ClassObjective, surface_families
from svmbands.selection.criteria.base import Criterion
from svmbands.selection.criteria.classes import DiscriminantCriterion, SvmCriterion
from svmbands.selection.criteria.discriminant_score import is_collinear
from svmbands.selection.crossval import CrossValidation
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
from svmbands.sensor.heads.base import Head
from svmbands.study.plans import DatasetPlan
from svmbands.tasks.brightness import free_of_brightness
from svmbands.tasks.class_head import class_head

# Shares of the training values at or below zero. Noise on a dark specimen gives the first.
_SOME_CLIPPED, _TOO_MANY_CLIPPED = 0.001, 0.2


_CENTRED = 0.2  # of a band's spread; light has a larger mean


@dataclass(frozen=True)
class Classes(Task[Any]):
    """Each pixel gets its own decision."""

    target: ClassVar[str] = "surface"

    preprocess: list[str | dict[str, int]]

    def prepare(self, pixels: PixelSet, plan: DatasetPlan, seed: int) -> Prepared[Any]:
        require_pixels(pixels, plan.classes)
        given = given_sides(pixels, plan.classes, plan, tests_every_class=False)
        check_no_cube_costs_bands(pixels.provenance.empty_bands, plan.bands)
        means, first, _ = means_by(pixels.spectra, identify(pixels.file, pixels.label))
        files = pixels.provenance.files
        check_one_unit(means, pixels.label[first], lambda n: files[pixels.file[first[n]]].name)
        split = split_images(pixels, plan.classes, plan.split, named_seed(seed, "split"), given)
        return self._learn(pixels, split, plan)

    def _learn(self, pixels: PixelSet, split: Split, plan: DatasetPlan) -> Prepared[Any]:
        spectra = pixels.spectra[split.is_training]
        check_precision(spectra, plan.standardize)
        if (
            plan.errors.snr
            and np.median(np.abs(spectra.mean(axis=0)) - _CENTRED * spectra.std(axis=0)) < 0
        ):
            raise InputError(
                "sensor.snr: the spectra's mean is near zero, as after centring or a derivative, "
                "so a ratio to it says nothing. Give sensor.noise, in their unit."
            )
        notices = _absorbance_notices(spectra) if "absorbance" in self.preprocess else []
        steps, spectra = fit_steps(self.preprocess, spectra, plan.bands, pixels.provenance.used)
        names = ", ".join(step.name for step in steps)
        return Prepared(
            pixels=pixels,
            split=split,
            preprocessing=Preprocessing([*steps, Scaling.fit(spectra, plan.standardize)]),
            background=None,
            mean_label=f"Mean after {names}" if steps else "Mean value (the data's unit)",
            notices=notices,
        )

    def features(self, data: Dataset[Any], classes: Sequence[int]) -> FeatureSets:
        """A sensor takes absorbance, and may correct scatter over its own channels.

        Smoothing and derivatives need the neighbouring bands, which it lacks.
        """
        steps = [step for step in data.preprocessing.steps if isinstance(step, SpectralStep)]
        own: list[type[SensorStep]] = [type(s) for s in steps if isinstance(s, SensorStep)]
        alone: list[type[SensorStep]] = [kind for kind in own if kind is Absorbance]
        by_pixel = data.scaling.by == "pixel"
        sensor: list[Features] = [partial(on_kept_bands, alone, by) for by in SENSOR_SCALINGS]
        if own != alone:
            sensor[-1] = partial(on_kept_bands, own, "band")
        elif steps and not by_pixel:
            sensor = [partial(on_kept_bands, alone, data.scaling.by)]
        elif not by_pixel:
            sensor = [band_by_band(data.scaling)]
        shape = None
        if np.quantile(data.pixels.spectra[~data.is_test], 0.01) > 0:  # light, and no difference
            shape = partial(on_kept_bands, [Shape, *alone], "band")
        mixes_bands = len(steps) > len(alone)
        if not (mixes_bands or by_pixel):
            return FeatureSets(sensor, shape=shape)
        # A derivative has nothing to say of the band alone.
        reduced = after_all_bands(data.preprocessing)
        return FeatureSets(sensor, reduced, heeds_reduced=not mixes_bands, shape=shape)

    def as_searched(self, data: Dataset[Any], pixels: TrainingSet) -> TrainingSet:
        """After the one step of `preprocess` that leaves each band to itself."""
        if data.preprocessing.step(Absorbance) is None:
            return pixels
        return replace(pixels, X=Absorbance.fit(pixels.X).apply(pixels.X))

    def objective(self, data: Dataset[Any], training: TrainingSet, svm: SvmSettings) -> Objective:
        collinear = self._suits_lda(data, training)

        def criterion(pixels: TrainingSet, effort: Effort) -> Criterion:
            sample = sensor_sample(data, pixels, effort, copies=collinear)
            if collinear:
                return DiscriminantCriterion(sample)
            return SvmCriterion(sample, BALANCE, svm.solver)

        n_classes = len(data.classes)
        families = surface_families(SparseFamily(svm.C, svm.solver), n_classes, collinear=collinear)
        return ClassObjective(n_classes, families, criterion, BASELINES)

    def completed(
        self,
        data: Dataset[Any],
        cv: CrossValidation[BandSearch],
        filters: Filters,
        count: int | None,
    ) -> Filters:
        return free_of_brightness(data, cv, filters, count)

    def head(self, data: Dataset[Any], fit: SensorFit) -> Head:
        return class_head(data, fit, list(fit.folds()))

    def _suits_lda(self, data: Dataset[Any], training: TrainingSet) -> bool:
        return is_collinear(self.as_searched(data, training))


@dataclass(frozen=True)
class Samples(Classes):
    """A table's groups also get one decision each, if each has one class, and else its rows do."""

    def prepare(self, pixels: PixelSet, plan: DatasetPlan, seed: int) -> Prepared[Any]:
        require_pixels(pixels, plan.classes)
        origin, seed = pixels.provenance, named_seed(seed, "split")

        def name(place: int) -> str:
            file, row = origin.files[pixels.file[place]], pixels.row[place]
            return file.name_of(row) if file.row_files else f"row {row} of {file.name}"

        check_one_unit(pixels.spectra, pixels.label, name)
        given = given_sides(pixels, plan.classes, plan, tests_every_class=False)
        specimen = pixels.group
        if plan.split.by == "pixel":
            split = split_images(
                replace(pixels, is_test=None), plan.classes, plan.split, seed, given
            )
        else:
            own = pixels.spectra, pixels.label, pixels.identity, pixels.group
            samples = SampleSet(*own, _columns_of_text(pixels), "row", pixels.value)
            split = split_samples(
                samples, plan, seed, given, "pixel" if specimen is None else "group"
            )
        specimen = split.unit if specimen is None else specimen
        if len(np.unique([specimen, pixels.label], axis=1).T) > len(np.unique(specimen)):
            specimen = pixels.identity
        return replace(self._learn(pixels, split, plan), specimen=specimen)


def _columns_of_text(pixels: PixelSet) -> dict[str, list[str]]:
    """Each row's cells. A test table may lack a column."""
    names, rows = pixels.provenance.names, list(zip(pixels.file, pixels.place, strict=True))
    return {
        f"the cells under {heading!r}": [
            names[file][heading][place] if heading in names[file] else "" for file, place in rows
        ]
        for heading in names[0]
    }


def on_kept_bands(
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
