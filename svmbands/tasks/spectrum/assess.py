"""Choosing the bands that rebuild the spectrum, and testing them on held-out spectra."""

import logging
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from svmbands.analysis.assess import FEWEST_CHOICES
from svmbands.analysis.dataset import Dataset, Target
from svmbands.analysis.results import Stability
from svmbands.analysis.sets_to_compare import NamedSet, SetsToCompare
from svmbands.core.arrays import Floats, Ints
from svmbands.core.filters import Filters
from svmbands.core.seeds import named_seed
from svmbands.files.images import open_image
from svmbands.selection.count import ladder
from svmbands.selection.metrics import Rmse
from svmbands.selection.rebuilding import Rebuilder, Rebuilding
from svmbands.selection.standard_errors import FOLD_INFLATION
from svmbands.selection.training_set import TrainingSet
from svmbands.sources.base import SPECTRUM
from svmbands.sources.scene import SceneSource
from svmbands.study.constraints import band_conflicts, refuse
from svmbands.study.filter_plan import FilterPlan
from svmbands.study.plans import TrainingPlan
from svmbands.tasks.scene_map import MAP_SIDE
from svmbands.tasks.spectrum.results import ErrorMap, RebuiltCurve, RebuiltResult, RebuiltSet

_log = logging.getLogger(__name__)
_EXAMPLES = (0.1, 0.5, 0.9, 1.0)  # the quantiles of the error at which spectra are shown


@dataclass(frozen=True)
class WholeSpectrum(Target):
    """The target of a study without labels.

    It stores no model, so it is only asked for its name, and to check the samples.
    """

    name: ClassVar[str] = SPECTRUM


class _Choice:
    """All sets that one training side leads to, each with its regression."""

    def __init__(
        self,
        data: Dataset[Any],
        plan: TrainingPlan,
        count: int | None,
        rivals: SetsToCompare | None,
    ) -> None:
        pixels, seed = data.pixels.take(~data.is_test), named_seed(plan.seed, "shared")
        group = data.group[~data.is_test]
        training = TrainingSet.shuffled(pixels.spectra, pixels.label, group, pixels.identity, seed)
        self.data = data
        self.rebuilding = rebuilding = Rebuilding(training, data.candidates, plan.tolerance, seed)
        rebuilding.check_count("bands.shared", count)
        bands = rebuilding.best(count)
        self.sets = [
            NamedSet("bands", False, bands),
            NamedSet("evenly_spaced", False, Filters.evenly_spaced(len(bands), len(data.used))),
        ]
        if rivals:
            designed = None
            if rivals.plan.designs:
                rebuilding.check_count("filters.design", rivals.plan.count)
                designed = rebuilding.best(rivals.plan.count, rivals.designer)
                bands = rebuilding.best(min(len(designed), rebuilding.search.counts[-1]))
            self.sets += rivals.named(designed, bands, rebuilding.search)
        self.rebuilders = [Rebuilder.fit(training.X, each.filters) for each in self.sets]

    @property
    def test_spectra(self) -> Floats:
        return self.data.pixels.spectra[self.data.is_test]


def assess_rebuilding(
    data: Dataset[Any], plan: TrainingPlan, count: int | None, filter_plan: FilterPlan | None
) -> RebuiltResult:
    """Return all that is reported of a study without labels. Each fold repeats every choice."""
    refuse(band_conflicts(data.plan.constraints, data.bands, data.used, {"bands.shared": count}))
    rivals = SetsToCompare(data, filter_plan) if filter_plan else None
    _log.info("Bands without labels: searching")
    whole = _Choice(data, plan, count, rivals)
    folds = (_Choice(data.of_fold(n + 1), plan, count, rivals) for n in range(data.n_folds))
    stored_place = 2 + rivals.place_in_use(whole.sets[2:]) if rivals else 0
    tests = [_Test.of(each, rivals, stored_place) for each in (folds if data.n_folds else [whole])]
    sets = [_assessed(whole, tests, place) for place in range(len(whole.sets))]

    rebuilding, chosen, source = whole.rebuilding, [test.bands for test in tests], "folds"
    if len(chosen) < FEWEST_CHOICES:
        chosen = rebuilding.resampled(len(whole.sets[0].filters), plan.resamples)
        source = "resamples"
    everything = np.arange(data.bands.count)
    picks = np.array([np.isin(everything, data.used[each.support]) for each in chosen])
    examples = np.concatenate([test.examples for test in tests])
    return RebuiltResult(
        bands=sets[0],
        evenly_spaced=sets[1],
        sets=sets[2:],
        stored_set=sets[stored_place],
        rebuilder=whole.rebuilders[stored_place],
        costs=_costs_without(rebuilding.search.sample.measured.X, whole.sets[stored_place].filters),
        noise=rebuilding.noise,
        spread=_root_mean(rebuilding.training.X.var(axis=0)),
        curve=_curve(whole, plan),
        stability=Stability(picks, data.bands, source),
        examples=_by_error(examples, _EXAMPLES),
        notices=rivals.notices if rivals else [],
    )


