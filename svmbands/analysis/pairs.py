"""Each pair's own bands and L1 SVMs, beside other models on all bands."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from svmbands.analysis.assess import (
    SplitModels,
    band_set,
    outcome_of_test,
    predict_test_set,
    train,
    whole_lineup,
)
from svmbands.analysis.dataset import Dataset
from svmbands.analysis.outcomes import Outcome
from svmbands.analysis.problem import BALANCE, Chooser, SelectionProblem
from svmbands.analysis.results import PairResult, PathAlongC, SparseFit
from svmbands.analysis.search_samples import search_sample
from svmbands.core.filters import Filters
from svmbands.core.seeds import named_seed
from svmbands.errors import InputError
from svmbands.preprocess.spectral import configured_steps
from svmbands.selection.bands.choice import choose_bands
from svmbands.selection.bands.sparse_path import CrossValidatedPath, SparsePath, steps_around
from svmbands.selection.bands.substitutes import N_SUBSTITUTES
from svmbands.selection.class_objective import BASELINES, ClassObjective
from svmbands.selection.criteria.base import Criterion
from svmbands.selection.criteria.classes import SvmCriterion
from svmbands.selection.families.base import Family
from svmbands.selection.families.svm import DenseFamily, SparseFamily
from svmbands.selection.metrics import Accuracy
from svmbands.selection.search_data import QUICK, Effort, SearchData
from svmbands.selection.training_set import TrainingSet
from svmbands.solver.classifier import Classifier
from svmbands.study.plans import TrainingPlan

_FEW_BANDS = 8  # with more bands, one substitute matters little, and each costs a slow fit
# With folds, the L2 SVMs are fitted six times over, at a cost that is quadratic in the pixels. They
# only stand beside the L1 SVM, so they are then tuned and trained on at most so many.
_DENSE_PIXELS_IN_FOLDS = 300, 1000
_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class PairChoice:
    """A pair's bands, before they are assessed."""

    problem: SelectionProblem
    filters: Filters
    l1: SparseFit
    is_from_l1: bool
    choose: Chooser
    trace: Callable[[], PathAlongC]  # costs further fits, so it is called only for a figure


def choose_pair(
    data: Dataset[Any], pair: tuple[int, int], keep: int | None, plan: TrainingPlan
) -> PairChoice:
    """Return a pair's bands: those of a sparse L1 fit, or else those of a search.

    The search is used where the fit cannot serve. It cannot give exactly `keep` bands, obey
    `bands.include` or `bands.spacing`, or give any band at too small a C.
    """
    names = [data.classes[label] for label in pair]

    def criterion(pixels: TrainingSet, effort: Effort) -> Criterion:
        sample = _pair_sample(data, pixels, effort)
        # A pair's model is linear, so the criterion must not reward a curved boundary.
        return SvmCriterion(sample, BALANCE, plan.svm.solver, may_curve=False)

    objective = ClassObjective(Accuracy(2), [SparseFamily(plan.svm.C, plan.svm.solver)], criterion)
    problem = SelectionProblem(
        data,
        pair[::-1],  # a positive score means the later class, and must mean the pair's first
        lambda training: objective,
        plan,
        seed=named_seed(plan.seed, *names),
    )
    problem.check_count("bands.keep", keep)
    cv, solver = problem.cv, plan.svm.solver
    path, validated = SparsePath(cv, cv.training, solver), CrossValidatedPath(cv, solver)
    C = plan.svm.C or validated.sparsest_step() * path.least_C
    (fit,) = path.fits([C])
    l1 = SparseFit(C, fit.b, data.widen(fit.w))

    def trace() -> PathAlongC:
        steps = steps_around(C / path.least_C)
        Cs = path.least_C * np.array(steps)
        weights = data.widen(np.array([each.w for each in path.fits(Cs.tolist())]))
        scores = [validated.score(step) or None for step in steps]
        return PathAlongC(Cs, weights, scores, cv.full.score)

    if keep or not data.candidates.are_free or not fit.w.any():
        filters = choose_bands(cv, keep)
        return PairChoice(problem, filters, l1, False, problem.searcher(len(filters)), trace)

    def choose(pixels: TrainingSet) -> Filters:
        return next(
            SparsePath(cv, pixels.subsample(QUICK.search_pixels), solver).bands([C / path.least_C])
        )

    return PairChoice(problem, Filters.of_bands(np.flatnonzero(fit.w)), l1, True, choose, trace)


def _pair_sample(data: Dataset[Any], pixels: TrainingSet, effort: Effort) -> SearchData:
    """Return the pixels for a pair's search, preprocessed to suit its reduced model.

    After SNV or a derivative, a band holds other information for that model than it does alone.
    """
    if all(step.name == "absorbance" for step in configured_steps(data.preprocessing)):
        return search_sample(data, pixels, effort)
    some = pixels.subsample(effort.search_pixels)
    return SearchData.of(replace(some, X=data.preprocessing.apply(some.X)), effort, data.candidates)


