"""Split pixels, with the preprocessing that was learned from the training side."""

import logging
from dataclasses import dataclass, replace

import numpy as np

from svmbands.analysis.gases import GasData, mean_covariance, with_sides
from svmbands.analysis.notices import (
    absorbance_notices,
    check_precision,
    data_notices,
    untested,
    with_few_outlier_notices,
)
from svmbands.analysis.specimens import backdrop_notices, specimen_numbers, with_classes
from svmbands.analysis.split import Split, split_pixels, split_specimens, with_clear_class
from svmbands.config.mistakes import Mistakes
from svmbands.config.settings import SplitSettings
from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.bands import Bands
from svmbands.core.notice import Notice
from svmbands.core.pixels import BACKDROP, PixelSet, Target
from svmbands.core.provenance import Provenance, Reading
from svmbands.core.seeds import named_seed
from svmbands.errors import InputError
from svmbands.gas.detection.clear import training_part
from svmbands.gas.detection.signatures import GasSignatures
from svmbands.gas.detection.smooth import log_wavelengths
from svmbands.gas.physics.gases import Physics
from svmbands.gas.physics.implant import draw_class
from svmbands.preprocess.chain import Preprocessing
from svmbands.preprocess.scaling import Scaling
from svmbands.preprocess.spectral import fit_steps, step_names
from svmbands.selection.constraints import Constraints
from svmbands.sources.base import require_every_class

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Dataset:
    """The pixels that are trained and tested on. Each band owes nothing to the others."""

    classes: list[str]
    bands: Bands
    target: Target
    simulated: bool
    pixels: PixelSet
    is_test: Bools
    group: Ints  # what cross-validation holds out together
    unit: Ints  # what intervals resample
    gas: GasData | None
    preprocessing: Preprocessing  # over all used bands
    constraints: Constraints
    specimen: Ints | None  # what each pixel is part of, where that gets one decision
    backdrop: Floats  # pixels around the training specimens
    reading: Reading

    @property
    def used(self) -> Ints:
        return self.pixels.provenance.used

    @property
    def scaling(self) -> Scaling:
        scaling = self.preprocessing.step(Scaling)
        assert scaling is not None
        return scaling

    def unscaled(self) -> Floats:
        """Pixels × all bands, after every step but the scaling."""
        return self.widen(Preprocessing(self.preprocessing.steps[:-1]).apply(self.pixels.spectra))

    def widen(self, values: Floats, columns: Ints | slice = slice(None)) -> Floats:
        """Values of some used bands, along the last axis, among zeros for all other bands."""
        wide = np.zeros((*values.shape[:-1], self.bands.count))
        wide[..., self.used[columns]] = values
        return wide


@dataclass(frozen=True, eq=False)
class DatasetSummary:
    """What the report needs of a dataset. Counts are by class."""

    classes: list[str]
    bands: Bands
    target: Target
    simulated: bool
    provenance: Provenance
    computed: bool  # the gases were put into plume-free pixels
    clear_class: int | None  # the plume-free pixels that a lone gas is paired with
    excluded: list[int]  # band numbers, as are the bad ones
    bad: list[int]
    split_by: list[str]
    interval_unit: str
    training: Ints
    test: Ints
    gap: Ints
    means: Floats  # classes × bands, of the training pixels; NaN for unused bands
    scaling: Scaling  # widened to all bands
    steps: list[str]  # of `preprocess`, which the means have been through
    test_files: Ints

    @property
    def note(self) -> str:
        """What every figure must say of its data."""
        notes = ["Simulated data"] * self.simulated + ["Computed from spectra"] * self.computed
        return ". ".join(notes)


def fit_gas_preprocessing(
    spectra: Floats, labels: Ints, scaling: str, physics: Physics, covariance: Floats
) -> Preprocessing:
    """Learn from training pixels. A label past the gases is that of plume-free pixels."""
    gases = np.where(labels < len(physics.gases), labels, -1)
    gas = GasSignatures.fit(spectra, gases, covariance, physics.light.two_sided)
    return Preprocessing([gas, Scaling.fit(gas.apply(spectra), scaling)])


