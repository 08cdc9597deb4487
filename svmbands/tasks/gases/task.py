"""Telling gases from each other, and a lone gas from plume-free pixels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import ClassVar

import numpy as np
import scipy

from svmbands.analysis.dataset import Dataset
from svmbands.analysis.notices import check_precision
from svmbands.analysis.search_samples import search_sample
from svmbands.analysis.splitting.images import split_images
from svmbands.analysis.splitting.split import given_sides, require_pixels
from svmbands.analysis.task import Prepared, SensorFit, Task
from svmbands.config.settings import SvmSettings
from svmbands.core.arrays import Floats, Ints
from svmbands.core.filters import Filters
from svmbands.core.gaussian import Gaussian
from svmbands.core.notice import Notice
from svmbands.core.pixels import PixelSet
from svmbands.core.provenance import Thumbnail
from svmbands.core.seeds import file_of, named_seed
from svmbands.errors import InputError
from svmbands.gas.detection.anchor import Anchor
from svmbands.gas.detection.clear import training_part
from svmbands.gas.detection.signatures import GasSignatures
from svmbands.gas.detection.smooth import log_wavelengths
from svmbands.gas.frames.scenery import scenes_differ
from svmbands.gas.physics.gases import Physics
from svmbands.gas.selection.criterion import DetectionCriterion
from svmbands.preprocess.chain import Preprocessing
from svmbands.preprocess.scaling import Scaling
from svmbands.selection.built_sensor import BuiltSensor
from svmbands.selection.class_objective import BASELINES, ClassObjective
from svmbands.selection.criteria.base import Criterion
from svmbands.selection.families.base import Family
from svmbands.selection.families.svm import SparseFamily, rbf_family
from svmbands.selection.features import SENSOR_SCALINGS, FeatureSets, after_all_bands
from svmbands.selection.objective import Objective
from svmbands.selection.sample import Effort
from svmbands.selection.sampling import TrainingSet
from svmbands.sensor.heads.base import Head
from svmbands.sensor.heads.gases.alarms import AlarmRule
from svmbands.sensor.heads.gases.head import GasHead
from svmbands.sensor.training_range import TrainingRange
from svmbands.study.plans import DatasetPlan
from svmbands.tasks.gases.clear import with_clear_class, with_sides
from svmbands.tasks.gases.data import GasData, mean_covariance

_BY_GROUND = np.radians(25)  # one gas over two simulated scenes gave up to 24°, and two gases 31°
_ERROR_PIXELS = 1000
_THIN_SHARE = 0.4  # of the pixels keep their size when plumes are thinned for the search


@dataclass(frozen=True, eq=False)
class Gases(Task[GasData]):
    """Its spectra are residuals: what a plume changes against the background."""

    target: ClassVar[str] = "plume"

    physics: Physics  # on all bands

    def prepare(self, pixels: PixelSet, plan: DatasetPlan, seed: int) -> Prepared[GasData]:
        used = pixels.provenance.used
        gases = plan.classes[: len(self.physics.gases)]
        require_pixels(pixels, gases)
        given = given_sides(pixels, gases, plan, tests_every_class=True)
        split = split_images(pixels, gases, plan.split, named_seed(seed, "split"), given)
        pixels = replace(pixels, clear=with_sides(pixels, split, plan.split, seed))
        clear = training_part(pixels.clear)
        physics = self.physics.take(used).with_spans(clear)
        is_lone = len(gases) < len(plan.classes)
        if is_lone:
            pixels, split = with_clear_class(pixels, split, physics, plan, seed)

        training = pixels.take(split.is_training)
        check_precision(training.spectra, plan.standardize)
        covariance = mean_covariance(clear)
        signatures, scaling = _fit_steps(
            training.spectra, training.label, plan.standardize, physics, covariance
        )
        learned = None if physics.computed else signatures.as_seen(training.spectra, training.label)
        targets = physics.targets(clear, learned)
        shapes = physics.shapes(clear, targets.signatures, log_wavelengths(plan.bands)[used])
        return Prepared(
            pixels=pixels,
            split=split,
            preprocessing=Preprocessing([signatures, scaling]),
            background=GasData(
                physics, targets, shapes, pixels.clear, covariance, plan.split.block
            ),
            mean_label="Mean change, clutter damped",
            notices=_scene_notices(
                pixels.provenance.thumbnails,
                dict(zip(gases, signatures.signatures, strict=True)),
                log_wavelengths(plan.bands)[used],
            ),
            clear_class=len(gases) if is_lone else None,
        )

    def features(self, data: Dataset[GasData], classes: Sequence[int]) -> FeatureSets:
        gas = data.background

        def on_kept_bands(scaling: str, training: TrainingSet, filters: Filters) -> Preprocessing:
            filters = gas.on_changes(filters)
            steps = _fit_steps(
                filters.apply(training.X),
                np.asarray(classes)[training.y],
                scaling,
                gas.physics.take(filters.support),
                filters.covariance(gas.covariance),
            )
            return Preprocessing([filters, *steps])

        sensor = [partial(on_kept_bands, scaling) for scaling in SENSOR_SCALINGS]
        return FeatureSets(sensor, after_all_bands(data.preprocessing), heeds_reduced=True)

    def as_searched(self, data: Dataset[GasData], pixels: TrainingSet) -> TrainingSet:
        """Thick plume is easy with any bands; unchecked, its range would drown the thin edges."""
        signatures = data.preprocessing.step(GasSignatures)
        assert signatures is not None
        X = pixels.X * signatures.signs(pixels.X)
        strength = Gaussian(data.background.covariance).signal_to_clutter(X)[:, None]
        return replace(pixels, X=X / np.maximum(strength, np.quantile(strength, _THIN_SHARE)))

    def as_applied(self, data: Dataset[GasData], filters: Filters) -> Filters:
        return data.background.on_changes(filters)

    def objective(
        self, data: Dataset[GasData], training: TrainingSet, svm: SvmSettings
    ) -> Objective:
        """LDA is only a baseline, since a plume ranges from thin to thick."""
        gas = data.background
        gains = gas.physics.radiance_model.gains(gas.radiance)

        def criterion(pixels: TrainingSet, effort: Effort) -> Criterion:
            score = gas.detection_score(
                file_of(pixels.identity), pixels.group, _error_variances(data, pixels)
            )
            return DetectionCriterion(search_sample(data, pixels, effort), score, gains, svm.solver)

        n_classes = len(data.classes)
        families: list[Family] = [SparseFamily(svm.C, svm.solver), rbf_family(n_classes)]
        return ClassObjective(n_classes, families, criterion, BASELINES)

    def built_sensor(self, data: Dataset[GasData], plain: BuiltSensor) -> BuiltSensor:
        gas = data.background
        return replace(
            plain, light=gas.radiance, logarithmic=not gas.physics.radiance_model.two_sided
        )

    def head(self, data: Dataset[GasData], fit: SensorFit) -> Head:
        gas = data.background.through(fit.filters)
        clear = training_part(gas.clear)
        radiance = gas.physics.radiance_model.radiance(
            np.vstack([sample.signal for sample in clear])
        )
        return GasHead(
            classes=data.classes,
            preprocessing=fit.preprocessing,
            classifier=fit.classifier,
            training_range=TrainingRange.of(radiance),
            radiance_model=gas.physics.radiance_model,
            targets=gas.targets,
            shapes=gas.shapes,
            spectra=gas.physics.gases,
            alarms=AlarmRule.fit(clear, gas.physics, gas.targets),
            training=Anchor.of_training(clear),
        )


def _error_variances(data: Dataset[GasData], pixels: TrainingSet) -> Floats:
    """What a built sensor's errors add to each band of a thin plume."""
    if not data.plan.errors:
        return np.zeros(len(data.used))
    some = pixels.subsample(_ERROR_PIXELS)
    strength = Gaussian(data.background.covariance).signal_to_clutter(some.X)
    some = some.take(strength <= np.quantile(strength, _THIN_SHARE))
    read = data.built_sensor.readings(some, Filters.of_bands(np.arange(len(data.used))))
    return np.asarray(((read.X.reshape(-1, *some.X.shape) - some.X) ** 2).mean(axis=(0, 1)))


