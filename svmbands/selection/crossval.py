"""The one nested cross-validation, which serves the workflow and `BandSelector`.

It is given training pixels only. Bands are columns of their X.
"""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, Protocol, TypeAlias, TypeVar

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.core.filters import Filters
from svmbands.core.progress import counted
from svmbands.preprocess.chain import Preprocessing
from svmbands.preprocess.scaling import Scaling
from svmbands.selection.bands.search import QUICK, THOROUGH, Effort
from svmbands.selection.families.discriminants import LdaFamily
from svmbands.selection.families.svm import Family
from svmbands.selection.sampling import TrainingSet

T = TypeVar("T")
R = TypeVar("R")
# Fits the steps that lead from all bands to a model's features, given what the sensor measures.
Features: TypeAlias = Callable[[TrainingSet, Filters], Preprocessing]

TOLERANCE = 0.005  # of balanced accuracy: about what a few thousand pixels can resolve
_N_FOLDS = 3  # four training cubes a class are common, and each fold must hold out a whole one
# Enough pixels to resolve the tolerance, and fewer where many bands make each fit dear.
_MOST_PIXELS, _FEWEST_PIXELS, _MOST_VALUES = 12_000, 3000, 1_000_000
_MANY_CLASSES = 5  # beyond this, a family that lost on all bands is too dear to try at every count
# In a small study one set of folds is too noisy to choose by, and each fold misses too much. LDA is
# cheap enough for several rounds of more folds, until about this many spectra have been held out.
_SMALL_STUDY_FOLDS, _MOST_ROUNDS, _ENOUGH_HELD_OUT = 5, 4, 400
_RESAMPLED_SHARE = 0.7  # of the groups: about what a bootstrap sample holds


class Search(Protocol):
    """Finds bands or filters, from some training pixels."""

    @property
    def counts(self) -> range: ...

    def best(self, count: int) -> Filters: ...


S = TypeVar("S", bound=Search)
Other = TypeVar("Other", bound=Search)


@dataclass(frozen=True, eq=False)
class Tuning:
    """The settings that won a cross-validation, and how they did."""

    family: Family
    setting: int
    features: Features
    predicted: Ints  # for the pixels in `CrossValidation.held_out`
    balanced: float


