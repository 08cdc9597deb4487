"""The answer for a quantity, and its calibration: errors, equation, weights and outliers."""

from dataclasses import asdict

import numpy as np

from svmbands.core.arrays import Tree
from svmbands.core.notice import Notice
from svmbands.report.answer.quantity import MODEL_KINDS, QuantityWords
from svmbands.report.band_sets import kept_summary
from svmbands.report.figures.font import legible
from svmbands.report.figures.quantity import l1_figure, predicted_figure, residuals_figure
from svmbands.report.results import QuantityResults
from svmbands.report.section import Drawings, Section
from svmbands.report.sections.answer import (
    curve_figure,
    curve_summary,
    slider_context,
    spectra_overview,
)
from svmbands.report.sections.models import backdrop_notices
from svmbands.report.tables import band_cells, marked_csv
from svmbands.tasks.quantity.errors import Errors
from svmbands.tasks.quantity.results import Calibration, QuantityResult

_MOST_OUTLIERS = 15  # on the page; the table has all


class QuantitySection(Section):
    results: QuantityResults


class QuantityAnswerSection(QuantitySection):
    name = "quantity_answer"
    title = "Answer"
    is_folded = False

    def summary(self) -> Tree:
        result, config = self.results.kept, self.results.settings["config"]
        shared = kept_summary(result) | calibration_summary(result.sensor, config)
        for name, errors in (("pls", result.pls), ("best_full", result.best_full)):
            shared["rmse"][name], shared["rmse_interval"][name] = errors.rmse, errors.interval
        shared |= {
            "best_full": {
                "kind": result.best_kind,
                "loss": result.loss.value,
                "loss_interval": result.loss.interval,
            },
            "pls_components": result.pls_components,
            "curve": curve_summary(result.curve),
            "l1": {"C": result.l1.C, "bias": result.l1.bias, "weights": result.l1.weights},
        }
        return {"pairs": [], "shared": shared}

    def notices(self) -> list[Notice]:
        stored, notices = self.results.stored, []
        if not beats_guessing(stored):
            message = (
                f"The error of {self.results.quantity.name} is not clearly below that of guessing "
                "its mean. Do not rely on the bands. Check the values, or add samples."
            )
            notices.append(Notice("chance-level", message))
        return notices + backdrop_notices(stored.backdrop)

    def figures(self) -> Drawings:
        results, sets = self.results, self.results.sets
        label = legible(results.quantity.label("Cross-validated RMSE"))
        return {
            "spectra": lambda: spectra_overview(results.drawn, results.order),
            "curve": lambda: curve_figure(
                self.data, results.kept.curve, sets.curve if sets else None, results.order, label
            ),
        }

    def context(self, summary: Tree) -> Tree:
        own = {
            "words": QuantityWords(summary),
            "allowed_loss": self.results.kept.curve.allowed_loss,
        }
        return slider_context(self.data.bands) | own


class CalibrationSection(QuantitySection):
    name = "calibration"
    title = "Calibration"
    is_folded = False

    def summary(self) -> Tree:
        samples = self.results.kept.samples
        odd = samples.is_outlier | samples.is_outside
        worst = np.flatnonzero(odd)[np.argsort(-np.abs(samples.predicted - samples.reference)[odd])]
        listed = [self._sample(row) for row in worst[:_MOST_OUTLIERS]]
        return {"shared": {"outliers": listed, "outlier_count": len(worst)}}

    def tables(self) -> dict[str, str]:
        result = self.results.kept
        samples = [self._sample(row) for row in range(len(result.samples.row))]
        errors = [
            [name, own.rmse, *own.interval, own.bias, own.slope, own.r2, own.rpd]
            for name, own in self._models.items()
        ]
        linear = self._weights(result)
        return {
            "samples": marked_csv(
                self.data, " ".join(samples[0]), [[*s.values()] for s in samples]
            ),
            "errors": marked_csv(self.data, "model rmse low high bias slope r2 rpd", errors),
            "weights": marked_csv(self.data, "band centre unit l1 linear", linear),
        }

    def figures(self) -> Drawings:
        results, data = self.results, self.data
        return {
            "predicted": lambda: predicted_figure(data, results.quantity, results.kept.samples),
            "residuals": lambda: residuals_figure(
                data, results.quantity, results.kept.samples, results.kept.sensor.half_width
            ),
            "l1": lambda: l1_figure(data, results.kept),
        }

    def context(self, summary: Tree) -> Tree:
        return {"errors": self._models, "model_kinds": MODEL_KINDS}

    def _weights(self, result: QuantityResult) -> list[list[object]]:
        linear = np.zeros(self.data.bands.count)
        linear[result.kept] = result.sensor.linear.weights
        columns = enumerate(zip(result.l1.weights, linear, strict=True))
        return [[*band_cells(self.data, band), *weights] for band, weights in columns]

    @property
    def _models(self) -> dict[str, Errors]:
        result = self.results.kept
        return {
            "pls": result.pls,
            "best_full": result.best_full,
            "linear": result.sensor.linear_errors,
            "sensor": result.sensor.errors,
        }

    def _sample(self, row: int) -> Tree:
        samples, is_scene = self.results.kept.samples, self.results.has("scene")
        file = self.data.provenance.files[samples.file[row]]
        is_whole_file = self.data.provenance.mask_previews or file.row_files
        return {
            "source": file.name_of(samples.row[row]),
            "row": None if is_whole_file else int(samples.row[row]),
            "column": int(samples.column[row]) if is_scene else None,
            "is_test": bool(samples.is_test[row]),
            "reference": float(samples.reference[row]),
            "predicted": float(samples.predicted[row]),
            "outlier": bool(samples.is_outlier[row]),
            "outside": bool(samples.is_outside[row]),
        }


def beats_guessing(calibration: Calibration) -> bool:
    return calibration.gain.interval[0] > 0


def calibration_summary(own: Calibration, config: Tree) -> Tree:
    """For the shared bands, or a set of filters."""
    keys = {
        "model": own.kind,
        "rmse": {"linear": own.linear_errors.rmse, "sensor": own.errors.rmse},
        "rmse_interval": {"linear": own.linear_errors.interval, "sensor": own.errors.interval},
        "bias": own.errors.bias,
        "slope": own.errors.slope,
        "r2": own.errors.r2,
        "rpd": own.errors.rpd,
        "coverage": own.coverage,
        "half_width": own.half_width,
        "beats_guessing": beats_guessing(own),
        "equation": {
            "intercept": own.linear.intercept,
            "weights": own.linear.weights,
            "preprocess": own.steps,
        },
        "needs": asdict(own.needs),
        "unknown": {"rate": config["sensor"]["unknown_rate"], "measured": own.outside},
    }
    if own.built:
        keys["built"] = {
            "rmse": own.built.rmse,
            "interval": own.built.interval,
            "coverage": own.built_coverage,
            "costliest": own.costliest,
        }
    return keys
