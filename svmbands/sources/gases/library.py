"""The `library` input: plume-free cubes, into whose pixels the gases are put."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from svmbands.config.mistakes import Mistakes
from svmbands.config.positions import exclusions
from svmbands.config.settings import LibrarySettings, Settings, SplitSettings
from svmbands.core.bands import Bands
from svmbands.core.image import spread_out
from svmbands.core.notice import Notice
from svmbands.core.pixels import BackgroundSample, PixelSet
from svmbands.core.provenance import FileCount, Provenance, Reading
from svmbands.errors import InputError
from svmbands.files.calibration import reading_of
from svmbands.files.headers import Headers
from svmbands.files.images import open_image
from svmbands.files.paths import expand
from svmbands.files.refs import CubeRef, Stamp, stamps
from svmbands.files.survey import survey
from svmbands.gas.detection.background_model import BackgroundModel
from svmbands.gas.detection.clear import sample_size
from svmbands.gas.frames.background import from_plume_free
from svmbands.gas.frames.frame_sample import FrameSample
from svmbands.gas.frames.registration import camera_moved
from svmbands.gas.frames.scenery import one_scene
from svmbands.gas.physics.gases import Physics
from svmbands.gas.physics.implant import implanted_pixels
from svmbands.gas.physics.radiance import RadianceModel
from svmbands.io.folders import spectrum_files
from svmbands.io.table import holds_table
from svmbands.preprocess.quality import has_data, live_bands
from svmbands.selection.holdout import split_background
from svmbands.sources.base import Input, Source
from svmbands.sources.gases.background_checks import gas_in_background, lit_bands, refuse_gas
from svmbands.sources.gases.gas_source import HeldOutFrame, Signal, Subtract
from svmbands.sources.gases.input import GasInput
from svmbands.sources.gases.spectra import Gas, gas_spectra
from svmbands.sources.gases.traverse import TraverseSource, check_enough

_log = logging.getLogger(__name__)
_KEY = "library.background"
_MAX_CUBES = 12  # more would each give too few of the sampled pixels
# With n pixels for each band, an estimated covariance costs a matched filter about 1 / n of its
# signal-to-clutter power. The floor is for the threshold, which needs some pixels in the tail.
_PIXELS_A_BAND, _FEWEST_PIXELS = 5, 200


@dataclass(frozen=True)
class LibrarySource:
    """The user's plume-free cubes."""

    cubes: list[CubeRef]
    camera: str

    @property
    def stamps(self) -> list[Stamp]:
        """Return the stamps of all the cubes."""
        return [stamp for ref in self.cubes for stamp in ref.stamps]

    @property
    def frames(self) -> list[CubeRef]:
        """Return the cubes that are used: all of them, or an evenly spread sample of many."""
        return spread_out(self.cubes, _MAX_CUBES)

    def survey(self, bands: Bands, exclude: list[int]) -> Provenance:
        """Return the bands that hold data in the cubes, with the files' checksums."""
        return survey(self.cubes, [], bands, exclude, _KEY)

    def pixels(
        self, surveyed: Provenance, bands: Bands, physics: Physics, split: SplitSettings, seed: int
    ) -> PixelSet:
        """Return plume-free pixels into which each gas has been put, as a class for each gas.

        Pixels are sampled from each cube. For a still camera, the reference image is made from the
        other training cubes. The background is split into training and test pixels first, and then
        each gas is put into both sides.
        """
        surveyed = self._with_light(surveyed, bands, physics.radiance_model)
        used, notices = surveyed.used, list(surveyed.notices)
        physics = physics.take(used)
        images = [open_image(ref, bands, used) for ref in self.frames]
        still = self.camera == "still" or (self.camera == "auto" and one_scene(images))
        n_test = _held_out_cubes(len(images), still, split)
        signals = [partial(physics.radiance_model.signal, image) for image in images]
        samples, counts, thickest_plumes = [], [], {}
        for file, signal in enumerate(signals):
            frame, background = signal().cached(), None
            if still:
                others = [each() for each in signals[: len(images) - n_test] if each is not signal]
                background = from_plume_free(others)
                background = background.after(background.motion(frame))
                if not background.aligned:
                    notices.append(camera_moved(_KEY))
            sample = FrameSample.of(frame, background.reference if background else None)
            thickest_plumes[self.frames[file].name] = gas_in_background(sample, background, physics)
            held_out = None if not n_test else file >= len(images) - n_test
            most = sample_size(len(used), len(images))
            samples.append(_plume_free(sample, file, held_out, most, split, seed))
            no_data = sample.step * int((~sample.valid_pixels).sum())
            counts.append(FileCount(self.frames[file].name, len(samples[-1].row), no_data, 0))
        refuse_gas(_KEY, thickest_plumes)
        samples = [sample for sample in samples if len(sample.row)]
        _require_enough(samples, len(used))
        if len(self.cubes) > len(images):
            message = f"{len(images)} of the {len(self.cubes)} cubes were used, evenly spread."
            notices.append(Notice("subsampled", message))
        _log.info("Background: a %s camera", "still" if still else "moving")
        provenance = replace(surveyed, notices=notices, files=counts)
        return implanted_pixels(samples, physics, provenance, seed)

    def test_frames(
        self, files: list[int], signal: Signal, subtract: Subtract
    ) -> Iterator[HeldOutFrame]:
        """Yield these frames through the filters. A still camera's come with a reference image."""
        images = list(map(signal, self.frames))
        training = [file for file in range(len(images)) if file not in files] or files
        for file in files:
            others = [images[other] for other in training if other != file]
            yield images[file], subtract([], others)

    def _with_light(
        self, surveyed: Provenance, bands: Bands, radiance_model: RadianceModel
    ) -> Provenance:
        lit, used = np.ones(len(surveyed.used), dtype=bool), surveyed.used
        for ref in self.frames:
            view = open_image(ref, bands, used).view()
            if has_data(view).any():
                lit &= lit_bands(view[has_data(view)], radiance_model.take(used), ref.name)
        return replace(surveyed, used=used[lit])


