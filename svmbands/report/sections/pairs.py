"""Each pair's own bands and weights."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure

from svmbands.analysis.dataset_summary import DatasetSummary
from svmbands.analysis.results import PairResult, SharedResult
from svmbands.core.arrays import Floats, Tree
from svmbands.core.names import figure_stem, safe_ids
from svmbands.core.notice import Notice
from svmbands.report.answer.headline import why_sets_differ
from svmbands.report.answer.pairs import what_reduced_means
from svmbands.report.colours import ACCENT, GREY, PALE
from svmbands.report.figures.accuracy import full_vs_reduced_figure
from svmbands.report.figures.pairs import pairs_figure, spectra_figure, weights_figure
from svmbands.report.figures.path import path_figure
from svmbands.report.figures.style import class_name, new_figure, pair_name, spectral_axis, styled
from svmbands.report.pair_view import PairView
from svmbands.report.section import Drawings, Section
from svmbands.report.tables import band_cells, marked_csv, pair_names
from svmbands.solver.solution import WARNING_GAP
from svmbands.study.study import FEATURED_PAIRS


class PairsSection(Section):
    """The section on the bands that tell each pair of classes apart."""

    name = "pairs"
    title = "Pairs"
    is_folded = False

    @property
    def is_shown(self) -> bool:
        """Return whether there are results for any pairs."""
        return self.results.has("pairs")

    def summary(self) -> Tree:
        """Return `pairs`, and `spectra` with the reference spectra that their figures draw."""
        results = self.results
        references = {
            name: {
                "description": each.description,
                "positions": _shortened(each.positions),
                "values": _shortened(each.values),
            }
            for name, each in results.references.items()
        }
        return {
            "pairs": [results.keys.of_pair(self.data, pair) for pair in results.pairs],
            "spectra": {"signal": self.data.signal, "references": references},
        }

    def notices(self) -> list[Notice]:
        """Return warnings for pairs whose models use no band, or are not certified optimal."""
        fixed_C = self.results.settings["config"]["svm"]["C"] != "auto"
        pairs = self.results.pairs
        return [each for pair in pairs for each in _solver_notices(self.data, pair, fixed_C)]

    def tables(self) -> dict[str, str]:
        """Return the tables of the pairs' weights, and of their bands and accuracies."""
        if not self.data.has_classes:  # a calibration has a table of weights of its own
            return {}
        pairs = list(zip(self.results.pairs, self.results.pair_views, strict=True))
        return {"weights": weights_table(self.data, pairs), "paper": paper_table(self.data, pairs)}

    def context(self, summary: Tree) -> Tree:
        """Return the pairs' views, how many are drawn, and the sentences that explain them."""
        from_l1 = all(pair.is_from_l1 for pair in self.results.pairs)
        return {
            "from_l1": from_l1,
            "views": self.results.pair_views,
            "n_drawn": self.results.settings["pairs_drawn"],
            "n_featured": FEATURED_PAIRS,
            "pairs_lead": self.results.pairs_lead,
            "what_reduced_means": what_reduced_means(summary) if summary["pairs"] else "",
            "why_sets_differ": why_sets_differ(summary),
        }

    def figures(self) -> Drawings:
        """Return the drawings of the pairs together, and each one's weights, spectra and path."""
        data, results = self.data, self.results
        if not results.pairs:
            return {}
        views, ids = results.pair_views, safe_ids(data.classes)
        drawings: Drawings = {
            "pairs": lambda: pairs_figure(views[:FEATURED_PAIRS]),
            "matrix": lambda: matrix_figure(data, results.pairs, results.shared_if_any),
            "full_vs_reduced": lambda: full_vs_reduced_figure(views),
        }
        for pair, view in zip(results.pairs, views, strict=True):
            names = [ids[label] for label in pair.classes]
            drawings[figure_stem("weights", names)] = partial(weights_figure, view)
            drawings[figure_stem("spectra", names)] = partial(spectra_figure, view)
            if pair.path:
                chosen_C = pair.l1.C if view.is_on_all_bands else None
                draw = partial(path_figure, pair.path, chosen_C, data.bands, data.note)
                drawings[figure_stem("path", names)] = draw
        return drawings


