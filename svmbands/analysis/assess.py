"""The one evaluation, for a pair's bands, the shared bands, sets of filters and further splits.

`train` fits the models on a split's training side, and `predict_test_set` applies them to its test
side. `assess` turns such an outcome, or those of all folds, into figures.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from svmbands.analysis.built import StoredSensor, built_figures
from svmbands.analysis.outcomes import Outcome, pooled
from svmbands.analysis.problem import Chooser, SelectionProblem
from svmbands.analysis.results import Assessment, BandSet, Evaluation, ModelFacts, Stability
from svmbands.analysis.steps import input_steps
from svmbands.core.filters import Filters
from svmbands.preprocess.scaling import Scaling
from svmbands.preprocess.spectral import configured_steps, ignores_brightness
from svmbands.selection.bands.substitutes import N_SUBSTITUTES, Substitutes, find_substitutes
from svmbands.selection.crossval import CrossValidation
from svmbands.selection.families.base import Family
from svmbands.selection.metrics import Metric, Scores
from svmbands.selection.tuning import FittedModel, Tuning

ModelsToTrain: TypeAlias = dict[str, tuple[Filters, Tuning]]  # the models to train, by name

_NOT_ON_ALL_BANDS = ("best_full", "reduced", "sensor", "fewest")
FEWEST_CHOICES = 4  # sets of bands; fewer cannot show whether a band keeps being chosen


@dataclass(frozen=True, eq=False)
class SplitModels:
    """The models of one split."""

    problem: SelectionProblem
    lineup: ModelsToTrain
    fits: dict[str, FittedModel]
    stored: StoredSensor | None = None

    @property
    def filters(self) -> Filters:
        """Return the sensor's filters, over the dataset's columns."""
        return self.lineup["sensor"][0]

    @property
    def tuning(self) -> Tuning:
        """Return the sensor's settings."""
        return self.lineup["sensor"][1]

    def with_stored(self, designs: CrossValidation[Any] | None = None) -> "SplitModels":
        """Return these models, with the sensor's model made ready for storing.

        `designs` is the cross-validation that designed the filters, if any did.
        """
        sensor = self.fits["sensor"]
        stored = StoredSensor.of(self.problem, self.filters, self.tuning, sensor, designs)
        return replace(self, stored=stored)


def sensor_lineup(problem: SelectionProblem, filters: Filters) -> ModelsToTrain:
    """Return the sensor's model of these filters, and the target's variants of it."""
    sensor = problem.cv.final_tuning(filters)
    variants = problem.data.target.variants(sensor)
    return {name: (filters, each) for name, each in (variants | {"sensor": sensor}).items()}


def whole_lineup(
    problem: SelectionProblem, filters: Filters, baselines: Mapping[str, Family]
) -> ModelsToTrain:
    """Return the sensor's models, and all the models that they are compared with.

    Each family in `baselines` is tuned on all bands.
    """
    cv = problem.cv
    on_all = {name: cv.baseline(family) for name, family in baselines.items()}
    on_all["best_full"] = max([cv.best_full, *on_all.values()], key=lambda tuning: tuning.score)
    return (
        problem.data.target.comparison_models(cv, filters)
        | sensor_lineup(problem, filters)
        | {name: (cv.all_bands, tuning) for name, tuning in on_all.items()}
    )


def train(problem: SelectionProblem, lineup: ModelsToTrain) -> SplitModels:
    """Return the lineup's models, trained on all training pixels.

    A model that is listed under two names is fitted once.
    """
    by_tuning: dict[Tuning, FittedModel] = {}
    for filters, tuning in lineup.values():
        if tuning not in by_tuning:
            by_tuning[tuning] = tuning.in_full().fit(problem.cv.training, filters)
    fits = {name: by_tuning[tuning] for name, (_, tuning) in lineup.items()}
    if problem.is_for_sensor:
        sensors = {fits[name] for name in ("sensor", "fewest") if name in fits}
        as_stored = {fit: problem.data.target.for_storage(fit) for fit in sensors}
        fits = {name: as_stored.get(fit, fit) for name, fit in fits.items()}
    return SplitModels(problem, lineup, fits)


