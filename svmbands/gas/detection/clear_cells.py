"""Finding the cells of a frame that are clear, and with them its background model.

A first guess is anchored to what is known. The model is then fitted, whatever stands out of it is
left out, and it is fitted again.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy.ndimage

from svmbands.core.arrays import Bools, Floats
from svmbands.core.gaussian import Gaussian
from svmbands.core.numerics import median, zero_filled
from svmbands.errors import InputError
from svmbands.gas.detection import clutter
from svmbands.gas.detection.anchor import ClearSpectrum
from svmbands.gas.detection.background_model import BackgroundModel
from svmbands.gas.detection.changes import Change, changes_in, outlying
from svmbands.gas.detection.matched import Targets
from svmbands.gas.detection.pooling import POOLED_PIXELS, Thresholds, regions
from svmbands.gas.detection.region_judge import RegionJudge
from svmbands.gas.detection.shapes import MIN_COSINE, GasShapes
from svmbands.gas.frames.alone import ground_covariance
from svmbands.gas.frames.background import Background
from svmbands.gas.frames.drift import Drift
from svmbands.gas.frames.frame_sample import FrameSample
from svmbands.gas.physics.radiance import RadianceModel
from svmbands.preprocess.quality import has_data

# The most times that the model is fitted in one search. Later rounds add little.
_ROUNDS = 4
# A share of the frame's cells. Fewer are too few to fit a background to, and a plume that covers
# fewer cannot pass for background. Adding or leaving out fewer hardly changes the model.
_FEW = 0.05


class NoZero(InputError):
    """Nothing tells how much gas the clearest part of a frame holds."""


@dataclass(frozen=True, eq=False)
class DetectorSettings:
    """The gases to look for, and what is known beforehand."""

    targets: Targets | None  # None for a release whose gas is yet to be learned
    radiance_model: RadianceModel
    rate: float  # the false-alarm rate, from which the thresholds follow

    # How the gases may look. If given, any other change since the reference image is an intruder.
    shapes: GasShapes | None = None
    # False if the camera stood still in training, and so may still be looking at the same ground.
    moving: bool = True
    # The plume-free training pixels, which check the zero of a frame that has no reference image.
    training: ClearSpectrum | None = None

    def thresholds(self, shape: tuple[int, ...]) -> Thresholds:
        """Return the thresholds for a frame of this shape, allowing for each gas and sign."""
        gases = len(self.targets.signatures) if self.targets else 1
        signs = 2 if self.targets is None or self.targets.two_sided else 1
        return Thresholds.at(self.rate, shape, gases * signs)


class PooledFilters(NamedTuple):
    """Filters whose pooled readings of clear ground have a mean of 0 and a spread of 1."""

    weights: Floats  # bands × gases
    zeros: Floats  # for each gas, what to subtract from its filter's output
    pixel_spreads: Floats  # for each gas, the standard deviation of a single pixel's reading


class FittedBackground(NamedTuple):
    """A frame's background model, and what stood out of it."""

    model: BackgroundModel
    changes: list[Change]
    filters: PooledFilters | None
    plume: Bools  # the cells that hold a gas that was sought


