"""Whether a release's pixels are what the config calls them."""

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.core.bands import Bands
from svmbands.core.image import spread_out
from svmbands.core.notice import Notice
from svmbands.core.provenance import FileCount
from svmbands.errors import InputError
from svmbands.files.images import open_image
from svmbands.gas.detection.release_gas import ReleaseGas, shapes_of
from svmbands.gas.frames.background import stack_median
from svmbands.gas.plain import changes_without_gas
from svmbands.preprocess.quality import has_data
from svmbands.sources.gases.releases import ReleaseSource

_FEATURELESS = 0.7  # a sharpness up to this is no gas; a faint gas with broad bands may be under 1
_LIT = 0.75  # in radiance, over this share of the pixels is positive; in a difference, about half
_CHECKED_FRAMES = 6
_NEAR = 20  # degrees; a gas's thickness and the ground can turn its spectrum by this angle
_CLOSER = 0.6  # another gas's spectrum fits clearly better at this share of the angle


def check_light(name: str, cube: Floats, bands: Bands, used: Ints) -> None:
    """Refuse a cube with a band that is never positive, or with none that mostly is.

    Logarithms need positive light. But single bands may be lost in their noise, as where the air is
    opaque.
    """
    pixels = cube[has_data(cube)]
    if not len(pixels):
        return
    shares = (pixels > 0).mean(axis=0)
    is_light = (shares > _LIT).any()
    dark = (shares == 0) | (not is_light)
    if dark.any():
        raise InputError(
            f"releases.{name}: band(s) {bands.describe(used[dark])} are largely zero or negative. "
            "Give radiance or reflectance from which nothing was subtracted, or put those bands "
            "in bands.exclude."
        )


def check_masks(release: ReleaseSource, bands: Bands, used: Ints) -> None:
    """Refuse masks that cover most of each frame, while the change lies outside them."""
    chosen = spread_out(range(len(release.masks)), _CHECKED_FRAMES)
    if not chosen or np.mean([release.mask(index).mean() for index in chosen]) <= 0.5:
        return
    plume_free = spread_out(release.background or release.cubes, _CHECKED_FRAMES)
    reference = stack_median(np.array([open_image(ref, bands, used).view() for ref in plume_free]))
    inverted = []
    for index in chosen:
        frame = open_image(release.cubes[index], bands, used)
        known = has_data(change := frame.view() - reference)
        is_masked = release.mask(index)[:: frame.step, :: frame.step][known]
        if is_masked.all() or not is_masked.any() or not np.ptp(change[known]):
            continue
        changes = change[known]
        distances = changes_without_gas(changes, reference[known]).squared_distance(changes)
        # A quarter of the pixels outside have changed more than nearly all of those inside.
        inverted.append(
            np.quantile(distances[~is_masked], 0.75) > np.quantile(distances[is_masked], 0.95)
        )
    if 2 * sum(inverted) > len(inverted):
        raise InputError(
            f"releases.{release.name}.masks: the masks cover most of each frame, but the change "
            "lies outside them. Invert them, since a mask must be non-zero on the plume."
        )


def reference_notices(
    name: str, release_gas: ReleaseGas, references: dict[str, Floats], *, gives_amounts: bool
) -> list[Notice]:
    """Return a warning if the release's plume does not look like its gas.

    The plume is compared with `references` by the spectral angle. They hold what each gas that has
    a spectrum should look like, thin and thick. A gas without one only needs narrow features. If
    the spectrum `gives_amounts`, a mismatch is refused.
    """
    gas = release_gas.gas
    if gas is None or (name not in references and gas.sharpness() > _FEATURELESS):
        return []
    if name not in references:
        message = (
            f"What changes in the cubes of {name} has no narrow features, like a vehicle, smoke or "
            "a shadow. Look at its plume figure, and give the gas's spectrum in 'references'."
        )
        return [Notice("not-the-gas", message)]
    angles = {other: np.degrees(np.arccos(gas.cosine(rows))) for other, rows in references.items()}
    nearest = min(angles, key=angles.__getitem__)
    # In a few bands no spectrum is sharp, and so only the angle can tell.
    fits = {
        each: angle < _NEAR or shapes_of(references[each], gas.intruder).may_explain(gas)
        for each, angle in angles.items()
    }
    rival = fits[nearest] and angles[nearest] < _CLOSER * angles[name]
    if fits[name] and not rival:
        return []
    message = f"The plume of {name} is {angles[name]:.0f}° off its reference spectrum"
    message += f", and only {angles[nearest]:.0f}° off that of {nearest}" if rival else ""
    remedy = "Check that the cubes and the spectrum are of this gas, and the spectrum's 'unit'."
    if gives_amounts:
        raise InputError(f"{message}, so that cannot give its limit and amounts. {remedy}")
    return [Notice("not-the-gas", f"{message}. {remedy}")]


def frame_notices(name: str, counts: list[FileCount], other_gas: list[bool]) -> list[Notice]:
    """Return a warning for each frame that shows another gas, or no plume.

    `other_gas` says which frames show a change that is as sharp as the gas, but unlike it.
    """
    notices = []
    for count, other in zip(counts, other_gas, strict=True):
        if other:
            message = (
                f"{count.name} shows a gas unlike that in the other cubes of {name}, which was "
                "left out. Check that the cube belongs to this release."
            )
            notices.append(Notice("not-the-gas", message))
        elif not count.pixels:
            message = (
                f"No plume was found in {count.name} ({name}), so it gave no pixels. "
                "If it holds gas, give 'masks' in a config; if not, list it as background."
            )
            notices.append(Notice("no-plume", message))
    return notices
