"""Masking a batch of specimens, and drawing pixels from each."""

from dataclasses import dataclass, replace

import numpy as np

from svmbands.core.arrays import Bools, Ints
from svmbands.core.bands import Bands
from svmbands.core.image import Image
from svmbands.core.notice import Notice
from svmbands.core.pixels import BACKDROP, PixelSet, join
from svmbands.core.provenance import FileCount, MaskPreview, Provenance, SpecimenParts
from svmbands.core.seeds import uniform_hash
from svmbands.errors import InputError
from svmbands.files.images import as_reflectance
from svmbands.files.outliers import outlier_notices
from svmbands.files.refs import CubeRef, FileRef, Stamp, band_order, checksums
from svmbands.files.survey import unlit, usable_bands
from svmbands.io.labels import LabelImage
from svmbands.preprocess.backdrop import SpecimenMask, outline_specimen
from svmbands.preprocess.materials import material_parts
from svmbands.preprocess.quality import has_data

_MOST_PIXELS = 200  # of a specimen; more only repeat it, since specimens differ more than pixels
_BACKDROP_SHARE = 0.25  # this share of the quota is drawn from the backdrop, in addition
_CONTACT_SIDE = 96  # pixels: enough to judge a mask by


@dataclass(frozen=True)
class Specimen:
    """One cube, with its class and what is held out with it."""

    cube: CubeRef
    label: int
    group: int
    mask: FileRef | None
    cells: dict[str, str]  # the sheet's other columns
    values: tuple[float, ...] = ()  # of the quantities


@dataclass(frozen=True)
class SpecimenSource:
    """The specimens that one job loads."""

    specimens: list[Specimen]
    masks_itself: bool
    share: float  # of a job's pixels that each specimen may have
    sheets: list[FileRef]

    @property
    def files(self) -> list[FileRef]:
        """Return the sample sheet, if there is one, and every specimen's cube and mask."""
        images = (file for each in self.specimens for file in (each.cube, each.mask) if file)
        return [*self.sheets, *images]

    @property
    def stamps(self) -> list[Stamp]:
        """Return the stamps of all the `files`."""
        return [stamp for file in self.files for stamp in file.stamps]

    def labelled_pixels(
        self, classes: list[str], bands: Bands, exclude: list[int], max_pixels: int
    ) -> PixelSet:
        """Return a sample of each specimen's pixels, and of any backdrop that was found.

        A specimen that gives no pixels is noted as a fault in the provenance, and stops no other.
        """
        quota = max(1, min(_MOST_PIXELS, int(self.share * max_pixels)))
        parts = []
        for specimen in self.specimens:
            try:
                parts.append(self._pixels(specimen, classes, bands, exclude, quota))
            except InputError as error:
                parts.append(_failed(bands, str(error)))
        pixels = join(parts)
        return replace(
            pixels, provenance=replace(pixels.provenance, checksums=checksums(self.files))
        )

    def _pixels(
        self, specimen: Specimen, classes: list[str], bands: Bands, exclude: list[int], quota: int
    ) -> PixelSet:
        ref = specimen.cube
        cube, white, dark = specimen.cube.open_with_references()
        good = np.ones(bands.count, dtype=bool) if cube.good_bands is None else cube.good_bands
        used = usable_bands(good[band_order(bands, cube)], exclude, ref.name)
        image = as_reflectance(cube, band_order(bands, cube)[used], white, dark).cached()
        mask = specimen.mask.labels_on(cube) if specimen.mask else None
        parts = self._outline(ref, image, mask)
        live = _filled_bands(image, parts.specimen)
        if not live.any():
            raise InputError(
                f"{ref.name} has no data within its mask. Check it, or remove the cube."
            )
        image = _in_bands(image, live)
        valid = np.vstack([has_data(image.read(rows)) for rows in image.strips()])
        in_specimen = parts.specimen & valid
        count = int((parts.specimen & valid).sum())
        if not count:
            raise InputError(
                f"{ref.name} has no pixel with data in every band. Leave its empty bands out with "
                "bands.exclude, or remove the cube."
            )
        part = (
            material_parts(image, in_specimen)
            if self.masks_itself
            else in_specimen.astype(np.uint8)
        )
        drawn = _drawn(parts.backdrop & valid, int(_BACKDROP_SHARE * quota))
        for number in range(1, part.max() + 1):
            drawn |= _drawn(part == number, quota)
        # A band that this specimen lacks is NaN here. Whether the band or the specimen gives way
        # is settled once all specimens are loaded.
        spectra = np.full((drawn.sum(), len(used)), np.nan)
        spectra[:, live] = np.vstack([image.read(rows)[drawn[rows]] for rows in image.strips()])
        sums = np.zeros((part.max() + 1, bands.count))
        for rows in image.strips():
            strip = image.read(rows)
            for number in range(1, len(sums)):
                sums[number, used[live]] += strip[part[rows] == number].sum(axis=0)
        lost = parts.no_data + int(parts.specimen.sum()) - count
        notices = [Notice("assumed-format", note) for note in cube.notes]
        notices += [*outlier_notices(cube, white, dark), *(mask.notices if mask else ())]
        provenance = Provenance(
            used=used,
            checksums={},
            notices=notices,
            files=[FileCount(ref.name, count, lost)],
            found={classes[specimen.label]: count},
            specimens=[SpecimenParts(specimen.label, np.bincount(part.ravel()), sums, quota)],
            mask_previews=[_mask_preview(image, part, specimen.label)],
            names=[{heading: [cell] for heading, cell in specimen.cells.items()}],
        )
        place = np.flatnonzero(drawn)
        return PixelSet(
            spectra=spectra,
            label=np.where(in_specimen[drawn], specimen.label, BACKDROP),
            file=np.zeros_like(place),
            row=place // drawn.shape[1],
            column=place % drawn.shape[1],
            place=place,
            provenance=provenance,
            group=np.full(len(place), specimen.group),
            part=part[drawn],
            values=np.tile(specimen.values, (len(place), 1)) if specimen.values else None,
        )

    def _outline(self, ref: CubeRef, image: Image, mask: LabelImage | None) -> SpecimenMask:
        everything = np.ones(image.shape[:2], dtype=bool)
        live = _filled_bands(image, everything)
        if not live.any():
            raise InputError(unlit(ref) if ref.white else f"{ref.name} has no data. Remove it.")
        if mask or not self.masks_itself:
            return SpecimenMask(mask.values > 0 if mask else everything, ~everything, 0)
        found = outline_specimen(_in_bands(image, live))
        if not found.specimen.any():
            raise InputError(
                f"The mask of {ref.name} is empty: nothing in it differs from its border. Remove "
                "the cube, give your own masks, or use 'mask: none' if there is no backdrop."
            )
        return found


