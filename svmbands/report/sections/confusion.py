"""Which classes the sensor takes for which."""

import numpy as np
from matplotlib.figure import Figure

from svmbands.analysis.dataset import DatasetSummary
from svmbands.analysis.results import SharedResult
from svmbands.report.figures.style import band_count, class_name, new_figure, styled
from svmbands.report.look import INK
from svmbands.report.section import Drawings, Section


class ConfusionSection(Section):
    name = "confusion"
    menu = "Confusion"

    def figures(self) -> Drawings:
        return {"confusion": lambda: confusion_figure(self.data, self.results.shared)}


@styled
def confusion_figure(data: DatasetSummary, shared: SharedResult) -> Figure:
    counts = shared.evaluations["sensor"].scores.confusion
    shares = 100 * counts / counts.sum(axis=1, keepdims=True).clip(1)
    n = len(counts)
    shares[~counts.any(axis=1)] = np.nan  # a class that was not tested
    figure = new_figure(min(6.6, 2.2 + 0.25 * n), data.note)
    axes = figure.subplots()
    image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=100, aspect="auto")
    size = 8.5 if n <= 8 else max(3, min(7, 170 / n))
    for row, column in zip(*np.nonzero(shares >= (0 if n <= 8 else 0.5)), strict=True):
        share = shares[row, column]
        text = f"{share:.{int(n <= 8)}f}"
        ink = "white" if share > 55 else INK
        axes.text(column, row, text, ha="center", va="center", size=size, color=ink)
    names = [class_name(data, label) for label in range(n)]
    axes.set_xticks(range(n), names, rotation=45, ha="right", rotation_mode="anchor", size=size)
    axes.set_yticks(range(n), names, size=size)
    axes.set(xlabel="Predicted", ylabel="True")
    axes.set_title(f"Sensor model on {band_count(len(shared.kept))}")
    figure.colorbar(image, shrink=0.7, label="Share of the class's test pixels (%)")
    return figure
