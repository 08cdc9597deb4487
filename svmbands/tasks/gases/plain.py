"""What the plain recipe does once it has the plume's pixels: it splits and standardizes them."""

from dataclasses import dataclass
from typing import ClassVar

from svmbands.analysis.dataset import Sampling
from svmbands.analysis.notices import check_precision
from svmbands.analysis.prepared import Prepared
from svmbands.analysis.splitting.split import Split
from svmbands.core.pixels import PixelSet
from svmbands.gas.detection.smooth import log_wavelengths
from svmbands.preprocess.chain import Preprocessing
from svmbands.preprocess.scaling import Scaling
from svmbands.study.plans import DatasetPlan
from svmbands.tasks.classes import Classes
from svmbands.tasks.gases.sampling import scene_notices, split_plumes


@dataclass(frozen=True)
class PlainReleases(Sampling[None]):
    """Plume pixels, whose spectra are plain differences from the background."""

    def split(self, pixels: PixelSet, plan: DatasetPlan, seed: int) -> tuple[PixelSet, Split]:
        """Return the pixels, and their hold-out of whole cubes or blocks."""
        return pixels, split_plumes(pixels, plan.classes, plan, seed)

    def prepare(
        self, pixels: PixelSet, split: Split, plan: DatasetPlan, seed: int
    ) -> Prepared[None]:
        """Return the pixels with their scaling, fitted to the training side."""
        training, origin = pixels.take(split.is_training), pixels.provenance
        check_precision(training.spectra, plan.standardize)
        means = {
            gas: training.spectra[training.label == label].mean(axis=0)
            for label, gas in enumerate(plan.classes)
        }
        return Prepared(
            pixels=pixels,
            split=split,
            preprocessing=Preprocessing([Scaling.fit(training.spectra, plan.standardize)]),
            task_data=None,
            signal="Change from the background",
            steps=[],
            notices=scene_notices(
                origin.thumbnails, means, log_wavelengths(plan.bands)[origin.used]
            ),
        )


@dataclass(frozen=True)
class PlainGases(Classes):
    """The plain recipe tells gases apart as any other classes are told apart."""

    name: ClassVar[str] = "plume"
