"""Designed filters, beside the chosen bands, equal bins and the user's own sets."""

from typing import Any

from svmbands.analysis.results import FilterResult, FilterSet
from svmbands.core.arrays import Tree
from svmbands.core.bands import Bands
from svmbands.core.notice import Notice
from svmbands.report.band_sets import built_summary
from svmbands.report.order import set_title
from svmbands.report.section import Section


class FilterSetsSection(Section):
    name = "filter_sets"
    title = "Filters"
    is_folded = False

    def is_present(self) -> bool:
        return self.results.has("filters")

    def summary(self) -> Tree:
        result = self.results.filters
        assert result is not None
        stored, curve, config = result.stored, result.curve, self.results.settings["config"]
        keys = {
            "unit": self.data.bands.unit,
            "ours": result.sets[0].name,
            "stored": "given" if stored.is_given else stored.name,
            "use": stored.name if stored.is_given else None,
            **by_set(
                result,
                [
                    _scored(self.data.bands, each) | built_summary(each.built, config)
                    for each in result.sets
                ],
            ),
            "curve": {
                "counts": curve.counts,
                "designed": curve.designed or None,
                "even": curve.even,
            },
        }
        return {"filters": keys}

    def notices(self) -> list[Notice]:
        assert self.results.filters is not None
        return filter_notices(self.results.filters)


def by_set(result: FilterResult, entries: list[Tree]) -> Tree:
    """An entry for each set, where summary.json has that set under `filters`."""
    own: Tree = {}
    given: Tree = {}
    for each, entry in zip(result.sets, entries, strict=True):
        (given if each.is_given else own)[each.name] = entry
    return own | {"given": given}


def filter_notices(result: FilterResult) -> list[Notice]:
    notices = list(result.notices)
    for each in result.sets[1:]:
        if (
            result.sets[0].name == "designed"
            and each.difference
            and each.difference.interval[0] > 0
        ):
            message = (
                f"{set_title(each)}: {100 * each.difference.value:.1f} points better than the "
                "designed filters on the test pixels. Compare the two before you order."
            )
            notices.append(Notice("design-beaten", message))
    return notices


def _scored(bands: Bands, filter_set: FilterSet) -> dict[str, Any]:
    channels = filter_set.filters.channels(bands)
    evaluation = filter_set.evaluation
    scores = evaluation.scores
    tolerance = filter_set.tolerance
    difference = filter_set.difference
    chosen = {"kept": filter_set.filters.support + 1} if filter_set.filters.response is None else {}
    return chosen | {
        "centres": channels.positions,
        "widths": channels.response_widths,
        "accuracy": scores.accuracy,
        "interval": scores.interval,
        "balanced_accuracy": scores.balanced,
        "balanced_interval": scores.balanced_interval,
        "recall": scores.recalls,
        "confusion": scores.confusion,
        "model": evaluation.kind,
        "ignores_brightness": evaluation.ignores_brightness,
        "difference": difference and difference.value,
        "difference_interval": difference and difference.interval,
        "accuracy_with_tolerance": tolerance.mean if tolerance else scores.accuracy,
        "worst_with_tolerance": tolerance.worst if tolerance else scores.accuracy,
        "retrained_with_tolerance": tolerance.retrained if tolerance else scores.accuracy,
        "cost_without": filter_set.costs,
    }
