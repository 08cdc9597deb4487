"""Each pair's own bands and L1 SVMs, beside other models on all bands."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np

from svmbands.analysis.comparison import BALANCE, Comparison, search_sample
from svmbands.analysis.dataset import Dataset
from svmbands.analysis.results import Evaluation, PairResult
from svmbands.core.filters import Filters
from svmbands.core.seeds import named_seed
from svmbands.errors import InputError
from svmbands.selection.bands.choice import choose_bands, unless_beaten
from svmbands.selection.class_objective import BASELINES, ClassObjective
from svmbands.selection.criteria.base import Criterion
from svmbands.selection.criteria.classes import SvmCriterion
from svmbands.selection.families.svm import DenseFamily, SparseFamily
from svmbands.selection.sample import Effort
from svmbands.selection.sampling import TrainingSet
from svmbands.study.plans import TrainingPlan

_log = logging.getLogger(__name__)


def choose_pair(
    data: Dataset[Any], pair: tuple[int, int], shared: Filters, keep: int | None, plan: TrainingPlan
) -> tuple[Comparison, Filters]:
    """`keep` is the number of bands, or None for the fewest that hold the accuracy."""
    names = [data.classes[label] for label in pair]
    if not np.isin(pair, data.pixels.label[data.is_test]).any():
        raise InputError(
            f"split.test holds no usable pixel of {names[0]!r} or {names[1]!r}. Leave their pair "
            "out of 'pairs'."
        )

    def criterion(pixels: TrainingSet, effort: Effort) -> Criterion:
        sample = search_sample(data, pixels, effort)
        return SvmCriterion(sample, BALANCE, plan.svm.solver, may_curve=False)  # nor may its model

    objective = ClassObjective(2, [SparseFamily(plan.svm.C, plan.svm.solver)], criterion)
    comparison = Comparison(
        data,
        pair[::-1],  # a positive score means the later class, and must mean the pair's first
        lambda training: objective,
        plan,
        seed=named_seed(plan.seed, *names),
    )
    comparison.check_count("bands.keep", keep)
    cv, rival = comparison.cv, shared.within(data.used)
    return comparison, unless_beaten(cv, choose_bands(cv, keep), rival, keep)


def assess_pair(comparison: Comparison, filters: Filters) -> PairResult:
    data = comparison.data
    second, first = comparison.classes
    dense = {f"l2_{kernel}": DenseFamily(kernel) for kernel in ("linear", "rbf")}
    result, models = comparison.assess(filters, {**dense, **BASELINES})
    evaluations = result.evaluations
    classifiers = {name: m[1] for name, m in models.items()}
    evaluations.update({name: _first_class_first(each) for name, each in evaluations.items()})
    _log.info("%s against %s: %d band(s)", data.classes[first], data.classes[second], len(filters))
    return PairResult(
        **vars(result),
        classes=(first, second),
        weights=data.widen(classifiers["reduced"].coefficients[:, 0], filters.support),
        bias=float(classifiers["reduced"].intercepts[0]),
        full_weights=data.widen(classifiers["full"].coefficients[:, 0]),
        dense_weights=data.widen(classifiers["l2_linear"].coefficients[:, 0]),
    )


def _first_class_first(evaluation: Evaluation) -> Evaluation:
    scores = evaluation.scores
    turned = replace(scores, recall=scores.recall[::-1], confusion=scores.confusion[::-1, ::-1])
    return replace(evaluation, scores=turned)
