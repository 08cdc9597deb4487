"""Where a frame shows something other than the gases in question, and how to see past it."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import scipy

from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.gaussian import Gaussian, PrincipalAxes
from svmbands.core.image import Image
from svmbands.core.numerics import local_mean, zero_filled
from svmbands.gas.detection.background_model import BackgroundModel
from svmbands.gas.detection.changes import Changes
from svmbands.gas.detection.matched import Targets
from svmbands.gas.detection.pooling import MARGIN_ROWS, OBVIOUS, Thresholds, outline_plumes
from svmbands.gas.detection.shapes import SAME_COSINE, GasShapes
from svmbands.preprocess.quality import blank_spikes, has_data


class Footprint(NamedTuple):
    """The intruders in some rows."""

    strength: Floats  # rows × columns: the strongest one's score in standard deviations, or 0
    which: Ints  # the index of the strongest one
    hides: Bools  # the pixels with an intruder that no gas outweighs

    @classmethod
    def none(cls, shape: tuple[int, ...]) -> "Footprint":
        """Return a footprint of this shape without any intruder."""
        return cls(np.zeros(shape), np.zeros(shape, dtype=int), np.zeros(shape, dtype=bool))


@dataclass(frozen=True, eq=False)
class Intruders:
    """One frame's intruders, with filters that tell them from its gases."""

    residual: Image
    model: BackgroundModel
    thresholds: Thresholds
    spectra: Floats  # intruders × bands
    gases: Floats  # rows × bands: the spectra of the gases that the frame may show
    smooth: Bools  # which intruders have no narrow features

    @classmethod
    def among(
        cls,
        shapes: GasShapes,
        targets: Targets,
        changes: Changes,
        residual: Image,
        model: BackgroundModel,
        thresholds: Thresholds,
    ) -> "Intruders":
        """Return as intruders those of a frame's changes that no trained gases explain.

        A change that an interferent explains, at least as well as the gases do, is neither gas nor
        intruder.
        """
        noise, lookalikes = changes.spreads, targets.lookalikes
        intruders = list[Floats]()
        gases = list[Floats]()
        for spectrum in changes.spectra:
            each = changes.measured(spectrum, shapes.intruder)
            each = replace(each, covariance=targets.clutter(each.covariance))
            if len(lookalikes) and each.least_misfit(lookalikes) <= min(
                1, shapes.least_anomaly(each)
            ):
                continue
            (gases if shapes.may_explain(each) else intruders).append(each.spectrum)
        # A gas that is much like an intruder is not found as a separate change, but may be there
        # anyway. So every trained gas is added, as an obvious plume.
        sizes = np.linalg.norm(shapes.signatures / noise, axis=1, keepdims=True) + 1e-150
        gases += list(OBVIOUS * shapes.signatures / sizes)
        spectra = np.reshape(intruders, (-1, len(noise)))
        smooth = [changes.measured(each, shapes.intruder).sharpness() <= 1 for each in spectra]
        return cls(residual, model, thresholds, spectra, np.array(gases), np.array(smooth, bool))

    def smooth_ones(self) -> "Intruders":
        """Return only the intruders that have no narrow features.

        The others may be gases, which a rough background feigns where it holds some plume.
        """
        return replace(self, spectra=self.spectra[self.smooth], smooth=self.smooth[self.smooth])

    def footprint(self, rows: slice) -> Footprint:
        """Return where the intruders lie in these rows, how strong they are, and what they hide."""
        wide, inner = self.residual.padded(rows, MARGIN_ROWS)
        residual = blank_spikes(self.residual.read(wide).copy())
        strength, which, _ = Footprint.none(residual.shape[:2])
        size = 0 * strength
        noise = np.sqrt(self.model.sample.noise.diagonal())
        valid = has_data(residual)
        residual = zero_filled(residual)

        for index, spectrum in enumerate(self.spectra):
            amount = self._amount(spectrum, residual)
            score = amount * (spectrum @ self._filter(spectrum, self.gases[:0]))
            which[score > strength] = index
            strength = np.maximum(strength, score)
            size = np.maximum(size, amount * np.linalg.norm(spectrum / noise))
        # An intruder hides a pixel unless some gas is so much stronger there that the pixel's
        # spectrum stays within `SAME_COSINE` of that gas's.
        hides = valid & (strength > 0)
        for spectrum in self.gases:
            weights = self._filter(spectrum, self.spectra)
            amount = np.abs(local_mean(residual @ weights)) / (spectrum @ weights)
            gas_size = amount * np.linalg.norm(spectrum / noise)
            hides &= gas_size < SAME_COSINE * np.hypot(gas_size, size)
        return Footprint(strength[inner], which[inner], hides[inner])

    def hidden(self, rows: slice) -> Bools:
        """Return a mask of the pixels in these rows that an intruder hides."""
        return self.footprint(rows).hides

    def moments(self) -> tuple[Floats, Floats]:
        """Return the second moment of the intruders' residuals, per pixel and per strength².

        Each is taken over the pixels that an intruder hides, less the noise, and summed over the
        intruders.
        """
        n_bands, count = self.residual.shape[2], len(self.spectra)
        sums, pixels, squares = np.zeros((count, n_bands, n_bands)), *np.zeros((2, count))
        strips = list(self.residual.strips(share=2)) if count else []
        for rows in strips:
            residual = self.residual.read(rows)
            footprint = self.footprint(rows)
            for index in range(count):
                covered = footprint.hides & (footprint.which == index)
                sums[index] += (
                    residual[covered].T @ residual[covered]
                    - covered.sum() * self.model.sample.noise
                )
                pixels[index] += covered.sum()
                squares[index] += (footprint.strength[covered] ** 2).sum()
        plain = (sums / pixels.clip(1)[:, None, None]).sum(axis=0)
        scaled = (sums / squares.clip(1)[:, None, None]).sum(axis=0)
        noise = Gaussian(self.model.sample.noise)
        return _positive_part(plain, noise), _positive_part(scaled, noise)

    def _amount(self, spectrum: Floats, residual: Floats) -> Floats:
        """Return one intruder's amount in each pixel, in multiples of its spectrum.

        It is 0 outside the intruder's regions. A filter that is blind to the gases finds it under a
        plume, and a plain one finds its thin edges wherever no gas fits better.
        """
        amount = np.zeros(residual.shape[:2])
        no_gases = self.gases[:0]
        rivals = np.transpose([self._filter(gas, no_gases) for gas in self.gases])
        best_gas = np.abs(local_mean(residual @ rivals)).max(axis=2)
        for others in (self.gases, no_gases):
            weights = self._filter(spectrum, others)
            score = reading = residual @ weights
            if others is no_gases:
                reading = score * (np.abs(local_mean(score)) > best_gas)
            pixel_spread = float(np.sqrt(weights @ self.model.pixel.covariance @ weights))
            pooled_spread = float(np.sqrt(weights @ self.model.pooled.covariance @ weights))
            spread = np.array([pixel_spread / pooled_spread])
            found = outline_plumes(
                reading[..., None] / pooled_spread, spread, self.thresholds, True, [lambda *_: 1.0]
            )[1]
            amount = np.maximum(amount, np.abs(local_mean(score)) * found / (spectrum @ weights))
        return amount

    def _filter(self, spectrum: Floats, others: Floats) -> Floats:
        """Return a matched filter for a spectrum that is blind to the `others`.

        It is scaled to unit spread in the mean of 3 × 3 clear pixels.
        """
        return self.model.neighbourhood.matched_filter(spectrum, others)


