"""Looking for known gases in a frame, with or without a reference image."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from svmbands.core.arrays import Bools, Floats
from svmbands.core.gaussian import Gaussian
from svmbands.core.image import Image
from svmbands.core.numerics import local_mean, zero_filled
from svmbands.gas.detection import clutter
from svmbands.gas.detection.changes import edge_spread
from svmbands.gas.detection.clear import covariance_of
from svmbands.gas.detection.detector import FAINT, MARGIN_ROWS, MIN_COSINE, away_from, clusters
from svmbands.gas.detection.intruders import IntruderCovariance, Intruders
from svmbands.gas.detection.matched import MatchedFilters, Targets
from svmbands.gas.detection.naming import BackgroundCovariances
from svmbands.gas.detection.plume import PlumeFinder
from svmbands.gas.frames.alone import column_means
from svmbands.gas.frames.background import Background
from svmbands.preprocess.quality import blank_spikes, has_data

_ROUNDS = 3  # each fits the filters without the plume of the last
_SETTLED = 0.1  # if the plume changes by less than this share, another round would change nothing


class Strip(NamedTuple):
    """Some rows of a frame, with a margin. The rows themselves are `inner`."""

    wide: slice
    inner: slice
    residual: Floats
    cleaned: Floats  # of intruders
    shares: Floats  # rows × columns × gases, as are the scores: what that leaves of each gas
    scores: Floats
    intruder: Floats  # its strength; 0 where there is none
    plume: Bools  # in a cluster
    steady: Bools  # holds data, and is no flicker of a faulty detector element


@dataclass(frozen=True)
class GasFinder:
    """A frame's residual, with matched filters that were fitted to its plume-free pixels."""

    residual: Image
    filters: MatchedFilters
    smooth_spreads: Floats
    background: Background | None
    signatures: Floats
    covariances: BackgroundCovariances | None = None
    intruders: Intruders | None = None
    intruder_covariance: IntruderCovariance | None = None

    @classmethod
    def fit(
        cls,
        frame: Image,
        background: Background | None,
        targets: Targets,
        caution: float = 1,
        intruders: Intruders | None = None,
    ) -> "GasFinder":
        """A cluster must stand `caution` times as high as Gaussian noise would call for."""
        frame = frame.cached()
        seen = intruders.gases if intruders else targets.signatures
        if background is None:
            view = frame.slabs()
            plume = np.zeros(view.shape[:2], dtype=bool)
        else:
            # A strong plume would hide in its own covariance, so the wary detector looks first.
            first = PlumeFinder.fit(
                intruders.blanked() if intruders else frame,
                background,
                signatures=seen,
            )
            view = blank_spikes(first.residual().slabs())
            plume = first.detector.plume(view, FAINT)
            residual = replace(first, frame=frame).residual().cached()
        valid = has_data(view)
        for _ in range(_ROUNDS):
            clear, changes = away_from(plume, valid), view
            if background is None:
                offsets = column_means(view, clear)
                residual, changes = _less(frame, offsets), view - offsets
            sample = clutter.sample(changes, clear) if clear.any() else 0 * targets.signatures
            clear_pixel = Gaussian(covariance_of(sample, background is None))
            filters = MatchedFilters.fit(sample, clear_pixel, targets).also_like(seen)
            signed = zero_filled(filters.signed(changes))
            smooth = clutter.sample(local_mean(signed), clear | ~clear.any())
            # Smoothing cuts white noise to a third, and nothing further.
            spreads = caution * np.maximum(clutter.robust_spread(smooth), 1 / 3)
            finder = cls(residual, filters, spreads, background, targets.signatures)
            before, plume = plume, finder._clusters(changes, signed)
            if (plume != before).sum() <= _SETTLED * plume.sum():
                break
        finder = replace(finder, covariances=BackgroundCovariances.of(changes, clear, clear_pixel))
        if intruders and len(intruders.spectra):
            intruder_covariance = IntruderCovariance.of(intruders.moments()[1], clear_pixel)
            finder = replace(finder, intruders=intruders, intruder_covariance=intruder_covariance)
        return finder

    def strips(self) -> Iterator[Strip]:
        for rows in self.residual.strips(share=4):
            wide, inner = self.residual.padded(rows, MARGIN_ROWS)
            cleaned = residual = self.residual.read(wide)
            intruder: Floats = np.zeros(residual.shape[:2])
            shares: Floats = np.ones((*intruder.shape, len(self.signatures)))
            if self.intruders and self.intruder_covariance:
                intruder = self.intruders.footprint(wide).strength
                cleaned, shares = self.intruder_covariance.lift(residual, intruder, self.signatures)
            signed = self.filters.signed(cleaned) / np.sqrt(shares)
            if self.background and self.background.shifted:  # a warp errs at the scene's edges
                readings = self.background.reference.read(wide) @ self.filters.weights
                signed /= edge_spread(readings / self.filters.spreads)
            # Without a reference, a lone odd pixel is as likely a small object.
            steady = has_data(blank_spikes(residual.copy()) if self.background else residual)
            plume = self._clusters(cleaned, np.where(steady[..., None], signed, 0))
            scores = self.filters.evidence(signed)
            yield Strip(wide, inner, residual, cleaned, shares, scores, intruder, plume, steady)

    def _clusters(self, residual: Floats, signed: Floats) -> Bools:
        plume = np.zeros(residual.shape[:2], dtype=bool)
        resembles = partial(self.filters.resembles, least_cosine=MIN_COSINE)
        for gas, spread in enumerate(self.smooth_spreads):
            for sign in (1, -1) if self.filters.two_sided else (1,):
                plume |= clusters(residual, sign * signed[..., gas], spread, FAINT, resembles)
        return plume


def _less(frame: Image, offsets: Floats) -> Image:
    return Image(frame.shape, lambda rows: frame.read(rows) - offsets)