def predict_test_set(trained: SplitModels, known: Outcome | None = None) -> Outcome:
    """Return what the models predict for the test pixels of their split.

    The models whose predictions are `known` are not asked again.
    """
    problem = trained.problem
    data, rows, test = problem.data, problem.test_rows, problem.test_set
    specimen = None if data.specimen is None else data.specimen[rows]
    if not len(rows):  # a fold may lack every value of one of several quantities
        return Outcome.untested(trained.filters.among(data.used), data.units.take(rows))
    predicted, decided = (known.predicted, known.decided) if known else ({}, {})
    fits = {name: fit for name, fit in trained.fits.items() if name not in predicted}
    by_fit = {fit: data.target.predictions(fit, test.X, specimen) for fit in set(fits.values())}
    verdicts = {name: by_fit[fit] for name, fit in fits.items()}
    pixels = data.pixels
    outcome = Outcome(
        chosen=[trained.filters.among(data.used)],
        truth=test.y,
        units=data.units.take(rows),
        specimen=specimen,
        places=np.column_stack([pixels.file, pixels.row, pixels.column, data.fold])[rows],
        predicted=predicted | {name: each for name, (each, _) in verdicts.items()},
        decided=decided | {name: each for name, (_, each) in verdicts.items() if each is not None},
    )
    if known and known.needs:
        return replace(outcome, measured=known.measured, needs=known.needs)
    if trained.stored is None:
        return outcome
    return replace(
        outcome, measured=trained.stored.measured(test), needs=[trained.stored.needs(test)]
    )


def outcome_of_test(trained: SplitModels, folds: Sequence[Outcome]) -> Outcome:
    """Return the pooled outcome of the folds or, if there are none, that of the hold-out."""
    return pooled(folds) if folds else predict_test_set(trained)


def assess(trained: SplitModels, outcome: Outcome) -> Assessment:
    """Return the figures of this outcome, with what is known of the trained models.

    With folds, the outcome is that of other models, which were chosen and trained in the same way.
    """
    problem = trained.problem
    metric = problem.cv.metric
    specimens = outcome.by_specimen() if outcome.decided else None
    evaluations = {
        name: Evaluation(
            model=_facts(problem, trained.lineup[name][1], fit),
            scores=_scores(metric, outcome, name),
            by_specimen=_scores(metric, specimens, name) if specimens else None,
        )
        for name, fit in trained.fits.items()
    }
    sensor_losses = metric.losses(outcome.truth, outcome.predicted["sensor"])
    best_losses = metric.losses(outcome.truth, outcome.predicted["best_full"])
    return Assessment(
        filters=trained.filters.among(problem.data.used),
        evaluations=evaluations,
        best_full=_name_of_best(trained.lineup),
        loss=metric.shortfall(sensor_losses, best_losses, outcome.units),
        built=built_figures(trained.stored, outcome, best_losses) if trained.stored else None,
    )


def band_set(
    trained: SplitModels,
    outcome: Outcome,
    other_choices: Sequence[Filters],
    choose: Chooser,
    n_substitutes: int = N_SUBSTITUTES,
) -> BandSet:
    """Return the assessment of some bands, with their substitutes and their stability.

    `other_choices` are the sets of the folds or further splits. Where those are too few, `choose`
    makes the same choice on resamples of the training pixels.
    """
    problem = trained.problem
    data, cv = problem.data, problem.cv
    found = (
        find_substitutes(cv, trained.filters, trained.tuning, n_substitutes)
        if n_substitutes
        else []
    )
    substitutes = [
        Substitutes(
            int(data.used[each.band]),
            cv.metric.scale * each.cost_without,
            {int(data.used[band]): cv.metric.scale * cost for band, cost in each.costs.items()},
        )
        for each in found
    ]
    source = "folds" if data.n_folds else "splits"
    if len(other_choices) < FEWEST_CHOICES:
        resampled = cv.resampled(choose, problem.plan.resamples)
        other_choices, source = [each.among(data.used) for each in resampled], "resamples"
    picks = np.array([np.isin(np.arange(data.bands.count), each.support) for each in other_choices])
    return BandSet(
        **vars(assess(trained, outcome)),
        stability=Stability(picks, data.bands, source),
        substitutes=substitutes,
    )


def _scores(metric: Metric, outcome: Outcome, model: str) -> Scores:
    """Return the scores of the named model in this outcome."""
    truth, predicted = outcome.truth, outcome.predicted[model]
    return metric.scores(truth, predicted, metric.losses(truth, predicted), outcome.units)


def _facts(problem: SelectionProblem, tuning: Tuning, fit: FittedModel) -> ModelFacts:
    """Return what is known of a trained model without a test."""
    preprocessing = fit.reader.preprocessing
    return ModelFacts(
        kind=fit.model.kind,
        scaling=(preprocessing.step(Scaling) or problem.data.scaling).by,
        training_pixels=tuning.family.in_full().pixels_used(len(problem.cv.training.y)),
        steps=configured_steps(preprocessing),
        input=input_steps(preprocessing),
        mixes_all_bands=not isinstance(preprocessing.steps[0], Filters),
        ignores_brightness=ignores_brightness(preprocessing),
        settings=fit.model.facts(),
    )


def _name_of_best(lineup: ModelsToTrain) -> str:
    """Return the other name of the model that is called `best_full`."""
    best = lineup["best_full"][1] if "best_full" in lineup else None
    names = (name for name, (_, tuning) in lineup.items() if tuning is best)
    return next((name for name in names if name not in _NOT_ON_ALL_BANDS), "full")