def check(settings: Settings, folder: Path, output: Path, mistakes: Mistakes) -> Input:
    """Return the checked `library` input, whose background is either cubes or tables."""
    library = settings.library
    assert library is not None
    tables = _tables(library, folder)
    read = _check_tables(tables, mistakes) if tables else _check_cubes(settings, folder, mistakes)
    spectra = {}
    if (bands := read.bands) is not None:
        found = gas_spectra(
            "library.gases", library.gases, bands, folder, mistakes, library.air_mass
        )
        spectra = {name: Gas.of(each, bands, library.air_mass) for name, each in found.items()}
    if library.contrast and settings.detection.contrast:
        mistakes.add("detection.contrast", "library.contrast is set too. Give only one.")
    given = GasInput(
        key="library.gases",
        gases={name: spectra.get(name) for name in library.gases},
        bands=bands,
        splits=("auto",) if tables else ("auto", "cube", "block"),
        contrast=library.contrast,
        air_mass=library.air_mass,
        computed=True,
    ).checked(settings, folder, mistakes)
    return replace(
        given,
        bad=read.bad,
        sources=read.sources,
        simulated=read.simulated,
        reading=read.reading,
        notices=read.notices + given.notices,
    )


class _Checked(NamedTuple):
    """What the background's headers tell."""

    sources: dict[str, Source]
    bands: Bands | None
    bad: list[int]
    reading: Reading
    simulated: bool
    notices: list[Notice]


def _tables(library: LibrarySettings, folder: Path) -> list[CubeRef]:
    """Return the background's files if all of them are tables, and else an empty list."""
    found = []
    for entry in library.background:
        with suppress(InputError):  # the check of cubes names a missing file
            found += [
                CubeRef(
                    name,
                    str(path),
                    None,
                    stamps(tuple(spectrum_files(path)) if path.is_dir() else (path,)),
                    unit=entry.unit,
                    no_data=entry.no_data or [],
                )
                for name, path in expand(entry.file, folder)
            ]
    is_table = [holds_table(Path(ref.path)) for ref in found]
    return found if found and all(is_table) else []


def _check_tables(tables: list[CubeRef], mistakes: Mistakes) -> _Checked:
    source, bands, bad = TraverseSource(tables), None, []
    with mistakes.under(_KEY):
        bands, spectra, _ = source.read()
        bad = np.flatnonzero(~live_bands(spectra)).tolist()
        with mistakes.under(""):
            check_enough(len(spectra))
    return _Checked(
        {"background": source}, bands, bad, Reading(no_data=tables[0].no_data), False, []
    )


