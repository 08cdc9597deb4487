"""Judging a specimen as a whole: by the vote of its pixels, or by their mean."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from svmbands.analysis.dataset import Dataset
from svmbands.analysis.splitting.split import Split
from svmbands.core.arrays import Floats, Ints
from svmbands.core.filters import Filters
from svmbands.core.pixels import PixelSet
from svmbands.core.seeds import file_of
from svmbands.preprocess.chain import Preprocessing
from svmbands.selection.families.discriminants import N_SHRINKAGES, LdaFamily
from svmbands.selection.metrics import Accuracy
from svmbands.selection.simulated_sensor import SimulatedSensor
from svmbands.selection.training_set import TrainingSet
from svmbands.selection.tuning import Fold
from svmbands.sensor.heads.surfaces.backdrop import Backdrop
from svmbands.sensor.heads.surfaces.novelty import Novelty
from svmbands.sensor.heads.surfaces.objects import ObjectRule
from svmbands.sensor.heads.surfaces.odds import ProbabilityCalibration
from svmbands.sensor.heads.surfaces.surface import SurfaceHead
from svmbands.sensor.training_range import TrainingRange
from svmbands.tasks.class_head import votes_and_margins
from svmbands.tasks.classifying import decisions

_PIXELS = 6000  # enough for the spread of single pixels
_GROSS = 1e-3  # this share of the pixels is too unlike the rest to count toward a specimen's mean
_LEAST_GAIN = 0.005  # a tie goes to the vote, whose map shows where a specimen differs


@dataclass(frozen=True, eq=False)
class SpecimenData:
    """What a dataset of specimens keeps of the training cubes, on the used bands."""

    backdrops: list[Floats]  # the pixels of each material around the specimens
    pixels: TrainingSet  # of the specimens
    areas: Floats  # the least, the median and the greatest
    by_mean: bool


def mean_spectra(pixels: PixelSet, files: Ints) -> Floats:
    """Return the mean spectrum of the whole mask in each of these files, on the used bands."""
    origin = pixels.provenance
    return np.array([origin.specimens[file].mean[origin.used] for file in files])


def specimen_data_of(
    pixels: PixelSet, split: Split, around: PixelSet, preprocessing: Preprocessing, seed: int
) -> SpecimenData:
    """Return what is kept of the training specimens, and whether their means are to judge them.

    `around` holds the backdrop pixels of the training cubes.
    """
    assert around.part is not None
    trained = pixels.take(split.is_training)
    training = TrainingSet.shuffled(
        trained.spectra, trained.label, split.group[split.is_training], trained.identity, seed
    )
    areas = [pixels.provenance.files[file].pixels for file in np.unique(trained.file)]
    materials = [around.spectra[side] for side in (around.part == 0, around.part > 0) if side.any()]
    by_mean = pixels.value is not None or _mean_beats_vote(pixels, training, preprocessing, seed)
    return SpecimenData(
        materials, training.subsample(_PIXELS), np.quantile(areas, [0, 0.5, 1]), by_mean
    )


def _mean_beats_vote(
    pixels: PixelSet, training: TrainingSet, preprocessing: Preprocessing, seed: int
) -> bool:
    """Return whether specimens are better classified by their means than by their pixels' vote.

    The two are compared by cross-validation of LDA on all bands.
    """
    files, first, specimen = np.unique(file_of(training.identity), True, True)
    means = replace(training.take(first), X=preprocessing.apply(mean_spectra(pixels, files)))
    X, folds = preprocessing.apply(training.X), means.folds(5, seed)
    by_vote, by_mean = np.zeros((2, N_SHRINKAGES, len(files)))
    for held in (folds == fold for fold in np.unique(folds)):
        rows = np.flatnonzero(~held[specimen])[:_PIXELS]
        if len(np.unique(training.y[rows])) <= means.y.max():
            return False
        for place, model in enumerate(LdaFamily().fit(X[rows], training.y[rows])):
            by_vote[place, held] = decisions(
                model.votes(X[held[specimen]]), specimen[held[specimen]]
            )
        for place, model in enumerate(LdaFamily().fit(means.X[~held], means.y[~held])):
            by_mean[place, held] = model.predict(means.X[held])
    metric = Accuracy(int(means.y.max()) + 1)
    vote_score = max(metric.score(means.y, row != means.y) for row in by_vote)
    mean_score = max(metric.score(means.y, row != means.y) for row in by_mean)
    return mean_score > vote_score + _LEAST_GAIN


def with_objects(
    head: SurfaceHead, data: Dataset[SpecimenData], filters: Filters, folds: Sequence[Fold]
) -> SurfaceHead:
    """Return the head with what it needs in order to find the specimens in a frame."""
    specimens, novelty = data.task_data, None
    sensor = replace(data.simulated_sensor, averaged=1.0)
    pixels = sensor.readings(specimens.pixels, filters)
    if specimens.by_mean:
        novelty = Novelty.fit(pixels, head.preprocessing)
        novelty = replace(
            novelty, threshold=2 * float(np.quantile(novelty.ratios(pixels.X), 1 - _GROSS))
        )
    everything = np.vstack([pixels.X, *map(filters.apply, specimens.backdrops)])
    vote_odds = None if specimens.by_mean else _vote_odds(folds, len(data.classes))
    backdrop = backdrop_of(specimens, sensor, filters)
    if backdrop and not head.novelty:
        backdrop = replace(backdrop, reach=None)
    return replace(
        head,
        training_range=TrainingRange.of(everything),
        backdrop=backdrop,
        objects=ObjectRule(specimens.areas[[0, -1]], vote_odds, novelty),
    )


def backdrop_of(
    specimens: SpecimenData, sensor: SimulatedSensor, filters: Filters
) -> Backdrop | None:
    """Return the model that tells the backdrop from the specimens through these filters.

    It is None if no backdrop was seen.
    """
    if not specimens.backdrops:
        return None
    materials = []
    for spectra in specimens.backdrops:
        places = np.arange(len(spectra))
        materials.append(
            sensor.readings(TrainingSet(spectra, places, places, places, places), filters).X
        )
    pixels = sensor.readings(specimens.pixels, filters)
    return Backdrop.fit(materials, pixels.X, pixels.y)


def _vote_odds(folds: Sequence[Fold], n_classes: int) -> ProbabilityCalibration:
    """Return the calibration from a specimen's shares of votes to its classes' probabilities."""
    shares, truth = [], []
    for fold in folds:
        _, first, specimen = np.unique(fold.files, True, True)
        votes = np.zeros((n_classes, len(first)))
        np.add.at(votes, (votes_and_margins(fold)[1], specimen), 1)
        shares.append(votes / votes.sum(axis=0))
        truth.append(fold.held.y[first])
    share, label = np.hstack(shares), np.concatenate(truth)
    count = len(np.unique(np.concatenate([fold.files for fold in folds])))
    return ProbabilityCalibration.fit(
        share.max(axis=0) - share, share.argmax(axis=0), label, np.ones(len(label)), count
    )
