"""Each pair's own bands and weights."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure

from svmbands.analysis.dataset import DatasetSummary
from svmbands.analysis.results import PairResult, SharedResult
from svmbands.core.arrays import Tree
from svmbands.core.names import figure_stem, safe_ids
from svmbands.core.notice import Notice
from svmbands.report.answer.headline import why_sets_differ
from svmbands.report.figures.accuracy import full_vs_reduced_figure
from svmbands.report.figures.pairs import spectra_figure, weights_figure
from svmbands.report.figures.style import class_name, new_figure, pair_name, spectral_axis, styled
from svmbands.report.look import ACCENT, GREY, PALE
from svmbands.report.section import Drawings, Section
from svmbands.report.tables import band_cells, marked_csv, pair_names
from svmbands.solver.solution import WARNING_GAP


class PairsSection(Section):
    name = "pairs"
    title = "Pairs"
    is_folded = False

    @property
    def is_shown(self) -> bool:
        return self.results.has("pairs")

    def summary(self) -> Tree:
        pairs = [
            {
                "classes": pair_names(self.data, pair),
                "weights": pair.weights,
                "bias": pair.bias,
                "l1": {"C": pair.l1.C, "bias": pair.l1.bias, "weights": pair.l1.weights},
                **self.results.keys.of_bands(pair),
            }
            for pair in self.results.pairs
        ]
        return {"pairs": pairs}

    def notices(self) -> list[Notice]:
        fixed_C = self.results.settings["config"]["svm"]["C"] != "auto"
        pairs = self.results.pairs
        return [each for pair in pairs for each in _solver_notices(self.data, pair, fixed_C)]

    def tables(self) -> dict[str, str]:
        pairs = self.results.pairs
        if not self.data.has_classes:  # a calibration has a table of weights of its own
            return {}
        return {"weights": weights_table(self.data, pairs), "paper": paper_table(self.data, pairs)}

    def context(self, summary: Tree) -> Tree:
        from_l1 = all(pair.is_from_l1 for pair in self.results.pairs)
        scores = [pair["accuracy"] for pair in summary["pairs"]]
        return {
            "from_l1": from_l1,
            "alone_differs": any(each["sensor"] != each["reduced"] for each in scores),
            "why_sets_differ": why_sets_differ(summary),
        }

    def figures(self) -> Drawings:
        data, results = self.data, self.results
        drawings: Drawings = {
            "matrix": lambda: matrix_figure(data, results.pairs, results.shared),
            "full_vs_reduced": lambda: full_vs_reduced_figure(data, results.pairs),
        }
        ids = safe_ids(data.classes)
        references = results.settings.get("references", {})
        for pair in results.pairs:
            own = [ids[label] for label in pair.classes]
            drawings[figure_stem("weights", own)] = partial(weights_figure, data, pair)
            drawings[figure_stem("spectra", own)] = partial(spectra_figure, data, pair, references)
        return drawings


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


def paper_table(data: DatasetSummary, pairs: list[PairResult]) -> str:
    """Lists within a cell are parted by semicolons."""
    rows = []
    for pair in pairs:
        full, reduced = (pair.evaluations[model].scores.overall for model in ("full", "reduced"))
        centres = [] if data.bands.centres is None else data.bands.centres[pair.kept].tolist()
        row = [*pair_names(data, pair), len(pair.kept), "; ".join(map(str, pair.kept + 1))]
        row += ["; ".join(f"{centre:.6g}" for centre in centres), data.bands.unit or ""]
        row += [full.value, *full.interval, reduced.value, *reduced.interval]
        rows.append([*row, pair.evaluations["sensor"].scores.overall.value])
    header = (
        "class_a class_b bands kept centres unit full full_low full_high reduced reduced_low "
        "reduced_high sensor"
    )
    return marked_csv(data, header, rows)


def weights_table(data: DatasetSummary, pairs: list[PairResult]) -> str:
    rows = [
        [
            *pair_names(data, pair),
            *band_cells(data, band),
            band in pair.kept,
            pair.weights[band],
            pair.full_weights[band],
            pair.dense_weights[band],
        ]
        for pair in pairs
        for band in range(data.bands.count)
    ]
    return marked_csv(
        data, "class_a class_b band centre unit kept weight full_weight l2_weight", rows
    )


@styled
def matrix_figure(data: DatasetSummary, pairs: list[PairResult], shared: SharedResult) -> Figure:
    """A row for each pair; with many pairs, a label for each run that shares a first class."""
    figure = new_figure(min(9, 1.5 + 0.22 * len(pairs)), data.note)
    positions = data.bands.positions
    axes, few = figure.subplots(), len(pairs) <= 36
    rows = np.concatenate([np.full(len(pair.kept), row) for row, pair in enumerate(pairs)])
    centres = np.concatenate([positions[pair.kept] for pair in pairs])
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
    axes.set_title("The bands that each pair keeps")
    figure.legend(loc="outside lower center", ncols=2)
    return figure
