"""How summary.json holds an assessment. The keys differ between classes and quantities."""

from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass

import numpy as np

from svmbands.analysis.dataset_summary import DatasetSummary
from svmbands.analysis.results import (
    Assessment,
    BandSet,
    FilterSet,
    PairResult,
    ScoresWithErrors,
    SharedResult,
    Stability,
)
from svmbands.core.arrays import Tree
from svmbands.core.quantity import Quantity
from svmbands.core.sensor_errors import USUAL_GAIN_ERROR
from svmbands.preprocess.spectral import Msc, as_configured
from svmbands.selection.metrics import Scores
from svmbands.selection.standard_errors import Estimate
from svmbands.sensor.heads.quantity.head import QuantityHead


@dataclass(frozen=True)
class ScoreKeys(ABC):
    """The keys that every target has. A subclass adds its own figures."""

    config: Tree

    def of_assessment(self, assessment: Assessment) -> Tree:
        """Return the kept bands' numbers, with the test figures of every model."""
        keys = {"kept": assessment.kept + 1, **self._by_model(assessment)}
        keys["best_full"] = keys.get("best_full", {}) | {
            "kind": assessment.evaluations["best_full"].model.kind,
            **_loss_keys(assessment.loss),
        }
        keys["beats_guessing"] = assessment.beats_guessing
        return keys | (self._of_stored(assessment) if assessment.built else {})

    def of_bands(self, bands: BandSet) -> Tree:
        """Return the keys of the shared bands, or of a pair's."""
        substitutes = [
            {
                "band": each.band + 1,
                "cost_without": each.cost_without,
                "options": [{"band": b + 1, "cost": cost} for b, cost in each.costs.items()],
            }
            for each in bands.substitutes
        ]
        checks = {"substitutes": substitutes, "stability": stability_keys(bands.stability)}
        return self.of_assessment(bands) | checks

    def of_pair(self, data: DatasetSummary, pair: PairResult) -> Tree:
        """Return a pair's entry under `pairs`."""
        return {
            "classes": [data.classes[label] for label in pair.classes],
            "weights": pair.weights,
            "bias": pair.bias,
            "l1": asdict(pair.l1),
            **_loss_keys(pair.reduced_loss),
            **self.of_bands(pair),
            "beats_guessing": pair.evaluations["reduced"].scores.beats_guessing,
        } | ({"path": asdict(pair.path)} if pair.path else {})

    def of_filters(self, filter_set: FilterSet) -> Tree:
        """Return the figures of one set under `filters`."""
        difference = filter_set.shortfall and self._difference(filter_set.shortfall)
        recorded, tolerance = filter_set.evaluations["sensor"].scores.overall, filter_set.tolerance
        return {
            "difference": difference and difference.value,
            "difference_interval": difference and difference.interval,
            **_loss_keys(filter_set.loss),
            "cost_without": filter_set.stored.costs,
            f"{self._key}_with_tolerance": tolerance.mean if tolerance else recorded.value,
            "worst_with_tolerance": tolerance.worst if tolerance else recorded.value,
            "retrained_with_tolerance": tolerance.retrained if tolerance else recorded.value,
            **self._of_sensor(filter_set),
            **self._of_stored(filter_set),
        }

    def of_repeats(self, splits: list[Assessment]) -> Tree:
        """Return the target's further figures under `repeats`."""
        return {}

    @abstractmethod
    def of_target(self, data: DatasetSummary, shared: SharedResult | None) -> Tree:
        """Return the keys that describe the classes or the quantity, with their counts."""

    def _of_stored(self, assessment: Assessment) -> Tree:
        built, sensor = assessment.stored, self.config["sensor"]
        keys: Tree = {
            "input": {name: each.model.input for name, each in assessment.evaluations.items()},
            "model": assessment.evaluations["sensor"].model.kind,
            "beats_guessing": assessment.beats_guessing,
            "needs": asdict(built.needs),
        }
        if "unknown_rate" in sensor:
            keys["unknown"] = {"rate": sensor["unknown_rate"], "measured": built.unknown}
        if built.as_delivered:
            keys["built"] = self._of_units(built.as_delivered) | {"costliest": built.costliest}
        if built.after_transfer:
            keys["built"]["after_transfer"] = self._of_units(built.after_transfer)
        if built.with_usual_gains:
            overall = built.with_usual_gains.scores.overall
            figures = {self._key: overall.value, "interval": overall.interval}
            keys["with_gain_error"] = {"gain_error": USUAL_GAIN_ERROR, **figures}
        return keys

    def _of_units(self, units: ScoresWithErrors) -> Tree:
        return {
            self._key: units.scores.overall.value,
            "interval": units.scores.overall.interval,
            **self._of_built(units),
            **_loss_keys(units.loss),
        }

    @property
    @abstractmethod
    def _key(self) -> str:
        """Return the key of the main figure."""

    @abstractmethod
    def _by_model(self, bands: Assessment) -> Tree:
        """Return the figures of every model of some bands."""

    @abstractmethod
    def _of_sensor(self, assessment: Assessment) -> Tree:
        """Return the figures of a set of filters."""

    @abstractmethod
    def _of_built(self, units: ScoresWithErrors) -> Tree:
        """Return the further figures of built units."""

    @abstractmethod
    def _difference(self, shortfall: Estimate) -> Estimate:
        """Return a set's figure minus ours, from the shortfall by which that set is worse."""