def _positive_part(moment: Floats, noise: Gaussian) -> Floats:
    """Return a moment without the negative variances that subtracting the noise has left."""
    axes = noise.principal_axes(moment)
    return axes.moment(axes.variances.clip(0))


@dataclass(frozen=True, eq=False)
class IntruderCovariance:
    """Intruders as clutter that grows with their strength at each pixel.

    Along `axes`, the background has unit variance and the intruders add strength² × `growth`.
    """

    axes: PrincipalAxes
    growth: Floats

    @classmethod
    def of(cls, per_strength: Floats, background: Gaussian) -> "IntruderCovariance":
        """Return the clutter of intruders with this second moment per strength²."""
        axes = background.principal_axes(per_strength)
        return cls(axes, axes.variances.clip(0))

    def covariance(self, strength: Floats) -> Floats:
        """Return the covariance that the intruders add to the mean of pixels of these strengths."""
        return self.axes.moment(np.median(strength) ** 2 * self.growth)

    def remove_from(
        self, residual: Floats, strength: Floats, signatures: Floats
    ) -> tuple[Floats, Floats]:
        """Return the residuals less the intruders' likeliest part, and each gas's share left.

        This is a Wiener filter, which passes 1 / (1 + strength² × growth) along each axis. A
        matched filter's output on the result, over the square root of the gas's share, is the
        optimal score under that clutter.
        """
        # The strength is a local mean, which understates a sharp edge.
        strength = scipy.ndimage.maximum_filter(strength, 3)
        under, cleaned = strength > 0, residual.copy()
        passed = 1 / (1 + strength[under, None] ** 2 * self.growth)
        cleaned[under] = (residual[under] @ self.axes.filters * passed) @ self.axes.spectra.T
        powers = (signatures @ self.axes.filters) ** 2
        shares = np.ones((*under.shape, len(signatures)))
        shares[under] = passed @ powers.T / (powers.sum(axis=1) + 1e-300)
        return cleaned, shares.clip(1e-6)
