"""The reference image that a model of gases subtracts from new frames."""

from typing import TYPE_CHECKING

from svmbands.core.image import Image
from svmbands.core.notice import Notice
from svmbands.errors import InputError
from svmbands.gas.frames.background import Background, from_plume_free
from svmbands.gas.frames.own_frames import MIN_OWN_FRAMES, from_own_frames
from svmbands.gas.frames.scenery import one_scene
from svmbands.sensor.heads.base import View

if TYPE_CHECKING:
    from svmbands.sensor.heads.gases.head import GasHead


def reference_image(
    head: "GasHead", views: list[View], backgrounds: list[View]
) -> tuple[Background | None, list[Notice]]:
    """None where each cube stands alone."""
    if head.alarms.moving and not backgrounds:
        return None, []
    images = [each.image for each in (*backgrounds[:1], *views)]
    # A wide plume changes the spectra, but not the layout.
    if head.alarms.moving and not one_scene(images, by_layout=True):
        message = "The background shows another scene, so it was not used: each cube stands alone."
        return None, [Notice("background-unused", message)]
    if not backgrounds and len(views) < MIN_OWN_FRAMES:
        message = (
            "With no reference image, each cube stands alone, and far less gas is found than the "
            f"report says. Give a plume-free cube with --background, or {MIN_OWN_FRAMES} or more "
            "frames of the release."
        )
        return None, [Notice("no-reference", message)]
    _check_sizes([*views, *backgrounds])
    signals = [head.radiance_model.signal(each.image) for each in backgrounds or views]
    if not backgrounds:
        return (None if any(map(head.fills, signals)) else reference_for(head, signals, [])), []
    notices = [notice for each in backgrounds for notice in each.notices]
    return reference_for(head, [], signals), notices


def reference_for(
    head: "GasHead", frames: list[Image], plume_free: list[Image]
) -> Background | None:
    """What is subtracted: plume-free cubes, else the frames' own background, if they have one."""
    if plume_free:
        return from_plume_free(plume_free)
    if len(frames) < MIN_OWN_FRAMES:
        return None

    return from_own_frames(frames, lambda frames, rough: head.sought)


def _check_sizes(views: list[View]) -> None:
    rows, columns, _ = views[0].image.shape
    for path, image, *_ in views:
        if image.shape[:2] != (rows, columns):
            raise InputError(
                f"{path} is {image.shape[0]} × {image.shape[1]} pixels, but {views[0].path} is "
                f"{rows} × {columns}. The frames and the background must show one scene: predict "
                "each scene apart."
            )
