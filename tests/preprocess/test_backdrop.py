"""The automatic mask against the true one."""

import numpy as np
import pytest

from svmbands.core.image import Image
from svmbands.preprocess.backdrop import outline_specimen
from tests.laboratory import disc

SHAPE, RED = (40, 50), np.linspace(0.2, 0.7, 30)


def scene(kind, rng):
    mask, backdrop, specimen_spectrum, noise = (
        disc(SHAPE, 12),
        np.full((*SHAPE, 30), 0.05),
        RED,
        0.01,
    )
    if kind in ("white", "shadow", "grey on white"):
        backdrop += 0.85
    if kind == "shadow":
        backdrop[disc(SHAPE, 12, (23, 30))] *= 0.6
    if kind == "grey on white":
        specimen_spectrum = np.full(30, 0.3)
    if kind == "uneven light":
        backdrop = (0.3 + 0 * backdrop) * np.linspace(0.5, 1.2, 50)[:, None]
    if kind == "dim sides":
        backdrop = 0.05 + (0.85 + backdrop) * (1 - 0.3 * np.linspace(-1, 1, 50)[:, None] ** 2)
        noise = 0.003
    if kind == "as bright":
        backdrop[:] = RED[::-1]
    if kind == "at the border":
        mask = disc(SHAPE, 16, (8, 10))
    if kind == "large":
        mask = disc(SHAPE, 21)
    if kind == "small":
        mask = disc(SHAPE, 2.5)
    if kind == "several":
        mask = disc(SHAPE, 6, (10, 10)) | disc(SHAPE, 8, (27, 35))
    cube = np.where(mask[..., None], specimen_spectrum, backdrop)
    if kind == "with a dark bruise":
        cube[disc(SHAPE, 7)] *= 0.3
    if kind == "dust":
        cube[[2, 35, 7], [30, 4, 44]] = 1
    if kind == "blanked":
        cube[~mask] = np.nan
    if kind == "dead column":
        cube[:, 25], mask[:, 25] = np.nan, False
    return cube + rng.normal(0, 0 if kind == "no noise" else noise, cube.shape), mask


KINDS = (
    "dark,white,shadow,grey on white,uneven light,as bright,at the border,large,small,several,"
    "with a dark bruise,dust,blanked,dead column,no noise,dim sides"
)


@pytest.mark.parametrize("kind", KINDS.split(","))
def test_the_mask_is_the_specimen(kind):
    for seed in range(3):
        cube, mask = scene(kind, np.random.default_rng(seed))
        found = outline_specimen(Image.of(cube * 10.0 ** (3 * seed - 3)))
        assert (found.specimen != mask).sum() <= 0.02 * mask.sum()
        assert not (found.backdrop & mask).any()


@pytest.mark.parametrize("shape", [(8, 8), (40, 50), (150, 150)])
@pytest.mark.parametrize("n_bands", [1, 3, 30])
def test_a_bare_backdrop_has_no_specimen(shape, n_bands):
    for seed in range(3):
        cube = np.random.default_rng(seed).normal(0.05, 0.01, (*shape, n_bands))
        assert not outline_specimen(Image.of(cube)).specimen.any()


def test_pixels_that_are_half_backdrop_are_left_out():
    mask, rim = disc(SHAPE, 12), disc(SHAPE, 13) & ~disc(SHAPE, 12)
    cube = 0.05 + (mask + 0.5 * rim)[..., None] * RED
    found = outline_specimen(Image.of(cube + np.random.default_rng(0).normal(0, 0.01, cube.shape)))
    assert (found.specimen & rim).sum() < 0.1 * rim.sum()
    assert found.specimen[mask].mean() > 0.98
