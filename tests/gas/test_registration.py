from functools import cache

import numpy as np
import pytest
from scipy import ndimage

from svmbands.core import image
from svmbands.core.image import Image
from svmbands.gas.frames.background import from_plume_free
from svmbands.gas.frames.registration import BandPassImage, Motion
from svmbands.gas.frames.warp import warp, warped
from tests.gas import field


@cache
def release(**options):
    return field.render("SF6", 30, scene_seed=30, size=64, bands=8, frames=2, **options)


def motion(frame, reference):
    return Motion.between(
        *(BandPassImage.of(Image.of(each.astype(float))) for each in (frame, reference))
    )


@pytest.mark.parametrize("seed", range(8))
def test_a_warp_is_scipys_cubic_shift_with_no_data_where_the_scene_left(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    cube, shift = rng.standard_normal((60, 40, 2)), rng.uniform(1.2, 4, 2) * rng.choice([-1, 1], 2)
    ours, theirs = warp(cube, shift), ndimage.shift(cube[..., 0], -shift, mode="reflect")
    np.testing.assert_allclose(ours[7:-7, 7:-7, 0], theirs[7:-7, 7:-7], atol=1e-9)
    rows, columns = np.indices((60, 40)) + shift[:, None, None]
    outside = (np.abs(rows - 29.5) > 29.6) | (np.abs(columns - 19.5) > 19.6)
    np.testing.assert_array_equal(np.isnan(ours[..., 0]), outside)
    monkeypatch.setattr(image, "STRIP_VALUES", 40 * 2 * 17)
    moved = warped(Image.of(cube), shift)
    np.testing.assert_allclose(np.vstack([moved.read(s) for s in moved.strips()]), ours, atol=0.02)


@pytest.mark.parametrize("trouble", [{"intruder": "vehicle"}, {"bad_pixels": True}], ids=str)
def test_planted_shifts_are_found_to_a_twentieth_of_a_pixel(trouble):
    shaken = release(jitter=2.5, **trouble)
    for cube, shift in zip([*shaken.clear, *shaken.frames], shaken.shifts, strict=True):
        found = motion(cube, shaken.clear[0])
        assert found.is_undone
        np.testing.assert_allclose(found.shift, shift - shaken.shifts[0], atol=0.05)


def test_a_still_cameras_reference_is_the_plain_mean_whatever_drifts_past():
    still = release(intruder="cloud")
    background = from_plume_free([Image.of(cube.astype(float)) for cube in still.clear])
    for frame in still.frames:
        facing = background.after(background.motion(Image.of(frame.astype(float))))
        assert facing.aligned
        np.testing.assert_allclose(facing.reference.view(), still.clear.mean(axis=0), rtol=1e-6)


def test_a_reference_of_other_ground_is_not_used():
    still = release()
    background = from_plume_free([Image.of(cube.astype(float)) for cube in still.clear])
    frame = still.frames[0].astype(float)
    assert background.aligned_with(Image.of(frame)) is not None
    assert background.aligned_with(Image.of(np.rot90(frame).copy())) is None


@pytest.mark.parametrize("seed", range(10))
def test_frames_of_plain_noise_have_not_moved(seed):
    found = motion(*np.random.default_rng(seed).standard_normal((2, 64, 64, 3)))
    assert found.is_undone
    assert not found.shift.any()


def test_the_fixed_pattern_stays_with_the_detector():
    shaken = release(jitter=2.5, intruder="vehicle")
    pattern = 10 * field.NESR * np.random.default_rng(0).standard_normal(shaken.clear.shape[1:])
    *clear, frame = map(Image.of, shaken.clear + pattern)
    background = from_plume_free(clear)
    residual = frame.view() - background.after(background.motion(frame)).reference.view()
    # Moved along with the scene, or left out, it would leave ten times the noise or more.
    assert np.nanmedian(np.abs(residual)) / 0.6745 < 5 * field.NESR


def test_a_turn_and_another_scene_are_not_undone():
    cube = release(intruder="cloud").clear[0]
    assert not motion(ndimage.rotate(cube, 3, reshape=False, mode="reflect"), cube).is_undone
    assert not motion(cube.swapaxes(0, 1), cube).is_undone