def _fit_steps(
    spectra: Floats, labels: Ints, scaling: str, physics: Physics, covariance: Floats
) -> tuple[GasSignatures, Scaling]:
    """Learn from training pixels. A label past the gases is that of plume-free pixels."""
    gases = np.where(labels < len(physics.gases), labels, -1)
    signatures = GasSignatures.fit(spectra, gases, covariance, physics.radiance_model.two_sided)
    return signatures, Scaling.fit(signatures.apply(spectra), scaling)


def _scene_notices(
    thumbnails: dict[str, Thumbnail], signatures: dict[str, Floats], positions: Floats
) -> list[Notice]:
    """Other ground scales a plume's spectrum smoothly, so two gases must differ by more."""
    notices = []
    smooth = np.vander(positions - positions.mean(), min(3, 1 + len(positions) // 5))

    def angle(a: str, b: str) -> float:
        scaled = signatures[b][:, None] * smooth
        return float(scipy.linalg.subspace_angles(signatures[a][:, None], scaled)[0])

    for (a, first), (b, second) in combinations(thumbnails.items(), 2):
        if scenes_differ(first, second):
            fact = f"{a} and {b} were recorded over different backgrounds"
            if max(angle(a, b), angle(b, a)) < _BY_GROUND:
                raise InputError(
                    f"{fact}, and their plumes differ by no more than that could explain. A model "
                    "would tell the scenes apart. Record both over one scene, or use 'library'."
                )
            message = f"{fact}. Their plumes differ by more than that could explain."
            notices.append(Notice("backgrounds-differ", message))
    return notices
