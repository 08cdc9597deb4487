"""Splitting the plume-free pixels, and making the class of clear air for a study of one gas."""

from dataclasses import replace

import numpy as np

from svmbands.analysis.splitting.split import Split
from svmbands.config.settings import SplitSettings
from svmbands.core.pixels import BackgroundSample, PixelSet
from svmbands.errors import InputError
from svmbands.gas.physics.gases import Physics
from svmbands.gas.physics.implant import draw_class
from svmbands.selection.holdout import Places, block_ids, cube_block_ids, split_background
from svmbands.study.plans import DatasetPlan

_FEWEST_CLEAR = 20  # pixels on each side; fewer show no spread at all


def with_sides(
    pixels: PixelSet, division: Split, split: SplitSettings, seed: int
) -> list[BackgroundSample]:
    """Return the plume-free pixels, each marked as training or test.

    If all of a cube's plume is on one side, its plume-free pixels go there too. Otherwise they are
    split by blocks.
    """
    if pixels.is_test is not None:
        return pixels.clear
    samples = []
    for sample in pixels.clear:
        sides = np.unique(division.is_test[pixels.file == sample.file])
        if len(sides) == 1 and len(sample.row):
            samples.append(replace(sample, is_test=np.full(len(sample.row), sides[0])))
        elif len(sides) and len(sample.row):
            blocks = split_background(sample.row, sample.column, split, seed)
            samples.append(replace(sample, is_test=blocks.is_test).take(blocks.kept))
    tested = sum(int(sample.is_test.sum()) for sample in samples)
    if min(tested, sum(len(sample.row) for sample in samples) - tested) < _FEWEST_CLEAR:
        raise InputError(
            "releases: hardly any pixel lies outside the plumes, so the background cannot be "
            "measured. Check the 'masks', or use frames in which the plume covers less."
        )
    return samples


def with_clear_class(
    pixels: PixelSet, division: Split, physics: Physics, plan: DatasetPlan, seed: int
) -> tuple[PixelSet, Split]:
    """Return the pixels and their split, with a class of plume-free pixels added.

    The class has about as many pixels as the lone gas. Half of them hold the interferents, if any.
    """
    contents = [*physics.interferents, *[None] * max(1, len(physics.interferents))]
    origin = pixels.provenance
    clear = draw_class(
        pixels.clear, 1, len(pixels.label), contents, physics.radiance_model, origin, seed
    )
    found = origin.found | {plan.classes[-1]: len(clear.label)}
    pixels = replace(pixels, provenance=replace(origin, found=found))
    return pixels.plus(clear), _extended(division, clear, plan.split)


def _extended(division: Split, clear: PixelSet, settings: SplitSettings) -> Split:
    """Return the split with the plume-free pixels appended, on the sides that they already have."""
    assert clear.is_test is not None
    blocks = -1 - cube_block_ids(Places(clear.file, clear.row, clear.column), settings.block)
    if division.unit_name == "block" and division.unit.min() >= 0:  # blocks span all cubes
        group = unit = block_ids(clear.row, clear.column, settings.block)
    else:
        is_whole = division.by[0] in ("cube", "given")
        group = clear.file if is_whole and division.group.min() >= 0 else blocks
        unit = clear.file if division.unit_name == "cube" else blocks
    return replace(
        division,
        by=division.by[:1] * 2,
        kept=np.append(division.kept, np.ones(len(group), dtype=bool)),
        is_test=np.append(division.is_test, clear.is_test),
        group=np.append(division.group, group),
        unit=np.append(division.unit, unit),
    )