def _check_cubes(settings: Settings, folder: Path, mistakes: Mistakes) -> _Checked:
    library = settings.library
    assert library is not None
    headers = Headers(folder, mistakes)
    opened = headers.without_copies(headers.cubes(_KEY, library.background))
    headers.check_each_cube_serves_once(may_repeat=lambda key: False)
    bands = headers.common_bands()
    cubes = [ref for ref, _ in opened]
    if bands is not None:
        pixels = sum(cube.shape[0] * cube.shape[1] for _, cube in opened)
        with mistakes.under(""):
            n_bands = bands.count - len(exclusions(settings.bands, bands, mistakes)[0])
            _require(int(pixels * (1 - settings.split.test_fraction)), n_bands)
    if library.camera == "still" and opened:
        headers.check_shapes(_KEY, [(ref.name, cube.shape[:2]) for ref, cube in opened])
        if len(cubes) < 2:
            mistakes.add(
                "library.camera",
                "a still camera needs two or more cubes, to show how its frames differ. Add one, "
                "or use 'moving'.",
            )
    if settings.split.by == "cube" and opened:
        with mistakes.under(""):
            _held_out_cubes(len(cubes), library.camera == "still", settings.split)
    return _Checked(
        sources={"background": LibrarySource(cubes, library.camera)},
        bands=bands,
        bad=headers.bad_bands(bands),
        reading=reading_of(None, headers),
        simulated=headers.simulated,
        notices=headers.notices,
    )


def _held_out_cubes(count: int, still: bool, split: SplitSettings) -> int:
    """Return how many cubes, counted from the last, are held out for testing.

    It is 0 where blocks of each cube are held out instead.
    """
    spare = count - (2 if still else 1)  # a still camera trains on the change between two
    if split.by == "cube" and spare < 1:
        raise InputError(
            f"split.by: {count} background cube(s) cannot be split by cube; that takes "
            f"{count - spare + 1}. Use 'auto' or 'block'."
        )
    wanted = max(1, round(split.test_fraction * count))
    return 0 if split.by == "block" else min(wanted, max(spare, 0))


def _plume_free(
    sample: FrameSample,
    file: int,
    held_out: bool | None,
    most: int,
    split: SplitSettings,
    seed: int,
) -> BackgroundSample:
    """Return about `most` of a cube's plume-free pixels, each marked as training or test.

    `held_out` says whether the whole cube is for testing. Such a cube's background model is fitted
    to the cube itself, as `predict` would fit it. If `held_out` is None, blocks of the cube are
    held out, and the model is fitted without them.
    """
    kept, is_test = sample.valid_pixels, np.full(sample.valid_pixels.shape, bool(held_out))
    if held_out is None:
        rows, columns = np.indices(kept.shape).reshape(2, -1)
        blocks = split_background(sample.step * rows, columns, split, seed)
        kept, is_test = (each.reshape(kept.shape) for each in (blocks.kept, blocks.is_test))
    unseen = is_test & (not is_test.all())
    model = BackgroundModel.fit(sample, sample.valid & ~sample.cells_near(unseen), kept & ~unseen)
    clear = model.plume_free(file, kept, most)
    return replace(clear, is_test=is_test[clear.row // sample.step, clear.column])


def _require_enough(samples: list[BackgroundSample], n_bands: int) -> None:
    _require(sum(int((~sample.is_test).sum()) for sample in samples), n_bands)
    if not any(sample.is_test.any() for sample in samples):
        raise InputError(
            f"{_KEY}: no pixel with data is left for testing. Add a cube, or lower split.block."
        )


def _require(training_pixels: int, n_bands: int) -> None:
    needed = max(_PIXELS_A_BAND * n_bands, _FEWEST_PIXELS)
    if training_pixels < needed:
        raise InputError(
            f"{_KEY} leaves {training_pixels:,} pixels to train on, and the covariance of "
            f"{n_bands} bands needs {needed:,}, beside those for testing. Add cubes or larger "
            "ones, or leave bands out with bands.exclude."
        )
