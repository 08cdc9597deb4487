"""The `library` input: plume-free cubes, into whose pixels the gases are put."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from svmbands.config.mistakes import Mistakes
from svmbands.config.positions import exclusions
from svmbands.config.settings import Settings, SplitSettings
from svmbands.core.arrays import Bools, Floats
from svmbands.core.bands import Bands
from svmbands.core.image import spread_out
from svmbands.core.notice import Notice
from svmbands.core.pixels import BackgroundSample, PixelSet
from svmbands.core.provenance import FileCount, Provenance
from svmbands.errors import InputError
from svmbands.files.calibration import reading_of
from svmbands.files.headers import Headers
from svmbands.files.images import open_image
from svmbands.files.refs import CubeRef, Stamp
from svmbands.files.survey import survey
from svmbands.gas.detection.clear import clear_sample, sample_size
from svmbands.gas.frames.alone import column_means
from svmbands.gas.frames.background import from_plume_free
from svmbands.gas.frames.drift import Drift
from svmbands.gas.frames.registration import camera_moved
from svmbands.gas.frames.scenery import one_scene
from svmbands.gas.physics.gases import Physics
from svmbands.gas.physics.implant import implanted_pixels
from svmbands.gas.physics.radiance import RadianceModel
from svmbands.preprocess.quality import blank_spikes, has_data
from svmbands.selection.holdout import split_background
from svmbands.sources.base import Input
from svmbands.sources.gases.held_out import HeldOutFrame, Signal, Subtract
from svmbands.sources.gases.input import GasInput
from svmbands.sources.gases.spectra import Gas, gas_spectra

_log = logging.getLogger(__name__)
_KEY = "library.background"
_MAX_CUBES = 12  # more would each give too few of the sampled pixels
# With n pixels for each band, an estimated covariance costs a matched filter about 1 / n of its
# signal-to-clutter power. The floor is for the threshold, which needs some pixels in the tail.
_PIXELS_A_BAND, _FEWEST_PIXELS = 5, 200
_SCENE_KELVIN = (180, 360)  # brightness temperatures outdoors


@dataclass(frozen=True)
class LibrarySource:
    """The user's plume-free cubes."""

    cubes: list[CubeRef]
    camera: str

    @property
    def stamps(self) -> list[Stamp]:
        return [stamp for ref in self.cubes for stamp in ref.stamps]

    @property
    def frames(self) -> list[CubeRef]:
        return spread_out(self.cubes, _MAX_CUBES)

    def survey(self, bands: Bands, exclude: list[int]) -> Provenance:
        return survey(self.cubes, [], bands, exclude, _KEY)

    def pixels(
        self, surveyed: Provenance, bands: Bands, physics: Physics, split: SplitSettings, seed: int
    ) -> PixelSet:
        """The background is split first, and then each gas is put into both sides."""
        surveyed = self._with_light(surveyed, bands, physics.radiance_model)
        used, notices = surveyed.used, list(surveyed.notices)
        physics = physics.take(used)
        images = [open_image(ref, bands, used) for ref in self.frames]
        still = self.camera == "still" or (self.camera == "auto" and one_scene(images))
        n_test = _held_out_cubes(len(images), still, split)
        samples, counts = [], []
        for file, image in enumerate(images):
            view = physics.radiance_model.signal(image).view()
            step = image.step
            rows, columns = map(np.asarray, step * np.indices(view.shape[:2]))
            is_test = np.full(view.shape[:2], file >= len(images) - n_test)
            kept = valid = has_data(view)
            if not n_test:
                blocks = split_background(rows.ravel(), columns.ravel(), split, seed)
                is_test = blocks.is_test.reshape(valid.shape)
                kept = valid & blocks.kept.reshape(valid.shape)
            # A held-out cube is fitted to itself, as `predict` would fit it.
            fitted = kept if is_test.all() else kept & ~is_test
            if still:
                others = [each for each in images[: len(images) - n_test] if each is not image]
                background = from_plume_free([physics.radiance_model.signal(o) for o in others])
                background = background.after(
                    background.motion(physics.radiance_model.signal(image))
                )
                residual = _change(view, background.reference.view(), fitted, step)
                notices += [camera_moved(_KEY)] * (not background.aligned)
            else:
                residual = view - column_means(view, fitted)
            most = sample_size(len(used), len(images))
            usable = has_data(residual)
            sample = clear_sample(
                file,
                residual,
                view,
                kept & usable,
                fitted & usable,
                step,
                most,
                stands_alone=not still,
            )
            sides = is_test[sample.row // step, sample.column // step]
            samples.append(replace(sample, is_test=sides))
            no_data = step**2 * int((~valid).sum())
            counts.append(FileCount(self.frames[file].name, len(sides), no_data, intruder_pixels=0))
        samples = [sample for sample in samples if len(sample.row)]
        _require_enough(samples, len(used))
        if len(self.cubes) > len(images):
            message = f"{len(images)} of the {len(self.cubes)} cubes were used, evenly spread."
            notices.append(Notice("subsampled", message))
        _log.info("Background: a %s camera", "still" if still else "moving")
        provenance = replace(surveyed, notices=notices, files=counts)
        return implanted_pixels(samples, physics, provenance, seed)

    def held_out(
        self, files: list[int], signal: Signal, subtract: Subtract
    ) -> Iterator[HeldOutFrame]:
        """Those frames through the filters. A still camera's come with a reference image."""
        images = list(map(signal, self.frames))
        training = [file for file in range(len(images)) if file not in files] or files
        for file in files:
            others = [images[other] for other in training if other != file]
            yield images[file], subtract([], others)

    def _with_light(
        self, surveyed: Provenance, bands: Bands, radiance_model: RadianceModel
    ) -> Provenance:
        """Without the bands that are dark, since a gas can only take light away from them."""
        lit = np.ones(len(surveyed.used), dtype=bool)
        used = surveyed.used
        for ref in self.frames:
            view = open_image(ref, bands, used).view()
            if not has_data(view).any():
                continue
            medians = np.median(view[has_data(view)], axis=0)
            lit &= medians > 0
            if _looks_like_kelvin(medians[radiance_model.air[used] > 0]):
                raise InputError(
                    f"{_KEY}: {ref.name} looks like brightness temperatures in kelvin, and a gas "
                    "needs radiance. Convert it. If it is radiance, scale it by any power of ten."
                )
        if not lit.any():
            raise InputError(
                f"{_KEY}: every band is mostly zero or negative. Give cubes of radiance, in any "
                "unit, from which no mean or reference was subtracted."
            )
        return replace(surveyed, used=used[lit])


def check(settings: Settings, folder: Path, output: Path, mistakes: Mistakes) -> Input:
    library, by = settings.library, settings.split.by
    assert library is not None
    headers = Headers(folder, mistakes)
    opened = headers.without_copies(headers.cubes(_KEY, library.background))
    headers.check_each_cube_serves_once(may_repeat=lambda key: False)
    bands = headers.common_bands()
    cubes = [ref for ref, _ in opened]
    spectra = {}
    if bands is not None:
        found = gas_spectra("library.gases", library.gases, bands, folder, mistakes)
        spectra = {name: Gas.of(spectrum, bands) for name, spectrum in found.items()}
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
    if by == "cube" and opened:
        with mistakes.under(""):
            _held_out_cubes(len(cubes), library.camera == "still", settings.split)
    if library.contrast and settings.detection.contrast:
        mistakes.add("detection.contrast", "library.contrast is set too. Give only one.")
    given = GasInput(
        key="library.gases",
        gases={name: spectra.get(name) for name in library.gases},
        bands=bands,
        splits=("auto", "cube", "block"),
        contrast=library.contrast,
        computed=True,
    ).checked(settings, folder, mistakes)
    return replace(
        given,
        bad=headers.bad_bands(bands),
        sources={"background": LibrarySource(cubes, library.camera)},
        simulated=headers.simulated,
        reading=reading_of(None, headers),
        notices=headers.notices + given.notices,
    )


def _held_out_cubes(count: int, still: bool, split: SplitSettings) -> int:
    """How many cubes, from the last, are for testing; 0 where blocks of each are."""
    spare = count - (2 if still else 1)  # a still camera trains on the change between two
    if split.by == "cube" and spare < 1:
        raise InputError(
            f"split.by: {count} background cube(s) cannot be split by cube; that takes "
            f"{count - spare + 1}. Use 'auto' or 'block'."
        )
    wanted = max(1, round(split.test_fraction * count))
    return 0 if split.by == "block" else min(wanted, max(spare, 0))


def _change(view: Floats, reference: Floats, fitted: Bools, step: int) -> Floats:
    drift = Drift.fit(view, reference, fitted & has_data(reference), step)
    return blank_spikes(drift.remove(view, reference, step=step))


def _looks_like_kelvin(medians: Floats) -> bool:
    """Radiance of that size would change with wavelength by more than a tenth."""
    low, high = _SCENE_KELVIN
    in_range = len(medians) > 1 and low < medians.min() and medians.max() < high
    return bool(in_range and np.ptp(medians) < 0.1 * medians.mean())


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