class CrossValidation(Generic[S]):
    """Folds, a band search in each, and the tuning of models across them.

    Parameters
    ----------
    training : TrainingSet
    search : callable
        Starts a search on some pixels, with some effort.
    families : list of Family
        The kinds of model to tune, the cheapest first.
    sensor : list of Features
        The ways to scale the kept bands alone. With K bands, the first K are tried.
    reduced : Features, optional
        Preprocessing over all bands, where that carries dropped bands into kept ones.
    baselines : list of Family
        Further models on all bands, which the kept bands are measured against.
    heeds_reduced : bool
        Whether the reduced model has a say in the choice of bands, beside the sensor.
    """

    def __init__(
        self,
        training: TrainingSet,
        search: Callable[[TrainingSet, Effort], S],
        families: Sequence[Family],
        sensor: Sequence[Features],
        reduced: Features | None = None,
        *,
        baselines: Sequence[Family] = (),
        heeds_reduced: bool = True,
        tolerance: float = TOLERANCE,
        seed: int,
        threads: int = 1,
    ) -> None:
        self.training, self._start_search, self.families = training, search, families
        self.sensor, self.reduced, self.baselines = sensor, reduced, baselines
        self.heeds_reduced = heeds_reduced and reduced is not None
        self.tolerance, self.seed, self.threads = tolerance, seed, threads
        self.all_bands = Filters.of_bands(np.arange(training.X.shape[1]))
        most = np.clip(_MOST_VALUES // len(self.all_bands), _FEWEST_PIXELS, _MOST_PIXELS)
        self.pixels = training.subsample(int(most))
        self.is_closed_form = families[0] == LdaFamily()
        rounds = min(_MOST_ROUNDS, _ENOUGH_HELD_OUT // len(self.pixels.y)) * self.is_closed_form
        self.rounds, self._n_folds = (rounds, _SMALL_STUDY_FOLDS) if rounds else (1, _N_FOLDS)
        self._chosen_by_fold: dict[int, list[Filters]] = {}
        self._tried: dict[tuple[object, ...], list[Tuning]] = {}

    @cached_property
    def search(self) -> S:
        """On all training pixels."""
        return self._start_search(self.training, THOROUGH)

    def following(self, extend: Callable[[S], Other]) -> "CrossValidation[Other]":
        """The same folds and fits, in which each search leads to another on the same pixels."""
        other = CrossValidation(
            self.training,
            lambda pixels, effort: extend(self._start_search(pixels, effort)),
            *(self.families, self.sensor, self.reduced),
            baselines=self.baselines,
            heeds_reduced=self.heeds_reduced,
            tolerance=self.tolerance,
            seed=self.seed,
            threads=self.threads,
        )
        other.search, other._tried = extend(self.search), self._tried
        return other

    @cached_property
    def held_out(self) -> list[Ints]:
        """Each fold's rows of `pixels`. The only pixel of a class always trains."""
        y, held_out = self.pixels.y, list[Ints]()
        for turn in range(self.rounds):
            folds = self.pixels.folds(self._n_folds, self.seed + 1 + 2 * turn)
            folds[np.bincount(y)[y] == 1] = -1
            held_out += [np.flatnonzero(folds == fold) for fold in np.unique(folds[folds >= 0])]
        return held_out

    @cached_property
    def full(self) -> Tuning:
        """The best SVM on all bands."""
        svms = [family for family in self.families if family != LdaFamily()]
        return self.tune(self.all_bands, svms, sensor=False)

    @cached_property
    def best_full(self) -> Tuning:
        """The best model on all bands. A tie goes to LDA if the spectra are collinear."""
        others = list(map(self.baseline, self.baselines))
        return _best([*others, self.full] if self.is_closed_form else [self.full, *others])

    def baseline(self, family: Family) -> Tuning:
        """On all bands. Steps that mix them can do harm, and the sensor would then flatter."""
        tuning = self.tune(self.all_bands, [family], sensor=False)
        if self.reduced is None or self.heeds_reduced:
            return tuning
        by_fold = [self.all_bands] * len(self.held_out)
        return _best([tuning, *self._try(by_fold, family, self.sensor[0])])

    def tune(
        self,
        filters: Filters | list[Filters],
        families: Sequence[Family] | None = None,
        *,
        sensor: bool = True,
    ) -> Tuning:
        """The best family, setting and scaling; `filters` may differ from fold to fold.

        Without `families`, dearer families are tried only while the full model is out of reach.
        """
        by_fold = filters if isinstance(filters, list) else [filters] * len(self.held_out)
        count, enough, tunings = len(by_fold[0]), 1.0, list[Tuning]()
        ways = self.sensor[:count] if sensor or self.reduced is None else [self.reduced]
        if families is None:
            enough, families = self.best_full.balanced - self.tolerance, self._worth_trying
        for family in families:
            if tunings:  # the first family, which is the cheapest, settles the scaling
                if _best(tunings).balanced >= enough:
                    break
                ways = [_best(tunings).features]
            for features in ways:
                tried = self._try(by_fold, family, features)
                # With few bands a tie goes to the larger C, which uses them all.
                tunings += tried if count == len(self.all_bands) else tried[::-1]
        return _best(tunings)

    @property
    def _worth_trying(self) -> Sequence[Family]:
        if self.is_closed_form:
            return self.families[:1]
        many = self.pixels.y.max() >= _MANY_CLASSES
        lost = [LdaFamily()] if self.best_full is self.full else []
        cheap = [self.full.family, LdaFamily()]
        return [each for each in self.families if each not in lost and (each in cheap or not many)]

    def simplest(self, filters: Filters, *, sensor: bool = True) -> Tuning:
        """The model to keep: one of the first family, unless a better one loses no fold.

        An RBF model that wins by its luck on one cube does worse on new recordings.
        """
        first = self.tune(filters, self.families[:1], sensor=sensor)
        rivals = [
            self.tune(filters, [self.families[0], each], sensor=sensor)
            for each in self.families[1:]
        ]
        return _best([first, *(each for each in rivals if self.loses_no_fold(each, first))])

    def loses_no_fold(self, tuning: Tuning, other: Tuning) -> bool:
        cuts = np.cumsum([len(held) for held in self.held_out])[:-1]
        ours, theirs = (np.split(each.predicted, cuts) for each in (tuning, other))
        truths = (self.pixels.y[held] for held in self.held_out)
        folds = zip(truths, ours, theirs, strict=True)
        return all(balanced_accuracy(y, a) >= balanced_accuracy(y, b) for y, a, b in folds)

    def nested(self, count: int, *, sensor: bool = True) -> Tuning:
        """Each fold is scored on bands that were chosen without it, or few bands would flatter."""
        if count not in self._chosen_by_fold:
            self._chosen_by_fold[count] = self._map(lambda s: s.best(count), self._fold_searches)
        return self.tune(self._chosen_by_fold[count], sensor=sensor)

    @property
    def nested_counts(self) -> list[int]:
        """Those that have been scored so far."""
        return sorted(self._chosen_by_fold)

    def retry(self, filters: Filters, tuning: Tuning, *, rescale: bool = False) -> Tuning:
        """Other filters under the same settings, but for the scaling if `rescale`."""
        by_fold = [filters] * len(self.held_out)
        ways = self.sensor[: len(filters)] if rescale else [tuning.features]
        return _best([self._try(by_fold, tuning.family, way, tuning.setting)[0] for way in ways])

    def resampled_choices(self, count: int, n_resamples: int) -> list[Filters]:
        def choose(seed: int) -> Filters:
            pixels = self.pixels.resample(_RESAMPLED_SHARE, seed)
            return self._start_search(pixels, QUICK).best(count)

        seeds = range(self.seed + 2, self.seed + 2 + 2 * n_resamples, 2)
        return self._map(choose, counted(seeds, "Stability: resample"))

    @cached_property
    def _fold_searches(self) -> list[S]:
        return self._map(lambda pixels: self._start_search(pixels, QUICK), self._fold_training)

    @cached_property
    def _fold_training(self) -> list[TrainingSet]:
        everything = np.arange(len(self.pixels.y))
        return [self.pixels.take(np.setdiff1d(everything, held)) for held in self.held_out]

    @cached_property
    def _held_spectra(self) -> list[Floats]:
        return [self.pixels.X[held] for held in self.held_out]

    def _try(
        self, by_fold: list[Filters], family: Family, features: Features, only: int | None = None
    ) -> list[Tuning]:
        """Each of the family's settings, or `only` that one. Nothing is fitted twice."""
        key = (family, features, *(each.key for each in by_fold))
        if only is not None and (*key, None) in self._tried:
            return [self._tried[*key, None][only]]
        if (*key, only) not in self._tried:
            self._tried[*key, only] = self._cross_predict(by_fold, family, features, only)
        return self._tried[*key, only]

    def _cross_predict(
        self, by_fold: list[Filters], family: Family, features: Features, only: int | None
    ) -> list[Tuning]:
        folds = list(zip(self._fold_training, self._held_spectra, by_fold, strict=True))

        small_type = np.min_scalar_type(self.pixels.y.max())  # since all predictions are kept

        def predict(fold: tuple[TrainingSet, Floats, Filters]) -> Ints:
            training, held, filters = fold
            preprocessing = features(training, filters)
            classifiers = family.fit(preprocessing.apply(training.X), training.y, only)
            X = preprocessing.apply(held)
            return np.array([each.predict(X) for each in classifiers], dtype=small_type)

        truth = self.pixels.y[np.concatenate(self.held_out)]
        return [
            Tuning(family, setting, features, predicted, balanced_accuracy(truth, predicted))
            for setting, predicted in enumerate(np.hstack(self._map(predict, folds)), only or 0)
        ]

    def _map(self, function: Callable[[T], R], items: Iterable[T]) -> list[R]:
        if self.threads == 1:
            return list(map(function, items))
        with ThreadPoolExecutor(self.threads) as pool:
            return list(pool.map(function, items))


def band_by_band(scaling: Scaling) -> Features:
    """A scaling of all bands that treats each alone, and so holds for any few of them."""

    def fit(training: TrainingSet, filters: Filters) -> Preprocessing:
        if filters.response is not None:
            return Preprocessing([filters, Scaling.fit(filters.apply(training.X), scaling.by)])

        def kept(values: Floats | None) -> Floats | None:
            return None if values is None else values[filters.support]

        own = Scaling(scaling.by, kept(scaling.centre), kept(scaling.spread))
        return Preprocessing([filters, own])

    return fit


def balanced_accuracy(truth: Ints, predicted: Ints) -> float:
    """The mean recall of the classes present."""
    totals = np.bincount(truth)
    return float((np.bincount(truth, predicted == truth)[totals > 0] / totals[totals > 0]).mean())


def _best(tunings: list[Tuning]) -> Tuning:
    return max(tunings, key=lambda tuning: tuning.balanced)
