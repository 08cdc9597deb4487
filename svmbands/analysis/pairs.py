"""Each pair's own bands and L1 SVMs, beside other models on all bands."""

import logging
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from svmbands.analysis.comparison import BALANCE, Chooser, Comparison
from svmbands.analysis.dataset import Dataset
from svmbands.analysis.results import Evaluation, PairResult, SparseFit
from svmbands.analysis.search_samples import search_sample
from svmbands.core.filters import Filters
from svmbands.core.seeds import named_seed
from svmbands.errors import InputError
from svmbands.selection.bands.choice import choose_bands
from svmbands.selection.bands.sparse_path import SparsePath, sparsest_step
from svmbands.selection.bands.substitutes import N_SUBSTITUTES
from svmbands.selection.class_objective import BASELINES, ClassObjective
from svmbands.selection.criteria.base import Criterion
from svmbands.selection.criteria.classes import SvmCriterion
from svmbands.selection.families.svm import DenseFamily, SparseFamily
from svmbands.selection.sample import QUICK, Effort
from svmbands.selection.sampling import TrainingSet
from svmbands.study.plans import TrainingPlan

_FEW_BANDS = 8  # among more, one exchange matters little, and each is a dear fit
_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class PairChoice:
    comparison: Comparison
    filters: Filters
    l1: SparseFit
    is_from_l1: bool
    choose: Chooser


def choose_pair(
    data: Dataset[Any], pair: tuple[int, int], keep: int | None, plan: TrainingPlan
) -> PairChoice:
    """The bands of a sparse L1 fit, or those of a search where that fit cannot give them.

    It cannot give exactly `keep` bands, include or space them, or give any at too small a C.
    """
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
    cv, solver = comparison.cv, plan.svm.solver
    path = SparsePath(cv, cv.training, solver)
    C = plan.svm.C or sparsest_step(cv, solver) * path.least_C
    (fit,) = path.fits([C])
    l1 = SparseFit(C, fit.b, data.widen(fit.w))
    if keep or not data.candidates.are_free or not fit.w.any():
        filters = choose_bands(cv, keep)
        return PairChoice(comparison, filters, l1, False, comparison.searcher(len(filters)))

    def choose(pixels: TrainingSet) -> Filters:
        return next(
            SparsePath(cv, pixels.subsample(QUICK.lp_pixels), solver).bands([C / path.least_C])
        )

    return PairChoice(comparison, Filters.of_bands(np.flatnonzero(fit.w)), l1, True, choose)


def assess_pair(choice: PairChoice) -> PairResult:
    comparison, filters = choice.comparison, choice.filters
    data = comparison.data
    second, first = comparison.classes
    dense = {f"l2_{kernel}": DenseFamily(kernel) for kernel in ("linear", "rbf")}
    n_substitutes = N_SUBSTITUTES if len(filters) <= _FEW_BANDS else 1
    result, models = comparison.assess(filters, dense | BASELINES, choice.choose, n_substitutes)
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
        l1=choice.l1,
        is_from_l1=choice.is_from_l1,
    )


def _first_class_first(evaluation: Evaluation) -> Evaluation:
    scores = evaluation.scores
    turned = replace(scores, recall=scores.recall[::-1], confusion=scores.confusion[::-1, ::-1])
    return replace(evaluation, scores=turned)
