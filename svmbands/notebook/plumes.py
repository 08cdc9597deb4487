"""`find_plume`: the workflow's background removal and clustering, for one release's cubes."""

import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from svmbands.config.mistakes import Mistakes
from svmbands.config.parse import validate
from svmbands.config.settings import Settings
from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.bands import Bands, Unit
from svmbands.core.provenance import FileCount
from svmbands.core.text import natural_key
from svmbands.errors import InputError
from svmbands.files.headers import Headers
from svmbands.gas.physics.gases import Physics
from svmbands.sensor.inputs import PathName
from svmbands.sources.gases import plain_recipe
from svmbands.sources.gases.gathering import FoundPlume
from svmbands.sources.gases.input import GasInput
from svmbands.sources.gases.release_checks import frame_notices
from svmbands.sources.gases.releases import RELEASE_SPLITS, check_release
from svmbands.sources.gases.robust_recipe import RobustRecipe

_NAME = "plume"  # of the one release
_KEY = f"releases.{_NAME}"


@dataclass(frozen=True, eq=False)
class PlumeFrame:
    """One cube of a release."""

    source: str  # its file's name
    change: Floats = field(repr=False)  # rows × columns × bands; NaN for no data and unused bands
    mask: Bools = field(repr=False)  # rows × columns
    wavelengths: Floats | None = field(repr=False)
    unit: Unit | None
    simulated: bool  # by svmbands


def find_plume(
    cubes: PathName | Sequence[PathName],
    *,
    background: PathName | Sequence[PathName] | None = None,
    recipe: str = "robust",
    **hints: Any,
) -> list[PlumeFrame]:
    """Remove the background from a release's cubes, and find the plume's pixels in each.

    Parameters
    ----------
    cubes : path, glob or a sequence of them
        The cubes that show the release.
    background : path, glob or a sequence of them, optional
        Plume-free cubes of the same scene. The robust recipe can do without, given enough cubes.
    recipe : {"robust", "plain"}
        As in a config. The robust recipe learns the gas from the cubes, as it does for a release
        without a reference spectrum.
    **hints
        ``dataset``, ``axes``, ``wavelengths``, ``unit`` or ``no_data``, as for a config's cube.

    Returns
    -------
    list of PlumeFrame
        One for each cube, with ``change`` (rows × columns × bands, without the background),
        ``mask`` (rows × columns, true for plume), ``source``, ``wavelengths`` and ``unit``. A cube
        without a plume has an empty mask, and a warning names it.

    Raises
    ------
    InputError
        If a file cannot be read, or the cubes do not suit the recipe.
    """
    plume_free = [] if background is None else background
    release = {"cubes": _entries(cubes, hints), "background": _entries(plume_free, hints)}
    try:
        frames = _frames({"releases": {_NAME: release}, "recipe": recipe})
    except InputError as error:  # the caller has written no config, and knows no such key
        raise InputError(str(error).replace(f"{_KEY}.", "").replace(_KEY, "cubes")) from None
    counts = [FileCount(frame.source, int(frame.mask.sum()), 0) for frame in frames]
    for notice in frame_notices(f"{recipe} recipe", counts, [False] * len(counts)):
        warnings.warn(notice.message, stacklevel=2)
    return frames


def _entries(paths: PathName | Sequence[PathName], hints: dict[str, Any]) -> list[dict[str, Any]]:
    paths = [paths] if isinstance(paths, str | os.PathLike) else paths
    if isinstance(paths, Iterator):  # as from Path.glob, which gives the files in no order
        paths = sorted(paths, key=natural_key)
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        raise InputError(
            "find_plume reads files, and was given something that is no path. Save each array "
            "with numpy.save, and give the files' paths."
        )
    stated = {
        key: os.fspath(value) if isinstance(value, os.PathLike) else np.asarray(value).tolist()
        for key, value in hints.items()
    }
    return [{"file": os.fspath(path), **stated} for path in paths]


def _frames(config: dict[str, Any]) -> list[PlumeFrame]:
    mistakes = Mistakes("The call of find_plume")
    settings = validate(config, mistakes)
    if settings is None or settings.releases is None or mistakes.lines:
        raise mistakes.error()
    headers = Headers(Path.cwd(), mistakes)
    release = check_release(_NAME, 0, settings.releases[_NAME], settings.recipe, headers)
    headers.check_each_cube_serves_once(may_repeat=lambda key: False)
    bands = headers.common_bands()
    physics = bands and _physics(settings, bands, mistakes)
    if mistakes.lines or not (bands and physics):
        raise mistakes.error()

    surveyed = release.survey(bands, [])
    for notice in dict.fromkeys(headers.notices + surveyed.notices):
        warnings.warn(notice.message, stacklevel=3)
    found: Iterable[FoundPlume]
    if settings.recipe == "plain":
        found = plain_recipe.found_plumes(release, bands, surveyed.used)
    else:
        robust = RobustRecipe.of(release, surveyed, bands, physics)
        look = robust.first_look(robust.estimate_background())
        found = (each for _, each in robust.outlined_frames(look))
    return [_in_memory(each, bands, surveyed.used, headers.simulated) for each in found]


def _physics(settings: Settings, bands: Bands, mistakes: Mistakes) -> Physics:
    gas = GasInput("releases", {_NAME: None}, bands, RELEASE_SPLITS)
    physics: Physics = gas.checked(settings, Path.cwd(), mistakes).job_settings["physics"]
    return physics


def _in_memory(found: FoundPlume, bands: Bands, used: Ints, simulated: bool) -> PlumeFrame:
    change = np.full((*found.frame.shape[:2], bands.count), np.nan)
    mask = np.zeros(found.frame.shape[:2], dtype=bool)
    for strip in found.strips():
        change[strip.rows][..., used] = np.where(strip.steady[..., None], strip.residual, np.nan)
        mask[strip.rows] = strip.plume
    return PlumeFrame(found.name, change, mask, bands.centres, bands.unit, simulated)
