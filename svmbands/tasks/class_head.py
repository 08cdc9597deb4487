"""What a stored model of classes learns beside its classifier, from held-out training groups."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from svmbands.analysis.dataset import Dataset
from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.preprocess.chain import Preprocessing
from svmbands.selection.training_set import TrainingSet
from svmbands.selection.tuning import FittedModel, Fold
from svmbands.sensor.heads.surfaces.head import ClassHead
from svmbands.sensor.heads.surfaces.novelty import Novelty
from svmbands.sensor.heads.surfaces.odds import ProbabilityCalibration
from svmbands.sensor.training_range import TrainingRange
from svmbands.solver.classifier import Classifier


def class_head(data: Dataset[Any], fit: FittedModel, folds: Sequence[Fold]) -> ClassHead:
    """Return the classifier with its probabilities, and its threshold for `unknown`."""
    assert isinstance(fit.model, Classifier)
    truth = np.concatenate([fold.held.y for fold in folds])
    n_groups = len(np.unique(np.concatenate([fold.held.group for fold in folds])))
    # The folds favour rare classes, which new data will not.
    weights = np.bincount(fit.training.y)[truth] / np.bincount(truth)[truth]
    is_strict = _is_held_out_as_in_test(data)[truth]
    weights *= is_strict | ~is_strict.any()
    _, winner, margins = (
        np.hstack(each) for each in zip(*map(votes_and_margins, folds), strict=True)
    )
    return ClassHead(
        classes=data.classes,
        preprocessing=fit.reader.after_filters,
        classifier=fit.model,
        training_range=TrainingRange.of(fit.training.X),
        odds=ProbabilityCalibration.fit(margins, winner, truth, weights, n_groups),
        novelty=fitted_novelty(
            fit.training, fit.reader.after_filters, folds, weights, data.plan.unknown_rate
        ),
    )


def _is_held_out_as_in_test(data: Dataset[Any]) -> Bools:
    """Return, for each class, whether cross-validation holds out groups as large as the test's.

    If a class has a single field to train on, the folds must cut that field, which flatters it.
    """
    found = []
    for label in range(len(data.classes)):
        class_rows = (data.pixels.label == label) & ~data.is_test
        n_groups = len(np.unique(data.group[class_rows]))
        n_units = len(np.unique(data.units.number[class_rows]))
        found.append(1 < n_groups <= n_units)
    return np.array(found)


def votes_and_margins(fold: Fold) -> tuple[Floats, Ints, Floats]:
    """Return the votes, the winner and its margin over each class, for a fold's held-out pixels."""
    assert isinstance(fold.model, Classifier)
    return fold.model.votes_and_margins(fold.preprocessing.apply(fold.held.X))


def fitted_novelty(
    training: TrainingSet,
    preprocessing: Preprocessing,
    folds: Sequence[Fold],
    weights: Floats,
    rate: float,
) -> Novelty | None:
    """Return the detector of spectra that are unlike the training set, or None if `rate` is 0.

    Its threshold is set so that it rejects this share of the folds' held-out pixels, which count by
    their `weights`.
    """
    if not rate:
        return None
    distances = [
        Novelty.fit(fold.training, fold.preprocessing).ratios(fold.held.X) for fold in folds
    ]
    n_groups = len(np.unique(np.concatenate([fold.held.group for fold in folds])))
    novelty = Novelty.fit(training, preprocessing)
    return novelty.at_rate(np.concatenate(distances).astype(float), weights, n_groups, rate)
