"""The `filters` part of summary.json, and the order sheet."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from svmbands.analysis.dataset import DatasetSummary
from svmbands.analysis.results import Detection, FilterResult, FilterSet, SharedResult
from svmbands.core.bands import Bands, convert
from svmbands.core.filters import Filters
from svmbands.core.notice import Notice
from svmbands.report.detection import detection_summary
from svmbands.report.stored import SET_TITLES

_FRAGILE = 0.05  # of accuracy; a larger loss to the maker's error is more than most designs gain
_DIGITS = 7  # a change of unit leaves noise beyond these


@dataclass(frozen=True, eq=False)
class Order:
    """The filters of the stored model, and what is lost without each."""

    title: str
    filters: Filters
    costs: list[float]
    limit_ratios: list[float]

    @classmethod
    def of(cls, shared: SharedResult, result: FilterResult | None) -> "Order":
        if result is None:
            costs = [each.cost_without for each in shared.substitutes]
            return cls(SET_TITLES["bands"], shared.filters, costs, shared.limit_ratios)
        stored = result.stored
        return cls(title(stored), stored.filters, stored.costs, stored.limit_ratios)

    def rows(self, bands: Bands) -> list[dict[str, Any]]:
        """What the axis cannot tell is None."""
        channels, rows = self.filters.channels(bands), []
        for place, weights in enumerate(self.filters.matrix(bands.count)):
            centre, width = channels.positions[place], channels.response_widths[place]
            own = np.array([centre, centre - width / 2, centre + width / 2])
            nm = convert(own, bands.unit, "nm")
            in_nm = [nm[0], np.ptp(nm[1:]), *np.sort(nm[1:])]
            known = bands.unit is not None and bands.centres is not None and own[1] > 0
            names, (read,) = ("centre", "width", "low_edge", "high_edge"), weights.nonzero()
            rows.append(
                {"filter": place + 1}
                | dict(zip(names, map(_tidy, (centre, width, *own[1:])), strict=True))
                | {"unit": "band" if bands.centres is None else bands.unit}
                | {
                    f"{n}_nm": _tidy(v) if known else None
                    for n, v in zip(names, in_nm, strict=True)
                }
                | {
                    "band": int(read[0]) + 1 if len(read) == 1 else None,
                    "cost_without": self.costs[place],
                    "limit_ratio_without": self.limit_ratios[place] if self.limit_ratios else None,
                }
            )
        return rows


def title(filter_set: FilterSet) -> str:
    return filter_set.name if filter_set.is_given else SET_TITLES[filter_set.name]


def filters_summary(
    data: DatasetSummary, result: FilterResult, detections: list[Detection]
) -> dict[str, Any]:
    stored, curve = result.stored, result.curve
    summary: dict[str, Any] = {
        "unit": data.bands.unit,
        "ours": result.sets[0].name,
        "stored": "given" if stored.is_given else stored.name,
        "use": stored.name if stored.is_given else None,
    }
    given: dict[str, Any] = {}
    for place, each in enumerate(result.sets):
        own = _scored(data.bands, each)
        if detections:
            own["detection"] = detection_summary(data, detections[place])
        (given if each.is_given else summary)[each.name] = own
    by_count = {"counts": curve.counts, "designed": curve.designed or None, "even": curve.even}
    return summary | {"given": given, "curve": by_count}


def filter_notices(result: FilterResult) -> list[Notice]:
    notices, stored = list(result.notices), result.stored
    accuracy, tolerance = stored.evaluation.scores.accuracy, stored.tolerance
    if tolerance and tolerance.mean < accuracy - _FRAGILE:
        message = (
            f"With each centre off by filters.tolerance, the stored model falls from "
            f"{100 * accuracy:.1f} to {100 * tolerance.mean:.1f} %. Trained again for the filters "
            f"as built, it gets {100 * tolerance.retrained:.1f} %: measure their curves, put them "
            "under filters.given, and 'use' them."
        )
        notices.append(Notice("fragile-filters", message))
    for each in result.sets[1:]:
        if (
            result.sets[0].name == "designed"
            and each.difference
            and each.difference.interval[0] > 0
        ):
            message = (
                f"{title(each)}: {100 * each.difference.value:.1f} points better than the designed "
                "filters on the test pixels. Compare the two before you order."
            )
            notices.append(Notice("design-beaten", message))
    return notices


def _scored(bands: Bands, filter_set: FilterSet) -> dict[str, Any]:
    channels, evaluation = filter_set.filters.channels(bands), filter_set.evaluation
    scores, tolerance, difference = evaluation.scores, filter_set.tolerance, filter_set.difference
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
        "difference": difference and difference.value,
        "difference_interval": difference and difference.interval,
        "accuracy_with_tolerance": tolerance.mean if tolerance else scores.accuracy,
        "worst_with_tolerance": tolerance.worst if tolerance else scores.accuracy,
        "retrained_with_tolerance": tolerance.retrained if tolerance else scores.accuracy,
        "cost_without": filter_set.costs,
    }


def _tidy(value: Any) -> float:
    return float(f"{value:.{_DIGITS}g}")
