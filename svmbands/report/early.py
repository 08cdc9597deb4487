"""The answer as a job prints it, before the checks are done.

Each function builds as much of summary.json as the answer reads, by the code that builds the whole.
So the early message is the same as the one that ends the run.
"""

from collections.abc import Sequence

from svmbands.analysis.dataset_summary import DatasetSummary
from svmbands.analysis.results import Assessment, FilterResult, PairResult
from svmbands.core.arrays import Tree
from svmbands.core.quantity import Quantity, quantity_names
from svmbands.report.answer.console import early_lines, early_pair_lines
from svmbands.report.data_keys import data_keys
from svmbands.report.filter_keys import passband_keys, sets_keys
from svmbands.report.several_keys import joint_filter_keys, quantity_entry
from svmbands.report.summary import as_read_back
from svmbands.report.summary_keys import score_keys


def announce_pairs(data: DatasetSummary, pairs: Sequence[PairResult]) -> None:
    """Print each pair's bands and accuracies."""
    entries = [score_keys(data.target, {}).of_pair(data, pair) for pair in pairs]
    print(early_pair_lines(as_read_back(data_keys(data) | {"pairs": entries})), flush=True)


def announce(
    data: DatasetSummary,
    config: Tree,
    shared: Sequence[Assessment],
    filters: Sequence[FilterResult] = (),
) -> None:
    """Print what the stored model keeps, and its test figure.

    `shared` and any `filters` hold one result for each quantity, or a single one for classes.
    """
    keys, common = score_keys(data.target, config), data_keys(data) | {"config": config}
    alone = []
    for column, assessment in enumerate(shared):
        summary = common | {"shared": keys.of_assessment(assessment)}
        if data.quantities:
            summary["quantity"] = Quantity.of(list(data.quantities)[column])._asdict()
        else:
            summary["classes"] = dict.fromkeys(data.classes)
        if filters:
            sets, stored_set = filters[column].sets, filters[column].stored_set
            entries = [passband_keys(data.bands, each) | keys.of_filters(each) for each in sets]
            summary["filters"] = sets_keys(data.bands, sets, stored_set, entries)
        alone.append(summary)

    summary = alone[0]
    if len(alone) > 1:
        names = quantity_names(list(data.quantities))
        entries_by_name = dict(zip(names, map(quantity_entry, alone), strict=True))
        summary = common | {"shared": {"kept": summary["shared"]["kept"]}}
        summary |= {"quantities": entries_by_name} | joint_filter_keys(alone[0])
    print(early_lines(as_read_back(summary)), flush=True)
