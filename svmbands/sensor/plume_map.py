"""A gas model's map of one frame."""

from collections.abc import Iterator

import numpy as np
import scipy

from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.image import Image
from svmbands.core.numerics import project, squared_lengths, zero_filled
from svmbands.gas.detection import clutter
from svmbands.gas.detection.changes import Changes, smoothed
from svmbands.gas.detection.detector import FAINT
from svmbands.gas.detection.finder import GasFinder, Strip
from svmbands.gas.detection.intruders import Intruders
from svmbands.gas.detection.naming import GasIdentifier
from svmbands.gas.detection.plume import PlumeFinder
from svmbands.gas.frames.background import Background
from svmbands.preprocess.quality import has_data
from svmbands.sensor.model import MapStrip, SensorModel

_VOTE_WIDTH = 5  # pixels: wide enough to outvote noise, narrow beside a plume
_LOUDEST_VOTE = 10  # standard deviations; past this a pixel is no surer of its gas
_UNOBSCURED = 0.8  # of each gas's signal must be left beside an intruder, to judge its spectrum


def map_plume(
    model: SensorModel, frame: Image, background: Background | None
) -> Iterator[MapStrip]:
    """Both hold the kept bands as `RadianceModel.signal` gives them, and point the same way."""
    frame, sensing, has_reference = frame.cached(), model.sensing, background is not None
    intruders = _intruders(model, frame, background) if background else None
    caution = sensing.caution(has_reference)
    finder = GasFinder.fit(frame, background, sensing.targets, caution, intruders)
    first_format = None
    if model.calibration is None and background:
        old = PlumeFinder.fit(frame, background, signatures=model.gas.signatures)
        first_format = np.vstack([_vote(model, *strip[1:]) for strip in old.strips(FAINT)])
    usual = _usual(model, frame) if model.measured else np.zeros(0)
    for strip in finder.strips():
        plume, scores = strip.plume, strip.scores
        if sensing.single_pixels:
            plume = plume | (scores > sensing.threshold(has_reference)).any(axis=2)
        classes = _vote(model, strip.cleaned, plume & strip.steady)
        if first_format is not None:
            classes = first_format[strip.wide]
        present = classes[..., None] == 1 + np.arange(len(sensing.spectra))
        # Each gas's filter, and the pixels at which a mixture calls for another.
        readings = [(gas, np.ones_like(plume), w) for gas, w in enumerate(finder.filters.weights.T)]
        if sensing.shapes:
            readings += _judge_clusters(model, finder, strip, classes, present)
            scores = np.dstack([scores, _anomaly(finder, strip.residual)])
        amounts = np.zeros((*classes.shape, len(model.measured)), dtype=np.float32)
        seen = frame.read(strip.wide) if model.measured else None
        for gas, where, weights in (each for each in readings if each[0] in model.measured):
            absorber, reading = sensing.spectra[gas], strip.cleaned[where] @ weights
            assert absorber is not None and seen is not None
            amounts[where, model.measured.index(gas)] = sensing.light.amounts(
                absorber, reading / strip.shares[where, gas], weights, seen[where], usual
            )
        # Each filter also responds to the other gases.
        amounts[(classes > 0)[..., None] & ~present[..., model.measured]] = 0
        rows = strip.inner
        yield MapStrip(classes[rows], scores[rows].astype(np.float32), amounts[rows], present[rows])


def without_intruders(model: SensorModel, frame: Image, rough: Background) -> Image:
    """The frame, with no data where it differs from a rough background by an intruder."""
    intruders = _intruders(model, frame, rough)
    return intruders.smooth_ones().blanked() if intruders else frame


def _intruders(model: SensorModel, frame: Image, background: Background) -> Intruders | None:
    """None for a model of format 1 or 2, which cannot tell them from its gases."""
    shapes, lookalikes = model.sensing.shapes, model.sensing.targets.lookalikes
    if shapes is None:
        return None
    changes = Changes.of(frame, background)
    return Intruders.beside(shapes, lookalikes, frame, background.reference, changes)


def _judge_clusters(
    model: SensorModel, finder: GasFinder, strip: Strip, classes: Ints, present: Bools
) -> list[tuple[int, Bools, Floats]]:
    """Correct `classes` and `present` in place, and give the filters that unmix any mixtures."""
    sensing, unknown, readings = model.sensing, len(model.names), []
    assert sensing.shapes and finder.covariances
    identifier = GasIdentifier(sensing.shapes, finder.covariances, sensing.light.two_sided)
    intruder = (strip.intruder > 0) & ~strip.plume & strip.steady
    classes[intruder], present[intruder] = unknown, False
    labels, count = scipy.ndimage.label(strip.plume, np.ones((3, 3)))
    smooth, unobscured = smoothed(strip.cleaned), strip.shares.min(axis=2) > _UNOBSCURED
    for label in range(1, count + 1):
        where = (labels == label) & strip.steady
        if not where.any():
            continue
        doubt = (
            finder.intruder_covariance.covariance(strip.intruder[where])
            if finder.intruder_covariance
            else 0
        )
        found = identifier.contents(strip.residual[where], smooth[where], unobscured[where], doubt)
        names = 1 + found.strongest.argmax(axis=1)
        if not found.gases:
            lookalikes = sensing.targets.lookalikes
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
            unmixing = (
                identifier.partial_filter(g, found.gases, finder.covariances.pixel)
                for g in found.gases
            )
            readings += [(g, where, w) for g, w in zip(found.gases, unmixing, strict=True)]
    return readings


def _anomaly(finder: GasFinder, residual: Floats) -> Floats:
    """What the best gas leaves of each pixel, as a normal deviate that is as rare."""
    whitened = finder.filters.background.whiten(residual)
    left = squared_lengths(whitened) - (project(whitened, finder.filters.axes) ** 2).max(axis=2)
    # Wilson and Hilferty's cube root makes a chi-square nearly normal, however far out.
    freedom = max(1, whitened.shape[2] - 1)
    variance = 2 / (9 * freedom)
    return np.asarray(
        (scipy.special.cbrt(left.clip(0) / freedom) - 1 + variance) / np.sqrt(variance)
    )


def _vote(model: SensorModel, residual: Floats, plume: Bools) -> Ints:
    """The SVMs' names. Faint pixels are noisy, so neighbours vote, the stronger ones louder."""
    if len(model.gases) == 1:
        return plume.astype(np.uint8)
    named = np.zeros(plume.shape, dtype=np.uint8)
    named[plume] = 1 + model.classifier.predict(model.preprocessing.apply(residual[plume]))
    evidence = np.abs(project(zero_filled(residual), model.gas.matched)).max(axis=2)
    strength = np.minimum(evidence, _LOUDEST_VOTE) ** 2
    votes = [
        scipy.ndimage.uniform_filter(strength * (named == label), _VOTE_WIDTH)
        for label in range(1, len(model.classes) + 1)
    ]
    return np.where(plume, np.argmax(votes, axis=0) + 1, 0).astype(np.uint8)


def _usual(model: SensorModel, frame: Image) -> Floats:
    view = frame.view()
    pixels = clutter.sample(view, has_data(view))
    return model.sensing.light.usual(pixels) if len(pixels) else np.full(frame.shape[2], np.nan)