def assess_pairs(
    data: Dataset[Any],
    pairs: Sequence[tuple[int, int]],
    keep: int | None,
    plan: TrainingPlan,
    traced: Sequence[tuple[int, int]] = (),
    *,
    in_brief: bool = False,
) -> list[PairResult]:
    """Return each pair's bands and figures, and for the `traced` pairs their path along C.

    Every fold chooses the pair's bands for itself. With `in_brief`, a pair gets no substitutes, and
    none of the models that are only shown for comparison with the L1 SVM.
    """
    by_fold = [
        _outcome_of_each_pair(data.of_fold(number), pairs, keep, plan, in_brief=in_brief)
        for number in range(1, data.n_folds + 1)
    ]
    outcomes = {pair: [tested[pair] for tested in by_fold if pair in tested] for pair in pairs}
    for pair in pairs:
        if not (outcomes[pair] or _is_tested(data, pair)):
            first, second = (data.classes[label] for label in pair)
            raise InputError(
                f"split.test holds no usable pixel of {first!r} or {second!r}. Leave their pair "
                "out of 'pairs'."
            )
    return [
        assess_pair(
            choose_pair(data, pair, keep, plan),
            outcomes[pair],
            with_path=pair in traced,
            in_brief=in_brief,
        )
        for pair in pairs
    ]


def _outcome_of_each_pair(
    fold: Dataset[Any],
    pairs: Sequence[tuple[int, int]],
    keep: int | None,
    plan: TrainingPlan,
    *,
    in_brief: bool,
) -> dict[tuple[int, int], Outcome]:
    """Return this fold's test of each pair that has test pixels in it.

    Only the outcomes are kept, since trained models hold on to their training pixels.
    """
    return {
        pair: predict_test_set(_train(choose_pair(fold, pair, keep, plan), in_brief=in_brief))
        for pair in pairs
        if _is_tested(fold, pair)
    }


def _is_tested(data: Dataset[Any], pair: tuple[int, int]) -> bool:
    """Return whether the test set holds a pixel of either class."""
    return bool(np.isin(pair, data.pixels.label[data.is_test]).any())


def _train(choice: PairChoice, *, in_brief: bool) -> SplitModels:
    """Return the pair's trained models, with the L2 SVMs and the baselines unless `in_brief`."""
    problem, others = choice.problem, dict[str, Family]()
    if not in_brief:
        sizes = _DENSE_PIXELS_IN_FOLDS if problem.data.fold.any() else ()
        others = {f"l2_{kernel}": DenseFamily(kernel, *sizes) for kernel in ("linear", "rbf")}
        others |= BASELINES
    return train(problem, whole_lineup(problem, choice.filters, others))


def assess_pair(
    choice: PairChoice, folds: list[Outcome], *, with_path: bool, in_brief: bool = False
) -> PairResult:
    """Return a pair's weights and test figures, from its `folds` or else from its hold-out."""
    data, filters = choice.problem.data, choice.filters
    trained = _train(choice, in_brief=in_brief)
    second, first = choice.problem.classes
    outcome = _first_class_first(outcome_of_test(trained, folds))
    n_substitutes = 0 if in_brief else N_SUBSTITUTES if len(filters) <= _FEW_BANDS else 1
    bands = band_set(trained, outcome, outcome.chosen, choice.choose, n_substitutes)
    _log.info("%s against %s: %d band(s)", data.classes[first], data.classes[second], len(filters))

    metric = choice.problem.cv.metric
    reduced_losses = metric.losses(outcome.truth, outcome.predicted["reduced"])
    full_losses = metric.losses(outcome.truth, outcome.predicted["full"])

    def plane(name: str) -> Classifier:
        model = trained.fits[name].model
        assert isinstance(model, Classifier)
        return model

    return PairResult(
        **vars(bands),
        classes=(first, second),
        weights=data.widen(plane("reduced").coefficients[:, 0], filters.support),
        bias=float(plane("reduced").intercepts[0]),
        full_weights=data.widen(plane("full").coefficients[:, 0]),
        dense_weights=data.widen(plane("l2_linear").coefficients[:, 0])
        if "l2_linear" in trained.fits
        else None,
        l1=choice.l1,
        is_from_l1=choice.is_from_l1,
        reduced_loss=metric.shortfall(reduced_losses, full_losses, outcome.units),
        path=choice.trace() if with_path else None,
    )


def _first_class_first(outcome: Outcome) -> Outcome:
    """Return the outcome with its labels swapped, so that 0 means the pair's first class."""
    return replace(
        outcome,
        truth=1 - outcome.truth,
        predicted={name: 1 - each for name, each in outcome.predicted.items()},
        decided={name: 1 - each for name, each in outcome.decided.items()},
    )
