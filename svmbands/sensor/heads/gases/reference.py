"""The reference image that a model of gases subtracts from new frames."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import scipy.ndimage

from svmbands.core.arrays import Bools, Floats
from svmbands.core.image import Image, spread_out
from svmbands.core.notice import Notice
from svmbands.core.numerics import zero_filled
from svmbands.errors import InputError
from svmbands.gas.detection.clear_cells import NoZero
from svmbands.gas.detection.detector import Detector
from svmbands.gas.detection.stray_gas import highest_clear_score, thickest_plume
from svmbands.gas.frames.background import Background, from_plume_free
from svmbands.gas.frames.frame_sample import FrameSample
from svmbands.gas.frames.own_frames import MIN_OWN_FRAMES, from_own_frames
from svmbands.gas.frames.registered import MAX_OWN_FRAMES
from svmbands.gas.frames.scenery import one_scene
from svmbands.preprocess.quality import has_data
from svmbands.sensor.heads.base import FilteredInput
from svmbands.sensor.heads.gases.fitted import FittedGases
from svmbands.sensor.heads.gases.plume_map import PlumeMap


class FrameReference(NamedTuple):
    """What is subtracted from each frame, and what follows from that for its map."""

    background: Background | None  # None where each cube stands alone
    notices: list[Notice]
    # Detection limits for a plume that never moves, which a reference made of the frames hides.
    steady_limits: dict[str, float] | None = None


class _NamedPlume(NamedTuple):
    thickness: float
    gas: str
    marked: Bools  # rows × columns


def checked_reference(
    fitted: FittedGases, views: list[FilteredInput], backgrounds: list[FilteredInput]
) -> FrameReference:
    """Return the reference for these frames. One that holds gas is cleared of it, or refused."""
    if fitted.alarms.moving and not backgrounds:
        return FrameReference(None, [])
    images = [each.image for each in (*backgrounds[:1], *views)]
    # A wide plume changes the spectra, but not the layout.
    if fitted.alarms.moving and not one_scene(images, by_layout=True):
        message = "The background shows another scene, so it was not used: each cube stands alone."
        return FrameReference(None, [Notice("background-unused", message)])
    if not backgrounds and len(views) < MIN_OWN_FRAMES:
        message = (
            "With no reference image, each cube stands alone, and far less gas is found than the "
            f"report says. Give a plume-free cube with --background, or {MIN_OWN_FRAMES} or more "
            "frames of the release."
        )
        return FrameReference(None, [Notice("no-reference", message)])
    _check_sizes([*views, *backgrounds])
    if backgrounds:
        return _given_reference(fitted, backgrounds, views)
    return _own_reference(fitted, views)


def estimate_reference(
    fitted: FittedGases, frames: list[Image], plume_free: list[Image]
) -> Background | None:
    """Return the mean of the plume-free cubes, or else the frames' own background, if any."""
    if plume_free:
        return from_plume_free(plume_free)
    if len(frames) < MIN_OWN_FRAMES:
        return None
    return from_own_frames(frames, lambda frames, rough: fitted.detector_settings)


def _given_reference(
    fitted: FittedGases, backgrounds: list[FilteredInput], views: list[FilteredInput]
) -> FrameReference:
    """Return the mean of the user's plume-free cubes as the reference, unless they show gas."""
    signals = [fitted.radiance_model.signal(each.image) for each in backgrounds]
    background, known_clear = from_plume_free(signals), views[0].clear
    if len(backgrounds) == 1 and backgrounds[0].path.resolve() in (v.path.resolve() for v in views):
        first = backgrounds[0].image.slabs()
        if any(np.array_equal(first, each.image.slabs(), equal_nan=True) for each in views):
            raise InputError(
                f"{backgrounds[0].path} is both a frame and the only background, so its map would "
                "be empty whatever it shows. Give other cubes as the background."
            )
    notices = _check_coverage(background.reference, backgrounds[0].path, views[0].image)

    # A plume in some of the cubes shows against their mean, and one in all shows in that mean.
    found: list[tuple[Path, _NamedPlume | None]] = []
    if len(signals) > 1:
        for index in spread_out(range(len(signals)), MAX_OWN_FRAMES):
            frame = signals[index].cached()
            moved = background.after(background.motion(frame))
            found.append((backgrounds[index].path, _plume_in(fitted, frame, moved, known_clear)))
    # A real camera of two bands shows its lens's dark corners as a plume. For such a model the mean
    # is not checked, and the user is trusted that it holds no gas.
    if fitted.can_reject_other_changes and not any(plume for _, plume in found):
        found = [(backgrounds[0].path, _plume_in(fitted, background.reference, None, known_clear))]
    _refuse_gas([(path, plume) for path, plume in found if plume])
    return FrameReference(
        background, notices + [notice for each in backgrounds for notice in each.notices]
    )


