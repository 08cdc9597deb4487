"""Specimens as wholes: equal weights, one decision each, and what their backdrops show."""

from dataclasses import replace

import numpy as np
from scipy.special import fdtrc

from svmbands.core.arrays import Bools, Ints
from svmbands.core.notice import Notice
from svmbands.core.pixels import PixelSet
from svmbands.core.seeds import uniform_hash
from svmbands.io.limits import listing

# All specimens give as many pixels as the smallest, unless that is below both of these.
_FEWEST_PIXELS, _SMALLEST_SHARE = 25, 0.05  # the second is of the median specimen
_MOST_OF_BORDER = 0.25  # a specimen seldom touches more, but a backdrop that leaked in does
_CHANCE = 1e-4  # that like backdrops are called different, over all bands
_LEAST_DIFFERENCE = 0.02  # of the specimens' level; less could not part their classes


def equal_shares(pixels: PixelSet, is_test: Bools) -> Bools:
    """The pixels to keep so that each specimen weighs the same, on either side by itself."""
    areas = np.array([file.pixels for file in pixels.provenance.files])
    order = np.lexsort((uniform_hash(pixels.place, 0), pixels.file))
    ranks = np.empty(len(order), dtype=int)
    ranks[order] = np.arange(len(order)) - np.searchsorted(pixels.file[order], pixels.file[order])
    kept = np.zeros(len(order), dtype=bool)
    for side in (is_test, ~is_test):
        own = areas[np.unique(pixels.file[side])]
        kept |= side & (ranks < max(own.min(), _FEWEST_PIXELS, _SMALLEST_SHARE * np.median(own)))
    return kept


def specimen_numbers(pixels: PixelSet, kind: str | None) -> Ints | None:
    """What each pixel is part of. A table's group is a specimen only if it has one class."""
    if kind != "group":
        return pixels.file if kind else None
    if pixels.group is None:
        return pixels.identity
    pairs = np.unique(np.column_stack([pixels.group, pixels.label]), axis=0)
    return pixels.group if len(pairs) == len(np.unique(pixels.group)) else pixels.identity


def with_classes(backdrop: PixelSet) -> PixelSet:
    """Backdrop pixels, labelled as the specimen that they surround."""
    labels = np.array([preview.label for preview in backdrop.provenance.mask_previews], dtype=int)
    return replace(backdrop, label=labels[backdrop.file])


def backdrop_notices(pixels: PixelSet, backdrop: PixelSet) -> list[Notice]:
    files = np.unique(backdrop.file)
    if not len(files):
        return []
    around, inside = (
        np.array([each.spectra[each.file == file].mean(axis=0) for file in files])
        for each in (backdrop, pixels)
    )
    usual, notices = np.median(around, axis=0), []
    inverted = np.linalg.norm(inside - usual, axis=1) < np.linalg.norm(around - usual, axis=1) / 2
    masks = (pixels.provenance.mask_previews[file].mask for file in files)
    edges = [np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]]).mean() for mask in masks]
    if (doubtful := inverted | (np.array(edges) > _MOST_OF_BORDER)).any():
        names = listing((pixels.provenance.files[file].name for file in files[doubtful]), 5)
        message = (
            f"In {names}, the mask covers much of the border, or its contents look like the other "
            "cubes' backdrop. Check the contact sheet, and give masks of your own if need be."
        )
        notices.append(Notice("mask-doubtful", message))
    labels = backdrop.label[np.unique(backdrop.file, return_index=True)[1]]
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    means = np.array([around[labels == label].mean(axis=0) for label in range(len(sizes))])
    freedom = len(sizes) - 1, len(files) - len(sizes)
    if min(freedom) < 1:
        return notices
    # An analysis of variance in each band, with a cube as one observation.
    between = sizes @ (means - around.mean(axis=0)) ** 2 / freedom[0]
    within = ((around - means[labels]) ** 2).sum(axis=0) / freedom[1]
    is_sure = fdtrc(*freedom, between / (within + 1e-12 * between + 1e-300)) < _CHANCE / len(usual)
    levels = np.minimum(np.abs(usual), np.abs(inside).mean(axis=0))
    if (is_sure & (np.ptp(means, axis=0) > _LEAST_DIFFERENCE * levels)).any():
        message = (
            "The backdrops differ from class to class, so the lamp, the camera or the tray did "
            "too. A model may learn that and not the specimens. Use 'calibration' with each "
            "session's own references, or record the classes mixed."
        )
        notices.append(Notice("backgrounds-differ", message))
    return notices
