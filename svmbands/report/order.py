"""The stored model's filters or bands, as they are ordered from a maker."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from svmbands.analysis.results import Assessment, FilterSet
from svmbands.core.bands import Bands, convert
from svmbands.core.filters import Filters
from svmbands.core.sensor_errors import SensorRequirements
from svmbands.report.stored import PARTS_TITLE, SET_TITLES
from svmbands.selection.filters.catalogue import Part
from svmbands.tasks.spectrum.results import RebuiltSet

_DIGITS = 7  # significant digits; a change of unit leaves rounding noise beyond these


@dataclass(frozen=True, eq=False)
class Order:
    """The filters of the stored model, and what is lost without each."""

    filters: Filters
    costs: list[float]
    limit_ratios: list[float] = field(default_factory=list)
    needs: SensorRequirements | None = (
        None  # None in a study without labels, which has no model to test
    )
    parts: list[Part] | None = None

    @classmethod
    def of(cls, filter_set: Assessment) -> "Order":
        """Return the order for the set whose model is stored."""
        built = filter_set.stored
        parts = filter_set.parts if isinstance(filter_set, FilterSet) else None
        return cls(filter_set.filters, built.costs, built.limit_ratios, built.needs, parts)

    @classmethod
    def of_several(cls, orders: list["Order"], spreads: list[float]) -> "Order":
        """Return the order that serves several quantities, whose values have these spreads.

        It has the strictest of their needs. A filter's cost is the greatest over the quantities of
        cost / spread.
        """
        costs = np.max(
            [np.divide(o.costs, s) for o, s in zip(orders, spreads, strict=True)], axis=0
        )
        needs, *others = filter(None, (each.needs for each in orders))
        for other in others:
            needs = needs.at_least_as_strict([other])
        return replace(orders[0], costs=costs.tolist(), needs=needs)

    def rows(self, bands: Bands) -> list[dict[str, Any]]:
        """Return the order sheet's row for each filter, as a dict by column name.

        A value that the spectral axis cannot give, such as nanometres without a known unit, is
        None.
        """
        channels, rows = self.filters.channels(bands), []
        for place, weights in enumerate(self.filters.matrix(bands.count)):
            centre = channels.positions[place]
            width = channels.response_widths[place]
            centre_and_edges = np.array([centre, centre - width / 2, centre + width / 2])
            nm = convert(centre_and_edges, bands.unit, "nm")
            # Makers put the centre midway between the edges, in wavelength.
            in_nm = [nm[1:].mean(), np.ptp(nm[1:]), *np.sort(nm[1:])]
            has_nm = (
                bands.unit is not None and bands.centres is not None and centre_and_edges[1] > 0
            )
            names = ("centre", "width", "low_edge", "high_edge")
            (bands_read,) = weights.nonzero()
            rows.append(
                {"filter": place + 1}
                | dict(zip(names, map(_tidy, (centre, width, *centre_and_edges[1:])), strict=True))
                | {"unit": "band" if bands.centres is None else bands.unit}
                | {
                    f"{n}_nm": _tidy(v) if has_nm else None
                    for n, v in zip(names, in_nm, strict=True)
                }
                | {
                    "band": int(bands_read[0]) + 1 if len(bands_read) == 1 else None,
                    "cost_without": self.costs[place],
                    "limit_ratio_without": self.limit_ratios[place] if self.limit_ratios else None,
                }
            )
            if needs := self.needs:
                error_nm = float(f"{needs.centre_error * nm[0] / centre:.2g}") if has_nm else None
                rows[-1] |= {"snr": needs.snr, "gain_error": needs.gain_error}
                rows[-1] |= {"centre_error": needs.centre_error, "centre_error_nm": error_nm}
            if self.parts:
                rows[-1] |= {"part": self.parts[place].name, "price": self.parts[place].price}
        return rows


def set_title(filter_set: FilterSet | RebuiltSet) -> str:
    """Return what the report calls a set of filters."""
    if filter_set.is_given:
        return filter_set.name
    return PARTS_TITLE if filter_set.parts else SET_TITLES[filter_set.name]


def _tidy(value: Any) -> float:
    return float(f"{value:.{_DIGITS}g}")
