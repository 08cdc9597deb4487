"""Which of the changes in a release's frames are its gas.

A vehicle or a dust cloud may be in every frame too. But it changes all bands smoothly, or as the
scene varies from place to place, while a gas has features of its own.
"""

from dataclasses import dataclass, replace

import numpy as np

from svmbands.core.arrays import Floats
from svmbands.gas.detection.changes import Changes
from svmbands.gas.detection.clear_cells import DetectorSettings
from svmbands.gas.detection.matched import Targets
from svmbands.gas.detection.shapes import MIN_COSINE, SAME_COSINE, GasShapes, MeanSpectrum

# The number of changes, the largest by area, that compete to be the gas. Each is compared with the
# changes of every frame, so their number is limited.
_MOST_CANDIDATES = 60


@dataclass(frozen=True, eq=False)
class ReleaseGas:
    """The gas of a release."""

    gas: MeanSpectrum | None  # None if nothing stands out of any frame
    shapes: GasShapes | None  # its variants, from all frames
    positions: Floats  # the logarithms of the wavelengths
    is_as_expected: bool = False  # the gas's known spectrum found a plume in some frame

    @classmethod
    def of(cls, frames: list[Changes], positions: Floats, expected: Floats) -> "ReleaseGas":
        """Return the release's gas, which is the change that is sharpest and in most frames.

        Changes of the ground are left out, unless they point like a row of `expected`, the gas's
        known spectra. The rest are ranked by (frames that show it) × sharpness × log(area), and
        those that `expected` may explain go first. `positions` are the logarithms of the
        wavelengths.
        """
        found = [
            (frame, change)
            for frame in frames
            for change in frame.found
            if not frame.is_ground(change.spectrum) or frame.points_like(change.spectrum, expected)
        ]
        if not found:
            return cls(None, None, positions)
        found = sorted(found, key=lambda pair: -pair[1].pixels)[:_MOST_CANDIDATES]
        smooth = found[0][0].smooth(positions)
        candidates = [frame.measured(change.spectrum, smooth) for frame, change in found]

        def merit(index: int) -> tuple[bool, float]:
            each, pixels = candidates[index], found[index][1].pixels
            votes = sum(each.cosine(frame.spectra) >= MIN_COSINE for frame in frames)
            wanted = bool(len(expected)) and shapes_of(expected, smooth).may_explain(each)
            return wanted, votes * each.sharpness() * np.log(pixels)

        gas = candidates[max(range(len(found)), key=merit)]
        alone = shapes_of(gas.spectrum[None], smooth)
        variants = np.array(
            [each.spectrum for each in [gas, *filter(alone.may_explain, candidates)]]
        )
        return cls(gas, shapes_of(variants, smooth), positions, any(f.has_plume for f in frames))

    def as_target(
        self, settings: DetectorSettings, frame: Changes | None = None
    ) -> DetectorSettings:
        """Return the detector's settings with this gas as their target.

        The signature is the gas as the `frame` shows it, so that a test cube cannot move the
        outline of a training cube. Without such a frame, it is the one learned from all frames. In
        reflected light, a known spectrum that found a plume stays the target.
        """
        if self.gas is None or self.shapes is None:
            return settings
        intruder = frame.smooth(self.positions) if frame else self.shapes.intruder
        if self.is_as_expected and (known := settings.targets) and not known.two_sided:
            # In sunlight a gas looks the same over any ground, so its known spectrum holds
            # everywhere. The spectrum that was seen includes the plume's haze.
            return replace(settings, shapes=shapes_of(known.variants, intruder))
        variants, shapes = self.shapes.thin[0], replace(self.shapes, intruder=intruder)
        signature = variants[0]
        if frame:
            alike = (
                spectrum
                for spectrum in frame.spectra
                if frame.measured(spectrum, intruder).cosine(variants[:1]) > SAME_COSINE
            )
            signature = next(alike, signature)
        targets = replace(Targets.plain(signature[None]), variants=variants)
        return replace(settings, targets=targets, shapes=shapes)

    def shows_another(self, changes: Changes) -> bool:
        """Return whether a frame lacks the gas, and shows something else with narrow features."""
        if self.shapes is None:
            return False
        measured = [changes.measured(each, self.shapes.intruder) for each in changes.spectra]
        lacks_it = not any(map(self.shapes.may_explain, measured))
        return lacks_it and any(each.sharpness() > 1 for each in measured)


def shapes_of(variants: Floats, smooth: Floats) -> GasShapes:
    """Return the shapes of one gas, from rows of either sign.

    Each row is turned to the sign of the first, and the last also stands for the thick gas.
    """
    features = variants - np.median(variants, axis=1, keepdims=True)
    variants = variants * np.where(features @ features[0] < 0, -1, 1)[:, None]
    return GasShapes(variants[None], variants[-1:], smooth)
