"""Which gases a cluster holds, if any that were trained.

One pixel of a similar gas may pass for a trained one, but the mean of a hundred does not.
"""

from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from svmbands.core.arrays import Bools, Floats
from svmbands.core.gaussian import Gaussian
from svmbands.gas.detection.background_model import BackgroundModel
from svmbands.gas.detection.matched import Targets
from svmbands.gas.detection.pooling import NEIGHBOURHOOD, OBVIOUS, Thresholds
from svmbands.gas.detection.shapes import DEPTH_ERROR, SHAPE_ERROR, GasShapes, MeanSpectrum

# Two gases whose misfits differ by no more than this are rivals, since the spectrum cannot choose
# between them. A misfit of 1 is the most that a gas may have.
_TIE = 0.1
# The strength at which a filter nulls the other gases, in standard deviations. It is finite so that
# gases which the bands cannot part give no filter of rounding errors.
_NULL_SIGMAS = 100


class Contents(NamedTuple):
    """What a cluster holds."""

    gases: list[int]  # empty if the cluster is none of the trained gases
    rivals: list[int]  # gases that would each explain it alone, where the bands cannot decide
    measured: MeanSpectrum  # the cluster's mean spectrum
    present: Bools  # pixels × gases: whether each pixel holds each gas
    strongest: Floats  # pixels × gases: how strong each is, in standard deviations
    odd: Bools  # pixels that hold something else


def blind_filter(background: Gaussian, targets: Targets, gas: int, among: list[int]) -> Floats:
    """Return a matched filter for one gas that is blind to the other gases `among`.

    Its output has a standard deviation of 1 over the background.
    """
    others = targets.signatures[[other for other in among if other != gas]]
    nulls = _NULL_SIGMAS * others / (background.signal_to_clutter(others)[:, None] + 1e-150)
    return background.matched_filter(targets.signatures[gas], np.vstack([nulls, targets.nulls]))