class _AccuracyKeys(ScoreKeys):
    _key = "accuracy"

    def of_repeats(self, splits: list[Assessment]) -> Tree:
        """Return each split's balanced accuracy, and any accuracy by specimen."""
        models = {n: [each.evaluations[n] for each in splits] for n in ("best_full", "sensor")}
        keys = {
            "balanced_accuracy": {
                name: [each.scores.balanced.value for each in evaluations]
                for name, evaluations in models.items()
            }
        }
        if splits[0].evaluations["sensor"].by_specimen:
            keys["specimen_accuracy"] = {
                name: [each.by_specimen.overall.value for each in evaluations if each.by_specimen]
                for name, evaluations in models.items()
            }
        return keys

    def of_target(self, data: DatasetSummary, shared: SharedResult | None) -> Tree:
        """Return `classes`, with each class's pixel counts and how it was split."""
        return {"classes": {name: _counts(data, label) for label, name in enumerate(data.classes)}}

    def _by_model(self, bands: Assessment) -> Tree:
        models = {name: each for name, each in bands.evaluations.items() if name != "best_full"}
        figures = {name: _accuracies(each.scores) for name, each in models.items()}
        keys: Tree = {key: {n: each[key] for n, each in figures.items()} for key in figures["full"]}
        best = bands.evaluations["best_full"].scores
        keys["best_full"] = {
            "model": bands.best_full,
            "accuracy": best.overall.value,
            "interval": best.overall.interval,
            "balanced_accuracy": best.balanced.value,
        }
        keys["largest_class_share"] = best.details["largest_class_share"]
        keys["models"] = {
            name: {
                "kind": each.model.kind,
                "scaling": each.model.scaling,
                "training_pixels": each.model.training_pixels,
                "preprocess": [step.name for step in each.model.steps],
                "input": each.model.input,
                "mixes_all_bands": each.model.mixes_all_bands,
                "ignores_brightness": each.model.ignores_brightness,
                **each.model.settings,
            }
            for name, each in models.items()
        }
        if bands.built:
            keys["pls_preprocess"] = list(map(as_configured, models["pls_da"].model.steps))
        return keys | _by_specimen(bands)

    def _of_sensor(self, assessment: Assessment) -> Tree:
        sensor = assessment.evaluations["sensor"]
        keys = _accuracies(sensor.scores) | {"ignores_brightness": sensor.model.ignores_brightness}
        return keys | _by_specimen(assessment)

    def _of_built(self, units: ScoresWithErrors) -> Tree:
        balanced = units.scores.balanced
        return {"balanced_accuracy": balanced.value, "balanced_interval": balanced.interval}

    def _difference(self, shortfall: Estimate) -> Estimate:
        return shortfall.negated()