def _check_coverage(reference: Image, path: Path, frame: Image) -> list[Notice]:
    """Refuse a reference image without data, and warn of one whose gaps could hide a plume."""
    is_missing = ~has_data(reference.view())
    if is_missing.all():
        raise InputError(
            f"The background {path} has no data in the model's bands, so every map would be "
            "empty. Give other cubes, or no --background."
        )
    # Single dead pixels and columns are too narrow to hide a plume.
    in_gaps = scipy.ndimage.binary_opening(is_missing)
    if not in_gaps.any() or not (share := (in_gaps & has_data(frame.view())).mean()):
        return []
    message = (
        f"The background {path} has no data in {100 * share:.2g} % of the frame, so no gas can be "
        "found there. Add a plume-free cube that covers that part."
    )
    return [Notice("background-incomplete", message)]


def _own_reference(fitted: FittedGases, views: list[FilteredInput]) -> FrameReference:
    """Return a reference made of the frames themselves, cleared of any plume that shows in it.

    There is none if gas fills a frame, or if no plume-free level can be found.
    """
    signals = [fitted.radiance_model.signal(each.image) for each in views]
    background = (
        None
        if any(map(fitted.is_filled_with_gas, signals))
        else estimate_reference(fitted, signals, [])
    )
    if background is None:
        return FrameReference(None, [])
    known_clear, reference = views[0].clear, background.reference
    try:
        alone = PlumeMap.fit(fitted, reference, None, known_clear)
    except NoZero:
        return FrameReference(None, [])
    limits = alone.limits(
        highest_clear_score(alone.detector.model, fitted.detector_settings, fitted.training)
    )
    if plume := _plume_in(fitted, reference, None, known_clear):
        cleared = _without_gas(reference, alone.detector, plume.marked)
        background = replace(background, reference=cleared)
    return FrameReference(background, [], limits)


def _plume_in(
    fitted: FittedGases, cube: Image, background: Background | None, known_clear: Bools | None
) -> _NamedPlume | None:
    """Return a plume that would fail training's check, if the model also names it as a gas.

    Sky or a new kind of ground can fail that check in a few bands, but its map says `unknown`.
    """
    trained_on = fitted.training
    if (
        not fitted.can_reject_other_changes
    ):  # any other light would then read as gas beside the training data
        fitted = replace(fitted, training=None)
    sample = FrameSample.of(cube, background.reference if background else None)
    try:
        stray = thickest_plume(
            sample, background, fitted.detector_settings, known_clear, trained_on
        )
    except NoZero:
        return None
    if stray.thickness <= 1:
        return None
    strips = PlumeMap.fit(fitted, cube, background, known_clear).strips()
    marked, scores = map(
        np.vstack,
        zip(*((s.layers["present"], s.layers["scores"][..., :-1]) for s in strips), strict=True),
    )
    if known_clear is not None:
        marked[known_clear] = False
    in_patches = scipy.ndimage.minimum_filter(np.where(marked, scores, 0), 3, axes=(0, 1))
    by_gas = in_patches.max(axis=(0, 1))
    if by_gas.max() <= fitted.detector_settings.thresholds(cube.shape).edge:
        return None
    return _NamedPlume(stray.thickness, fitted.gases[int(by_gas.argmax())], marked.max(axis=2))


def _refuse_gas(found: list[tuple[Path, _NamedPlume]]) -> None:
    """Raise `InputError` if any background cube shows a plume.

    Only the thickest plume is named, since the other cubes show its ghost against their mean.
    """
    if found:
        path, plume = max(found, key=lambda each: each[1].thickness)
        raise InputError(
            f"The background {path} shows a plume of {plume.gas}, which would "
            "hide that gas in every frame. Give cubes without the plume, or no --background. If "
            "it is ground that looks like the gas, mark it as free of gas with --clear."
        )


def _without_gas(reference: Image, alone: Detector, marked: Bools) -> Image:
    """Return the reference less the gas that it shows in these pixels when it stands alone."""
    signatures, weights = alone.targets.signatures, alone.filters.weights
    along_gases = weights @ np.linalg.pinv(signatures @ weights) @ signatures

    def read(rows: slice) -> Floats:
        gas = zero_filled(alone.residual.read(rows)) @ along_gases
        return np.asarray(reference.read(rows) - marked[rows, :, None] * gas)

    return Image(reference.shape, read).cached()


def _check_sizes(views: list[FilteredInput]) -> None:
    rows, columns, _ = views[0].image.shape
    for path, image, *_ in views:
        if image.shape[:2] != (rows, columns):
            raise InputError(
                f"{path} is {image.shape[0]} × {image.shape[1]} pixels, but {views[0].path} is "
                f"{rows} × {columns}. The frames and the background must show one scene: predict "
                "each scene apart."
            )