@dataclass(frozen=True, eq=False)
class GasIdentifier:
    """Tells which gases the clusters of one frame hold."""

    shapes: GasShapes
    model: BackgroundModel
    targets: Targets
    thresholds: Thresholds

    def contents(
        self,
        residual: Floats,
        smooth: Floats,
        unobscured: Bools,
        intruder_covariance: Floats | float,
    ) -> Contents:
        """Return which gases a cluster holds, and in which of its pixels.

        1. Each pixel is turned to the sign of its best score, where plumes may absorb or emit. The
           cluster's mean spectrum is then taken, weighted by the pixels' scores.
        2. The gas that fits the mean best is the first candidate. Others are added while enough
           pixels show them, through filters that are blind to the gases already chosen.
        3. If those gases do not explain the mean, evenly mixed gases are tried, and then the first
           candidate alone. If nothing explains it, the cluster is unknown.
        4. Each gas's blind filter tells in which pixels it is present, and how strongly. The gas
           is known to be in the cluster, so it is enough that a pixel reads nearer to the peak
           threshold than to zero.

        `residual` is the cluster's pixels × bands. `smooth` is the same, cleaned of intruders and
        averaged over 3 × 3 pixels. `unobscured` marks the pixels that no intruder hides. If they
        are too few, the mean is of all pixels, and `intruder_covariance` is added to its error.
        """
        near = self.model.neighbourhood
        scores: Floats = smooth @ near.matched_filter(self.shapes.signatures, self.targets.nulls)
        if self.targets.two_sided:  # gases that share a pixel both absorb there, or both emit
            best = np.take_along_axis(scores, np.abs(scores).argmax(axis=1)[:, None], axis=1)
            sign = np.sign(best)
            residual, smooth, scores = sign * residual, sign * smooth, sign * scores
        usable = unobscured if _are_enough(unobscured.sum()) else np.ones_like(unobscured)
        measured = self._mean_spectrum(
            residual[usable], smooth[usable], 0 if usable is unobscured else intruder_covariance
        )
        misfits = np.array([measured.misfit(variants) for variants in self.shapes.thin])
        likeliest = [int(misfits.argmin())]
        odd = np.zeros(len(smooth), dtype=bool)
        gases = suspects = self._standing_out(smooth[unobscured], likeliest)
        if measured.anomaly(self.shapes.thin[gases]) > 1:
            gases = self._even_mixture(measured, gases)
        if not gases and measured.anomaly(self.shapes.thin[likeliest]) <= 1:
            gases = likeliest  # what stood out is no gas, but the rest of the cluster is
            for gas in set(suspects) - set(gases):
                odd |= self._stands_out(smooth, gas, gases)
        present = np.zeros(scores.shape, dtype=bool)
        strongest = np.full(scores.shape, -np.inf)
        for gas in gases:
            weights = blind_filter(near, self.targets, gas, gases)
            signature = self.shapes.signatures[gas]
            reading = smooth @ weights
            leak = self._leak(smooth, weights, [other for other in gases if other != gas])
            present[:, gas] = reading > self.thresholds.peak / 2 + leak / 4
            strongest[:, gas] = reading / (signature @ weights) * near.signal_to_clutter(signature)
        rivals = np.flatnonzero(misfits <= misfits.min() + _TIE).tolist() if len(gases) == 1 else []
        return Contents(gases, rivals, measured, present, strongest, odd)

    def _mean_spectrum(
        self, residual: Floats, smooth: Floats, intruder_covariance: Floats | float
    ) -> MeanSpectrum:
        """Return the mean of the thinner pixels, weighted by their best scores, with its error."""
        pixel = self.model.pixel
        pooled = self.model.pooled
        strength = (smooth @ pixel.matched_filter(self.shapes.signatures)).max(axis=1)
        is_thin = strength <= max(OBVIOUS, np.median(strength))
        weights = strength.clip(1e-3) * is_thin
        weights /= weights.sum()
        covariance = (
            self.targets.clutter(pooled.covariance)
            + (weights**2).sum() * pixel.covariance
            + intruder_covariance
        )
        noise = pixel.unexplained_spread
        return MeanSpectrum(weights @ residual, covariance, noise, self.shapes.intruder)

    def _standing_out(self, smooth: Floats, gases: list[int]) -> list[int]:
        """Return these gases, and each further gas that enough pixels show beside them.

        The gas that most pixels show is added first. Afterwards, an earlier gas is dropped if too
        few pixels show it beside the rest.
        """

        def pixels(gas: int, others: list[int]) -> int:
            return int(self._stands_out(smooth, gas, others).sum())

        while len(gases) < smooth.shape[1]:
            counts = {g: pixels(g, gases) for g in range(len(self.shapes.thin)) if g not in gases}
            if not _are_enough(max(counts.values(), default=0)):
                break
            gases = [*gases, max(counts, key=counts.__getitem__)]
        for gas in gases[:-1]:
            others = [other for other in gases if other != gas]
            if not _are_enough(pixels(gas, others)):
                gases = others
        return gases

    def _stands_out(self, smooth: Floats, gas: int, others: list[int]) -> Bools:
        """Return the pixels where a gas passes the peak threshold, beyond what `others` leak."""
        weights = blind_filter(self.model.neighbourhood, self.targets, gas, others)
        return np.asarray(
            smooth @ weights - self._leak(smooth, weights, others) > self.thresholds.peak
        )

    def _leak(self, smooth: Floats, weights: Floats, gases: list[int]) -> Floats:
        """Return, for each pixel, how much a filter may read of gases to which it should be blind.

        A filter is blind only to their signatures. It still reads their variants, and the errors of
        their spectra, in proportion to each gas's amount.
        """
        leak = np.zeros(len(smooth))
        noise = self.model.pixel.unexplained_spread
        for gas in gases:
            signature = self.shapes.signatures[gas]
            gas_filter = blind_filter(self.model.neighbourhood, self.targets, gas, gases)
            amount = (smooth @ gas_filter / (signature @ gas_filter + 1e-300)).clip(0)
            variants = self.shapes.of([gas])[0]
            reads = (
                variants @ weights / (variants @ gas_filter + 1e-300) * (signature @ gas_filter)
            ).clip(0)
            errors = (
                DEPTH_ERROR * signature,
                SHAPE_ERROR * np.linalg.norm(signature / noise) * noise,
            )
            error = np.linalg.norm(np.array(errors) * weights) / 2
            # Lines saturate more the thicker the plume, and its core may be as thick as any.
            leak += amount * (
                error + reads[:-1].max() + reads[-1] * amount / amount.max(initial=1e-300)
            )
        return leak

    def _even_mixture(self, measured: MeanSpectrum, gases: list[int]) -> list[int]:
        """Return a mixture that explains the mean spectrum, or an empty list if none does.

        A gas that is evenly mixed in stands out in no pixel. So the best pair of gases is tried,
        and then, if there are several `gases`, those with the best one more.
        """
        all_gases = range(len(self.shapes.thin))
        pairs = [list(pair) for pair in combinations(all_gases, 2)]
        larger = [[*gases, gas] for gas in all_gases if gas not in gases and len(gases) > 1]
        for sets in (pairs, larger):
            best = min(sets, key=lambda each: measured.misfit(self.shapes.thin[each]), default=[])
            if best and measured.anomaly(self.shapes.thin[best]) <= 1:
                return best
        return []


def _are_enough(n_pixels: int) -> bool:
    """Return whether so many pixels are evidence of a gas, and not one spike that was smoothed."""
    return bool(n_pixels > NEIGHBOURHOOD)
