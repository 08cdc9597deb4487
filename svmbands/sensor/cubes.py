"""New cubes as a stored model sees them: their filters' outputs, and their reference image."""

from dataclasses import dataclass

import numpy as np

from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.bands import Bands
from svmbands.core.image import Image
from svmbands.core.notice import Notice
from svmbands.errors import InputError
from svmbands.files.images import as_reflectance
from svmbands.files.refs import bands_of
from svmbands.gas.frames.background import Background, from_plume_free
from svmbands.gas.frames.own_frames import MIN_OWN_FRAMES, from_own_frames
from svmbands.gas.frames.registration import camera_moved
from svmbands.gas.frames.scenery import one_scene
from svmbands.io.cube import CubeFile
from svmbands.sensor.built import built_channels, channel_notices
from svmbands.sensor.likeness import band_notices, scale_notices
from svmbands.sensor.model import SensorModel
from svmbands.sensor.plume_map import without_intruders

_MOST_NAMED = 12  # bands in a message; wide filters read hundreds


def sensor_view(
    model: SensorModel, cube: CubeFile, white: CubeFile | None = None, dark: CubeFile | None = None
) -> tuple[Image, list[Notice]]:
    """The outputs of the model's filters, from all bands or from a sensor that has the filters."""
    found = locate_bands(model, str(cube.path), bands_of(cube))
    image = _watched(cube, as_reflectance(cube, found.columns, white, dark), found)
    notices = [Notice("assumed-format", note) for note in cube.notes] + found.notices
    if white and not dark and model.reading.with_dark:
        message = (
            "The model was trained with a dark reference, and none is given. Unless the cubes have "
            "had theirs subtracted, the map is wrong: add --dark."
        )
        notices.append(Notice("no-dark", message))
    return image if found.is_built else model.filters.outputs(image), notices


@dataclass(frozen=True, eq=False)
class Located:
    """The `columns` of a file that stand for the `kept` ones of `bands`."""

    columns: Ints
    bands: Bands
    kept: Ints
    is_built: bool  # the columns are the filters' outputs already
    notices: list[Notice]


def locate_bands(model: SensorModel, name: str, theirs: Bands) -> Located:
    if (channels := built_channels(model, name, theirs)) is not None:
        ours, notices = (
            model.filters.channels(model.bands),
            channel_notices(model, name, theirs, channels),
        )
        return Located(channels, ours, np.arange(len(channels)), True, notices)
    kept, notices = model.filters.support, []
    columns = model.bands.locate(kept, theirs)
    if model.bands.centres is None and theirs.count == len(kept):
        columns = np.arange(theirs.count)
    if len(missing := kept[columns < 0]):
        built = "" if model.filters.response is None else " or a channel for each filter"
        more = f" and {len(missing) - _MOST_NAMED} more" * (len(missing) > _MOST_NAMED)
        raise InputError(
            f"{name} has {theirs.span()}, and lacks the model's band(s) "
            f"{model.bands.describe(missing[:_MOST_NAMED])}{more}. Use a file that has "
            f"them{built}, or give its 'wavelengths' and 'unit'."
        )
    if theirs.centres is None and model.bands.centres is not None:
        message = f"{name} has no wavelengths, so its bands are taken to be the model's."
        notices.append(Notice("assumed-format", message))
    notices += band_notices(model, name, theirs, columns)
    return Located(columns, model.bands, kept, False, notices)


def _watched(cube: CubeFile, image: Image, found: Located) -> Image:
    """The same image, in which an empty band is refused."""
    columns, bands, kept = found.columns, found.bands, found.kept
    unread, empty = np.ones(cube.shape[0], dtype=bool), np.ones(len(kept), dtype=bool)

    def refuse(bad: Bools) -> None:
        if bad.any():
            raise InputError(
                f"{cube.path} has no good data in the model's band(s) "
                f"{bands.describe(kept[bad])}. Train again with them in bands.exclude."
            )

    def read(rows: slice) -> Floats:
        """Watches for empty bands on the way, so that no cube is read just to check it."""
        strip = image.read(rows)
        if empty.any():
            unread[rows], empty[:] = False, empty & ~np.isfinite(strip).any(axis=(0, 1))
            # A blank cube is all no-data, which is no error.
            if not unread.any() and (not empty.all() or len(kept) == 1):
                refuse(empty)
        return strip

    if cube.good_bands is not None:
        refuse(~cube.good_bands[columns])
    return Image(image.shape, read)


def reference_image(
    model: SensorModel, cubes: list[CubeFile], plume_free: list[CubeFile]
) -> tuple[Background | None, list[Notice]]:
    """None where each cube stands alone."""
    if model.target != "plume":
        if plume_free:
            raise InputError("This model is not for gases, so it takes no background. Omit it.")
        return None, []
    sensing, opened = model.sensing, [sensor_view(model, cube) for cube in plume_free or cubes]
    images = [image for image, _ in opened]
    notices = [notice for _, own in opened for notice in own] if plume_free else []
    for cube, image in list(zip(plume_free, images, strict=False))[:1]:
        notices += scale_notices(model, str(cube.path), image)
    if sensing.moving and not plume_free:
        return None, []
    if sensing.moving and not one_scene([*images[:1], *(sensor_view(model, c)[0] for c in cubes)]):
        message = "The background shows another scene, so it was not used: each cube stands alone."
        return None, [Notice("background-unused", message)]
    if not plume_free and len(cubes) < MIN_OWN_FRAMES:
        message = (
            "With no reference image, each cube stands alone, and far less gas is found than the "
            f"report says. Give a plume-free cube with --background, or {MIN_OWN_FRAMES} or more "
            "frames of the release."
        )
        return None, [Notice("no-reference", message)]
    for cube in cubes + plume_free:
        if cube.shape[:2] != cubes[0].shape[:2]:
            raise InputError(
                f"{cube.path} is {cube.shape[0]} × {cube.shape[1]} pixels, but {cubes[0].path} is "
                f"{cubes[0].shape[0]} × {cubes[0].shape[1]}. The frames and the background must "
                "show one scene: predict each scene apart."
            )
    signals = list(map(sensing.light.signal, images))
    frames, clear = ([], signals) if plume_free else (signals, [])
    return reference_for(model, frames, clear), notices


def facing_reference(
    model: SensorModel, cube: CubeFile, frame: Image, background: Background | None
) -> tuple[Background | None, list[Notice]]:
    """The reference image, moved to where this frame points."""
    if background is None:
        return None, []
    motion = background.motion(frame)
    if motion.shift.any() and not model.registers:
        message = (
            f"The camera moved by {np.hypot(*motion.shift):.2g} pixels in {cube.path}, which a "
            "model of format 1 does not undo. Faint gas is missed. Train the model again."
        )
        return background, [Notice("camera-moved", message)]
    background = background.after(motion)
    return background, [camera_moved(str(cube.path))] * (not background.aligned)


def reference_for(
    model: SensorModel, frames: list[Image], plume_free: list[Image]
) -> Background | None:
    """What is subtracted: plume-free cubes, else the frames' own background, if they have one."""
    if plume_free:
        return from_plume_free(plume_free, register=model.registers)
    if len(frames) < MIN_OWN_FRAMES:
        return None

    def blank(registered: list[Image], rough: Background) -> list[Image]:
        return [without_intruders(model, frame, rough) for frame in registered]

    signatures = model.sensing.targets.signatures
    return from_own_frames(frames, signatures, register=model.registers, blank=blank)
