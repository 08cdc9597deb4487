"""The `releases` input: each release's cubes, plume-free cubes and masks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from svmbands.config.mistakes import Mistakes
from svmbands.config.settings import ReleaseSettings, Settings
from svmbands.core.arrays import Bools
from svmbands.core.bands import Bands
from svmbands.core.names import safe_ids
from svmbands.core.provenance import Provenance
from svmbands.files.calibration import reading_of
from svmbands.files.copies import originals
from svmbands.files.headers import Headers
from svmbands.files.refs import CubeRef, FileRef, Stamp
from svmbands.files.survey import survey
from svmbands.gas.frames.own_frames import MIN_OWN_FRAMES
from svmbands.io.cube import CubeFile
from svmbands.sources.base import Input
from svmbands.sources.gases.gas_source import HeldOutFrame, Signal, Subtract
from svmbands.sources.gases.input import GasInput
from svmbands.sources.given_split import cubes_to_test

RELEASE_SPLITS = ("auto", "cube", "block", "pixel")


@dataclass(frozen=True)
class ReleaseSource:
    """The frames of one chemical, with its plume-free cubes and masks, if any."""

    name: str
    label: int
    cubes: list[CubeRef]
    background: list[CubeRef]
    masks: list[FileRef]

    @property
    def frames(self) -> list[CubeRef]:
        """Return the cubes that show the release."""
        return self.cubes

    @property
    def stamps(self) -> list[Stamp]:
        """Return the stamps of the frames, the plume-free cubes and the masks."""
        return [s for ref in (*self.cubes, *self.background, *self.masks) for s in ref.stamps]

    def survey(self, bands: Bands, exclude: list[int]) -> Provenance:
        """Return the bands that hold data in the release's cubes, with the files' checksums."""
        cubes = self.cubes + self.background
        return survey(cubes, self.masks, bands, exclude, f"releases.{self.name}")

    def test_frames(
        self, files: list[int], signal: Signal, subtract: Subtract
    ) -> Iterator[HeldOutFrame]:
        """Return these frames through the filters, each with the background `predict` would use."""
        frames = list(map(signal, self.cubes))
        plume_free = list(map(signal, self.background))
        background = subtract(frames, plume_free) if files else None
        return ((frames[file], background) for file in files)

    def mask(self, frame: int) -> Bools:
        """Return where the user has marked the plume in this frame."""
        return self.masks[frame].labels_on(self.cubes[frame].open()).values > 0


def check(settings: Settings, folder: Path, output: Path, mistakes: Mistakes) -> Input:
    """Return the checked `releases` input, with a source for each release."""
    assert settings.releases is not None
    headers = Headers(folder, mistakes)
    releases = [
        check_release(name, label, release, settings.recipe, headers)
        for label, (name, release) in enumerate(settings.releases.items())
    ]
    headers.check_each_cube_serves_once(may_repeat=lambda key: key.endswith(".background"))
    headers.check_no_copies(is_labelled=lambda key: key.endswith(".cubes"))
    for release in releases:
        if settings.split.by == "cube" and len(release.cubes) == 1:
            mistakes.add("split.by", f"{release.name} has one cube. Use 'auto' or 'block'.")
    bands = headers.common_bands()
    takes = ("recipe", "split.test", "split.repeats")
    gas_input = GasInput("releases", dict.fromkeys(settings.releases), bands, RELEASE_SPLITS, takes)
    found = with_releases(gas_input.checked(settings, folder, mistakes), releases)
    frames = [ref for release in releases for ref in release.cubes]
    tested = cubes_to_test(settings.split.test, frames, folder, mistakes)
    for release in releases:
        if tested and len({ref.name in tested for ref in release.cubes}) < 2:
            message = f"{release.name} needs cubes on both sides. Match some of its cubes, not all."
            mistakes.add("split.test", message)
    return replace(
        found,
        bad=headers.bad_bands(bands),
        simulated=headers.simulated,
        test_cubes=tested,
        reading=reading_of(None, headers),
        notices=headers.notices + found.notices,
    )


def with_releases(given: Input, releases: list[ReleaseSource]) -> Input:
    """Return the input with these releases as its sources, and their count of frames."""
    n_frames = sum(len(release.cubes) for release in releases)
    return replace(
        given,
        sources=dict(zip(safe_ids(given.classes), releases, strict=False)),
        job_settings=given.job_settings | {"n_frames": n_frames},
    )


def check_release(
    name: str, label: int, release: ReleaseSettings, recipe: str, headers: Headers
) -> ReleaseSource:
    """Return the release's files. What is wrong with them goes into the headers' mistakes."""
    key = f"releases.{name}"
    mistakes = headers.mistakes
    before = len(headers.mistakes.lines)
    listed = headers.cubes(f"{key}.cubes", release.cubes)
    background = headers.without_copies(headers.cubes(f"{key}.background", release.background))
    cubes = _new_frames(headers.without_copies(listed), background, headers)
    named = headers.files(f"{key}.masks", release.masks)
    if len(named) == len(listed):  # where a copy was left out, so is its mask
        kept = {cube for _, cube in cubes}
        named = [mask for mask, (_, cube) in zip(named, listed, strict=True) if cube in kept]
    masks = headers.images(f"{key}.masks", named, [cube for _, cube in cubes])
    if len(mistakes.lines) == before:  # after a faulty file, a wrong count is nothing new
        if masks and len(masks) != len(cubes):
            counts = f"{len(masks)} masks for {len(cubes)} cubes"
            mistakes.add(f"{key}.masks", f"{counts}. Give one a cube, in order.")
        if recipe == "plain" and not background:
            mistakes.add(
                f"{key}.background",
                "'recipe: plain' subtracts plume-free cubes, and there are none. Give some, or use "
                "'recipe: robust', which can do without.",
            )
        elif not (masks or background) and len(cubes) < MIN_OWN_FRAMES:
            mistakes.add(
                key,
                f"the background cannot be estimated from {len(cubes)} cube(s). Give plume-free "
                f"cubes as 'background', at least {MIN_OWN_FRAMES} cubes, or a config's 'masks'.",
            )
    shapes = [(ref.name, cube.shape[:2]) for ref, cube in cubes + background]
    headers.check_shapes(key, [*shapes, *((ref.file, shape) for ref, shape in masks)])
    frames = [ref for ref, _ in cubes]
    plume_free = [ref for ref, _ in background]
    return ReleaseSource(name, label, frames, plume_free, [ref for ref, _ in masks])


def _new_frames(
    frames: list[tuple[CubeRef, CubeFile]],
    background: list[tuple[CubeRef, CubeFile]],
    headers: Headers,
) -> list[tuple[CubeRef, CubeFile]]:
    """Return the frames without those that were copied to serve as plume-free cubes."""
    copies = originals([*background, *frames]) if background else {}
    twins = {copies[cube].name: ref for ref, cube in background if cube in copies}
    new = []
    for ref, cube in frames:
        if twin := copies.get(cube) or twins.get(ref.name):
            headers.leave_out(ref, cube, twin)
        else:
            new.append((ref, cube))
    return new
