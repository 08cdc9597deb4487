"""Designed filters, beside the chosen bands, equal bins and the user's own sets."""

from svmbands.analysis.results import FilterResult, FilterSet
from svmbands.core.arrays import Tree
from svmbands.core.bands import Bands
from svmbands.core.notice import Notice
from svmbands.report.order import set_title
from svmbands.report.section import Section


class FilterSetsSection(Section):
    name = "filter_sets"
    title = "Filters"
    is_folded = False

    def is_present(self) -> bool:
        return self.results.has("filters")

    def summary(self) -> Tree:
        result, bands = self._result, self.data.bands
        entries = [
            _passbands(bands, each) | self.results.keys.of_filters(each) for each in result.sets
        ]
        in_use, curve = result.in_use, result.curve
        keys = {
            "unit": bands.unit,
            "ours": result.sets[0].name,
            "stored": "given" if in_use.is_given else in_use.name,
            "use": in_use.name if in_use.is_given else None,
            **by_set(result, entries),
            "curve": {
                "counts": curve.counts,
                "designed": curve.designed or None,
                "even": curve.even,
            },
        }
        return {"filters": keys}

    def notices(self) -> list[Notice]:
        ours, *others = self._result.sets
        notices = list(self._result.notices)
        for each in others:
            if ours.name == "designed" and each.shortfall and each.shortfall.interval[1] < 0:
                gain = self.results.wording.cost_with_unit(-each.shortfall.value)
                message = (
                    f"{set_title(each)}: {gain} better than the designed filters on the test "
                    "pixels. Compare the two before you order."
                )
                notices.append(Notice("design-beaten", message))
        return notices

    @property
    def _result(self) -> FilterResult:
        assert self.results.filters is not None
        return self.results.filters


def by_set(result: FilterResult, entries: list[Tree]) -> Tree:
    """Return an entry for each set, where summary.json has that set under `filters`."""
    ours: Tree = {}
    given: Tree = {}
    for each, entry in zip(result.sets, entries, strict=True):
        (given if each.is_given else ours)[each.name] = entry
    return ours | {"given": given}


def _passbands(bands: Bands, filter_set: FilterSet) -> Tree:
    filters = filter_set.filters
    channels = filters.channels(bands)
    chosen = {"kept": filters.support + 1} if filters.response is None else {}
    return chosen | {"centres": channels.positions, "widths": channels.response_widths}
