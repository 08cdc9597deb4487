"""What the stages that read users' files share."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from svmbands.core.arrays import Bools, Ints
from svmbands.core.bands import Bands
from svmbands.core.intake import Intake
from svmbands.core.notice import Notice
from svmbands.core.pixels import PixelSet
from svmbands.errors import InputError
from svmbands.inputs.cubes import CubeRef, ImageRef, as_image, band_order
from svmbands.preprocess.quality import live_bands
from svmbands.preprocess.scenery import Thumbnail


@dataclass(frozen=True, eq=False)
class Gathered:
    """The pixels of one release, scene or table."""

    pixels: PixelSet
    intake: Intake
    scenery: Thumbnail | None = None


def inspect_cube(ref: CubeRef, bands: Bands) -> tuple[Bools | None, list[Notice]]:
    """The cube's usable bands, or None if it holds no data, and what its reader remarked."""
    cube = ref.open()
    order = band_order(bands, cube, "the run's first cube")
    good = np.ones(bands.count, dtype=bool) if cube.good_bands is None else cube.good_bands[order]
    notices = [Notice("assumed-format", note) for note in cube.notes]
    if not good.any():
        return good, notices
    view = as_image(cube, order[good]).view()
    live = live_bands(view.reshape(-1, view.shape[2]))
    good[good.copy()] = live
    return good if live.any() else None, notices


def usable_bands(live: Bools, exclude: list[int], where: str) -> Ints:
    used = np.setdiff1d(np.flatnonzero(live), np.array(exclude, dtype=int) - 1)
    if not len(used):
        raise InputError(
            f"{where}: every band is bad, constant, empty or excluded. Check the data with "
            "'svmbands inspect', and bands.exclude."
        )
    return used


def checksums(refs: list[ImageRef]) -> dict[str, str]:
    """The SHA-256 of every file behind the references, named from where the config names them."""
    named = {
        os.path.normpath(Path(ref.file).parent / os.path.relpath(path, Path(ref.path).parent)): path
        for ref in refs
        for path in (stamp.path for stamp in ref.stamps)
    }
    return {name: sha256(path) for name, path in named.items()}


def sha256(path: str) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