def _failed(bands: Bands, fault: str) -> PixelSet:
    none = np.zeros(0, dtype=int)
    origin = Provenance(np.arange(bands.count), {}, [], faults=[fault])
    return PixelSet(
        np.zeros((0, bands.count)), none, none, none, none, none, origin, none, part=none
    )


def _filled_bands(image: Image, mask: Bools) -> Bools:
    """Return which bands hold data in most of the masked pixels that hold any."""
    counts, total = np.zeros(image.shape[2], dtype=int), 0
    for rows in image.strips():
        finite = np.isfinite(image.read(rows))[mask[rows]]
        counts = counts + finite.sum(axis=0)
        total = total + int(finite.any(axis=1).sum())
    return np.asarray(2 * counts > total)


def _in_bands(image: Image, live: Bools) -> Image:
    if live.all():
        return image
    return Image((*image.shape[:2], int(live.sum())), lambda rows: image.read(rows)[..., live])


def _drawn(mask: Bools, most: int) -> Bools:
    places: Ints = np.flatnonzero(mask)
    drawn = np.zeros(mask.size, dtype=bool)
    drawn[places[np.argsort(uniform_hash(places, 0))[:most]]] = True
    return drawn.reshape(mask.shape)


def _mask_preview(image: Image, parts: Ints, label: int) -> MaskPreview:
    step = -(-max(parts.shape) // _CONTACT_SIDE)
    grey = image.view(step).mean(axis=2)
    known = grey[np.isfinite(grey)]
    low, high = np.quantile(known, [0.01, 0.99]) if len(known) else (0, 0)
    grey = (np.nan_to_num(grey, nan=low) - low) / (high - low or 1.0)
    shades = (255 * grey.clip(0, 1)).astype(np.uint8)
    return MaskPreview(label, shades, parts[::step, ::step])
