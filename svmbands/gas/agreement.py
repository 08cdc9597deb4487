"""Which of the changes in a release's frames are its gas.

A vehicle or a dust cloud may be in every frame too. But it changes all bands smoothly, or as the
scene varies from place to place, while a gas has features of its own.
"""

from dataclasses import dataclass

import numpy as np

from svmbands.core.arrays import Bools, Floats
from svmbands.core.image import Image
from svmbands.gas import clutter
from svmbands.gas.changes import Changes
from svmbands.gas.intruders import Intruders

_SAME = 0.7  # the cosine of 45°, within which a gas's features stay against any background
_LESS_SHARP = 0.45  # of a gas's sharpness; dust with a peak where the gas has one reaches a third


@dataclass(frozen=True, eq=False)
class Features:
    """Spectra without their best parabola, and also without the directions of the scene."""

    noise: Floats
    unsmooth: Floats  # bands × bands, as is the next
    novel: Floats

    @classmethod
    def of(cls, changes: Changes, positions: Floats) -> "Features":
        noise = np.sqrt(changes.noise.diagonal())
        terms = min(3, len(noise) // 3)  # few bands leave nothing beside a parabola
        smooth = np.vander((positions - positions.mean()) / (np.ptp(positions) or 1), terms)
        smooth = 1e3 * smooth * noise[:, None]
        covariance = np.diag(noise**2) + smooth @ smooth.T
        scene = clutter.leading_part(changes.scene, changes.noise)
        return cls(noise, clutter.whitener(covariance), clutter.whitener(covariance + scene))

    def sharpness(self, spectra: Floats) -> Floats:
        """The share that is left: about a half of a gas, an eighth of dust, less of a vehicle."""
        left = np.sqrt(_sizes(spectra @ self.unsmooth) * _sizes(spectra @ self.novel))
        return np.asarray(left / _sizes(spectra / self.noise))

    def cosines(self, spectra: Floats, gas: Floats) -> Floats:
        ours, theirs = spectra @ self.novel, gas @ self.novel
        return np.asarray(ours @ theirs / _sizes(ours) / _sizes(theirs))

    def alike(self, spectra: Floats, gas: Floats) -> Bools:
        as_sharp = self.sharpness(spectra) >= _LESS_SHARP * self.sharpness(gas)
        return np.asarray(as_sharp & (np.abs(self.cosines(spectra, gas)) >= _SAME))


@dataclass(frozen=True, eq=False)
class Agreement:
    """The gas of a release."""

    features: Features
    gas: Floats | None  # None if nothing stands out of any frame

    @classmethod
    def of(cls, frames: list[Changes], positions: Floats, expected: Floats) -> "Agreement":
        """The change that is sharpest and in most frames, among those like an `expected` row.

        If none is, they all compete.
        """
        features = Features.of(next((f for f in frames if f.found), frames[0]), positions)
        spectra = np.vstack([frame.spectra for frame in frames])
        if not len(spectra):
            return cls(features, None)
        frame_of = np.repeat(np.arange(len(frames)), [len(frame.found) for frame in frames])
        votes = np.array([len(set(frame_of[features.alike(spectra, each)])) for each in spectra])
        wanted = np.any([features.alike(spectra, row) for row in expected], axis=0)
        winner = spectra[np.argmax(votes * features.sharpness(spectra) * (wanted | ~wanted.any()))]
        pixels = np.array([each.pixels for frame in frames for each in frame.found])
        weights = pixels * features.alike(spectra, winner)
        signs = np.sign(features.cosines(spectra, winner))
        return cls(features, weights * signs @ spectra / weights.sum())

    def intruders(self, frame: Image, reference: Image, changes: Changes) -> Intruders:
        spectra = changes.spectra
        if self.gas is None:
            return Intruders(frame, reference, changes, spectra[:0], spectra[:0])
        own = self.features.alike(spectra, self.gas)
        gases = spectra[own] if own.any() else self.gas[None]
        return Intruders(frame, reference, changes, spectra[~own], gases)

    def shows_another(self, changes: Changes) -> bool:
        """Whether a frame lacks the gas, and shows something else that is as sharp."""
        if self.gas is None or self.features.alike(changes.spectra, self.gas).any():
            return False
        least = _LESS_SHARP * self.features.sharpness(self.gas)
        return bool((self.features.sharpness(changes.spectra) >= least).any())

    def holds(self, spectrum: Floats) -> bool:
        return self.gas is None or bool(self.features.alike(spectrum, self.gas))


def _sizes(spectra: Floats) -> Floats:
    return np.asarray(np.linalg.norm(spectra, axis=-1) + 1e-150)
