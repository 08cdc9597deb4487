"""Designing filters, and scoring them beside the chosen bands, equal bins and the user's sets."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from svmbands.analysis.assess import SplitModels, assess, predict_test_set, sensor_lineup, train
from svmbands.analysis.dataset import Dataset
from svmbands.analysis.other_splits import match_decision_level
from svmbands.analysis.outcomes import Outcome, pooled
from svmbands.analysis.problem import SelectionProblem
from svmbands.analysis.results import (
    CentreShiftScores,
    FilterCurve,
    FilterResult,
    FilterSet,
    SharedResult,
)
from svmbands.analysis.sets_to_compare import Designer, NamedSet, SetsToCompare
from svmbands.analysis.shared_bands import choose_shared, shared_problems
from svmbands.core.arrays import Floats
from svmbands.core.filters import Filters
from svmbands.core.notice import Notice
from svmbands.selection.crossval import CrossValidation
from svmbands.selection.filters.equal_bins import equal_bins
from svmbands.selection.filters.search import choose_filters
from svmbands.selection.filters.space import FilterSpace
from svmbands.selection.metrics import Metric
from svmbands.study.filter_plan import FilterPlan
from svmbands.study.plans import TrainingPlan

_log = logging.getLogger(__name__)


class _Found(NamedTuple):
    """The sets of filters to score."""

    named: list[NamedSet]
    stored_place: int
    space: FilterSpace
    designs: CrossValidation[Designer] | None
    notices: list[Notice]

    def of_quantity(self, column: int) -> "_Found":
        return self._replace(designs=self.designs and self.designs.peers[column])


def assess_filters(
    problems: list[SelectionProblem],
    shared: list[SharedResult],
    plan: FilterPlan,
    folds: Sequence[list[list[Outcome]]],
    on_answer: Callable[[list[FilterResult]], None] | None = None,
) -> list[FilterResult]:
    """Return the figures of every set, for the classes or for each quantity.

    Each of the `folds` is what `fold_filter_outcomes` returned. `on_answer` is given the results
    before their curves are traced.
    """
    found = _find_sets(problems[0], shared[0].filters, plan)
    results = [
        _assessed(problem, shared[n], found.of_quantity(n), [fold[n] for fold in folds])
        for n, problem in enumerate(problems)
    ]
    if on_answer:
        on_answer(results)
    return [
        replace(result, curve=_curve(problems[n], found.of_quantity(n)))
        for n, result in enumerate(results)
    ]


def _assessed(
    problem: SelectionProblem, shared: SharedResult, found: _Found, folds: list[list[Outcome]]
) -> FilterResult:
    """Return the figures of every set for one comparison, with the curve left empty."""
    metric, sets, our_losses = problem.cv.metric, [], None
    for place, (name, is_given, _, parts) in enumerate(found.named):
        _log.info("Filters: testing %s", name)
        trained = _train(problem, found, place)
        if folds:
            outcome = pooled([fold[place] for fold in folds])
        else:
            outcome = _held_out(trained, found.space)
        best_full = {"best_full": shared.outcome.predicted["best_full"]}
        assessment = assess(trained, replace(outcome, predicted=outcome.predicted | best_full))
        losses = metric.losses(outcome.truth, outcome.predicted["sensor"])
        sets.append(
            FilterSet(
                **vars(assessment),
                name=name,
                is_given=is_given,
                parts=parts,
                shortfall=None
                if our_losses is None
                else metric.shortfall(losses, our_losses, outcome.units),
                tolerance=_tolerance(metric, outcome) if found.space.tolerance else None,
            )
        )
        our_losses = losses if our_losses is None else our_losses
    return FilterResult(sets, found.stored_place, FilterCurve([], [], []), found.notices)


def fold_filter_outcomes(
    data: Dataset[Any], shared: list[Outcome], training: TrainingPlan, plan: FilterPlan
) -> list[list[Outcome]]:
    """Return, for each of one fold's `shared` outcomes, the test of each set in that fold.

    The fold designs its own filters.
    """
    number = int(np.concatenate([each.places[:, -1] for each in shared])[0])
    fold = data.of_fold(number)
    _log.info("Fold %d: filters", number)
    problems = shared_problems(fold, training)
    found = _find_sets(problems[0], shared[0].chosen[0], plan)

    def outcome_of_test(column: int, place: int) -> Outcome:
        trained = _train(problems[column], found.of_quantity(column), place)
        return match_decision_level(data, fold, _held_out(trained, found.space))

    places = range(len(found.named))
    return [[outcome_of_test(column, place) for place in places] for column in range(len(problems))]


def _find_sets(problem: SelectionProblem, shared: Filters, plan: FilterPlan) -> _Found:
    """Return the sets to score, after designing filters if the plan asks for that."""
    data, cv = problem.data, problem.cv
    sets_to_compare, chosen = SetsToCompare(data, plan), shared.within(data.used)
    designs = designed = None
    if plan.designs:
        problem.check_trainable("filters.design", plan.count)
        _log.info("Filters: designing")
        designs = cv.with_wrapped_search(sets_to_compare.designer)
        designed = choose_filters(designs, plan.count)
        count = min(len(designed), cv.search.counts[-1])
        chosen = chosen if count == len(chosen) else choose_shared(problem, count)
    named = sets_to_compare.named(designed, chosen, cv.search)
    return _Found(
        named,
        sets_to_compare.place_in_use(named),
        sets_to_compare.space,
        designs,
        sets_to_compare.notices,
    )


def _train(problem: SelectionProblem, found: _Found, place: int) -> SplitModels:
    """Return the sensor's models for the set at this place, made ready for storing."""
    name, is_given, filters, _ = found.named[place]
    is_designed = name == "designed" and not is_given
    trained = train(problem, sensor_lineup(problem, filters))
    return trained.with_stored(found.designs if is_designed else None)


