"""How the pixels of gases are split, and what is learned from them before a search."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import scipy

from svmbands.analysis.dataset import Dataset, Sampling
from svmbands.analysis.notices import check_precision
from svmbands.analysis.prepared import Prepared
from svmbands.analysis.splitting.images import split_images
from svmbands.analysis.splitting.split import Split, given_sides, require_pixels
from svmbands.core.arrays import Floats, Ints
from svmbands.core.notice import Notice
from svmbands.core.pixels import BackgroundSample, PixelSet
from svmbands.core.provenance import Thumbnail
from svmbands.core.seeds import named_seed
from svmbands.core.steps import StepRecord
from svmbands.errors import InputError
from svmbands.gas.detection.clear import training_part
from svmbands.gas.detection.signatures import GasSignatures
from svmbands.gas.detection.smooth import log_wavelengths
from svmbands.gas.frames.scenery import scenes_differ
from svmbands.gas.physics.gases import Physics
from svmbands.preprocess.chain import Preprocessing
from svmbands.preprocess.scaling import Scaling
from svmbands.selection.simulated_sensor import SimulatedSensor
from svmbands.study.plans import DatasetPlan
from svmbands.tasks.gases.clear import with_clear_class, with_sides
from svmbands.tasks.gases.data import GasData, mean_covariance

_BY_GROUND = np.radians(25)  # one gas over two simulated scenes gave up to 24°, and two gases 31°


@dataclass(frozen=True, eq=False)
class GasSampling(Sampling[GasData]):
    """Measured or computed plumes. Their spectra are what a gas changes against the background."""

    physics: Physics  # on all bands

    def split(self, pixels: PixelSet, plan: DatasetPlan, seed: int) -> tuple[PixelSet, Split]:
        """Return the pixels, and their hold-out of whole cubes or blocks."""
        return pixels, split_plumes(pixels, plan.classes[: len(self.physics.gases)], plan, seed)

    def prepare(
        self, pixels: PixelSet, split: Split, plan: DatasetPlan, seed: int
    ) -> Prepared[GasData]:
        """Return the pixels with the gases' signatures and the background, learned in training.

        A lone gas gets a class of plume-free pixels to be told from.
        """
        used, gases = pixels.provenance.used, plan.classes[: len(self.physics.gases)]
        pixels = replace(pixels, clear=with_sides(pixels, split, plan.split, seed))
        clear = training_part(pixels.clear)
        physics = self.physics.take(used).with_spans(clear)
        is_lone = len(gases) < len(plan.classes)
        if is_lone:
            pixels, split = with_clear_class(pixels, split, physics, plan, seed)

        training = pixels.take(split.is_training)
        check_precision(training.spectra, plan.standardize)
        covariance = mean_covariance(clear)
        signatures, scaling = fit_gas_steps(
            training.spectra, training.label, plan.standardize, physics, covariance
        )
        learned = None if physics.computed else signatures.as_seen(training.spectra, training.label)
        targets = physics.targets(clear, learned)
        shapes = physics.shapes(clear, targets.signatures, log_wavelengths(plan.bands)[used])
        return Prepared(
            pixels=pixels,
            split=split,
            preprocessing=Preprocessing([signatures, scaling]),
            task_data=GasData(physics, targets, shapes, pixels.clear, covariance, plan.split.block),
            signal="Plume signal, clutter damped",
            steps=_implant_steps(clear[0], physics),
            notices=scene_notices(
                pixels.provenance.thumbnails,
                dict(zip(gases, signatures.signatures, strict=True)),
                log_wavelengths(plan.bands)[used],
            ),
            clear_class=len(gases) if is_lone else None,
        )

    def simulated_sensor(self, data: Dataset[GasData], plain: SimulatedSensor) -> SimulatedSensor:
        """Return the sensor with its noise set by the background's radiance."""
        gas = data.task_data
        return replace(
            plain, light=gas.radiance, logarithmic=gas.physics.radiance_model.logarithmic
        )


def split_plumes(pixels: PixelSet, gases: list[str], plan: DatasetPlan, seed: int) -> Split:
    """Return the hold-out of whole cubes or blocks, in which every gas is on both sides."""
    require_pixels(pixels, gases)
    given = given_sides(pixels, gases, plan, tests_every_class=True)
    return split_images(pixels, gases, plan.split, named_seed(seed, "split"), given)


def _implant_steps(clear: BackgroundSample, physics: Physics) -> list[StepRecord]:
    """Return how computed plumes were made. Those of releases have a record of their own."""
    if not physics.computed:
        return []
    background = "the other plume-free cubes, allowing for drift,"
    if clear.stands_alone:
        background = "the training spectra" if clear.is_table else "each column of the cube"
    logarithm = [StepRecord("logarithm", "Logarithms were taken in the bands of reflected light.")]
    implanted = (
        "Each gas was put into plume-free spectra from its absorption spectrum; no release was "
        "measured."
    )
    return [
        *(logarithm if physics.radiance_model.logarithmic.any() else []),
        StepRecord("subtract-background", f"The mean of {background} was subtracted."),
        StepRecord("implant-gas", implanted),
    ]


def fit_gas_steps(
    spectra: Floats, labels: Ints, scaling: str, physics: Physics, covariance: Floats
) -> tuple[GasSignatures, Scaling]:
    """Return the steps that these training pixels give. A label past the gases is plume-free."""
    gases = np.where(labels < len(physics.gases), labels, -1)
    signatures = GasSignatures.fit(spectra, gases, covariance, physics.radiance_model.two_sided)
    return signatures, Scaling.fit(signatures.apply(spectra), scaling)


def scene_notices(
    thumbnails: dict[str, Thumbnail], signatures: dict[str, Floats], positions: Floats
) -> list[Notice]:
    """Return a warning for each pair of gases that was recorded over different backgrounds.

    Another background scales a plume's spectrum smoothly, so two gases must differ by more than
    that. A pair is refused if each signature lies within the angle `_BY_GROUND` of the other one
    times a polynomial of low degree.
    """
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