def _shortened(values: Floats) -> list[float]:
    """Return the values to more digits than a figure can show, and no more."""
    return [float(f"{value:.7g}") for value in values]


def _solver_notices(data: DatasetSummary, pair: PairResult, fixed_C: bool) -> list[Notice]:
    names = " against ".join(pair_names(data, pair))
    notices = []
    if fixed_C and not (pair.l1.weights.any() and pair.weights.any()):
        message = f"The model for {names} uses no band. Raise svm.C, or set it to auto."
        notices.append(Notice("empty-model", message))
    gap = max(each.model.settings["duality_gap"] or 0.0 for each in pair.evaluations.values())
    if gap > WARNING_GAP:
        message = (
            f"A model for {names} is not certified optimal (duality gap {gap:.0e}). "
            "Standardize, or set a smaller svm.C."
        )
        notices.append(Notice("not-certified", message))
    return notices


def paper_table(data: DatasetSummary, pairs: list[tuple[PairResult, PairView]]) -> str:
    """Return a CSV table of each pair's bands, with its full, reduced and sensor accuracy.

    Lists within a cell are separated by semicolons.
    """
    rows = []
    for pair, view in pairs:
        full = pair.evaluations["full"].scores.overall
        reduced = pair.evaluations["reduced"].scores.overall
        centres = [] if data.bands.centres is None else data.bands.centres[pair.kept].tolist()
        row = [*pair_names(data, pair), len(pair.kept), "; ".join(map(str, pair.kept + 1))]
        row += ["; ".join(f"{centre:.6g}" for centre in centres), data.bands.unit or ""]
        row += [full.value, *full.interval, reduced.value, *reduced.interval]
        rows.append([*row, pair.evaluations["sensor"].scores.overall.value, view.C])
    header = (
        "class_a class_b bands kept centres unit full full_low full_high reduced reduced_low "
        "reduced_high sensor C"
    )
    return marked_csv(data, header, rows)


def weights_table(data: DatasetSummary, pairs: list[tuple[PairResult, PairView]]) -> str:
    """Return a CSV table of each pair's reduced, full, L2 and L1 weights on every band."""
    rows = [
        [
            *pair_names(data, pair),
            *band_cells(data, band),
            band in pair.kept,
            pair.weights[band],
            pair.full_weights[band],
            None if pair.dense_weights is None else pair.dense_weights[band],
            view.weights[band],
        ]
        for pair, view in pairs
        for band in range(data.bands.count)
    ]
    return marked_csv(
        data, "class_a class_b band centre unit kept weight full_weight l2_weight l1_weight", rows
    )


@styled
def matrix_figure(
    data: DatasetSummary, pairs: list[PairResult], shared: SharedResult | None
) -> Figure:
    """Return a figure with a row of kept bands for each pair, over any shared bands.

    With many pairs, there is one label for each run of rows that share their first class.
    """
    figure = new_figure(min(9, 1.5 + 0.22 * len(pairs)), data.note)
    positions = data.bands.positions
    axes, few = figure.subplots(), len(pairs) <= 36
    rows = np.concatenate([np.full(len(pair.kept), row) for row, pair in enumerate(pairs)])
    centres = np.concatenate([positions[pair.kept] for pair in pairs])
    if shared:
        axes.vlines(positions[shared.kept], -0.5, len(pairs) - 0.5, PALE, lw=3, label="Shared band")
    axes.plot(centres, rows, "s", c=ACCENT, ms=5 if few else 2.5, mew=0, label="Kept by the pair")
    if few:
        axes.set_yticks(range(len(pairs)), [pair_name(data, pair.classes) for pair in pairs])
    else:
        firsts = np.array([pair.classes[0] for pair in pairs])
        starts = np.flatnonzero(np.diff(firsts, prepend=-1))
        names = [f"{class_name(data, firsts[row])} vs …" for row in starts]
        axes.set_yticks(starts, names, size=5.5)
        axes.hlines(starts[1:] - 0.5, positions.min(), positions.max(), GREY, lw=0.3)
    axes.set_ylim(len(pairs) - 0.5, -0.5)
    spectral_axis(axes, data.bands)
    figure.legend(loc="outside lower center", ncols=2)
    return figure
