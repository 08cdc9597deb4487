"""Putting a gas into plume-free pixels: one by one to train on, and as puffs to test a map."""

from dataclasses import dataclass, replace

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.core.image import Image
from svmbands.core.pixels import BackgroundSample, PixelSet
from svmbands.core.provenance import Provenance
from svmbands.core.seeds import identify, named_seed, uniform_hash
from svmbands.gas.detection.clear import training_part
from svmbands.gas.physics.absorber import Absorber
from svmbands.gas.physics.gases import Physics
from svmbands.gas.physics.radiance import RadianceModel

_PIXELS_A_GAS = 8000  # their test side fixes an accuracy to about half a point
_FEWEST_A_SIDE = 3  # of a cube; two to train on, and one to hold out
_LABEL_BITS = 34  # in a pixel's place, above those of any cube, since each class may use it once
_COVER = 0.06  # of a frame under puffs; about that of a plume which a camera was aimed at
_RADII = (4, 12)  # of a puff, in pixels
_MOST_PUFFS = 100  # in a frame; they hold pixels enough, and each costs a pass over its strip


def implanted_pixels(
    samples: list[BackgroundSample], physics: Physics, provenance: Provenance, seed: int
) -> PixelSet:
    """A class for each gas. Each of its pixels stays on the side that its background was on."""
    physics = physics.with_spans(training_part(samples))
    gases = [gas for gas in physics.gases if gas]
    parts = [
        draw_class(samples, label, _PIXELS_A_GAS, [gas], physics.radiance_model, provenance, seed)
        for label, gas in enumerate(gases)
    ]
    found = {gas.name: len(part.label) for gas, part in zip(gases, parts, strict=True)}
    return replace(
        parts[0].plus(*parts[1:]), provenance=replace(provenance, found=found), clear=samples
    )


def draw_class(
    samples: list[BackgroundSample],
    label: int,
    count: int,
    contents: list[Absorber | None],
    radiance_model: RadianceModel,
    provenance: Provenance,
    seed: int,
) -> PixelSet:
    """About `count` plume-free pixels, each with one of the `contents`, in an amount of its own."""
    parts = []
    for sample in samples:
        place = (sample.row << _LABEL_BITS // 2) + sample.column + (label << _LABEL_BITS)
        chosen, content, level = (
            uniform_hash(identify(sample.file, place), named_seed(seed, draw))
            for draw in ("pixel", "content", "amount")
        )
        kept = chosen * len(sample.row) < count / len(samples)
        for side in (sample.is_test, ~sample.is_test):  # however few, neither side goes empty
            kept[np.flatnonzero(side)[np.argsort(chosen[side])[:_FEWEST_A_SIDE]]] = True
        own = sample.take(kept)
        side = sample.is_test if sample.is_test.all() else ~sample.is_test
        spectra = own.residual.copy()
        usual = radiance_model.usual(sample.signal[side])
        for index, absorber in enumerate(contents):
            rows = (content[kept] * len(contents)).astype(int) == index
            if absorber and absorber.span:
                low, high = absorber.span
                depth = absorber.depth(low * (high / low) ** level[kept][rows])
                spectra[rows] += radiance_model.change(depth, own.signal[rows], usual)
        part = PixelSet(
            spectra=spectra,
            label=np.full(len(spectra), label),
            file=np.full(len(spectra), sample.file),
            row=own.row,
            column=own.column,
            place=place[kept],
            provenance=provenance,
            is_test=own.is_test,
        )
        parts.append(part)
    return parts[0].plus(*parts[1:])


@dataclass(frozen=True, eq=False)
class Puffs:
    """Round puffs whose amount falls from the top of a span at the centre to its foot at `radius`.

    Their pixels then have the amounts that were trained on, in the same proportions.
    """

    absorber: Absorber
    centres: Ints  # puffs × (row, column)
    radius: float

    @classmethod
    def scattered(
        cls, absorber: Absorber, shape: tuple[int, ...], rows: Ints, columns: Ints, seed: int
    ) -> "Puffs":
        """Centred on some of these pixels."""
        radius = float(np.clip(min(shape[:2]) / 8, *_RADII))
        count = np.clip(round(_COVER * shape[0] * shape[1] / (np.pi * radius**2)), 1, _MOST_PUFFS)
        chosen = np.argsort(uniform_hash(identify(rows, columns), seed))[:count]
        return cls(absorber, np.column_stack([rows[chosen], columns[chosen]]), radius)

    def reach(self, rows: Ints, columns: Ints) -> Floats:
        """The squared distance to the nearest centre, in radii."""
        nearest = np.full(np.broadcast_shapes(rows.shape, columns.shape), np.inf)
        for row, column in self.centres:
            if np.abs(rows - row).min() < 3 * self.radius:
                np.minimum(nearest, (rows - row) ** 2 + (columns - column) ** 2, out=nearest)
        return np.asarray(nearest / self.radius**2)

    def over(self, frame: Image, radiance_model: RadianceModel, usual: Floats) -> Image:
        assert self.absorber.span
        low, high = self.absorber.span

        def read(rows: slice) -> Floats:
            strip = frame.read(rows).copy()
            reach = self.reach(np.arange(frame.shape[0])[rows, None], np.arange(frame.shape[1]))
            near = reach[inside := reach < 4]  # at two radii, a thousandth of the foot is left
            amount = np.where(near < 1, high * (low / high) ** near, low * 10 ** (1 - near))
            strip[inside] += radiance_model.change(
                self.absorber.depth(amount), strip[inside], usual
            )
            return strip

        return Image(frame.shape, read)