class _RmseKeys(ScoreKeys):
    _key = "rmse"

    def of_target(self, data: DatasetSummary, shared: SharedResult | None) -> Tree:
        """Return `quantity`, with its name, unit, counts, range and spread."""
        assert shared is not None
        name, unit = Quantity.of(data.classes[0])
        values = {"range": shared.details.edges.ravel()[[0, -1]], "spread": shared.details.spread}
        return {"quantity": {"name": name, "unit": unit} | _counts(data, 0) | values}

    def _by_model(self, bands: Assessment) -> Tree:
        pls = bands.evaluations["pls"].model
        return self._of_sensor(bands) | {
            "pls_components": pls.settings["components"] or 0,
            "pls_preprocess": list(map(as_configured, pls.steps)),
        }

    def _of_sensor(self, assessment: Assessment) -> Tree:
        evaluations, built = assessment.evaluations, assessment.stored
        linear, head = evaluations["linear"].model, built.model.head
        assert isinstance(head, QuantityHead)
        references = [step.mean for step in linear.steps if isinstance(step, Msc)]
        return {
            "rmse": {name: each.scores.overall.value for name, each in evaluations.items()},
            "rmse_interval": {n: each.scores.overall.interval for n, each in evaluations.items()},
            **evaluations["sensor"].scores.details,
            "coverage": built.coverage,
            "half_width": head.intervals.mean_half_width,
            "intervals": {"knots": head.intervals.knots, "half_widths": head.intervals.half_widths},
            "equation": {
                "intercept": linear.settings["intercept"],
                "weights": linear.settings["weights"],
                "preprocess": [step.name for step in linear.steps],
            }
            | ({"msc_references": references} if references else {}),
        }

    def _of_built(self, units: ScoresWithErrors) -> Tree:
        return {"coverage": units.coverage}

    def _difference(self, shortfall: Estimate) -> Estimate:
        return shortfall


def score_keys(target: str, config: Tree) -> ScoreKeys:
    """Return how summary.json holds the figures of this target."""
    return _RmseKeys(config) if target == "quantity" else _AccuracyKeys(config)


def stability_keys(stability: Stability) -> Tree:
    """Return how often each band was chosen on other parts of the data."""
    return {
        "by_band": stability.by_band,
        "by_region": stability.by_region,
        "resamples": len(stability.picks),
        "source": stability.source,
        "sets": [np.flatnonzero(each) + 1 for each in stability.picks],
        "reach": stability.bands.reach,
    }


def _loss_keys(loss: Estimate) -> Tree:
    return {"loss": loss.value, "loss_interval": loss.interval}


def _accuracies(scores: Scores) -> Tree:
    return {
        "accuracy": scores.overall.value,
        "interval": scores.overall.interval,
        "balanced_accuracy": scores.balanced.value,
        "balanced_interval": scores.balanced.interval,
        "recall": scores.details["recall"],
        "confusion": scores.details["confusion"],
    }


def _by_specimen(assessment: Assessment) -> Tree:
    models = assessment.evaluations.items()
    specimen_scores = {name: each.by_specimen for name, each in models if each.by_specimen}
    if not specimen_scores:
        return {}
    return {
        "specimen_accuracy": {name: each.overall.value for name, each in specimen_scores.items()},
        "specimen_interval": {
            name: each.overall.interval for name, each in specimen_scores.items()
        },
        "test_specimens": specimen_scores["sensor"].details["confusion"].sum(),
    }


def _counts(data: DatasetSummary, label: int) -> Tree:
    return {
        "pixels": data.provenance.found[data.classes[label]],
        "training": data.training[label],
        "test": data.test[label],
        "gap": data.gap[label],
        "split_by": data.split_by[label],
    }
