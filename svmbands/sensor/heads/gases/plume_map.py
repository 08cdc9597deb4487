"""A gas model's map of one frame."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import scipy

from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.image import Image
from svmbands.core.numerics import local_mean, project, zero_filled
from svmbands.gas.detection.detector import Detector, Strip
from svmbands.gas.detection.naming import GasIdentifier, blind_filter
from svmbands.gas.detection.pooling import OBVIOUS
from svmbands.gas.detection.shapes import GasShapes
from svmbands.gas.frames.background import Background
from svmbands.gas.physics.limits import ScoredSample, alarm_threshold
from svmbands.sensor.heads.base import MapStrip
from svmbands.sensor.heads.gases.fitted import FittedGases

_LIMIT_PIXELS = 1000  # so many pixels fix a detection limit to about 2 %
_VOTE_WIDTH = 5  # pixels: wide enough to outvote noise, narrow beside a plume
_UNOBSCURED = 0.8  # the share of each gas's signal that an intruder must leave, to name a pixel


class _GasFilter(NamedTuple):
    """The weights that read a gas's amount, and the pixels for which they hold."""

    gas: int
    where: Any  # an index into rows × columns

    weights: Floats


@dataclass(frozen=True, eq=False)
class PlumeMap:
    """A frame, with the detector that was fitted to it."""

    fitted: FittedGases
    frame: Image
    detector: Detector

    @classmethod
    def fit(
        cls,
        fitted: FittedGases,
        frame: Image,
        background: Background | None,
        clear: Bools | None = None,
    ) -> "PlumeMap":
        """Fit a detector to the frame, against any background, and return the frame's map.

        The frame and the background hold the channels as `RadianceModel.signal` gives them, and
        must already be aligned with each other.
        """
        frame = frame.cached()
        return cls(fitted, frame, Detector.fit(frame, background, fitted.detector_settings, clear))

    @cached_property
    def _clear(self) -> ScoredSample:
        model, light = self.detector.model, self.fitted.radiance_model
        usual = light.usual(model.signal)
        return ScoredSample(model.residuals, model.signal, usual, self.detector.filters, light)

    @cached_property
    def threshold(self) -> float:
        """Return the score at which a single pixel raises an alarm.

        It is the trained threshold, or higher if this frame's ground has a longer tail of scores.
        """
        alarms = self.fitted.alarms
        in_this_frame = alarm_threshold([self._clear], alarms.false_alarm_rate)
        return max(alarms.threshold(not self.detector.model.stands_alone), in_this_frame)

    def limits(self, least_score: float = 0) -> dict[str, float]:
        """Return each gas's detection limit over this frame's own ground.

        The gas must reach both the alarm threshold and `least_score`. A limit is infinite if no
        amount would do, and NaN if the frame is blank.
        """
        model = self.detector.model
        if not model.clear.any() or not np.ptp(model.signal, axis=0).any():
            return dict.fromkeys(self.fitted.gases, np.nan)
        return self.fitted.limits_over(
            self._clear.take(slice(None, None, 1 + len(self._clear.signal) // _LIMIT_PIXELS)),
            max(self.threshold, least_score),
        )

    def _shapes_over(self, seen: Floats, where: Any) -> GasShapes:
        """Return the gases' shapes, with how each looks over the ground at these pixels.

        That is added only for a frame that stands alone, which may show ground that training never
        saw.
        """
        light, usual = self.fitted.radiance_model, self._clear.usual
        if not self.detector.model.stands_alone or not light.air.any():
            return self.fitted.shapes
        opaque = np.ones(len(usual))
        here, usually = (
            light.change(opaque, each, usual) for each in (seen[where].mean(axis=0), usual)
        )
        return self.fitted.shapes.also_scaled(here / np.where(usually, usually, np.inf))

    def strips(self) -> Iterator[MapStrip]:
        """Yield the frame's map strip by strip.

        The detector outlines the plume, and the classifier's votes give each of its pixels a first
        name. Each connected cluster is then compared with the gases' shapes, which may rename it,
        find a mixture in it, or call it `unknown`. Last, matched filters read the amounts.
        """
        fitted, detector = self.fitted, self.detector
        for strip in detector.strips():
            plume, scores = strip.plume, detector.filters.evidence(strip.signed)
            if fitted.alarms.single_pixels:
                plume = plume | ((scores > self.threshold).any(axis=2) & strip.steady)
            classes = _vote(fitted, strip.cleaned, plume)
            present = classes[..., None] == 1 + np.arange(len(fitted.gases))
            filters = [
                _GasFilter(gas, np.s_[:, :], weights)
                for gas, weights in enumerate(detector.filters.weights.T)
            ]
            seen = self.frame.read(strip.wide)
            filters += _judge_clusters(
                fitted, detector, strip, classes, present, partial(self._shapes_over, seen)
            )
            amounts = _amounts(fitted, filters, seen, strip, self._clear.usual)
            # Each filter also responds to the other gases.
            amounts[(classes > 0)[..., None] & ~present[..., fitted.measured]] = 0
            layers = {
                "scores": np.dstack([scores, detector.filters.anomaly(strip.residual)]).astype(
                    np.float32
                ),
                "pooled_scores": detector.filters.evidence(strip.pooled).astype(np.float32),
                "amounts": amounts,
                "present": present,
            }
            rows = strip.inner
            yield MapStrip(
                classes[rows], {key: np.asarray(each)[rows] for key, each in layers.items()}
            )


def _amounts(
    fitted: FittedGases, filters: list[_GasFilter], seen: Floats, strip: Strip, usual: Floats
) -> Floats:
    """Return the amounts in ppm·m, as rows × columns × measured gases.

    Where two filters of one gas cover a pixel, the later one counts.
    """
    amounts = np.zeros((*strip.plume.shape, len(fitted.measured)), dtype=np.float32)
    if not fitted.measured:
        return amounts
    for gas, where, weights in filters:
        if (absorber := fitted.spectra[gas]) and absorber.quantitative:
            reading = strip.cleaned[where] @ weights / strip.shares[..., gas][where]
            gas_amounts = fitted.radiance_model.amounts(
                absorber, reading, weights, seen[where], usual
            )
            amounts[..., fitted.measured.index(gas)][where] = gas_amounts
    return amounts


def _judge_clusters(
    fitted: FittedGases,
    detector: Detector,
    strip: Strip,
    classes: Ints,
    present: Bools,
    shapes_over: Callable[[Any], GasShapes],
) -> list[_GasFilter]:
    """Name each cluster of the plume by its spectrum, and return filters that unmix any mixtures.

    `classes` and `present` are corrected in place. Intruders outside the plume become `unknown`.
    """
    unknown = len(fitted.gases) + 1
    unmixing = []

    intruder = (strip.intruder.strength > 0) & ~strip.plume & strip.steady
    classes[intruder], present[intruder] = unknown, False
    labels = scipy.ndimage.label(strip.plume, np.ones((3, 3)))[0]
    for label, box in enumerate(scipy.ndimage.find_objects(labels), 1):
        around = tuple(slice(max(0, side.start - 1), side.stop + 1) for side in box)
        inside = labels[around] == label
        where = tuple(
            places + side.start for places, side in zip(np.nonzero(inside), around, strict=True)
        )
        smooth = local_mean(zero_filled(strip.cleaned[around]))[inside]
        unobscured = strip.shares[where].min(axis=1) > _UNOBSCURED
        intruders = detector.intruder_covariance
        covariance = intruders.covariance(strip.intruder.strength[where]) if intruders else 0
        identifier = GasIdentifier(
            shapes_over(where), detector.model, fitted.targets, detector.thresholds
        )
        found = identifier.contents(strip.residual[where], smooth, unobscured, covariance)
        names = 1 + found.strongest.argmax(axis=1)
        if not found.gases:
            lookalikes = fitted.targets.lookalikes
            names[:] = (
                0 if len(lookalikes) and found.measured.least_misfit(lookalikes) <= 1 else unknown
            )
        elif found.rivals:
            names = np.where(np.isin(classes[where] - 1, found.rivals), classes[where], names)
        names[found.odd] = unknown
        classes[where] = names
        present[where] = names[:, None] == 1 + np.arange(present.shape[2])
        if len(found.gases) > 1:
            present[where] |= found.present
            for gas in found.gases:
                weights = blind_filter(detector.model.pixel, fitted.targets, gas, found.gases)
                unmixing.append(_GasFilter(gas, where, weights))
    return unmixing


def _vote(fitted: FittedGases, residual: Floats, plume: Bools) -> Ints:
    """Return the class of each plume pixel, by a vote on the SVMs' answers, and 0 elsewhere.

    Faint pixels are noisy, so neighbours vote, each weighted by its squared matched-filter score up
    to a cap.
    """
    if len(fitted.gases) == 1:
        return plume.astype(np.uint8)
    named = np.zeros(plume.shape, dtype=np.uint8)
    named[plume] = 1 + fitted.classifier.predict(fitted.preprocessing.apply(residual[plume]))
    evidence = np.abs(project(zero_filled(residual), fitted.signatures.matched)).max(axis=2)
    strength = np.minimum(evidence, OBVIOUS) ** 2
    votes = [
        scipy.ndimage.uniform_filter(strength * (named == label), _VOTE_WIDTH)
        for label in range(1, len(fitted.classes) + 1)
    ]
    return np.where(plume, np.argmax(votes, axis=0) + 1, 0).astype(np.uint8)
