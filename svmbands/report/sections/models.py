"""The test scores of every model for all classes, and the sensor's confusions."""

import numpy as np
from matplotlib.figure import Figure

from svmbands.analysis.dataset_summary import DatasetSummary
from svmbands.analysis.results import PairResult, SharedResult
from svmbands.core.arrays import Tree
from svmbands.report.colours import INK
from svmbands.report.figures.accuracy import accuracy_figure
from svmbands.report.figures.style import class_name, new_figure, styled
from svmbands.report.section import Drawings, Section
from svmbands.report.tables import marked_csv, scopes


class ModelsSection(Section):
    """The section that compares all classifiers, and shows which classes are confused."""

    name = "models"
    title = "All models, and the confusion of classes"

    def is_present(self) -> bool:
        """Return whether the target is classes."""
        return self.data.has_classes

    @property
    def is_shown(self) -> bool:
        """Return whether there are shared bands, and so models for all classes."""
        return self.results.has("shared")

    def summary(self) -> Tree:
        """Return the classes' names, and how any specimens are judged, under `shared`."""
        if not self.results.has("shared"):
            return {}
        shared: Tree = {"classes": self.data.classes}
        if self.data.provenance.specimens:
            shared["judged_by"] = "mean" if self.data.by_mean else "vote"
        return {"shared": shared}

    def tables(self) -> dict[str, str]:
        """Return the table of every model's accuracy."""
        return {
            "accuracy": accuracy_table(self.data, self.results.pairs, self.results.shared_if_any)
        }

    def figures(self) -> Drawings:
        """Return the drawings of the models' accuracies and the sensor's confusion matrix."""
        return {
            "accuracy": lambda: accuracy_figure(self.data, self.results.shared),
            "confusion": lambda: confusion_figure(self.data, self.results.shared),
        }


def accuracy_table(
    data: DatasetSummary, pairs: list[PairResult], shared: SharedResult | None
) -> str:
    """Return a CSV table of the test scores of every model, for each pair and the shared set."""
    rows = []
    for names, result in scopes(data, pairs, shared):
        for model, evaluation in result.evaluations.items():
            scores = evaluation.scores
            rows.append(
                [
                    *names,
                    model,
                    evaluation.model.kind,
                    len(result.kept) if model in ("reduced", "sensor") else "all",
                    scores.overall.value,
                    *scores.overall.interval,
                    scores.balanced.value,
                    *scores.balanced.interval,
                    scores.details["largest_class_share"],
                    evaluation.model.settings["C"],
                    evaluation.model.training_pixels,
                    scores.details["confusion"].sum(),
                ]
            )
    header = (
        "scope class_a class_b model kind bands accuracy accuracy_low accuracy_high "
        "balanced_accuracy balanced_low balanced_high largest_class_share C training_pixels "
        "test_pixels"
    )
    return marked_csv(data, header, rows)


@styled
def confusion_figure(data: DatasetSummary, shared: SharedResult) -> Figure:
    """Return the sensor's confusion matrix, in per cent of each true class's test pixels."""
    counts = shared.evaluations["sensor"].scores.details["confusion"]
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
    axes.set(xlabel="Predicted class", ylabel="True class")
    figure.colorbar(image, shrink=0.7, label="Share of the class's test pixels (%)")
    return figure
