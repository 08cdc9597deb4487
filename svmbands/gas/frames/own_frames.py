"""A reference image from a release's own frames: each pixel's mean where it shows the least gas.

The median over time would do only where the plume is absent more often than not. Elsewhere it
holds gas, and leaves a ghost of the plume in the frames that are clear.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
import scipy

from svmbands.core.arrays import Bools, Floats
from svmbands.core.gaussian import Gaussian
from svmbands.core.image import Image, spread_out
from svmbands.gas.detection import clutter
from svmbands.gas.detection.clear_cells import DetectorSettings, fit_background
from svmbands.gas.detection.detector import Detector
from svmbands.gas.frames.background import (
    Background,
    masked_mean,
    stack_mean,
    stack_median,
)
from svmbands.gas.frames.drift import Drift
from svmbands.gas.frames.frame_sample import FrameSample
from svmbands.gas.frames.registered import MAX_OWN_FRAMES, RegisteredFrames
from svmbands.preprocess.quality import has_data

# Takes the registered frames and a rough background, and returns what to look for in them.
SettingsFinder: TypeAlias = Callable[[list[Image], Background], DetectorSettings]


# The fewest frames that can give their own reference. With two, a change could belong to either.
MIN_OWN_FRAMES = 3


@dataclass(frozen=True)
class _GasMeter:
    """Two filters that measure gas in multiples of its signature.

    The temporal one is precise, but cannot tell gas in one frame from gas in all the others. The
    absolute one is blind to the scene, so it needs no reference, but it is much noisier.
    """

    signature: Floats
    temporal: Floats
    temporal_noise: float
    absolute: Floats
    absolute_level: float  # the absolute filter's mean reading of the scene away from the plume
    absolute_noise: float
    # the brightness between ground that the gas dims and sky that it brightens
    brightness_limit: float
    sign_above_limit: int  # the sign of the gas's signature in pixels brighter than that

    def least_gas(self, stack: Floats, median: Floats) -> Floats:
        """Return each pixel's mean over the frames of a stack in which it shows the least gas.

        The temporal filter picks those frames. Where even they hold gas, the absolute filter
        measures it, and it is subtracted.
        """
        brighter = median.mean(axis=2) > self.brightness_limit
        sign = np.where(brighter, self.sign_above_limit, -self.sign_above_limit)
        gas = _smooth(sign * ((stack - median) @ self.temporal), 3)
        excess = gas - np.where(has_data(stack), gas, np.inf).min(axis=0)
        span = excess.max(axis=0)
        clear = (span < 3 * self.temporal_noise) | (excess < 1.5 * self.temporal_noise)
        mean = masked_mean(len(stack), lambda k: (stack[k], clear[k]))
        # Near the source no frame is clear, and the gas that is left must be taken out.
        left = _smooth(sign * (mean @ self.absolute - self.absolute_level), 5)
        is_gas = (span > 6 * self.temporal_noise) & (left > 3 * self.absolute_noise)
        # Frames that agree with each other are clear, unless the evidence is overwhelming.
        is_gas &= (left < 5 * span) & ((clear.sum(axis=0) == 1) | (left > 6 * self.absolute_noise))
        return np.asarray(mean - (is_gas * sign * left)[..., None] * self.signature)


def from_own_frames(frames: Sequence[Image], find_settings: SettingsFinder) -> Background:
    """Return a background for a release that has no plume-free cubes, from its own frames.

    1. Up to `MAX_OWN_FRAMES` frames are registered, and their median is a rough background.
    2. `find_settings` tells from that which gas to look for. Pixels that smooth intruders hide are
       blanked.
    3. A detector is run on a view of each frame, which gives the frame's drift. The largest plume
       gives the gas's signature, and from that comes a `_GasMeter`.
    4. With the drift removed, each pixel is averaged over the frames in which it shows the least
       gas. Where no frame is clear, as near the source, the gas that is left is subtracted.

    If no plume is found, the reference is the mean of all those frames, without their drift.
    """
    frames = spread_out(frames, MAX_OWN_FRAMES)
    registered = RegisteredFrames.of(frames, stack_median)
    frames = registered.frames
    rough = Background(_median_image(frames))
    settings = find_settings(frames, rough)
    if settings.shapes:
        frames = [_without_intruders(frame, rough, settings) for frame in frames]
    drifts, meter = _survey(frames, replace(settings, shapes=None))

    def estimate(rows: slice) -> Floats:
        wide, inner = frames[0].padded(rows, 4)
        stack = np.array([frame.read(wide).astype(np.float32) for frame in frames])
        median = stack_median(stack)
        for strip, drift in zip(stack, drifts, strict=True):
            strip[:] = median + drift.remove(strip, median, wide.start)
        if meter is None:
            return stack_mean(stack)[inner]
        return meter.least_gas(stack, median)[inner]

    reference = frames[0].in_pieces(estimate, share=len(frames), least_rows=16).cached()
    return Background(reference, None, registered.pattern, registered.is_undone)


def _median_image(frames: Sequence[Image]) -> Image:
    def median(rows: slice) -> Floats:
        return stack_median(np.array([frame.read(rows).astype(np.float32) for frame in frames]))

    return frames[0].in_pieces(median, share=len(frames), least_rows=1).cached()


def _without_intruders(frame: Image, rough: Background, settings: DetectorSettings) -> Image:
    """Return the frame with NaN where a smooth intruder hides it.

    Other intruders stay, since the rough background feigns other gases where it holds plume.
    """
    intruders = Detector.fit(frame, rough, settings).intruders
    if intruders is None:
        return frame
    hidden = np.vstack(list(map(intruders.smooth_ones().hidden, frame.strips(share=2))))
    return Image(
        frame.shape, lambda rows: np.where(hidden[rows, :, None], np.nan, frame.read(rows))
    )


def _survey(
    frames: Sequence[Image], settings: DetectorSettings
) -> tuple[list[Drift], _GasMeter | None]:
    """Return each frame's drift from the median, and a meter for the gas if there is any."""
    views = np.array([frame.view().astype(np.float32) for frame in frames])
    median = stack_median(views)
    rough, per_pixel = Background(Image.of(median)), np.array([[1], [1], *[[frames[0].step]] * 2])
    drifts, visited, most, gas = [], np.zeros(median.shape[:2], dtype=bool), 0, None
    for view in views:
        frame = Image.of(view.astype(float))
        if settings.targets is None:
            model = fit_background(FrameSample.of(frame, rough.reference), rough, settings).model
        else:
            detector = Detector.fit(frame, rough, settings)
            model, strip = detector.model, detector.strip(slice(0, len(view)))
            view[:], visited = strip.residual, visited | strip.plume
            if strip.plume.sum() > most:
                most, signed = strip.plume.sum(), strip.signed[strip.plume]
                strongest = np.take_along_axis(signed, np.abs(signed).argmax(axis=1)[:, None], 1)
                gas = (np.sign(strongest) * strip.residual[strip.plume]).mean(axis=0), model.pixel
        assert isinstance(model.zero, Drift)
        drifts.append(Drift(model.zero.terms / per_pixel))
    threshold = settings.thresholds(median.shape).edge
    return drifts, gas and _gas_meter(gas[0], gas[1].covariance, views, median, visited, threshold)


