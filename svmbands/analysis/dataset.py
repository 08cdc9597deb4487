"""Split pixels, with the preprocessing that was learned from the training side."""

import logging
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from svmbands.analysis.gases import GasData, mean_covariance, with_sides
from svmbands.analysis.split import Split, split_pixels, with_clear_class
from svmbands.config.settings import SplitSettings
from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.bands import Bands
from svmbands.core.constraints import Constraints
from svmbands.core.notice import Notice
from svmbands.core.pixels import PixelSet, Target
from svmbands.core.provenance import Provenance
from svmbands.core.seeds import named_seed
from svmbands.gas.clear import training_part
from svmbands.gas.implant import draw_class
from svmbands.gas.physics import Physics
from svmbands.gas.scenery import scenes_differ
from svmbands.gas.signatures import GasSignatures
from svmbands.gas.smooth import log_wavelengths
from svmbands.preprocess.chain import Preprocessing
from svmbands.preprocess.scaling import Scaling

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
    seed: int,
) -> tuple[Dataset, DatasetSummary]:
    """Split the pixels, and learn the preprocessing from the training side."""
    n_gases = len(physics.gases) if physics else len(classes)
    division = split_pixels(pixels, classes[:n_gases], split, named_seed(seed, "split"))
    if physics:
        physics = physics.take(pixels.provenance.used)
        pixels = replace(pixels, clear=with_sides(pixels, division, split, seed))
        physics = physics.with_spans(training_part(pixels.clear))
    if physics and n_gases < len(classes):
        pixels, division = _with_clear_class(pixels, division, physics, classes[-1], split, seed)
    kept, is_test = pixels.take(division.kept), division.is_test[division.kept]
    X, y, gas = kept.spectra[~is_test], kept.label[~is_test], None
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
        preprocessing = Preprocessing([Scaling.fit(X, standardize)])
    data = Dataset(
        *(classes, bands, target, simulated),
        pixels=replace(kept, clear=[]),
        is_test=is_test,
        group=division.group[division.kept],
        unit=division.unit[division.kept],
        gas=gas,
        preprocessing=preprocessing,
        constraints=constraints,
    )
    _log.info("%d training and %d test pixels", len(y), is_test.sum())

    training, scaling = data.unscaled()[~is_test], data.scaling
    means = np.array([training[y == label].mean(axis=0) for label in range(len(classes))])
    unused = np.setdiff1d(np.arange(bands.count), data.used)
    means[:, unused] = np.nan
    if scaling.centre is not None and scaling.spread is not None:
        scaling = Scaling("band", data.widen(scaling.centre), data.widen(scaling.spread - 1) + 1)
    bad = np.setdiff1d(unused + 1, exclude).tolist()
    notices = notices + pixels.provenance.notices + _notices(pixels, division, splits, bad)
    return data, DatasetSummary(
        *(classes, bands, target, simulated),
        provenance=replace(pixels.provenance, notices=list(dict.fromkeys(notices))),
        computed=bool(physics and physics.computed),
        clear_class=n_gases if n_gases < len(classes) else None,
        excluded=exclude,
        bad=bad,
        split_by=division.by,
        interval_unit=division.unit_name,
        training=np.bincount(y),
        test=np.bincount(kept.label[is_test]),
        gap=np.bincount(pixels.label[~division.kept], minlength=len(classes)),
        means=means,
        scaling=scaling,
    )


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


def _notices(
    pixels: PixelSet, division: Split, splits: tuple[str, ...], bad: list[int]
) -> list[Notice]:
    notices, found = [], sum(pixels.provenance.found.values())
    for (a, first), (b, second) in combinations(pixels.provenance.thumbnails.items(), 2):
        if scenes_differ(first, second):
            message = (
                f"{a} and {b} were recorded over different backgrounds. A model may tell the "
                "scenes apart rather than the chemicals, so their accuracy may be too high. "
                "Record them over the same scene."
            )
            notices.append(Notice("backgrounds-differ", message))
    if division.unit_name == "pixel":
        remedy = "split by block or cube" if "block" in splits else "name a 'group' column"
        message = (
            "Spectra were split one by one, so the accuracy is optimistic wherever neighbouring "
            f"or repeated spectra are near copies. For a fair figure, {remedy}."
        )
        notices.append(Notice("optimistic-split", message))
    if bad:
        message = (
            f"{len(bad)} band(s) are marked bad, constant or mostly empty, and were left out: "
            f"{', '.join(map(str, bad))}."
        )
        notices.append(Notice("bad-bands", message))
    if len(pixels.label) < found:
        message = (
            f"To bound memory, {len(pixels.label):,} of the {found:,} pixels were drawn at "
            "random. Rare classes were thinned least."
        )
        notices.append(Notice("subsampled", message))
    return notices