def _held_out(trained: SplitModels, space: FilterSpace) -> Outcome:
    """Return the test outcome, with the losses under shifted centres if there is a tolerance."""
    outcome = predict_test_set(trained)
    if not space.tolerance or not len(outcome.truth):
        return outcome
    return replace(outcome, measured=outcome.measured | _shifted_losses(trained, space))


def _shifted_losses(trained: SplitModels, space: FilterSpace) -> dict[str, Floats]:
    """Return each test pixel's loss when the filters' centres are off by their tolerance.

    "shifted" is the stored model's mean over several patterns of shifts, and "worst_shifted" is its
    loss under the worst pattern. "retrained" is the mean for models trained with the shifts.
    """
    problem, filters, sensor = trained.problem, trained.filters, trained.fits["sensor"]
    data, cv, test = problem.data, problem.cv, problem.test_set

    def as_stored(shifted: Filters) -> Floats:
        outputs = data.target.filters_for_dataset(data, shifted).apply(test.X)
        predicted = sensor.model.predict(sensor.reader.after_filters.apply(outputs))
        return 1.0 * cv.metric.losses(test.y, predicted)

    def retrained(shifted: Filters) -> Floats:
        predicted = trained.tuning.in_full().fit(cv.training, shifted).predict(test.X)
        return 1.0 * cv.metric.losses(test.y, predicted)

    # Retraining is slow, so it is done for only four of the patterns.
    sensors = space.shifted_sensors(filters)
    losses = list(map(as_stored, sensors))
    return {
        "shifted": np.mean(losses, axis=0),
        "worst_shifted": max(losses, key=np.mean),
        "retrained": np.mean(list(map(retrained, sensors[-4:])), axis=0),
    }


def _tolerance(metric: Metric, outcome: Outcome) -> CentreShiftScores:
    """Return the test figures of the losses that `_shifted_losses` gave."""
    one_stratum = np.zeros(len(outcome.truth), dtype=int)
    mean, worst, retrained = (
        metric.to_reported_value(metric.score(one_stratum, outcome.measured[name]))
        for name in ("shifted", "worst_shifted", "retrained")
    )
    return CentreShiftScores(mean, worst, retrained)


def _curve(problem: SelectionProblem, found: _Found) -> FilterCurve:
    """Return the cross-validated figures of equal bins and of designed filters, by their count."""
    designs, space, kept = found.designs, found.space, len(found.named[0].filters)
    possible = designs.search.counts if designs else range(1, len(space.used) + 1)
    counts = sorted({kept, *problem.curve_counts(possible, kept)})
    curve, cv = FilterCurve(counts, [], []), problem.cv
    for count in counts:
        curve.even.append(
            cv.metric.to_reported_value(cv.tune(equal_bins(space.segments, count)).score)
        )
        if designs:
            curve.designed.append(cv.metric.to_reported_value(designs.nested(count).score))
            _log.info("Filters: cross-validated %d", count)
    return curve
