"""The bands that all classes share, and the model that is stored."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from svmbands.analysis.assess import (
    ModelsToTrain,
    SplitModels,
    assess,
    band_set,
    outcome_of_test,
    predict_test_set,
    train,
    whole_lineup,
)
from svmbands.analysis.curve import begun_curve
from svmbands.analysis.dataset import Dataset
from svmbands.analysis.outcomes import Outcome
from svmbands.analysis.problem import SelectionProblem
from svmbands.analysis.results import Assessment, SharedResult
from svmbands.core.arrays import Ints
from svmbands.core.filters import Filters
from svmbands.core.seeds import named_seed
from svmbands.selection.bands.choice import choose_bands
from svmbands.selection.bands.search import BandSearch
from svmbands.selection.count import smaller_band_count
from svmbands.selection.search_data import MANY_CLASSES
from svmbands.selection.standard_errors import Estimate
from svmbands.study.plans import TrainingPlan

_log = logging.getLogger(__name__)


def shared_problems(
    data: Dataset[Any], plan: TrainingPlan, threads: int = 1
) -> list[SelectionProblem]:
    """Return the comparison of all classes, or else one for each quantity.

    They are on the spectra that the stored model decides on, and all choose the same bands.
    """
    data = data.sampling.at_decision_level(data)
    problem = SelectionProblem(
        data,
        range(len(data.classes)),
        lambda training: data.target.objective(data, training, plan.svm),
        plan,
        seed=named_seed(plan.seed, "shared"),
        threads=threads,
        is_for_sensor=True,
    )
    objective = data.sampling.revised_objective(data, problem.cv)
    problem.cv = problem.cv.with_search(objective, BandSearch)
    return problem.by_quantity()


def choose_shared(problem: SelectionProblem, count: int | None) -> Filters:
    """Return `count` bands, or else the fewest whose loss is allowed.

    The target may swap or add a band so that the model can ignore brightness, and the sampling may
    add one that tells specimens from their backdrop.
    """
    problem.check_count("bands.shared", count)
    data, cv = problem.peers[0].data, problem.peers[0].cv
    filters = data.target.adjust_bands(data, cv, choose_bands(cv, count), count)
    return data.sampling.adjust_bands(data, cv, filters, count)


def choose_smaller_set(
    problem: SelectionProblem, kept: Filters, count: int | None
) -> Filters | None:
    """Return a set smaller than `kept` that loses at most four tolerances, or None.

    Among many classes that search is slow, so it is left out where the user has set the `count`.
    """
    if count and len(problem.classes) > MANY_CLASSES:
        return None
    fewer = smaller_band_count(problem.cv, len(kept))
    return choose_shared(problem, fewer) if fewer else None


def train_shared(problem: SelectionProblem, filters: Filters) -> SplitModels:
    """Return the sensor's model of the shared bands, and the models on all bands."""
    return train(problem, whole_lineup(problem, filters, problem.cv.objective.baselines))


def with_smaller_sets(trained: SplitModels, fewest: Filters | None) -> SplitModels:
    """Return the models with those of the best single band, and of any `fewest` bands."""
    problem, lineup = trained.problem, ModelsToTrain()
    cv = problem.cv
    if 1 in cv.search.counts:  # else the config includes several bands
        single = trained.filters if len(trained.filters) == 1 else cv.search.best(1)
        lineup["single_band"] = single, cv.final_tuning(single)
    if fewest:
        lineup["fewest"] = fewest, cv.final_tuning(fewest)
    fits = trained.fits | train(problem, lineup).fits
    return replace(trained, lineup=trained.lineup | lineup, fits=fits)


def assess_shared(
    problems: list[SelectionProblem],
    count: int | None,
    other_splits: Sequence[Sequence[Outcome | Assessment]] = (),
    on_answer: Callable[[list[Assessment]], None] | None = None,
) -> list[SharedResult]:
    """Choose the shared bands, and return their result for the classes or for each quantity.

    Each of the `other_splits` has a fold's outcomes, or the assessments of a further split.
    `on_answer` is given the test figures as soon as they exist, before the checks.
    """
    _log.info("Shared bands: searching")
    filters, answers = choose_shared(problems[0], count), []
    for column, problem in enumerate(problems):
        trained, data = train_shared(problem, filters), problem.data
        if data.plan.errors or data.plan.quantities:  # their answer is that of the stored model
            trained = trained.with_stored()
        folds = [split[column] for split in other_splits]
        answers.append(
            (trained, outcome_of_test(trained, [f for f in folds if isinstance(f, Outcome)]))
        )
    if on_answer:
        on_answer([assess(trained, outcome) for trained, outcome in answers])

    _log.info("Shared bands: checking them, and looking for substitutes")
    fewest = choose_smaller_set(problems[0], filters, count)
    return [
        _checked(*answer, fewest, [split[column] for split in other_splits])
        for column, answer in enumerate(answers)
    ]


def _checked(
    answered: SplitModels,
    outcome: Outcome,
    fewest: Filters | None,
    other_splits: list[Outcome | Assessment],
) -> SharedResult:
    """Return the whole result, with smaller sets, substitutes, stability and the curve's start."""
    problem, filters = answered.problem, answered.filters
    data, repeats = problem.data, [each for each in other_splits if isinstance(each, Assessment)]
    trained = with_smaller_sets(answered if answered.stored else answered.with_stored(), fewest)
    if not data.n_folds:
        outcome = predict_test_set(trained, known=outcome)
    other_choices = outcome.chosen if data.n_folds else [each.filters for each in repeats]
    bands = band_set(trained, outcome, other_choices, problem.searcher(len(filters)))

    def figure_of(name: str) -> tuple[Ints, Estimate] | None:
        if evaluation := bands.evaluations.pop(name, None):
            return data.used[trained.lineup[name][0].support], evaluation.scores.overall
        return None

    single_band = figure_of("single_band")
    result = SharedResult(
        **vars(bands),
        curve=begun_curve(problem, [fewest, filters] if fewest else [filters]),
        outcome=outcome,
        repeats=repeats,
        single_band=single_band and (int(single_band[0][0]), single_band[1]),
        fewest=figure_of("fewest"),
    )
    assert trained.stored is not None
    cv, svm = problem.cv, problem.plan.svm
    return replace(result, details=data.target.details(data, cv, svm, trained.stored.folds, result))
