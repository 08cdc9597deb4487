"""What the report needs to know of a dataset, without its pixels."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from svmbands.analysis.dataset import Dataset
from svmbands.analysis.notices import (
    data_notices,
    untested,
    with_few_outlier_notices,
)
from svmbands.analysis.prepared import B, Prepared
from svmbands.analysis.sample_views import SampleViews, sample_views
from svmbands.analysis.steps import StudySteps, study_steps
from svmbands.core.arrays import Bools, Ints
from svmbands.core.class_spectra import ClassSpectra
from svmbands.core.provenance import Provenance
from svmbands.preprocess.scaling import Scaling


@dataclass(frozen=True, eq=False)
class DatasetSummary(ClassSpectra):
    """What the report needs of a dataset. Counts are by class."""

    target: str
    provenance: Provenance
    excluded: list[int]  # band numbers, from 1
    bad: list[int]  # band numbers, from 1
    split_by: list[str]
    interval_unit: str
    repeats: int  # rows or specimens that were found to be related
    training: Ints
    test: Ints
    gap: Ints
    scaling: Scaling  # widened to all bands
    steps: StudySteps
    folds: int  # 0 with a hold-out
    by_mean: bool  # a specimen is judged by its mean spectrum
    samples: SampleViews | None  # of a table or specimens
    quantities: dict[str, tuple[int, int]]  # by heading: its training and test spectra

    def of_quantity(self, column: int) -> "DatasetSummary":
        """Return what holds for one of several quantities."""
        heading, (training, test) = list(self.quantities.items())[column]
        found = {heading: training if self.folds else training + test}
        return replace(
            self,
            classes=[heading],
            provenance=replace(self.provenance, found=found),
            training=np.array([training]),
            test=np.array([test]),
        )

    @property
    def has_classes(self) -> bool:
        """Return whether the target is classes, and not a quantity or the spectrum itself."""
        return self.target not in ("quantity", "spectrum")


def summarize(data: Dataset[B], prepared: Prepared[B]) -> DatasetSummary:
    """Return what the report needs of the dataset, with all of its notices."""
    plan = data.plan
    split = prepared.split
    provenance = data.pixels.provenance
    n_classes = len(plan.classes)
    labels = data.pixels.label[~data.is_test]
    spectra = data.unscaled()[~data.is_test]
    means = np.array([spectra[labels == label].mean(axis=0) for label in range(n_classes)])
    unused = np.setdiff1d(np.arange(plan.bands.count), data.used)
    means[:, unused] = np.nan
    scaling = data.scaling
    if scaling.centre is not None and scaling.spread is not None:
        scaling = Scaling("band", data.widen(scaling.centre), data.widen(scaling.spread - 1) + 1)
    bad = np.setdiff1d(unused + 1, plan.excluded).tolist()
    is_tested = data.is_test | (data.fold > 0)
    tested = np.bincount(data.pixels.label[is_tested], minlength=n_classes)
    has_value: Iterable[Bools] = (
        [] if data.pixels.values is None else np.isfinite(data.pixels.values.T)
    )
    samples = data.sampling.samples(data)
    notices = plan.notices + provenance.notices + prepared.notices + split.notices
    notices += data_notices(prepared.pixels, split, plan, bad) + untested(plan.classes, tested)
    return DatasetSummary(
        classes=plan.classes,
        bands=plan.bands,
        target=data.target.name,
        simulated=plan.simulated,
        provenance=replace(provenance, notices=with_few_outlier_notices(notices), steps={}),
        computed=plan.computed,
        clear_class=prepared.clear_class,
        excluded=plan.excluded,
        bad=bad,
        split_by=split.by,
        interval_unit=split.unit_name,
        repeats=split.repeats,
        training=np.bincount(labels),
        test=tested,
        gap=np.bincount(prepared.pixels.label[split.in_gap], minlength=n_classes),
        means=means,
        scaling=scaling,
        signal=prepared.signal,
        steps=study_steps(prepared, plan),
        folds=data.n_folds,
        by_mean=data.by_mean,
        samples=sample_views(*samples, plan.bands) if samples else None,
        quantities={
            heading: (int(is_measured[~data.is_test].sum()), int(is_measured[is_tested].sum()))
            for heading, is_measured in zip(plan.quantities, has_value, strict=True)
        },
    )