def split_dataset(
    pixels: PixelSet,
    *,
    classes: list[str],
    bands: Bands,
    target: Target,
    simulated: bool,
    exclude: list[int],
    constraints: Constraints,
    split: SplitSettings,
    splits: tuple[str, ...],
    standardize: str,
    physics: Physics | None,
    notices: list[Notice],
    specimen: str | None,
    test_cubes: list[str],
    reading: Reading,
    preprocess: list[str | dict[str, int]],
    seed: int,
) -> tuple[Dataset, DatasetSummary]:
    """Split the pixels, and learn the preprocessing from the training side."""
    n_gases = len(physics.gases) if physics else len(classes)
    _refuse_faults(pixels, classes[:n_gases])
    is_backdrop = pixels.label == BACKDROP
    backdrop = with_classes(pixels.take(is_backdrop))
    pixels = pixels.take(~is_backdrop) if is_backdrop.any() else pixels
    given = _given_sides(pixels, classes[:n_gases], test_cubes, target) if split.test else None
    divide = split_specimens if specimen == "cube" else split_pixels
    division = divide(pixels, classes[:n_gases], split, named_seed(seed, "split"), given)
    if physics:
        physics = physics.take(pixels.provenance.used)
        pixels = replace(pixels, clear=with_sides(pixels, division, split, seed))
        physics = physics.with_spans(training_part(pixels.clear))
    if physics and n_gases < len(classes):
        pixels, division = _with_clear_class(pixels, division, physics, classes[-1], split, seed)
    kept, is_test = pixels.take(division.kept), division.is_test[division.kept]
    X, y, gas = kept.spectra[~is_test], kept.label[~is_test], None
    check_precision(X, standardize)
    if physics:
        clear = training_part(pixels.clear)
        covariance = mean_covariance(clear)
        preprocessing = fit_gas_preprocessing(X, y, standardize, physics, covariance)
        learned = None if physics.computed else preprocessing.step(GasSignatures)
        targets = physics.targets(clear, learned.signatures if learned else None)
        shapes = physics.shapes(
            clear, targets.signatures, log_wavelengths(bands)[pixels.provenance.used]
        )
        gas = GasData(physics, targets, shapes, pixels.clear, covariance, split.block)
    else:
        notices = notices + absorbance_notices(X) if "absorbance" in preprocess else notices
        steps, X = fit_steps(preprocess, X, bands, pixels.provenance.used)
        preprocessing = Preprocessing([*steps, Scaling.fit(X, standardize)])
    data = Dataset(
        *(classes, bands, target, simulated),
        pixels=replace(kept, clear=[]),
        is_test=is_test,
        group=division.group[division.kept],
        unit=division.unit[division.kept],
        gas=gas,
        preprocessing=preprocessing,
        constraints=constraints,
        specimen=specimen_numbers(kept, specimen),
        backdrop=backdrop.spectra[np.isin(backdrop.file, kept.file[~is_test])],
        reading=reading,
    )
    _log.info("%d training and %d test pixels", len(y), is_test.sum())

    training, scaling = data.unscaled()[~is_test], data.scaling
    means = np.array([training[y == label].mean(axis=0) for label in range(len(classes))])
    unused = np.setdiff1d(np.arange(bands.count), data.used)
    means[:, unused] = np.nan
    if scaling.centre is not None and scaling.spread is not None:
        scaling = Scaling("band", data.widen(scaling.centre), data.widen(scaling.spread - 1) + 1)
    bad = np.setdiff1d(unused + 1, exclude).tolist()
    tested = np.bincount(kept.label[is_test], minlength=len(classes))
    notices = notices + pixels.provenance.notices + backdrop_notices(pixels, backdrop)
    notices += data_notices(pixels, division, splits, bad, reading) + untested(classes, tested)
    in_gap = ~division.kept & (specimen != "cube")
    return data, DatasetSummary(
        *(classes, bands, target, simulated),
        provenance=replace(pixels.provenance, notices=with_few_outlier_notices(notices)),
        computed=bool(physics and physics.computed),
        clear_class=n_gases if n_gases < len(classes) else None,
        excluded=exclude,
        bad=bad,
        split_by=division.by,
        interval_unit=division.unit_name,
        training=np.bincount(y),
        test=tested,
        gap=np.bincount(pixels.label[in_gap], minlength=len(classes)),
        means=means,
        scaling=scaling,
        steps=step_names(preprocessing),
        test_files=np.unique(kept.file[is_test]),
    )


def _refuse_faults(pixels: PixelSet, classes: list[str]) -> None:
    mistakes = Mistakes("The data")
    for fault in pixels.provenance.faults:
        mistakes.add("", fault)
    if mistakes.lines:
        raise mistakes.error()
    counts = np.bincount(pixels.label[pixels.label != BACKDROP], minlength=len(classes))
    require_every_class(dict(zip(classes, counts.tolist(), strict=True)), "any file")


def _given_sides(pixels: PixelSet, classes: list[str], cubes: list[str], target: Target) -> Bools:
    """A table marks its own test rows. A surface's test set may lack a class, but not all."""
    is_listed = np.isin([file.name for file in pixels.provenance.files], cubes)
    is_test = is_listed[pixels.file] if pixels.is_test is None else pixels.is_test
    trained, tested = (np.bincount(pixels.label, side) for side in (~is_test, is_test))
    if few := [repr(name) for name, count in zip(classes, trained, strict=True) if count < 2]:
        raise InputError(
            f"split.test leaves fewer than 2 spectra of {', '.join(few)} to train on. Test on "
            "fewer, or leave the class out with 'ignore'."
        )
    if not (tested.all() if target == "plume" else tested.any()):
        raise InputError(
            f"split.test holds no usable pixel of {classes[tested.argmin()]!r}. Choose another."
        )
    return is_test


def _with_clear_class(
    pixels: PixelSet, division: Split, physics: Physics, name: str, split: SplitSettings, seed: int
) -> tuple[PixelSet, Split]:
    """As many plume-free pixels as the lone gas has. Half of them hold the interferents, if any."""
    contents = [*physics.interferents, *[None] * max(1, len(physics.interferents))]
    origin, count = pixels.provenance, len(pixels.label)
    clear = draw_class(pixels.clear, 1, count, contents, physics.light, origin, seed)
    found = origin.found | {name: len(clear.label)}
    pixels = replace(pixels, provenance=replace(origin, found=found))
    return pixels.plus(clear), with_clear_class(division, clear, split)