def _gas_meter(
    signature: Floats,
    covariance: Floats,
    residuals: Floats,
    median: Floats,
    visited: Bools,
    threshold: float,
) -> _GasMeter:
    """Return the meter for a gas, from the frames' residuals and their median image.

    `covariance` is that of a clear residual, and `visited` marks where any frame has plume. The
    absolute filter is trusted where a pixel changes by more than `threshold` times its noise.
    """
    valid = has_data(median)
    away = valid & ~scipy.ndimage.maximum_filter(visited, 5)
    away = away if away.sum() > 0.2 * valid.sum() else valid
    scene = clutter.sample(median, away)
    temporal = _amount_filter(covariance, signature)
    absolute = _amount_filter(clutter.covariance(scene - scene.mean(axis=0)), signature)
    level = float(scene.mean(axis=0) @ absolute)
    standing = median @ absolute - level
    noise = float(_smooth(standing, 5)[away].std())

    # Halfway between a pixel's extremes there is gas for sure, so the sign of the reading there
    # tells whether the gas absorbs or emits in that pixel.
    change = np.nan_to_num(residuals[:, visited] @ temporal)
    low, high = change.min(axis=0), change.max(axis=0)
    # A filter of few bands cannot be blind to the scene. Then only the change over time counts, and
    # the gas is taken to be what departs from the median.
    trust = (high - low) ** 2 / ((high - low) ** 2 + (threshold * noise) ** 2 + 1e-300)
    evidence = trust * standing[visited] + (low + high) / 2
    limit, sign = _sign_rule(median[visited].mean(axis=1), evidence, scene.mean(axis=1).std())
    return _GasMeter(
        signature,
        temporal,
        float(np.sqrt(temporal @ covariance @ temporal)),
        absolute,
        level,
        noise,
        limit,
        sign,
    )


def _sign_rule(brightness: Floats, evidence: Floats, contrast: float) -> tuple[float, int]:
    """Return the brightness at which the gas's sign turns, and its sign above that.

    The cut is the one that best parts the pixels' positive `evidence` from the negative. The two
    sides must differ in mean brightness by more than `contrast`. If the sign does not turn, the
    brightness is minus infinity.
    """
    order = np.argsort(brightness)
    n_below = np.arange(len(brightness))
    evidence_below = np.cumsum(evidence[order]) - evidence[order]
    brightness_below = np.cumsum(brightness[order]) - brightness[order]
    agreement = evidence.sum() - 2 * evidence_below
    # Only parts of the scene that differ as sky and ground do can be one colder than the air, and
    # the other warmer.
    apart = (brightness.sum() - brightness_below) / (
        len(n_below) - n_below
    ) - brightness_below / np.maximum(n_below, 1)
    gain = np.where(apart > contrast, np.abs(agreement) - 1.01 * abs(agreement[0]), 0)
    cut = int(gain.argmax()) if gain.max() > 0 else 0
    return float(brightness[order[cut]]) if cut else -np.inf, 1 if agreement[cut] > 0 else -1


def _smooth(scores: Floats, width: int) -> Floats:
    return np.asarray(scipy.ndimage.uniform_filter(np.nan_to_num(scores), width, axes=(-2, -1)))


def _amount_filter(moment: Floats, signature: Floats) -> Floats:
    """Return the least noisy filter that gives 1 for the signature t, Σ⁻¹t / (tᵀ Σ⁻¹ t)."""
    weights = Gaussian(moment).matched_filter(signature)
    return np.asarray(weights / (weights @ signature))
