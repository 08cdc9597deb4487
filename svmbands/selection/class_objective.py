"""The objective of telling classes apart, whose score is the balanced accuracy."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from svmbands.selection.criteria.base import Criterion
from svmbands.selection.families.base import Family
from svmbands.selection.families.discriminants import LdaFamily, PlsFamily
from svmbands.selection.families.svm import SparseFamily, rbf_family
from svmbands.selection.metrics import Accuracy
from svmbands.selection.objective import Objective
from svmbands.selection.search_data import MANY_CLASSES, Effort
from svmbands.selection.training_set import TrainingSet

BASELINES: dict[str, Family] = {"lda": LdaFamily(), "pls_da": PlsFamily()}


@dataclass(frozen=True, eq=False)
class ClassObjective(Objective):
    """The metric, models and criterion for telling classes apart, which are numbered from 0."""

    metric: Accuracy
    families: Sequence[Family]
    criterion: Callable[[TrainingSet, Effort], Criterion]
    baselines: Mapping[str, Family] = field(default_factory=dict)

    @property
    def full_families(self) -> Sequence[Family]:
        """Return all families but LDA."""
        return [family for family in self.families if family != LdaFamily()]

    @property
    def is_closed_form(self) -> bool:
        """Return whether the first family is LDA."""
        return self.families[0] == LdaFamily()

    def families_to_try(self, full: Family, *, full_is_best: bool) -> Sequence[Family]:
        """Return the families to try at every count: LDA alone, if it is the first family.

        Otherwise LDA is left out if no baseline beat the `full` family on all bands. With many
        classes, so is any other family that lost on all bands.
        """
        if self.is_closed_form:
            return self.families[:1]
        families = self.full_families if full_is_best else self.families
        if self.metric.n_classes > MANY_CLASSES:
            return [family for family in families if family in (full, LdaFamily())]
        return families


def surface_families(sparse: SparseFamily, n_classes: int, *, collinear: bool) -> list[Family]:
    """Return the families that compete when one set of bands serves all classes of surface.

    The first is preferred. That is LDA for collinear spectra, and otherwise the L1 SVM.
    """
    if collinear:
        return [LdaFamily(), sparse, rbf_family(n_classes)]
    return [sparse, LdaFamily(), rbf_family(n_classes)]