def fit_background(
    sample: FrameSample,
    background: Background | None,
    settings: DetectorSettings,
    known_clear: Bools | None = None,
) -> FittedBackground:
    """Return a frame's background model, with the changes and plumes that stand out of it.

    The model must be fitted to clear cells, but only a model can tell which cells are clear. So a
    first guess leaves out gross changes and wide plumes. Then the model is fitted, whatever stands
    out of it is left out, and it is fitted again, up to `_ROUNDS` times.

    A plume that fills most of the frame would still pass for background, so the zero is checked.
    `known_clear`, a mask of the whole frame's pixels, settles it if given. Otherwise the median of
    the clear cells is compared with the reference image, or without one with the training data. If
    that median reads as gas, the search starts again from the cells that do not. If they are too
    few, or lead to the same result, the whole frame counts as plume. The zero then comes from the
    reference image, or from the training data if a still camera shows the same ground.

    Raises `NoZero` if neither can give it, or if `known_clear` marks no pixel with data.
    """
    search = _Search(sample, background, settings, settings.thresholds(sample.shape))
    if known_clear is not None:
        share = sample.share_of(known_clear) * sample.valid
        if sample.valid.any() and not share.any():
            raise NoZero("has no data where the mask says that it is clear. Mark another part.")

        return search.from_cells(share > share.max() / 2, stay_clear=True)
    fitted = search.from_cells(None)
    model, targets = fitted.model, settings.targets
    if model.stands_alone:
        anchor = settings.training and settings.training.with_ground_of(model)
    else:
        anchor = ClearSpectrum.of_reference(model, settings.radiance_model)
    if anchor is None or targets is None or not model.clear.any():
        return fitted
    level = median(sample.change[model.clear])
    weights = anchor.gas_in(level, targets, search.thresholds.edge)
    if weights is None:
        return fitted
    # What looked clear holds gas itself.
    is_clear = np.abs((sample.change - anchor.mean) @ weights) < search.thresholds.edge / 2
    if is_clear.sum() >= _FEW * sample.valid.sum():
        fitted = search.from_cells(is_clear)
        # Ground that is as warm as the air reads as clear under any plume, and leads back here.
        new_level = median(sample.change[fitted.model.clear])
        if anchor.gas_in(new_level, targets, search.thresholds.edge) is None:
            return fitted
    zero = anchor.without_gas(level, weights, targets)
    if isinstance(model.zero, Drift):
        model = model.moved_to(Drift(np.outer([1, 0, 0, 0], zero)))
    elif not settings.moving and settings.training and settings.training.has_ground_of(model):
        model = model.moved_to(model.zero + zero - level)
    else:
        raise NoZero(
            "reads as gas all over beside the training data, but other ground or light may do "
            "that too, so it has no zero. Give a plume-free cube of the scene with --background, "
            "or mark a part that is free of gas with --clear."
        )
    weights, spreads = model.pooled_filters(targets)
    scale = np.sqrt((weights * (model.pooled.covariance @ weights)).sum(axis=0))

    return FittedBackground(
        model, [], PooledFilters(weights / scale, 0 * scale, spreads / scale), sample.valid
    )


def away_from(found: Bools, valid: Bools) -> Bools:
    """Return the valid cells outside what was found, and outside its fringe if enough are left.

    If what was found leaves too few by itself, all valid cells are returned.
    """
    for fringe in (3, 1):
        clear = valid & ~scipy.ndimage.maximum_filter(found, fringe)
        if clear.sum() >= _FEW * valid.sum():
            return np.asarray(clear)
    return valid


