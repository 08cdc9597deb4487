"""Designed filters, beside the chosen bands, equal bins and the user's own sets."""

from collections.abc import Sequence
from typing import Any

from svmbands.analysis.results import Difference, FilterResult, FilterSet
from svmbands.core.arrays import Tree
from svmbands.core.bands import Bands
from svmbands.core.filters import Filters
from svmbands.core.notice import Notice
from svmbands.report.band_sets import built_summary
from svmbands.report.order import set_title
from svmbands.report.section import Section
from svmbands.tasks.quantity.results import CalibratedSets, Calibration


class FilterSetsSection(Section):
    name = "filter_sets"
    title = "Filters"
    is_folded = False

    def is_present(self) -> bool:
        return self.results.has("filters")

    def summary(self) -> Tree:
        result = self.results.filters
        assert result is not None
        bands, config = self.data.bands, self.results.settings["config"]
        entries = [_scored(bands, each) | built_summary(each.built, config) for each in result.sets]
        return sets_summary(bands, result, entries)

    def notices(self) -> list[Notice]:
        assert self.results.filters is not None
        return filter_notices(self.results.filters)


def sets_summary(bands: Bands, result: FilterResult | CalibratedSets, entries: list[Tree]) -> Tree:
    stored, curve = result.stored, result.curve
    keys = {
        "unit": bands.unit,
        "ours": result.sets[0].name,
        "stored": "given" if stored.is_given else stored.name,
        "use": stored.name if stored.is_given else None,
        **by_set(result, entries),
        "curve": {"counts": curve.counts, "designed": curve.designed or None, "even": curve.even},
    }
    return {"filters": keys}


def set_summary(
    bands: Bands, filters: Filters, difference: Difference | None, costs: list[float]
) -> Tree:
    channels = filters.channels(bands)
    chosen = {"kept": filters.support + 1} if filters.response is None else {}
    return chosen | {
        "centres": channels.positions,
        "widths": channels.response_widths,
        "difference": difference and difference.value,
        "difference_interval": difference and difference.interval,
        "cost_without": costs,
    }


def design_beaten(title: str, gain: str) -> Notice:
    message = (
        f"{title}: {gain} better than the designed filters on the test pixels. Compare the two "
        "before you order."
    )
    return Notice("design-beaten", message)


def by_set(result: FilterResult | CalibratedSets, entries: list[Tree]) -> Tree:
    """An entry for each set, where summary.json has that set under `filters`."""
    own: Tree = {}
    given: Tree = {}
    sets: Sequence[FilterSet | Calibration] = result.sets
    for each, entry in zip(sets, entries, strict=True):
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
            notices.append(
                design_beaten(set_title(each), f"{100 * each.difference.value:.1f} points")
            )
    return notices


def _scored(bands: Bands, filter_set: FilterSet) -> dict[str, Any]:
    evaluation = filter_set.evaluation
    scores = evaluation.scores
    tolerance = filter_set.tolerance
    return set_summary(bands, filter_set.filters, filter_set.difference, filter_set.costs) | {
        "accuracy": scores.accuracy,
        "interval": scores.interval,
        "balanced_accuracy": scores.balanced,
        "balanced_interval": scores.balanced_interval,
        "recall": scores.recalls,
        "confusion": scores.confusion,
        "model": evaluation.kind,
        "ignores_brightness": evaluation.ignores_brightness,
        "accuracy_with_tolerance": tolerance.mean if tolerance else scores.accuracy,
        "worst_with_tolerance": tolerance.worst if tolerance else scores.accuracy,
        "retrained_with_tolerance": tolerance.retrained if tolerance else scores.accuracy,
    }
