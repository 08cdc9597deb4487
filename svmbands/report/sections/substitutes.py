"""What each kept band could be exchanged for."""

from svmbands.analysis.dataset_summary import DatasetSummary
from svmbands.analysis.results import BandSet, PairResult
from svmbands.report.section import Section
from svmbands.report.tables import band_cells, marked_csv, scopes


class SubstitutesSection(Section):
    """The section on the bands that could take each kept band's place."""

    name = "substitutes"
    title = "Substitutes and stability"

    @property
    def is_shown(self) -> bool:
        """Return whether there are shared bands to show."""
        return self.results.has("shared")

    def tables(self) -> dict[str, str]:
        """Return the table of substitutes, for the pairs and any shared bands."""
        return {
            "substitutes": substitutes_table(
                self.data, self.results.pairs, self.results.shared_if_any
            )
        }


def substitutes_table(data: DatasetSummary, pairs: list[PairResult], shared: BandSet | None) -> str:
    """Return a CSV table of what it costs to exchange each kept band for each substitute.

    A row with no substitute gives the cost of dropping the band.
    """
    rows = []
    for names, result in scopes(data, pairs, shared):
        for each in result.substitutes:
            kept = [*names, *band_cells(data, each.band)]
            rows += [
                [*kept, *band_cells(data, band)[:2], cost] for band, cost in each.costs.items()
            ]
            rows.append([*kept, "", "", each.cost_without])
    header = "scope class_a class_b band centre unit substitute substitute_centre cost"
    return marked_csv(data, header, rows)
