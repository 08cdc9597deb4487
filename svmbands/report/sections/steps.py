"""The steps between the files and the models: their names, their sentences and their figure."""

import numpy as np
from matplotlib.figure import Figure

from svmbands.analysis.dataset_summary import DatasetSummary
from svmbands.core.arrays import Tree
from svmbands.core.steps import StepRecord, step_title
from svmbands.report.colours import colour
from svmbands.report.figures.style import (
    class_name,
    draw_spectrum,
    new_figure,
    spectral_axis,
    styled,
)
from svmbands.report.section import Drawings, Section

_COLUMNS = 3
_MOST_SHADED = 4  # classes; the ranges of more would hide each other
_MOST_NAMED = 20
_THIRDS = ["Lowest third of the values", "Middle third", "Highest third"]


class StepsSection(Section):
    """The section that shows the spectra after each step of their preparation."""

    name = "steps"
    title = "The spectra after each step"

    def summary(self) -> Tree:
        """Return `steps`, the names of the steps that ran."""
        return {"steps": [step.name for step in self._ran]}

    def figures(self) -> Drawings:
        """Return the drawing of the spectra after each step."""
        return {"steps": lambda: steps_figure(self.data)}

    def context(self, summary: Tree) -> Tree:
        """Return a sentence for each step, and whether the figure shades the classes' ranges."""
        return {
            "step_sentences": [step.sentence for step in self._ran],
            "ranges_are_shaded": len(self.data.steps.stages[0].curves) <= _MOST_SHADED,
        }

    @property
    def _ran(self) -> list[StepRecord]:
        """Return the steps before the SVMs on all bands, or before any quantity's stored model."""
        steps = self.data.steps
        if self.data.has_classes:
            return steps.loading + steps.fitted
        models = (each.stored_set.evaluations["sensor"].model for each in self.results.parts)
        taken = [name for model in models for name in model.input]
        # `standardize: pixel` is the same as SNV, and a quantity's model takes it as that.
        taken = [*taken, "standardize-pixel"] if "snv" in taken else taken
        return steps.loading + [step for step in steps.fitted if step.name in taken]


@styled
def steps_figure(data: DatasetSummary) -> Figure:
    """Return a panel for each step, with each class's mean spectrum and the range around it."""
    stages = data.steps.stages
    names = [class_name(data, n) for n in range(len(data.classes))] if data.has_classes else _THIRDS
    n_columns = 2 if len(stages) == 4 else min(_COLUMNS, len(stages))
    n_rows = -(-len(stages) // n_columns)
    is_named = len(names) <= _MOST_NAMED
    legend_height = 0.17 * (1 + (len(names) - 1) // 4) if is_named else 0  # inches
    height = 2.1 * n_rows + 0.25 + legend_height
    figure = new_figure(height, data.note)
    figure.set_layout_engine(None)  # fitting the margins would take as long as drawing
    margins = {"left": 0.1, "right": 0.965, "wspace": 0.33, "hspace": 0.55}
    margins |= {"top": 1 - 0.38 / height, "bottom": (0.6 + legend_height) / height}
    grid = figure.add_gridspec(n_rows, n_columns, **margins)
    for place, stage in enumerate(stages):
        axes = figure.add_subplot(grid[place])
        axes.yaxis.set_major_formatter("{x:.5g}")
        for label, (low, mean, high) in enumerate(stage.curves):
            if not np.isfinite(mean).any():
                continue
            draw_spectrum(axes, data.bands, mean, color=colour(label), label=names[label])
            if len(names) <= _MOST_SHADED:
                positions = data.bands.positions
                axes.fill_between(positions, low, high, color=colour(label), alpha=0.15, lw=0)
        spectral_axis(axes, data.bands)
        axes.locator_params(nbins=4)
        title = step_title(stage.name)
        axes.set_title(f"{place + 1}. {title[0].upper()}{title[1:]}", size=8.5)
    figure.supylabel("Signal", x=0.005, size=8.5)
    if is_named:
        lines = axes.lines
        labels = [str(line.get_label()) for line in lines]
        figure.legend(lines, labels, loc="lower center", ncols=4)
    return figure