@dataclass(frozen=True, eq=False)
class _Test:
    """The errors of one choice on its test spectra. Each list has an entry for every set."""

    bands: Filters
    units: Ints
    by_spectrum: list[Floats]  # mean squares
    by_band: list[Floats]  # sums of squares
    shifted: list[Floats]  # as `by_spectrum`, with the centres off
    examples: Floats

    @classmethod
    def of(cls, choice: _Choice, rivals: SetsToCompare | None, stored_place: int) -> "_Test":
        """Return the errors with which each of the choice's sets rebuilds its test spectra."""
        spectra, by_spectrum, by_band, shifted = choice.test_spectra, [], [], []
        for rebuilder in choice.rebuilders:
            squares = rebuilder.squared_errors(spectra)
            by_spectrum.append(squares.mean(axis=1))
            by_band.append(squares.sum(axis=0))
            if rivals and rivals.space.tolerance:
                sensors = rivals.space.shifted_sensors(rebuilder.filters)
                errors = (rebuilder.squared_errors(spectra, each).mean(axis=1) for each in sensors)
                shifted.append(np.mean(list(errors), axis=0))
        pairs = np.stack([spectra, choice.rebuilders[stored_place].rebuilt(spectra)], axis=1)
        units = choice.data.units.number[choice.data.is_test]
        examples = _by_error(pairs, np.linspace(0, 1, 51).tolist())
        return cls(choice.sets[0].filters, units, by_spectrum, by_band, shifted, examples)


def _assessed(whole: _Choice, tests: list[_Test], place: int) -> RebuiltSet:
    """Return the figures of the set at this place, over all tests.

    The shortfall of the first two sets is measured against the chosen bands. That of the others is
    measured against the first set of filters.
    """
    data, metric, named = whole.data, Rmse(0, 1), whole.sets[place]
    units = replace(data.units, number=np.concatenate([test.units for test in tests]))
    units = replace(units, inflation=FOLD_INFLATION if data.n_folds else 1)
    first = 0 if place < 2 else 2
    losses = np.concatenate([test.by_spectrum[place] for test in tests])
    of_first = np.concatenate([test.by_spectrum[first] for test in tests])
    shifted = [test.shifted[place] for test in tests if test.shifted]
    return RebuiltSet(
        name=named.name,
        is_given=named.is_given,
        filters=named.filters.among(data.used),
        parts=named.parts,
        rmse=metric.estimate(losses, 0 * units.number, units),
        by_band=np.sqrt(np.sum([test.by_band[place] for test in tests], axis=0) / len(losses)),
        shortfall=metric.shortfall(losses, of_first, units),
        rmse_with_tolerance=_root_mean(np.concatenate(shifted)) if shifted else None,
    )


def _by_error(pairs: Floats, quantiles: tuple[float, ...] | list[float]) -> Floats:
    """Return the pairs of a spectrum and its rebuilt one at these quantiles of their errors."""
    order = np.argsort(np.square(pairs[:, 0] - pairs[:, 1]).sum(axis=1), kind="stable")
    return pairs[order[[round(share * (len(order) - 1)) for share in quantiles]]]


def _costs_without(spectra: Floats, filters: Filters) -> list[float]:
    """Return how much the RMS error of rebuilding these spectra rises without each filter."""

    def error(subset: Filters) -> float:
        return _root_mean(Rebuilder.fit(spectra, subset).squared_errors(spectra))

    return [error(filters.without_filter(place)) - error(filters) for place in range(len(filters))]


def _curve(whole: _Choice, plan: TrainingPlan) -> RebuiltCurve:
    """Return the cross-validated errors of chosen and of evenly spaced bands, by their count."""
    rebuilding, used = whole.rebuilding, whole.data.used
    counts = ladder(rebuilding.search.counts) if plan.curve_counts is None else plan.curve_counts
    curve = RebuiltCurve(sorted({*counts, len(whole.sets[0].filters)}), [], [], [])
    for count in curve.counts:
        by_fold = [search.best(count) for search in rebuilding.fold_searches]
        even = [Filters.evenly_spaced(count, len(used))] * len(by_fold)
        curve.chosen.append(_root_mean(rebuilding.validated(by_fold)))
        curve.evenly_spaced.append(_root_mean(rebuilding.validated(even)))
        curve.filters.append(rebuilding.best(count).among(used))
    return curve


def _root_mean(squares: Floats) -> float:
    return float(np.sqrt(squares.mean()))


def error_map(rebuilder: Rebuilder, data: Dataset[Any], source: SceneSource) -> ErrorMap:
    """Return the error with which each pixel of a scene is rebuilt, a strip at a time."""
    image = open_image(source.cube, data.bands, data.used)
    step, brightness, errors = 1 + max(image.shape[:2]) // MAP_SIDE, [], []
    for rows in image.strips():
        strip = image.read(rows)[-rows.start % step :: step, ::step]
        brightness.append(strip.mean(axis=2))
        errors.append(np.sqrt(rebuilder.squared_errors(strip).mean(axis=2)))
    return ErrorMap(step, np.vstack(brightness), np.vstack(errors))
