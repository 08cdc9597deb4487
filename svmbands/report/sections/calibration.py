"""The calibration of a quantity: its errors, equation, weights and outliers."""

import numpy as np

from svmbands.core.arrays import Tree
from svmbands.core.quantity import Quantity
from svmbands.report.answer.calibration import equation, equation_note
from svmbands.report.figures.quantity import Panel, l1_figure, predicted_figure, residuals_figure
from svmbands.report.section import Drawings, Section
from svmbands.report.tables import band_cells, marked_csv
from svmbands.selection.metrics import Scores
from svmbands.sensor.heads.quantity.head import QuantityHead
from svmbands.tasks.quantity.details import QuantityDetails

_MOST_OUTLIERS = 15  # on the page; the table has all


class CalibrationSection(Section):
    """The section on how well a quantity is measured, and by what equation."""

    name = "calibration"
    title = "Calibration"
    is_folded = False

    def is_present(self) -> bool:
        """Return whether the study measures a quantity, and has a result for its bands."""
        return not self.data.has_classes and self.results.has("shared")

    def summary(self) -> Tree:
        """Return the L1 regression and the worst outliers, under `shared`."""
        samples, l1 = self._details.samples, self._details.l1
        odd = samples.is_outlier | samples.is_outside
        worst = np.flatnonzero(odd)[np.argsort(-np.abs(samples.predicted - samples.reference)[odd])]
        keys = {
            "l1": {"C": l1.C, "bias": l1.bias, "weights": l1.weights},
            "outliers": [self._sample(row) for row in worst[:_MOST_OUTLIERS]],
            "outlier_count": len(worst),
        }
        return {"shared": keys}

    def tables(self) -> dict[str, str]:
        """Return the tables of the samples' predictions, the models' errors and the weights."""
        samples = [self._sample(row) for row in range(len(self._details.samples.row))]
        errors = [
            [name, scores.overall.value, *scores.overall.interval, *scores.details.values()]
            for name, scores in self._models.items()
        ]
        return {
            "samples": marked_csv(
                self.data, " ".join(samples[0]), [[*s.values()] for s in samples]
            ),
            "errors": marked_csv(
                self.data, "model rmse low high bias slope r2 rpd sep rpiq", errors
            ),
            "weights": marked_csv(self.data, "band centre unit l1 linear", self._weights()),
        }

    def figures(self) -> Drawings:
        """Return the drawings of the predictions, the residuals and the L1 weights."""
        data, kept = self.data, self.results.shared.kept
        return {
            "predicted": lambda: predicted_figure(data, self._panels),
            "residuals": lambda: residuals_figure(data, self._panels),
            "l1": lambda: l1_figure(data, self._panels, kept),
        }

    def context(self, summary: Tree) -> Tree:
        """Return each model's scores, and the linear equation with its note."""
        return {
            "errors": self._models,
            "equation": equation(summary),
            "equation_note": equation_note(summary),
        }

    @property
    def _panels(self) -> list[Panel]:
        """Return a panel for each of the study's quantities, since they share each figure."""
        panels = []
        for part in self.results.parts:
            head = part.shared.stored.model.head
            assert isinstance(head, QuantityHead)
            panels.append(Panel(Quantity.of(head.heading), part.shared.details, head.intervals))
        return panels

    @property
    def _details(self) -> QuantityDetails:
        details: QuantityDetails = self.results.shared.details
        return details

    @property
    def _models(self) -> dict[str, Scores]:
        evaluations = self.results.shared.evaluations
        return {name: evaluations[name].scores for name in ("pls", "best_full", "linear", "sensor")}

    def _weights(self) -> list[list[object]]:
        shared, linear = self.results.shared, np.zeros(self.data.bands.count)
        linear[shared.kept] = shared.evaluations["linear"].model.settings["weights"]
        columns = enumerate(zip(self._details.l1.weights, linear, strict=True))
        return [[*band_cells(self.data, band), *weights] for band, weights in columns]

    def _sample(self, row: int) -> Tree:
        samples, is_scene = self._details.samples, self.results.has("scene")
        file = self.data.provenance.files[samples.file[row]]
        has_ids = "id" in self.results.settings["config"].get("table", {})
        is_whole_file = self.data.provenance.specimens or file.row_files
        return {
            "source": file.name_of(samples.row[row]),
            "row": None if is_whole_file else int(samples.row[row]),
            "column": int(samples.column[row]) if is_scene else None,
            "is_test": bool(samples.is_test[row]),
            "reference": float(samples.reference[row]),
            "predicted": float(samples.predicted[row]),
            "outlier": bool(samples.is_outlier[row]),
            "outside": bool(samples.is_outside[row]),
            "fold": int(samples.fold[row]) or None,
        } | ({"id": (file.row_ids or {}).get(samples.row[row])} if has_ids else {})
