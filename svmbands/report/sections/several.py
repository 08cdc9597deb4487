"""The sections of a study of several quantities: their answer, and each one's own details."""

import csv
import io
from functools import cached_property

import numpy as np
from matplotlib.figure import Figure

from svmbands.analysis.dataset_summary import DatasetSummary
from svmbands.analysis.results import Curve
from svmbands.core.arrays import Tree
from svmbands.core.notice import Notice
from svmbands.core.quantity import quantity_names
from svmbands.report.answer.several import SeveralAnswer
from svmbands.report.colours import INK, PALE, colour, shorten
from svmbands.report.csv_text import csv_text
from svmbands.report.figures.font import legible
from svmbands.report.figures.style import HALF_WIDTH, count_axis, new_figure, styled
from svmbands.report.page import render_part
from svmbands.report.results import Results
from svmbands.report.section import Drawings, Section
from svmbands.report.sections.bands import band_regions
from svmbands.report.sections.checks import by_code
from svmbands.report.several_keys import joint_keys
from svmbands.report.summary import summarise

_TABLES_BY_QUANTITY = ("errors", "samples", "weights", "substitutes", "repeats")
_SHOWN_BY_QUANTITY = ("calibration", "checks", "filter_sets", "bands", "substitutes", "repeats")


class SeveralSection(Section):
    """The section that gives the answer for several quantities, and each one's details.

    `parts` holds, for each quantity, the sections that it would have alone.
    """

    name = "several"
    title = "Answer"
    is_folded = False

    def __init__(self, results: Results, parts: list[list[Section]]) -> None:
        super().__init__(results)
        self._parts = dict(zip(quantity_names(list(self.data.quantities)), parts, strict=True))

    def summary(self) -> Tree:
        """Return `shared`, `quantities` and any `filters`, from the quantities' summaries."""
        return joint_keys(self._alone, band_regions([each.shared for each in self.results.parts]))

    def notices(self) -> list[Notice]:
        """Return the warnings of each quantity's sections, each headed by the quantity's name."""
        return [
            Notice(notice.code, f"For {name}: {notice.message}")
            for name, sections in self._parts.items()
            for section in sections
            for notice in section.notices()
        ]

    def tables(self) -> dict[str, str]:
        """Return the first quantity's tables, with those that differ by quantity stacked."""
        texts = {
            name: {stem: text for each in sections for stem, text in each.tables().items()}
            for name, sections in self._parts.items()
        }
        first = next(iter(texts.values()))
        return first | {
            stem: _stacked({name: by_stem[stem] for name, by_stem in texts.items()})
            for stem in _TABLES_BY_QUANTITY
            if stem in first
        }

    def figures(self) -> Drawings:
        """Return the first quantity's drawings, with one curve figure for all quantities."""
        first = next(iter(self._parts.values()))
        drawings = {stem: draw for each in first for stem, draw in each.figures().items()}
        return drawings | {"curve": self._curve_figure}

    def context(self, summary: Tree) -> Tree:
        """Return the answer, each quantity's details as HTML, and the warnings by their code."""
        details = {
            name: render_part(sections, _SHOWN_BY_QUANTITY, self._alone[name])
            for name, sections in self._parts.items()
        }
        return {"answer": SeveralAnswer(summary), "details": details, "by_code": by_code(summary)}

    @cached_property
    def _alone(self) -> dict[str, Tree]:
        return {
            name: summarise(sections[0].data, sections) for name, sections in self._parts.items()
        }

    def _curve_figure(self) -> Figure:
        curves = (each.shared.curve for each in self.results.parts)
        by_name = dict(zip(self._parts, curves, strict=True))
        return relative_curves_figure(self.data, by_name, len(self.results.order.filters))


def _stacked(texts: dict[str, str]) -> str:
    """Return the quantities' CSV tables as one, whose first column names the quantity."""
    tables = {name: list(csv.reader(io.StringIO(text))) for name, text in texts.items()}
    header = ["quantity", *next(iter(tables.values()))[0]]
    return csv_text([header, *([name, *row] for name, rows in tables.items() for row in rows[1:])])


@styled
def relative_curves_figure(data: DatasetSummary, curves: dict[str, Curve], kept: int) -> Figure:
    """Return each quantity's cross-validated error by count, over its error on all bands."""
    figure = new_figure(3.1 + 0.15 * (len(curves) // 4), data.note, HALF_WIDTH)
    axes = figure.subplots()
    for column, (name, curve) in enumerate(curves.items()):
        ratios = np.divide(curve.chosen, curve.best_full or 1)
        label = legible(shorten(name, 16), f"Property {column + 1}")
        axes.plot(curve.counts, ratios, "o-", c=colour(column), ms=3, lw=1.1, label=label)
    axes.axhline(1, c=INK, lw=0.8, ls=":")
    axes.axvline(kept, c=PALE, lw=5, zorder=0)
    count_axis(axes, curve.counts, most_labels=17)
    axes.set(ylabel="RMSE over that of all bands", ylim=(0, min(axes.get_ylim()[1], 5)))
    lines = axes.lines[: len(curves)]
    labels = [str(line.get_label()) for line in lines]
    figure.legend(lines, labels, loc="outside lower center", ncols=4, columnspacing=1, fontsize=8)
    return figure
