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

# About how many pixels each gas is put into. Those held out for testing fix an accuracy to about
# half a percentage point.
_PIXELS_A_GAS = 8000
# The fewest pixels that are drawn from a cube's training side, and from its test side. That gives
# two to train on, and one to hold out.
_FEWEST_A_SIDE = 3
# The bit at which the label starts in a pixel's place, above the bits of any cube's row and column.
# Each class may use a pixel once, so the label is part of its identity.
_LABEL_BITS = 34
# The share of a frame that puffs cover. It is about that of a plume at which a camera was aimed.
_COVER = 0.06
# The least and the greatest radius of a puff, in pixels. Between them, it is an eighth of the
# frame's shorter side.
_RADII = (4, 12)
# The most puffs in a frame. So many hold pixels enough, and each costs a pass over its strip.
_MOST_PUFFS = 100


def implanted_pixels(
    samples: list[BackgroundSample], physics: Physics, provenance: Provenance, seed: int
) -> PixelSet:
    """Return a class of pixels for each gas, made by putting it into plume-free pixels.

    Each pixel stays on the side, training or test, that its background was on.
    """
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
    """Return about `count` plume-free pixels, each with one of the `contents` put into it.

    Each pixel's amount is drawn log-uniformly from the absorber's span. A content of None leaves
    the pixel clear.
    """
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
        drawn = sample.take(kept)
        side = sample.is_test if sample.is_test.all() else ~sample.is_test
        spectra = drawn.residual.copy()
        usual = radiance_model.usual(sample.signal[side])
        for index, absorber in enumerate(contents):
            rows = (content[kept] * len(contents)).astype(int) == index
            if absorber and absorber.span:
                low, high = absorber.span
                depth = absorber.depth(low * (high / low) ** level[kept][rows])
                spectra[rows] += radiance_model.change(depth, drawn.signal[rows], usual)
        part = PixelSet(
            spectra=spectra,
            label=np.full(len(spectra), label),
            file=np.full(len(spectra), sample.file),
            row=drawn.row,
            column=drawn.column,
            place=place[kept],
            provenance=provenance,
            is_test=drawn.is_test,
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
        """Return puffs that are centred on a random few of these pixels."""
        radius = float(np.clip(min(shape[:2]) / 8, *_RADII))
        count = np.clip(round(_COVER * shape[0] * shape[1] / (np.pi * radius**2)), 1, _MOST_PUFFS)
        chosen = np.argsort(uniform_hash(identify(rows, columns), seed))[:count]
        return cls(absorber, np.column_stack([rows[chosen], columns[chosen]]), radius)

    def squared_distances(self, rows: Ints, columns: Ints) -> Floats:
        """Return each pixel's squared distance to the nearest centre, in squared radii."""
        nearest = np.full(np.broadcast_shapes(rows.shape, columns.shape), np.inf)
        for row, column in self.centres:
            if np.abs(rows - row).min() < 3 * self.radius:
                np.minimum(nearest, (rows - row) ** 2 + (columns - column) ** 2, out=nearest)
        return np.asarray(nearest / self.radius**2)

    def over(self, frame: Image, radiance_model: RadianceModel, usual: Floats) -> Image:
        """Return the frame with the puffs' gas put into it."""
        assert self.absorber.span
        low, high = self.absorber.span

        def read(rows: slice) -> Floats:
            strip = frame.read(rows).copy()
            reach = self.squared_distances(
                np.arange(frame.shape[0])[rows, None], np.arange(frame.shape[1])
            )
            near = reach[inside := reach < 4]  # at two radii, a thousandth of the foot is left
            amount = np.where(near < 1, high * (low / high) ** near, low * 10 ** (1 - near))
            strip[inside] += radiance_model.change(
                self.absorber.depth(amount), strip[inside], usual
            )
            return strip

        return Image(frame.shape, read)
