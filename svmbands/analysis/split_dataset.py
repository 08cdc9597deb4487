"""From a study's loaded pixels to its dataset: the work of the rule `split`."""

import logging
from dataclasses import replace

from svmbands.analysis.dataset import Dataset, FoldSource, Sampling, Target, dataset_of
from svmbands.analysis.dataset_summary import DatasetSummary, summarize
from svmbands.analysis.prepared import B
from svmbands.config.mistakes import Mistakes
from svmbands.core.pixels import PixelSet
from svmbands.core.provenance import Provenance
from svmbands.study.plans import DatasetPlan

_log = logging.getLogger(__name__)


def split_dataset(
    pixels: PixelSet, sampling: Sampling[B], target: Target, plan: DatasetPlan, seed: int
) -> tuple[Dataset[B], DatasetSummary]:
    """Return the split pixels, with the preprocessing that their training side gives."""
    _refuse_faults(pixels.provenance)
    pixels, split = sampling.split(pixels, plan, seed)
    prepared = sampling.prepare(pixels, split, plan, seed)
    data = dataset_of(prepared, sampling, target, plan)
    if split.folds:
        is_whole = len(data.is_test) == len(pixels.label)
        data = replace(data, fold_source=FoldSource(None if is_whole else pixels, split, seed))
        _log.info("%d pixels, tested in %d folds", len(data.is_test), data.n_folds)
    else:
        _log.info("%d training and %d test pixels", (~data.is_test).sum(), data.is_test.sum())
    target.check(sampling.at_decision_level(data))
    return data, summarize(data, prepared)


def _refuse_faults(provenance: Provenance) -> None:
    """Raise one error that lists every fault that was found in loading the data."""
    mistakes = Mistakes("The data")
    for fault in provenance.faults:
        mistakes.add("", fault)
    if mistakes.lines:
        raise mistakes.error()
