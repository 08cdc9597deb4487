"""What the targets with classes share, whether those are surfaces or gases."""

from dataclasses import replace
from typing import Any

import numpy as np

from svmbands.analysis.dataset import Answers, Target
from svmbands.core.arrays import Floats, Ints, Truth
from svmbands.core.filters import Filters
from svmbands.selection.crossval import CrossValidation
from svmbands.selection.families.thinning import thinned
from svmbands.selection.training_set import first_of_each_class
from svmbands.selection.tuning import FittedModel, Tuning
from svmbands.sensor.heads.base import Head
from svmbands.solver.classifier import Classifier

_THINNING_PIXELS = 8000


class Classifying(Target):
    """A `Target` whose models are classifiers."""

    def comparison_models(
        self, cv: CrossValidation[Any], filters: Filters
    ) -> dict[str, tuple[Filters, Tuning]]:
        """Return the SVM on all bands, and the reduced model.

        The reduced model reads the kept bands after they were preprocessed with all the others.
        """
        reduced = cv.final_tuning(filters, sensor=cv.features.reduced is None)
        return {"full": (cv.all_bands, cv.full), "reduced": (filters, reduced)}

    def for_storage(self, sensor: FittedModel) -> FittedModel:
        """Return the model, in which an RBF classifier keeps only the support vectors it needs."""
        assert isinstance(sensor.model, Classifier)
        some = sensor.training.take(first_of_each_class(sensor.training.y, _THINNING_PIXELS))
        X = sensor.reader.after_filters.apply(some.X)
        return replace(sensor, model=thinned(sensor.model, X, some.y))

    def predictions(
        self, fitted: FittedModel, spectra: Floats, specimen: Ints | None
    ) -> tuple[Truth, Ints | None]:
        """Return each spectrum's class and, with specimens, the class that its specimen gets."""
        assert isinstance(fitted.model, Classifier)
        votes = fitted.model.votes(fitted.features(spectra))
        if specimen is None:
            return votes.argmax(axis=1), None
        place = np.unique(specimen, return_inverse=True)[1]
        return votes.argmax(axis=1), decisions(votes, specimen)[place]

    def answers(self, head: Head, outputs: Floats) -> Answers:
        """Return the class that the head decides on for each row of outputs, counting from 0."""
        return Answers(head.decide(outputs).astype(int) - 1)


def decisions(votes: Floats, specimen: Ints) -> Ints:
    """Return each specimen's class, which is that of most of its pixels.

    A tie goes to the class with the larger sum of the classifier's votes.
    """
    ids, place = np.unique(specimen, return_inverse=True)
    wins, totals = np.zeros((2, len(ids), votes.shape[1]))
    np.add.at(wins, (place, votes.argmax(axis=1)), 1)
    np.add.at(totals, place, votes)
    return np.asarray(np.where(wins == wins.max(axis=1)[:, None], totals, -np.inf).argmax(axis=1))
