"""The one nested cross-validation, which serves every objective.

It is given training pixels only, and bands are columns of their X. Whole groups of pixels are held
out in each fold. To score a number of bands, `nested` searches for that many on each fold's
training side, trains models on them, and tests those on the held-out side.

`selection.count` decides the number of bands from these scores. The confidence intervals that users
see are decided in `selection.metrics`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np

from svmbands.core.arrays import Ints, Losses
from svmbands.core.filters import Filters
from svmbands.core.progress import counted
from svmbands.core.seeds import file_of
from svmbands.selection.criteria.base import Criterion, Search
from svmbands.selection.families.base import Family
from svmbands.selection.features import Features, FeatureSets
from svmbands.selection.objective import Objective
from svmbands.selection.search_data import QUICK, THOROUGH, Effort
from svmbands.selection.simulated_sensor import SimulatedSensor
from svmbands.selection.standard_errors import standard_error
from svmbands.selection.training_set import TrainingSet
from svmbands.selection.tuning import FamilyShortlist, FeaturePipeline, Fold, Tuning

T = TypeVar("T")
R = TypeVar("R")

TOLERANCE = 0.005  # of the score: about what a few thousand pixels can resolve
_N_FOLDS = 3  # four training cubes a class are common, and each fold must hold out a whole one
# Enough pixels to resolve the tolerance, and fewer where many bands make each fit slow.
_MOST_PIXELS, _FEWEST_PIXELS, _MOST_VALUES = 12_000, 3000, 1_000_000
# In a small study one set of folds is too noisy to choose by, and each fold misses too much. A
# closed form is cheap enough for rounds of more folds, until about this many spectra were held out.
_SMALL_STUDY_FOLDS, _MOST_ROUNDS, _ENOUGH_HELD_OUT = 5, 4, 400
_RESAMPLED_SHARE = 0.7  # of the groups: about what a bootstrap sample holds


S = TypeVar("S", bound=Search)
Other = TypeVar("Other", bound=Search)


class CrossValidation(Generic[S]):
    """Folds, a search in each, and the tuning of models across them."""

    def __init__(
        self,
        training: TrainingSet,
        objective: Objective,
        search: Callable[[Criterion], S],
        features: FeatureSets,
        *,
        tolerance: float = TOLERANCE,
        seed: int,
        threads: int = 1,
    ) -> None:
        self.training = training
        self.objective = objective
        self.metric = objective.metric
        self.features = features
        self.tolerance = tolerance
        self.seed = seed
        self.threads = threads
        self.all_bands = Filters.of_bands(np.arange(training.X.shape[1]))
        most = np.clip(_MOST_VALUES // len(self.all_bands), _FEWEST_PIXELS, _MOST_PIXELS)
        self.pixels = training.subsample(int(most))
        self.rounds, self._n_folds = 1, _N_FOLDS
        if objective.is_closed_form and len(self.pixels.y) <= _ENOUGH_HELD_OUT:
            rounds = min(_MOST_ROUNDS, _ENOUGH_HELD_OUT // len(self.pixels.y))
            # Several quantities need fewer rounds: their noise averages out, and each costs fits.
            self.rounds = max(1, round(rounds / np.size(training.y[0]) ** 0.5))
            self._n_folds = _SMALL_STUDY_FOLDS
        self._peers: list[CrossValidation[S]] = []
        self._search_by = search
        self._chosen_by_fold: dict[int, list[Filters]] = {}
        self._inputs: dict[int, tuple[object, tuple[TrainingSet, TrainingSet]]] = {}
        self._tried: dict[tuple[object, ...], list[Tuning]] = {}

    @property
    def peers(self) -> list["CrossValidation[S]"]:
        """Return the cross-validations that share these searches, this one among them.

        There is one for each quantity.
        """
        # Storing `self` in `_peers` would make a cycle, which holds the pixels until the garbage
        # collector next runs.
        return self._peers or [self]

    @cached_property
    def search(self) -> S:
        """Return the thorough search on all training pixels."""
        return self._start_search(self.training, THOROUGH)

    def with_wrapped_search(self, extend: Callable[[S], Other]) -> "CrossValidation[Other]":
        """Return a cross-validation whose searches are these ones, passed through `extend`.

        It shares the folds and the fits. A search for bands becomes one for filters in this way.
        """
        other = self.with_search(
            self.objective, lambda criterion: extend(self._search_by(criterion))
        )
        other.search = extend(self.search)
        return other

    def with_search(
        self, objective: Objective, search: Callable[[Criterion], Other]
    ) -> "CrossValidation[Other]":
        """Return a cross-validation with the same folds and fits, but other searches.

        The objective may differ from this one's in its criterion alone.
        """
        other = CrossValidation(
            self.training,
            objective,
            search,
            self.features,
            tolerance=self.tolerance,
            seed=self.seed,
            threads=self.threads,
        )
        other._tried = self._tried
        return other

    @cached_property
    def held_out(self) -> list[Ints]:
        """Return each fold's held-out rows of `pixels`. A stratum's only pixel always trains."""
        strata, held_out = self.pixels.strata, list[Ints]()
        for turn in range(self.rounds):
            folds = self.pixels.folds(self._n_folds, self.seed + 1 + 2 * turn)
            folds[np.bincount(strata)[strata] == 1] = -1
            held_out += [np.flatnonzero(folds == fold) for fold in np.unique(folds[folds >= 0])]
        return held_out

    @cached_property
    def full(self) -> Tuning:
        """Return the best tuning on all bands, among the objective's `full_families`."""
        return self.tune(self.all_bands, self.objective.full_families, sensor=False)

    @cached_property
    def best_full(self) -> Tuning:
        """Return the best model on all bands, with the baselines among the contenders.

        A tie goes to the kind of model that a sensor would use.
        """
        others = list(map(self.baseline, self.objective.baselines.values()))
        return _best(
            [*others, self.full] if self.objective.is_closed_form else [self.full, *others]
        )

    @cached_property
    def shortlist(self) -> FamilyShortlist:
        """Return which families are tried at each count, given the models on all bands."""
        is_best = self.best_full is self.full
        families = self.objective.families_to_try(self.full.family, full_is_best=is_best)
        return FamilyShortlist(list(families), self.best_full.score - self.tolerance)

    def baseline(self, family: Family) -> Tuning:
        """Return the family's best model on all bands, which the kept bands are measured by.

        The user's steps that mix the bands can weaken this model, which would make the kept bands
        look too good. So the model is also tried without them, and PLS after each of the usual
        preprocessings.
        """
        tuning = self.tune(self.all_bands, [family], sensor=False)
        preprocessings = list(self.features.usual_for_pls()) if family.is_pls else []
        if self.features.reduced is not None and not self.features.always_preprocesses:
            preprocessings.insert(0, self.features.sensor[0])
        by_fold = [self.all_bands] * len(self.held_out)
        return _best(
            [
                tuning,
                *(
                    each
                    for features in preprocessings
                    for each in self._try(by_fold, family, features)
                ),
            ]
        )

    def tune(
        self,
        filters: Filters | list[Filters],
        families: Sequence[Family] | None = None,
        *,
        sensor: bool = True,
    ) -> Tuning:
        """Return the family, setting and scaling with the best cross-validated score.

        `filters` may be a list with a set for each fold. Without `families`, the slower families
        are tried only while the best model on all bands is out of reach. If `sensor` is false, the
        models get no sensor errors, and any preprocessing over all bands comes before the filters.
        """
        by_fold = filters if isinstance(filters, list) else [filters] * len(self.held_out)
        count = len(by_fold[0])
        enough = 1.0
        tunings = list[Tuning]()
        reduced = self.features.reduced
        preprocessings = self.features.sensor[:count] if sensor or reduced is None else [reduced]
        built = self.features.built if sensor else None
        if families is None:
            families, enough = self.shortlist.families, self.shortlist.enough
        for family in families:
            if tunings:  # the first family settles the scaling
                if _best(tunings).score >= enough:
                    break
                preprocessings = [_best(tunings).features]
            for features in preprocessings:
                tried = self._try(by_fold, family, features, built=built)
                # A tie goes to the most regularised, unless that could zero a kept band's weight.
                is_all = count == len(self.all_bands)
                tunings += tried[::-1] if family.drops_bands and not is_all else tried
        return _best(tunings)

    def final_tuning(self, filters: Filters, *, sensor: bool = True) -> Tuning:
        """Return the tuning to keep: the first family's, unless another clearly beats it.

        A rival must lose no fold or, if the objective does not ask for that, gain more than a
        standard error. An RBF model that wins by its luck on one cube does worse on new recordings.
        """
        family, *others = self.objective.families
        first = self.tune(filters, [family], sensor=sensor)
        rivals = [self.tune(filters, [family, each], sensor=sensor) for each in others]
        best = _best([first, *(each for each in rivals if self._beats(each, first))])
        # Lamps age and distances vary, so brightness is not relied on where shape does as well.
        return (self.brightness_free_tuning(filters, best) if sensor else None) or best

    def brightness_free_tuning(self, filters: Filters, best: Tuning) -> Tuning | None:
        """Return a tuning that is blind to brightness and does as well as `best`, or None."""
        if self.features.shape is None or len(filters) < 2:
            return None
        by_fold = [filters] * len(self.held_out)
        families = dict.fromkeys([self.objective.families[0], best.family])
        shape = _best(
            [
                each
                for family in families
                for each in self._try(by_fold, family, self.features.shape, built=best.built)
            ]
        )
        sampling_error = 0 if best.built else self._standard_error(1.0 * shape.losses - best.losses)
        allowed = max(self.tolerance, sampling_error)
        return shape if shape.score >= best.score - allowed - 1e-9 else None

    def _beats(self, rival: Tuning, first: Tuning) -> bool:
        """Return whether the rival's lead is clear enough to replace the first family."""
        if self.objective.needs_every_fold:
            return self.loses_no_fold(rival, first)
        gains = first.losses - rival.losses
        return bool(gains.mean() > self._standard_error(gains))

    def loses_no_fold(self, tuning: Tuning, other: Tuning) -> bool:
        """Return whether `tuning` scores at least as well as `other` in every fold."""
        cuts = np.cumsum([len(held) for held in self.held_out])[:-1]
        ours, theirs = np.split(tuning.losses, cuts), np.split(other.losses, cuts)
        strata = (self.pixels.strata[held] for held in self.held_out)
        folds = zip(strata, ours, theirs, strict=True)
        return all(self.metric.score(each, a) >= self.metric.score(each, b) for each, a, b in folds)

    def folds(self, filters: Filters, tuning: Tuning, *, designed: bool = False) -> Iterator[Fold]:
        """Yield each fold with a model that is trained under these settings.

        If the filters are bands, or were `designed` by this search, each fold chooses its own set
        of the same size. Otherwise all folds use `filters`.
        """
        by_fold = [filters] * len(self.held_out)
        if (designed or filters.response is None) and len(filters) in self.search.counts:
            by_fold = self._choices(len(filters))
        for training, held, fold_filters in zip(
            self.fold_training, self._fold_held, by_fold, strict=True
        ):
            fitted = tuning.fit(training, fold_filters)
            read = fitted.reader.outputs(held)
            files = np.resize(file_of(held.identity), len(read.y))
            yield Fold(fitted.training, read, fitted.reader.after_filters, fitted.model, files)

    def nested(self, count: int) -> Tuning:
        """Return the best tuning for `count` bands, which each fold chooses for itself.

        Bands that were chosen with the held-out pixels would make a small set look too good.
        """
        return self.tune(self._choices(count))

    def _choices(self, count: int) -> list[Filters]:
        """Return the best set of `count` that each fold's search finds."""
        if count not in self._chosen_by_fold:
            self._chosen_by_fold[count] = self._map(lambda s: s.best(count), self._fold_searches)
        return self._chosen_by_fold[count]

    def typical(self, count: int) -> Filters:
        """Return the fold's set that is most like the others, for a count that was scored."""
        by_fold = self._chosen_by_fold[count]
        votes = np.bincount(np.concatenate([each.support for each in by_fold]))
        return max(by_fold, key=lambda each: votes[each.support].sum())

    @property
    def nested_counts(self) -> list[int]:
        """Return the counts that have been scored so far."""
        return sorted(self._chosen_by_fold)

    def score_with_settings(
        self, filters: Filters, tuning: Tuning, *, rescale: bool = False
    ) -> Tuning:
        """Return the cross-validation of other filters under the settings of `tuning`.

        With `rescale`, the scaling is chosen anew.
        """
        by_fold = [filters] * len(self.held_out)
        preprocessings = self.features.sensor[: len(filters)] if rescale else [tuning.features]
        return _best(
            [
                self._try(by_fold, tuning.family, features, tuning.setting, tuning.built)[0]
                for features in preprocessings
            ]
        )

    def standard_error(self, tuning: Tuning) -> float:
        """Return the standard error of the tuning's cross-validated score."""
        count = len(np.unique(np.concatenate(self.held_out)))
        return self.metric.score_error(tuning.score, self._standard_error(tuning.losses), count)

    def _standard_error(self, losses: Losses) -> float:
        """Return the standard error of a mean loss. The pixels of a group may fail together."""
        held = np.concatenate(self.held_out)
        error = standard_error(1.0 * losses, self.pixels.strata[held], self.pixels.group[held])
        return error.value if error else 0.0

    def quick_search(self, pixels: TrainingSet) -> S:
        """Return a search on these pixels, with the low effort that suits a fold."""
        return self._start_search(pixels, QUICK)

    def resampled(self, choose: Callable[[TrainingSet], Filters], count: int) -> list[Filters]:
        """Return what `choose` picks on each of `count` random subsets of the groups."""
        seeds = range(self.seed + 2, self.seed + 2 + 2 * count, 2)
        return self._map(
            lambda seed: choose(self.pixels.resample(_RESAMPLED_SHARE, seed)),
            counted(seeds, "Stability: resample"),
        )

    def _start_search(self, pixels: TrainingSet, effort: Effort) -> S:
        return self._search_by(self.objective.criterion(pixels, effort))

    @cached_property
    def _fold_searches(self) -> list[S]:
        return self._map(self.quick_search, self.fold_training)

    @cached_property
    def fold_training(self) -> list[TrainingSet]:
        """Return the training pixels of each fold."""
        everything = np.arange(len(self.pixels.y))
        return [self.pixels.take(np.setdiff1d(everything, held)) for held in self.held_out]

    @cached_property
    def _fold_held(self) -> list[TrainingSet]:
        return list(map(self.pixels.take, self.held_out))

    def _try(
        self,
        by_fold: list[Filters],
        family: Family,
        features: Features,
        only: int | None = None,
        built: SimulatedSensor | None = None,
    ) -> list[Tuning]:
        """Return a tuning for each setting of the family, or for `only` one, from a cache."""
        key = (family, features, built, *(each.key for each in by_fold))
        if only is not None and (*key, None) in self._tried:
            return [self._tried[*key, None][only]]
        if (*key, only) not in self._tried:
            self._tried[*key, only] = self._cross_validate(by_fold, family, features, only, built)
        return self._tried[*key, only]

    def _cross_validate(
        self,
        by_fold: list[Filters],
        family: Family,
        features: Features,
        only: int | None,
        built: SimulatedSensor | None,
    ) -> list[Tuning]:
        def losses_in(fold: int) -> Losses:
            training, tested = self._model_inputs(fold, by_fold[fold], features, built)
            models = family.fit(training.X, training.y, only, training.group)
            losses = np.array([self.metric.losses(tested.y, m.predict(tested.X)) for m in models])
            count = len(self.held_out[fold])
            return losses.reshape(len(models), -1, count).mean(axis=1) if built else losses

        folds = range(len(self.held_out))
        strata = self.pixels.strata[np.concatenate(self.held_out)]
        return [
            Tuning(family, setting, features, losses, self.metric.score(strata, losses), built)
            for setting, losses in enumerate(np.hstack(self._map(losses_in, folds)), only or 0)
        ]

    def _model_inputs(
        self, fold: int, filters: Filters, features: Features, built: SimulatedSensor | None
    ) -> tuple[TrainingSet, TrainingSet]:
        """Return a fold's training and held-out pixels as features.

        The last of each fold are kept, since one family after another asks for the same.
        """
        if features is self.features.reduced and built is None:
            training, held = self._preprocessed_whole[fold]
            return replace(training, X=filters.apply(training.X)), replace(
                held, X=filters.apply(held.X)
            )
        key = (features, built, filters.key)
        if fold not in self._inputs or self._inputs[fold][0] != key:
            training, held = self.fold_training[fold], self._fold_held[fold]
            reader = FeaturePipeline(features(training, filters), built)
            self._inputs[fold] = key, (reader.features(training), reader.features(held))
        return self._inputs[fold][1]

    @cached_property
    def _preprocessed_whole(self) -> list[tuple[TrainingSet, TrainingSet]]:
        """Return each fold's training and held-out pixels after the steps over all bands.

        All reduced models share them.
        """
        assert self.features.reduced is not None
        reader = FeaturePipeline(self.features.reduced(self.pixels, self.all_bands), None)
        sides = zip(self.fold_training, self._fold_held, strict=True)
        return [(reader.features(training), reader.features(held)) for training, held in sides]

    def _map(self, function: Callable[[T], R], items: Iterable[T]) -> list[R]:
        if self.threads == 1:
            return list(map(function, items))
        with ThreadPoolExecutor(self.threads) as pool:
            return list(pool.map(function, items))


def _best(tunings: list[Tuning]) -> Tuning:
    return max(tunings, key=lambda tuning: tuning.score)
