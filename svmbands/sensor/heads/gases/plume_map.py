"""A gas model's map of one frame."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import scipy

from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.image import Image
from svmbands.core.numerics import project, squared_lengths, zero_filled
from svmbands.gas.detection import clutter
from svmbands.gas.detection.changes import Changes, smoothed
from svmbands.gas.detection.finder import GasFinder, Strip
from svmbands.gas.detection.intruders import Intruders
from svmbands.gas.detection.naming import GasIdentifier
from svmbands.gas.frames.background import Background
from svmbands.preprocess.quality import has_data
from svmbands.sensor.heads.base import MapStrip

if TYPE_CHECKING:
    from svmbands.sensor.heads.gases.head import GasHead

_VOTE_WIDTH = 5  # pixels: wide enough to outvote noise, narrow beside a plume
_LOUDEST_VOTE = 10  # standard deviations; past this a pixel is no surer of its gas
_UNOBSCURED = 0.8  # of each gas's signal must be left beside an intruder, to judge its spectrum


class _GasFilter(NamedTuple):
    """The weights that read a gas's amount, and the pixels for which they hold."""

    gas: int
    where: Bools
    weights: Floats


def map_plume(head: "GasHead", frame: Image, background: Background | None) -> Iterator[MapStrip]:
    """Both hold the channels as `RadianceModel.signal` gives them, and point the same way."""
    frame = frame.cached()
    has_reference = background is not None
    intruders = find_intruders(head, frame, background) if background else None
    caution = head.alarms.caution(has_reference, len(head.gases))
    finder = GasFinder.fit(frame, background, head.targets, caution, intruders)
    usual = _usual(head, frame) if head.measured else np.zeros(0)
    for strip in finder.strips():
        plume = strip.plume
        if head.alarms.single_pixels:
            plume = plume | (strip.scores > head.alarms.threshold(has_reference)).any(axis=2)
        classes = _vote(head, strip.cleaned, plume & strip.steady)
        present = classes[..., None] == 1 + np.arange(len(head.gases))
        filters = [
            _GasFilter(gas, np.ones_like(plume), weights)
            for gas, weights in enumerate(finder.filters.weights.T)
        ]
        filters += _judge_clusters(head, finder, strip, classes, present)
        amounts = _amounts(head, filters, frame, strip, usual)
        # Each filter also responds to the other gases.
        amounts[(classes > 0)[..., None] & ~present[..., head.measured]] = 0
        scores = np.dstack([strip.scores, _anomaly(finder, strip.residual)]).astype(np.float32)
        layers = {"scores": scores, "amounts": amounts, "present": present}
        rows = strip.inner
        yield MapStrip(classes[rows], {key: np.asarray(each)[rows] for key, each in layers.items()})


def find_intruders(head: "GasHead", frame: Image, background: Background) -> Intruders:
    changes = Changes.of(frame, background)
    lookalikes = head.targets.lookalikes
    return Intruders.beside(head.shapes, lookalikes, frame, background.reference, changes)


def _amounts(
    head: "GasHead", filters: list[_GasFilter], frame: Image, strip: Strip, usual: Floats
) -> Floats:
    """Where two filters of one gas hold, the later one counts."""
    amounts = np.zeros((*strip.plume.shape, len(head.measured)), dtype=np.float32)
    if not head.measured:
        return amounts
    seen = frame.read(strip.wide)
    for gas, where, weights in filters:
        if (absorber := head.spectra[gas]) and absorber.quantitative:
            reading = strip.cleaned[where] @ weights / strip.shares[where, gas]
            own = head.radiance_model.amounts(absorber, reading, weights, seen[where], usual)
            amounts[where, head.measured.index(gas)] = own
    return amounts


def _judge_clusters(
    head: "GasHead", finder: GasFinder, strip: Strip, classes: Ints, present: Bools
) -> list[_GasFilter]:
    """Correct `classes` and `present` in place, and give the filters that unmix any mixtures."""
    unknown = len(head.gases) + 1
    unmixing = []
    assert finder.covariances
    identifier = GasIdentifier(head.shapes, finder.covariances, head.radiance_model.two_sided)
    intruder = (strip.intruder > 0) & ~strip.plume & strip.steady
    classes[intruder], present[intruder] = unknown, False
    labels, count = scipy.ndimage.label(strip.plume, np.ones((3, 3)))
    smooth = smoothed(strip.cleaned)
    unobscured = strip.shares.min(axis=2) > _UNOBSCURED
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
            lookalikes = head.targets.lookalikes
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
                weights = identifier.partial_filter(gas, found.gases, finder.covariances.pixel)
                unmixing.append(_GasFilter(gas, where, weights))
    return unmixing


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


def _vote(head: "GasHead", residual: Floats, plume: Bools) -> Ints:
    """The SVMs' names. Faint pixels are noisy, so neighbours vote, the stronger ones louder."""
    if len(head.gases) == 1:
        return plume.astype(np.uint8)
    named = np.zeros(plume.shape, dtype=np.uint8)
    named[plume] = 1 + head.classifier.predict(head.preprocessing.apply(residual[plume]))
    evidence = np.abs(project(zero_filled(residual), head.signatures.matched)).max(axis=2)
    strength = np.minimum(evidence, _LOUDEST_VOTE) ** 2
    votes = [
        scipy.ndimage.uniform_filter(strength * (named == label), _VOTE_WIDTH)
        for label in range(1, len(head.classes) + 1)
    ]
    return np.where(plume, np.argmax(votes, axis=0) + 1, 0).astype(np.uint8)


def _usual(head: "GasHead", frame: Image) -> Floats:
    view = frame.view()
    pixels = clutter.sample(view, has_data(view))
    return head.radiance_model.usual(pixels) if len(pixels) else np.full(frame.shape[2], np.nan)
