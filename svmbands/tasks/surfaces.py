"""How the pixels of scenes, and the rows of a table, are split and preprocessed."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from svmbands.analysis.dataset import Dataset, Sampling
from svmbands.analysis.mixed_units import check_one_unit
from svmbands.analysis.notices import check_precision
from svmbands.analysis.prepared import Prepared
from svmbands.analysis.splitting.images import split_images
from svmbands.analysis.splitting.residuals import means_by
from svmbands.analysis.splitting.samples import SplitCandidates, split_samples
from svmbands.analysis.splitting.split import Split, given_sides, require_pixels
from svmbands.core.arrays import Floats
from svmbands.core.notice import Notice
from svmbands.core.pixels import PixelSet
from svmbands.core.provenance import Reading
from svmbands.core.seeds import identify, named_seed
from svmbands.core.steps import StepRecord, input_words
from svmbands.errors import InputError
from svmbands.files.survey import check_no_cube_costs_bands
from svmbands.preprocess.chain import Preprocessing
from svmbands.preprocess.scaling import Scaling
from svmbands.preprocess.spectral import fit_steps
from svmbands.study.plans import DatasetPlan

# Shares of the training values at or below zero. Noise on a dark specimen gives the first.
_SOME_CLIPPED, _TOO_MANY_CLIPPED = 0.001, 0.2
_CENTRED = 0.2  # a band whose mean is below this share of its spread is centred, unlike light


@dataclass(frozen=True)
class Scenes(Sampling[Any]):
    """The sampling of labelled scenes, in which each pixel gets its own decision."""

    preprocess: list[str | dict[str, int]]

    def split(self, pixels: PixelSet, plan: DatasetPlan, seed: int) -> tuple[PixelSet, Split]:
        """Return the pixels, and their split by cubes, regions or blocks."""
        require_pixels(pixels, plan.classes)
        given = given_sides(pixels, plan.classes, plan, tests_every_class=False)
        check_no_cube_costs_bands(pixels.provenance.empty_bands, plan.bands)
        means, first, _ = means_by(pixels.spectra, identify(pixels.file, pixels.label))
        files = pixels.provenance.files
        check_one_unit(means, pixels.label[first], lambda n: files[pixels.file[first[n]]].name)
        split = split_images(pixels, plan.classes, plan.split, named_seed(seed, "split"), given)
        return pixels, split

    def prepare(
        self, pixels: PixelSet, split: Split, plan: DatasetPlan, seed: int
    ) -> Prepared[Any]:
        """Return the pixels with the config's preprocessing, fitted to the training side."""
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
        signal = "Reflectance" if plan.reading.calibrated else "Recorded value"
        return Prepared(
            pixels=pixels,
            split=split,
            preprocessing=Preprocessing([*steps, Scaling.fit(spectra, plan.standardize)]),
            task_data=None,
            signal=f"After {input_words([step.name for step in steps])}" if steps else signal,
            steps=_calibration_steps(plan.reading),
            notices=notices,
        )


@dataclass(frozen=True)
class Rows(Scenes):
    """The sampling of a table's rows.

    If every group of rows has a single class, each group also gets one decision. Otherwise each row
    counts as a specimen of its own.
    """

    def split(self, pixels: PixelSet, plan: DatasetPlan, seed: int) -> tuple[PixelSet, Split]:
        """Return the rows, and a split that keeps related rows together unless it is by pixel."""
        require_pixels(pixels, plan.classes)
        origin, seed = pixels.provenance, named_seed(seed, "split")

        def name(place: int) -> str:
            file, row = origin.files[pixels.file[place]], pixels.row[place]
            return file.name_of(row) if file.row_files else f"row {row} of {file.name}"

        check_one_unit(pixels.spectra, pixels.label, name, pixels.values)
        given = given_sides(pixels, plan.classes, plan, tests_every_class=False)
        if plan.split.by == "pixel":
            split = split_images(
                replace(pixels, is_test=None), plan.classes, plan.split, seed, given
            )
        else:
            samples = SplitCandidates(
                spectra=pixels.spectra,
                label=pixels.label,
                identity=pixels.identity,
                named_group=pixels.group,
                names=_columns_of_text(pixels),
                noun="row",
                values=pixels.values,
            )
            split = split_samples(
                samples, plan, seed, given, "pixel" if pixels.group is None else "group"
            )
        return pixels, split

    def prepare(
        self, pixels: PixelSet, split: Split, plan: DatasetPlan, seed: int
    ) -> Prepared[Any]:
        """Return the rows prepared as a scene's pixels are, with the specimen of each."""
        specimen = split.sample if pixels.group is None else pixels.group
        specimen = pixels.identity if specimen is None else specimen
        if len(np.unique([specimen, pixels.label], axis=1).T) > len(np.unique(specimen)):
            specimen = pixels.identity
        return replace(super().prepare(pixels, split, plan, seed), specimen=specimen)

    def samples(self, data: Dataset[Any]) -> tuple[PixelSet, list[str]]:
        """Return the rows and their names, since each row is a sample."""
        pixels, files = data.pixels, data.pixels.provenance.files
        places = zip(pixels.file.tolist(), pixels.row.tolist(), strict=True)
        return pixels, [files[file].sample_name(row) for file, row in places]


def _calibration_steps(reading: Reading) -> list[StepRecord]:
    """Return the record of the calibration to reflectance, if there was one."""
    references = "a white and a dark reference" if reading.with_dark else "a white reference"
    sentence = f"The cubes were calibrated to reflectance with {references}."
    return [StepRecord("calibrate", sentence)] if reading.calibrated else []


def _columns_of_text(pixels: PixelSet) -> dict[str, list[str]]:
    """Return each text column's cells, one for each row, by what a message calls the column.

    A test table may lack a column. Its cells are then empty.
    """
    names, rows = pixels.provenance.names, list(zip(pixels.file, pixels.place, strict=True))
    return {
        f"the cells under {heading!r}": [
            names[file][heading][place] if heading in names[file] else "" for file, place in rows
        ]
        for heading in names[0]
    }


def _absorbance_notices(spectra: Floats) -> list[Notice]:
    """Return a warning if some values have no absorbance, or refuse the spectra if many do not."""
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
