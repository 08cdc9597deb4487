"""What the CSV tables share."""

from collections.abc import Iterable, Sequence

from svmbands.analysis.dataset_summary import DatasetSummary
from svmbands.analysis.results import BandSet, PairResult
from svmbands.report.csv_text import csv_text


def scopes(
    data: DatasetSummary, pairs: list[PairResult], shared: BandSet | None
) -> list[tuple[list[str], BandSet]]:
    """Return each pair's result and any shared one, each after the cells that identify it.

    The three cells are the scope ("pair" or "shared") and the names of a pair's classes.
    """
    found: list[tuple[list[str], BandSet]] = [(["pair", *pair_names(data, p)], p) for p in pairs]
    return [*found, (["shared", "", ""], shared)] if shared else found


def pair_names(data: DatasetSummary, pair: PairResult) -> list[str]:
    """Return the names of a pair's two classes."""
    return [data.classes[label] for label in pair.classes]


def band_cells(data: DatasetSummary, band: int) -> list[object]:
    """Return a band's number (from 1), centre and unit. A cell that is not known is empty."""
    bands = data.bands
    return [band + 1, "" if bands.centres is None else bands.centres[band], bands.unit or ""]


def marked_csv(data: DatasetSummary, header: str, rows: Iterable[Sequence[object]]) -> str:
    """Return a CSV table whose rows end by saying whether the data are simulated or computed.

    `header` holds the names of the other columns, separated by spaces.
    """
    notes = data.simulated, data.computed
    return csv_text([[*header.split(), "simulated", "computed"], *([*row, *notes] for row in rows)])
