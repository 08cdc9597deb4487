"""Some of a dataset's classes, or its quantity: their cross-validation, and their test scores.

Only `test_pixels` and `test_set` ever read a test pixel.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from svmbands.analysis.dataset import Dataset
from svmbands.analysis.results import BandSet, Difference, Evaluation, KeptBands, Stability
from svmbands.analysis.scores import Units, decisions, paired_difference, score
from svmbands.core.arrays import Floats, Ints, Truth
from svmbands.core.filters import Filters
from svmbands.preprocess.chain import Preprocessing
from svmbands.preprocess.scaling import Scaling
from svmbands.preprocess.spectral import ignores_brightness, step_names
from svmbands.selection.bands.search import BandSearch
from svmbands.selection.bands.substitutes import N_SUBSTITUTES, Substitutes, find_substitutes
from svmbands.selection.count import ladder
from svmbands.selection.crossval import CrossValidation
from svmbands.selection.families.base import Family
from svmbands.selection.families.svm import DenseFamily
from svmbands.selection.families.thinning import thinned
from svmbands.selection.objective import Objective
from svmbands.selection.quantity_objective import check_trainable
from svmbands.selection.sampling import TrainingSet, first_of_each_class
from svmbands.selection.tuning import Tuning, after_filters
from svmbands.solver.classifier import Classifier
from svmbands.study.constraints import band_conflicts, refuse
from svmbands.study.plans import TrainingPlan

BALANCE = 0.5  # the report gives plain and balanced accuracy, so the search weighs classes halfway
_FINAL_KERNEL_PIXELS = 5000  # an L2 SVM's cost is quadratic in them, and it gains little past this


_THINNING_PIXELS = 8000
Chooser: TypeAlias = Callable[[TrainingSet], Filters]


class Comparison:
    """`classes` are numbered from 0 in the order given, and bands are columns of the dataset."""

    def __init__(
        self,
        data: Dataset[Any],
        classes: Sequence[int],
        objective: Callable[[TrainingSet], Objective],
        plan: TrainingPlan,
        *,
        seed: int,
        threads: int = 1,
        is_built: bool = False,
    ) -> None:
        self.data = data
        self.classes = classes
        self.plan = plan
        self.is_built = is_built
        pixels = data.pixels
        codes = np.full(len(data.classes), -1)
        codes[list(classes)] = np.arange(len(classes))
        self.y = codes[pixels.label]
        self.truth: Truth = self.y if pixels.value is None else pixels.value
        rows = np.flatnonzero((self.y >= 0) & ~data.is_test)
        own = pixels.spectra[rows], self.truth[rows], data.group[rows], pixels.identity[rows]
        training = TrainingSet.shuffled(*own, seed, self.y[rows])
        features = data.task.features(data, classes)
        if not is_built:  # a pair explains the recording
            features = replace(features, shape=None)
        elif data.plan.errors:
            features = replace(features, built=data.built_sensor)
        self.cv = CrossValidation(
            training,
            objective(training),
            BandSearch,
            features,
            tolerance=plan.tolerance,
            seed=seed,
            threads=threads,
        )

    def curve_counts(self, possible: range) -> Sequence[int]:
        return ladder(possible) if self.plan.curve_counts is None else self.plan.curve_counts

    def check_count(self, key: str, count: int | None) -> None:
        """Some bands show that they are dead only when they are loaded."""
        data = self.data
        refuse(band_conflicts(data.plan.constraints, data.bands, data.used, {key: count}))
        if data.pixels.value is not None:
            check_trainable(self.cv.training, count, key)

    def test_pixels(self) -> tuple[Floats, Ints, Units]:
        """Their spectra, their classes, and what intervals resample."""
        rows = self._test_rows
        return self.data.pixels.spectra[rows], self.y[rows], self.data.units.take(rows)

    @property
    def _test_rows(self) -> Ints:
        return np.flatnonzero((self.y >= 0) & self.data.is_test)

    def test_set(self) -> TrainingSet:
        rows, pixels = self._test_rows, self.data.pixels
        units = self.data.units.number[rows]
        return TrainingSet(
            pixels.spectra[rows], self.truth[rows], units, pixels.identity[rows], self.y[rows]
        )

    def difference(self, theirs: Ints, ours: Ints) -> Difference:
        """Between the accuracies of two predictions for the test pixels."""
        _, truth, unit = self.test_pixels()
        return paired_difference(truth, theirs, ours, unit)

    def evaluate(
        self, filters: Filters, tuning: Tuning, *, is_stored: bool = False
    ) -> tuple[Evaluation, Preprocessing, Classifier]:
        """Train on all training pixels, and score on the test pixels."""
        family = tuning.family
        training = self.cv.training
        data = self.data
        n_pixels = len(training.y)
        if isinstance(family, DenseFamily):
            family = replace(family, most=_FINAL_KERNEL_PIXELS)
            n_pixels = min(n_pixels, family.most)
        preprocessing = tuning.features(training, filters)
        read = tuning.read(training, preprocessing)
        X = after_filters(preprocessing, read.X)
        (classifier,) = family.fit(X, read.y, tuning.setting)
        assert isinstance(classifier, Classifier)
        if is_stored:
            rows = first_of_each_class(read.y, _THINNING_PIXELS)
            classifier = thinned(classifier, X[rows], read.y[rows])
        spectra, truth, unit = self.test_pixels()
        votes = classifier.votes(preprocessing.apply(spectra))
        n_classes = len(self.classes)
        scores = score(truth, votes.argmax(axis=1), unit, n_classes)
        by_specimen = decided = None
        if data.specimen is not None:
            specimen = data.specimen[self._test_rows]
            decided = decisions(votes, specimen)
            first = np.unique(specimen, return_index=True)[1]
            by_specimen = score(truth[first], decided, unit.take(first), n_classes)
        evaluation = Evaluation(
            scores=scores,
            kind=classifier.kind,
            scaling=(preprocessing.step(Scaling) or data.scaling).by,
            C=classifier.C,
            gamma=classifier.gamma,
            solvers=classifier.solvers,
            duality_gap=classifier.gap,
            training_pixels=n_pixels,
            steps=step_names(preprocessing),
            ignores_brightness=ignores_brightness(preprocessing),
            shrinkage=classifier.shrinkage,
            components=classifier.components,
            by_specimen=by_specimen,
            decisions=decided,
        )
        return evaluation, preprocessing, classifier

    def assess(
        self,
        filters: Filters,
        baselines: Mapping[str, Family],
        choose: Chooser,
        n_substitutes: int = N_SUBSTITUTES,
    ) -> tuple[BandSet, dict[str, tuple[Preprocessing, Classifier]]]:
        """All that is reported of a set of bands, and its models. `baselines` get all bands.

        `choose` makes the same choice on other pixels, which shows how steady it is.
        """
        cv = self.cv
        tuning = cv.simplest(filters)
        sensor = reduced = self.evaluate(filters, tuning, is_stored=self.is_built)
        if cv.features.reduced:
            reduced = self.evaluate(filters, cv.simplest(filters, sensor=False))
        fits = {"full": self.evaluate(cv.all_bands, cv.full), "reduced": reduced, "sensor": sensor}
        on_all = {"full": cv.full}
        for name, family in baselines.items():
            on_all[name] = cv.baseline(family)
            fits[name] = self.evaluate(cv.all_bands, on_all[name])
        best = max(on_all, key=lambda name: (on_all[name].score, on_all[name] is cv.best_full))
        spectra = self.test_pixels()[0]
        theirs, ours = (fits[m][2].predict(fits[m][1].apply(spectra)) for m in (best, "sensor"))
        result = BandSet(
            best_full=best,
            loss=self.difference(theirs, ours),
            evaluations={name: fit[0] for name, fit in fits.items()},
            **vars(self.kept_bands(filters, tuning, choose, n_substitutes)),
        )
        return result, {name: fit[1:] for name, fit in fits.items()}

    def kept_bands(
        self,
        filters: Filters,
        tuning: Tuning,
        choose: Chooser,
        n_substitutes: int,
        scale: float = 1,
    ) -> KeptBands:
        """Costs are losses of score, times `scale`."""
        used = self.data.used
        substitutes = [
            Substitutes(
                int(used[each.band]),
                scale * each.cost_without,
                {int(used[band]): scale * cost for band, cost in each.costs.items()},
            )
            for each in find_substitutes(self.cv, filters, tuning, n_substitutes)
        ]
        return KeptBands(filters.among(used), self._stability(choose), substitutes)

    def held_out_rows(self) -> Ints:
        """The dataset's rows in the order of a cross-validation's losses."""
        identity, held = self.data.pixels.identity, np.concatenate(self.cv.held_out)
        order = np.argsort(identity)
        places = np.searchsorted(identity, self.cv.pixels.identity[held], sorter=order)
        return np.asarray(order[places])

    def searcher(self, count: int) -> Chooser:
        return lambda pixels: self.cv.quick_search(pixels).best(count)

    def _stability(self, choose: Chooser) -> Stability:
        choices = self.cv.resampled(choose, self.plan.resamples)
        picks = np.array([self.data.widen(np.ones(len(each)), each.support) for each in choices])
        return Stability(picks > 0, self.data.bands)
