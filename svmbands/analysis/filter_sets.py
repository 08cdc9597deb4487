"""Designing filters, and scoring them beside the chosen bands, equal bins and the user's sets."""

import logging
from functools import partial
from typing import NamedTuple

import numpy as np

from svmbands.analysis.built import stored_model
from svmbands.analysis.comparison import Comparison
from svmbands.analysis.results import (
    FilterCurve,
    FilterResult,
    FilterSet,
    KeptBands,
    Tolerance,
)
from svmbands.analysis.shared import choose_shared
from svmbands.core.arrays import Floats, Ints
from svmbands.core.filters import Filters
from svmbands.core.notice import Notice
from svmbands.preprocess.chain import Preprocessing
from svmbands.selection.bands.substitutes import costs_without
from svmbands.selection.crossval import CrossValidation
from svmbands.selection.filters.equal_bins import equal_bins
from svmbands.selection.filters.search import FilterSearch, choose_filters
from svmbands.selection.filters.space import FilterSpace
from svmbands.selection.tuning import Tuning
from svmbands.solver.classifier import Classifier
from svmbands.study.constraints import refuse
from svmbands.study.filter_plan import FilterPlan
from svmbands.study.given_filters import on_bands

_log = logging.getLogger(__name__)
_CURVE_UP_TO = 12  # filters, unless more are designed; each count costs a design in every fold
_PATTERNS = 8  # of errors up and down, each with its reverse; all there are for four filters


class Contenders(NamedTuple):
    """The sets of filters to score, each with its name and whether the user gave it."""

    named: list[tuple[str, bool, Filters]]
    stored_place: int
    space: FilterSpace
    designs: CrossValidation[FilterSearch] | None
    notices: list[Notice]

    def curve(self, comparison: Comparison) -> FilterCurve:
        return _curve(comparison, self.designs, self.space, len(self.named[0][2]))


def contenders(comparison: Comparison, shared: KeptBands, plan: FilterPlan) -> Contenders:
    """The sets are named "designed", "bands" and "even", and then as the user named them."""
    data, cv = comparison.data, comparison.cv
    refuse(plan.conflicts(data.plan.constraints, data.bands, data.used))
    space = plan.space(data.plan.constraints, data.bands, data.used)
    chosen = shared.filters.within(data.used)
    own = dict[str, Filters]()
    designs = None
    if plan.designs:
        _log.info("Filters: designing")
        designs = cv.following(partial(FilterSearch, space=space))
        own["designed"] = choose_filters(designs, plan.count)
        count = min(len(own["designed"]), cv.search.counts[-1])
        chosen = chosen if count == len(chosen) else choose_shared(comparison, count)
    count = len(own.get("designed", chosen))
    own |= {"bands": chosen, "even": equal_bins(space.segments, count)}
    named = [(name, False, filters) for name, filters in own.items()]
    notices = list[Notice]()
    for name, given in plan.given.items():
        filters, cut = on_bands(name, given, data.bands, data.used)
        named = [*named, (name, True, filters)]
        notices = notices + cut

    stored = len(own) + list(plan.given).index(plan.use) if plan.use else 0
    return Contenders(named, stored, space, designs, notices)


def assess_filters(comparison: Comparison, shared: KeptBands, plan: FilterPlan) -> FilterResult:
    found, sets, ours = contenders(comparison, shared, plan), list[FilterSet](), None
    for name, is_given, filters in found.named:
        _log.info("Filters: testing %s", name)
        result, predicted = _assess(comparison, found.space, name, is_given, filters, ours)
        sets = [*sets, result]
        ours = predicted if ours is None else ours

    return FilterResult(sets, found.stored_place, found.curve(comparison), found.notices)


def _assess(
    comparison: Comparison,
    space: FilterSpace,
    name: str,
    is_given: bool,
    filters: Filters,
    ours: Ints | None,
) -> tuple[FilterSet, Ints]:
    """Also gives its predictions for the test pixels, which `ours` are for our set."""
    tuning = comparison.cv.simplest(filters)
    spectra = comparison.test_pixels()[0]
    evaluation, preprocessing, classifier = comparison.evaluate(filters, tuning, is_stored=True)
    predicted = classifier.predict(preprocessing.apply(spectra))
    model, built = stored_model(comparison, filters, tuning, preprocessing, classifier)
    tolerance = None
    if space.tolerance:
        stored = Preprocessing(preprocessing.steps[1:]), classifier
        tolerance = _tolerance(comparison, space, filters, stored, tuning)
    result = FilterSet(
        name=name,
        is_given=is_given,
        model=model,
        evaluation=evaluation,
        difference=None if ours is None else comparison.difference(predicted, ours),
        tolerance=tolerance,
        built=built,
        costs=costs_without(comparison.cv, filters, tuning),
        limit_ratios=comparison.cv.search.criterion.limit_ratios(filters),
    )
    return result, predicted


def _tolerance(
    comparison: Comparison,
    space: FilterSpace,
    filters: Filters,
    stored: tuple[Preprocessing, Classifier],
    tuning: Tuning,
) -> Tolerance:
    """`stored` is the model that was trained on the filters' outputs."""
    data = comparison.data
    spectra, truth, _ = comparison.test_pixels()
    preprocessing, classifier = stored
    channels = filters.among(data.used).channels(data.bands)
    matrix = filters.matrix(len(data.used))

    def built(signs: Floats) -> Filters:
        moved = space.shifted(matrix, channels.positions, signs)
        return Filters.of_matrix(moved, channels.positions, channels.response_widths)

    def as_stored(sensor: Filters) -> float:
        outputs = data.task.as_applied(data, sensor).apply(spectra)
        return float((classifier.predict(preprocessing.apply(outputs)) == truth).mean())

    sensors = [built(sign * signs) for signs in _error_patterns(len(matrix)) for sign in (1, -1)]
    accuracies = list(map(as_stored, sensors))
    retrained = [comparison.evaluate(each, tuning)[0].scores.accuracy for each in sensors[-4:]]
    return Tolerance(float(np.mean(accuracies)), min(accuracies), float(np.mean(retrained)))


def _error_patterns(count: int) -> Floats:
    """Rows of ±1. The first has all centres off the same way, as when a sensor is tilted."""
    drawn = np.random.default_rng(0).choice([1.0, -1.0], (16 * _PATTERNS, count))
    drawn[0] = drawn[:, 0] = 1
    return drawn[np.sort(np.unique(drawn, axis=0, return_index=True)[1])][:_PATTERNS]


def _curve(
    comparison: Comparison,
    designs: CrossValidation[FilterSearch] | None,
    space: FilterSpace,
    kept: int,
) -> FilterCurve:
    possible = designs.search.counts if designs else range(1, len(space.used) + 1)
    most = max(kept, _CURVE_UP_TO)
    counts = sorted({kept, *(n for n in comparison.curve_counts(possible) if n <= most)})
    curve = FilterCurve(counts, [], [])
    for count in counts:
        curve.even.append(comparison.cv.tune(equal_bins(space.segments, count)).score)
        if designs:
            curve.designed.append(designs.nested(count).score)
            _log.info("Filters: cross-validated %d", count)
    return curve