@dataclass(frozen=True, eq=False)
class _Search:
    """The search for one frame's clear cells."""

    sample: FrameSample
    background: Background | None
    settings: DetectorSettings
    thresholds: Thresholds

    def from_cells(self, anchored: Bools | None, *, stay_clear: bool = False) -> FittedBackground:
        """Fit the model and leave out what stands out of it, in turn, until the cells settle.

        The `anchored` cells give the zero, or else the most usual ones do. With `stay_clear`, the
        anchored cells count as clear whatever they show.
        """
        sample, targets = self.sample, self.settings.targets
        always_clear = anchored if anchored is not None and stay_clear else False
        clear = self._first_guess(anchored) | always_clear
        for _ in range(_ROUNDS):
            model = BackgroundModel.fit(sample, clear)
            changes, filters = list[Change](), None
            changed = plume = np.zeros_like(clear)
            if self.background and clear.any():
                changes, changed = changes_in(model, self.background, self.thresholds)
            if targets is not None:
                filters = _pooled_filters(model, targets, self._unseen)
                plume = _plumes(model, targets, filters, self.thresholds)
            clear = away_from(changed | plume, sample.valid) | always_clear
            # However small, a thick plume that was left in may rule the covariance.
            was_left_in = scipy.ndimage.minimum_filter(changed | plume, 2) & model.clear & ~clear
            if (clear != model.clear).mean() <= _FEW and not was_left_in.any():
                break
        return FittedBackground(model, changes, filters, plume)

    @property
    def _unseen(self) -> Floats | float:
        """Return the covariance of dust, shadow or cloud that may have come since the reference.

        Their size is the peak threshold, since any that is stronger is found as an intruder.
        """
        shapes = self.settings.shapes
        return self.thresholds.peak**2 * shapes.intruder if shapes and self.background else 0.0

    def _first_guess(self, anchored: Bools | None) -> Bools:
        """Return the cells outside gross changes, and outside plumes that could pass for ground.

        The filters come from the steps between neighbouring cells, in which a wide plume hardly
        shows. Each filter's zero is the mode of its readings. With `anchored` cells, the mode is
        theirs, and only cells near it are kept. Otherwise each large patch far from the zero is
        left out if its spectrum is that of a gas.
        """
        sample, targets = self.sample, self.settings.targets
        clear, change = sample.valid.copy(), sample.change

        if self.background and clear.any():
            clear[clear] = ~outlying(change[clear])
        steps = np.vstack([np.diff(change, axis=n).reshape(-1, change.shape[2]) for n in (0, 1)])
        if targets is None or not len(steps := steps[has_data(steps)]):
            return clear
        local = sample.noise + ground_covariance(steps)
        if self.settings.training and not self.background:
            local += self.settings.training.covariance
        weights = Gaussian(local).matched_filter(targets.signatures, targets.nulls)
        noise = (weights * (sample.noise @ weights)).sum(axis=0)
        reach = self.thresholds.edge * np.sqrt(noise + clutter.robust_spread(steps @ weights) ** 2)
        for reading, width in zip(np.moveaxis(change @ weights, -1, 0), reach, strict=True):
            zero = _mode(reading[sample.valid if anchored is None else anchored], width)
            near = np.abs(reading - zero) <= width
            if anchored is not None:
                clear = clear & near if (clear & near).any() else clear
                continue
            labels = scipy.ndimage.label(sample.valid & ~near)[0]
            usual = ClearSpectrum(median(change[near]), local, self._unseen)
            for label in 1 + np.flatnonzero(np.bincount(labels.ravel())[1:] > _FEW * near.size):
                core = labels == label
                # Over rough ground, much of a plume reads within `width` of the zero. So the patch
                # grows over the cells that read nearer to its core than to the zero.
                likeness = (reading - zero) / median(reading[core] - zero)
                whole = scipy.ndimage.binary_propagation(core, mask=core | (likeness > 0.5))
                patch = scipy.ndimage.binary_fill_holes(whole) & sample.valid
                patch = patch if (clear & ~patch).mean() > _FEW else core
                level = median(change[core])
                if usual.gas_in(level, targets, self.thresholds.edge, MIN_COSINE) is not None:
                    clear = away_from(patch, clear)
        return clear


def _plumes(
    model: BackgroundModel, targets: Targets, filters: PooledFilters, thresholds: Thresholds
) -> Bools:
    """Return the cells that lie in a region of any gas."""
    cells, found = zero_filled(model.cells), np.zeros_like(model.clear)
    scores = (cells @ filters.weights - filters.zeros) * model.sample.valid[..., None]
    for gas, weights in enumerate(filters.weights.T):
        region_weight = RegionJudge(model, targets, weights, cells)
        found |= regions(
            scores[..., gas],
            thresholds,
            filters.pixel_spreads[gas],
            targets.two_sided,
            region_weight,
        )
    return found


def _mode(values: Floats, width: float) -> float:
    """Return the median of the largest group of values that fits within this width."""
    values = np.sort(values)
    counts = np.searchsorted(values, values + width) - np.arange(len(values))
    first = int(counts.argmax())
    return float(values[first + counts[first] // 2])


def _pooled_filters(
    model: BackgroundModel, targets: Targets, unseen: Floats | float
) -> PooledFilters:
    """Return the model's filters, centred and scaled by their readings of the clear cells.

    No spread is taken to be less than pooling would leave of white noise.
    """
    weights, pixel_spreads = model.pooled_filters(targets, unseen)
    zeros, spreads = 0 * pixel_spreads, pixel_spreads / np.sqrt(POOLED_PIXELS)
    if model.clear.any():
        readings = model.cells[model.clear] @ weights
        zeros = median(readings)
        # If a gas only darkens, a long tail on the other side raises no false alarm, so only the
        # upper half of the readings sets the spread.
        tail = (
            readings - zeros
            if targets.two_sided
            else np.sort(readings - zeros, axis=0)[len(readings) // 2 :]
        )
        spreads = np.maximum(spreads, clutter.clipped_spread(tail))
    return PooledFilters(weights / spreads, zeros / spreads, pixel_spreads / spreads)
