"""Designed filters, beside the chosen bands, equal bins and the user's own sets."""

from svmbands.analysis.results import FilterResult
from svmbands.core.arrays import Tree
from svmbands.core.notice import Notice
from svmbands.report.filter_keys import passband_keys, sets_keys
from svmbands.report.order import set_title
from svmbands.report.section import Section


class FilterSetsSection(Section):
    """The section that compares the sets of filters."""

    name = "filter_sets"
    title = "Filters"
    is_folded = False

    def is_present(self) -> bool:
        """Return whether sets of filters were compared."""
        return self.results.has("filters")

    def summary(self) -> Tree:
        """Return `filters`, with each set's passbands and figures, and the curve by count."""
        result, bands = self._result, self.data.bands
        entries = [
            passband_keys(bands, each) | self.results.keys.of_filters(each) for each in result.sets
        ]
        curve = result.curve
        curves = {"counts": curve.counts, "designed": curve.designed or None, "even": curve.even}
        return {
            "filters": sets_keys(bands, result.sets, result.stored_set, entries) | {"curve": curves}
        }

    def notices(self) -> list[Notice]:
        """Return the comparison's warnings, and one for each set that clearly beats our design.

        The free design is not counted as a rival.
        """
        ours, *others = self._result.sets
        notices = list(self._result.notices)
        for each in others:
            is_rival = ours.name == "designed" and (each.is_given or each.name != "free")
            if is_rival and each.shortfall and each.shortfall.interval[1] < 0:
                gain = self.results.wording.cost_with_unit(-each.shortfall.value)
                message = (
                    f"{set_title(each)}: {gain} better than the {set_title(ours).lower()} on the "
                    "test pixels. Compare the two before you order."
                )
                notices.append(Notice("design-beaten", message))
        return notices

    @property
    def _result(self) -> FilterResult:
        assert self.results.filters is not None
        return self.results.filters
