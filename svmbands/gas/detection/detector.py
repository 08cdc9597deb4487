"""Finding a frame's plume: clusters of pixels that share a spectral direction and a place.

Every threshold is in standard deviations of the frame's own plume-free pixels, so none depends on
the unit of the data or on the gas.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import scipy

from svmbands.core.arrays import Bools, Floats
from svmbands.core.gaussian import Gaussian
from svmbands.core.numerics import local_mean, median, project, squared_lengths, zero_filled
from svmbands.gas.detection import clutter
from svmbands.gas.frames.drift import Drift
from svmbands.preprocess.quality import blank_spikes, has_data

MARGIN_ROWS = 16  # a strip's clusters are found with this much of their surroundings
MIN_CLUSTER = 10  # pixels; one spike, once smoothed, covers nine
PEAK_SIGMAS = 7.0  # noise never reaches this, even among millions of pixels
MIN_COSINE = 0.7  # 45°: any further off, more of a cluster lies across a direction than along it
_DIRECTIONS = 3  # the plume may come after one or two kinds of clutter
_ROUNDS = 4  # each round fits the background without the last one's plume; later ones add little


class Thresholds(NamedTuple):
    """The scores that a pixel, and the mean of its 3 × 3 neighbourhood, must reach."""

    pixel: float
    neighbourhood: float


SURE = Thresholds(3.5, 5.0)  # pixels to learn from must each show the gas
SURE_MOVED = Thresholds(2.8, 4.0)  # as much gas, over a moved reference that is a quarter noisier
FAINT = Thresholds(0.5, 3.0)  # a map follows the plume into its thin edges


@dataclass(frozen=True)
class Detector:
    """Matched filters for one frame, scaled so that plume-free pixels score with unit variance."""

    drift: Drift
    filters: Floats  # bands × directions
    levels: Floats
    smooth_spreads: Floats
    model: Gaussian  # of the clutter that the filters see through
    signature: Floats  # the plume's leading spectral direction
    covariance: Floats  # of the plume-free residuals

    def scores(self, residual: Floats) -> Floats:
        return zero_filled(project(residual, self.filters) - self.levels)

    def plume(self, residual: Floats, thresholds: Thresholds = SURE) -> Bools:
        plume = np.zeros(residual.shape[:2], dtype=bool)
        scores = self.scores(residual)
        for direction, spread in enumerate(self.smooth_spreads):
            resembles = partial(self._resembles, direction=direction)
            for sign in (1, -1):  # absorption and emission
                score = sign * scores[..., direction]
                plume |= clusters(residual, score, spread, thresholds, resembles)
        return plume & has_data(residual)

    def _resembles(self, change: Floats, direction: int) -> bool:
        """Whether a cluster points along the direction, and does not merely leak into it."""
        target = self.model.covariance @ self.filters[:, direction]
        cosine = self.model.directions(change) @ self.model.directions(target)
        return bool(abs(cosine) >= MIN_COSINE)


def clusters(
    residual: Floats,
    score: Floats,
    smooth_spread: float,
    thresholds: Thresholds,
    resembles: Callable[[Floats], bool | Bools],
) -> Bools:
    """The clusters whose peak is beyond all plume-free pixels, and whose mean `resembles` a gas."""
    plume = np.zeros(score.shape, bool)
    smooth = local_mean(score) / smooth_spread
    core = (smooth > PEAK_SIGMAS) & (score > 2)
    if np.count_nonzero(core) < MIN_CLUSTER:
        return plume
    member = (score > thresholds.pixel) & (smooth > thresholds.neighbourhood)
    labels, count = scipy.ndimage.label(member, np.ones((3, 3)))
    kept = np.bincount(labels[core], minlength=count + 1) >= MIN_CLUSTER
    if not kept[1:].any():
        return plume
    for label, box in enumerate(scipy.ndimage.find_objects(labels * kept[labels]), 1):
        if box is not None:
            inside = labels[box] == label
            if resembles(zero_filled(residual[box][inside]).mean(axis=0)):
                plume[box] |= inside
    return plume


def fit_detector(
    frame: Floats,
    reference: Floats,
    *,
    step: int = 1,
    plume_free: Floats | None = None,
    signatures: Floats | None = None,
    known_plume: Bools | None = None,
) -> Detector:
    """Alternate between fitting the plume-free pixels and finding the plume among the rest.

    `plume_free` is the covariance of changes between plume-free cubes. `signatures` (gases × bands)
    are what to look for; without them, the frame's own strongest directions are.
    """
    valid = has_data(frame) & has_data(reference)
    plume = np.zeros_like(valid) if known_plume is None else known_plume
    for turn in range(_ROUNDS if known_plume is None else 1):
        clear = away_from(plume, valid)
        drift = Drift.fit(frame, reference, clear, step)
        residual = drift.remove(frame, reference, step=step)
        if turn == 0:
            valid = has_data(blank_spikes(residual))
            clear &= valid
            scene = clutter.sample(reference, valid)
            scene_moment = clutter.covariance(scene - scene.mean(axis=0) if len(scene) else scene)
        residual[~valid] = np.nan
        background = clutter.sample(residual, clear)
        moment = clutter.covariance(background)
        if len(background) < 10:
            none = np.zeros((len(moment), 0))
            return Detector(drift, none, none[0], none[0], Gaussian(moment), 0 * moment[0], moment)
        noise = clutter.noise_covariance(residual, clear)
        expected = clutter.expected_clutter(background, scene_moment, Gaussian(noise), plume_free)
        # Until the plume is found, the residuals' own covariance would hide it.
        model = Gaussian((moment + expected / 100) if plume.any() else (noise + expected))
        found = _leading_changes(residual, model, plume, valid)
        model = _with_widespread(model, found, background)
        targets = signatures
        if targets is None:
            targets = found[:1] if turn else found
        filters, levels, spreads = _calibrate(model.matched_filter(targets), residual, clear)
        detector = Detector(drift, filters, levels, spreads, model, found[0], moment)
        plume = detector.plume(residual, FAINT)
        if not plume.any():
            break
    return detector


def away_from(plume: Bools, valid: Bools) -> Bools:
    """Valid pixels clear of the plume and of the fringe that is too thin to detect."""
    for fringe in (1 + 2 * max(2, min(plume.shape) // 40), 3, 1):
        clear = valid & ~scipy.ndimage.maximum_filter(plume, fringe)
        if clear.sum() >= 0.25 * valid.sum():
            return np.asarray(clear)
    return np.asarray(clear) if clear.sum() >= 50 else valid


def _leading_changes(residual: Floats, model: Gaussian, plume: Bools, valid: Bools) -> Floats:
    """Of the plume, or of all smooth structure if none is known yet, as rows of unit strength."""
    if plume.any():
        pixels = zero_filled(clutter.sample(residual, plume)) @ model.whitener
    else:
        pixels = clutter.sample(local_mean(zero_filled(residual)), valid) @ model.whitener
    # The square root keeps a few extreme pixels from outvoting a wide, faint plume.
    pixels = pixels / np.sqrt(np.sqrt(squared_lengths(pixels)) + 1e-300)[:, None]
    return model.colour(np.linalg.eigh(pixels.T @ pixels)[1].T[::-1][:_DIRECTIONS])


def _with_widespread(model: Gaussian, changes: Floats, background: Floats) -> Gaussian:
    """Structure that fills the frame is clutter that nobody expected."""
    spreads = np.maximum(clutter.robust_spread(background @ model.matched_filter(changes)), 1)
    return model.plus(changes.T * (spreads**2 - 1) @ changes)


def _calibrate(filters: Floats, residual: Floats, clear: Bools) -> tuple[Floats, Floats, Floats]:
    """Filters scaled to unit plume-free spread, their levels, and their smoothed spreads."""
    scores = zero_filled(project(residual, filters))
    levels = median(clutter.sample(scores, clear))
    scores -= levels
    spreads = clutter.robust_spread(clutter.sample(scores, clear))
    smooth = clutter.robust_spread(clutter.sample(local_mean(scores), clear))
    return filters / spreads, levels / spreads, smooth / spreads
