"""How well the stored model finds gases, and how little of them."""

from functools import cached_property
from typing import Any

import scipy

from svmbands.analysis.dataset_summary import DatasetSummary
from svmbands.core.arrays import Tree
from svmbands.core.notice import Notice
from svmbands.report.answer.gases import mixtures_sentence
from svmbands.report.figures.detection import limits_figure, roc_figure
from svmbands.report.filter_keys import by_set
from svmbands.report.section import Drawings, Section
from svmbands.report.tables import marked_csv
from svmbands.tasks.gases.results import Detection

# False alarms are too many at this multiple of the stated rate. One cube may differ from the next
# by any smaller factor.
_TOO_MANY = 3
_CHANCE = 0.01  # the significance level of the test for too many false alarms
# The share of an interferent's pixels that may alarm. So few alarms lie scattered, like noise.
_INTERFERENT_SHARE = 0.02


class DetectionSection(Section):
    """The section on the plumes found, the false alarms and the detection limits."""

    name = "detection"
    title = "Detection: plumes found, false alarms and limits"

    def is_present(self) -> bool:
        """Return whether there are results on the detection of gases."""
        return self.results.has("detection")

    def summary(self) -> Tree:
        """Return `detection` for the stored model, and for each of any sets of filters."""
        summary = {"detection": self._stored_summary}
        if filters := self.results.filters:
            entries = [{"detection": detection_summary(self.data, each)} for each in self._by_set]
            summary["filters"] = by_set(filters.sets, entries)
        return summary

    def notices(self) -> list[Notice]:
        """Return the warnings about the stored model's false alarms and limits."""
        return detection_notices(self._stored, self._stored_summary)

    def tables(self) -> dict[str, str]:
        """Return the table of the stored model's figures for each gas."""
        return {"detection": detection_table(self.data, self._stored_summary)}

    def figures(self) -> Drawings:
        """Return the drawings of the ROC curves and the detection limits."""
        return {
            "roc": lambda: roc_figure(self.data, self._stored),
            "limits": lambda: limits_figure(self.data, self._stored),
        }

    def context(self, summary: Tree) -> Tree:
        """Return the sentence on mixtures of gases."""
        return {"mixtures": mixtures_sentence(summary)}

    @property
    def _by_set(self) -> list[Detection]:
        detections: list[Detection] = self.results.load("detection")[0]
        return detections

    @property
    def _stored(self) -> Detection:
        filters = self.results.filters
        return self._by_set[filters.stored_place if filters else 0]

    @cached_property
    def _stored_summary(self) -> Tree:
        return detection_summary(self.data, self._stored)


def detection_summary(data: DatasetSummary, detection: Detection) -> dict[str, Any]:
    """Return `detection` in summary.json, for one set of bands or filters."""
    physics = detection.physics
    limits = detection.limits
    gases = {}
    for gas, absorber in enumerate(physics.gases):
        by_count = {n: each[gas] if absorber else None for n, each in limits.by_count.items()}
        gases[data.classes[gas]] = {
            "found": detection.found[gas],
            "named": detection.named[gas],
            "pixels": detection.plume_pixels[gas],
            "unit": absorber and absorber.unit,
            "amount": absorber.span if absorber and physics.computed else None,
            "limit": {
                "full": by_count[limits.full_count],
                "sensor": absorber and limits.sensor[gas],
                **({"built": absorber and limits.built[gas]} if limits.built else {}),
            },
            "curve": {"counts": list(by_count), "limits": list(by_count.values())},
        }
    others = enumerate(physics.interferents, len(physics.gases))
    mixtures = detection.mixtures
    return {
        "computed": physics.computed,
        "camera": "point" if detection.on_table else "moving" if detection.moving else "still",
        "contrast": physics.radiance_model.contrast,
        "air_mass": physics.radiance_model.air_mass,
        "path": physics.radiance_model.path,
        "alarms": "pixels" if physics.single_pixels else "clusters",
        "false_alarm_rate": physics.false_alarm_rate,
        "threshold": detection.threshold,
        "false_pixels": detection.false_pixels,
        "clear_pixels": detection.clear_pixels,
        "gases": gases,
        **({} if physics.computed else {"cubes": _cubes(data)}),
        "mixtures": mixtures
        and {"told_from_intruders": mixtures.told_apart, "bands_needed": mixtures.bands_needed},
        "interferents": {
            each.name: {"alarms": detection.found[index], "unit": each.unit, "amount": each.span}
            for index, each in others
        },
    }


def _cubes(data: DatasetSummary) -> dict[str, int]:
    files = data.provenance.files
    return {"given": len(files), "found": sum(file.pixels > 0 for file in files)}


def detection_notices(detection: Detection, summary: dict[str, Any]) -> list[Notice]:
    """Return warnings on false alarms, an extrapolated threshold, interferents and no limit.

    The false alarms get a one-sided Poisson test. If the mean count were m, the chance of k or more
    would be the regularised incomplete gamma function P(k, m). The warning is given if that is
    below `_CHANCE`, with m at `_TOO_MANY` times the stated rate.
    """
    rate = summary["false_alarm_rate"]
    count = detection.clear_pixels
    notices = []
    alarms = round(detection.false_pixels * count)
    if alarms and scipy.special.gammainc(alarms, _TOO_MANY * rate * count) < _CHANCE:
        message = (
            f"{100 * detection.false_pixels:.2g} % of the held-out plume-free pixels raised an "
            f"alarm, where {100 * rate:.2g} % was asked for. The background changes in ways that "
            "the training cubes did not show: add cubes, or keep more bands."
        )
        notices.append(Notice("false-alarms", message))
    if rate * detection.training_clear_pixels < 1:
        message = (
            f"{detection.training_clear_pixels:,} plume-free spectra cannot show a false-alarm "
            f"rate of {rate:g}, so the threshold is extrapolated. Real clutter may alarm far more "
            "often. Add plume-free data, or state a higher rate."
        )
        notices.append(Notice("rate-extrapolated", message))
    for name, interferent in summary["interferents"].items():
        if interferent["alarms"] > max(_INTERFERENT_SHARE, _TOO_MANY * rate):
            message = (
                f"{100 * interferent['alarms']:.0f} % of the pixels of {name} raised an alarm. "
                "These bands cannot tell it from a gas: keep more bands."
            )
            notices.append(Notice("interferent-alarms", message))
    for name, gas in summary["gases"].items():
        if gas["unit"] and gas["limit"]["sensor"] is None:
            message = (
                f"With the kept bands, no amount of {name} is detected in nine of ten pixels. Keep "
                "more bands."
            )
            notices.append(Notice("no-limit", message))
    return notices


def detection_table(data: DatasetSummary, detection: dict[str, Any]) -> str:
    """Return a CSV table of each gas's shares found and named, and its detection limits."""
    keys = ("contrast", "false_alarm_rate", "false_pixels")
    rows = [
        [
            name,
            gas["found"],
            gas["named"],
            gas["limit"]["full"],
            gas["limit"]["sensor"],
            gas["unit"],
            *map(detection.get, keys),
        ]
        for name, gas in detection["gases"].items()
    ]
    return marked_csv(data, f"gas found named limit_full limit_sensor unit {' '.join(keys)}", rows)
