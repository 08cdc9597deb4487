"""The plume detector, which training, the evaluation and `predict` all use."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from svmbands.core.arrays import Bools, Floats
from svmbands.core.image import Image
from svmbands.core.numerics import project
from svmbands.gas.detection.background_model import BackgroundModel
from svmbands.gas.detection.changes import Changes
from svmbands.gas.detection.clear_cells import DetectorSettings, PooledFilters, fit_background
from svmbands.gas.detection.intruders import Footprint, IntruderCovariance, Intruders
from svmbands.gas.detection.matched import MatchedFilters, Targets
from svmbands.gas.detection.pooling import MARGIN_ROWS, Thresholds, outline_plumes
from svmbands.gas.detection.region_judge import RegionJudge
from svmbands.gas.frames.background import Background
from svmbands.gas.frames.frame_sample import FrameSample, steady
from svmbands.preprocess.quality import has_data


class Strip(NamedTuple):
    """The detector's results for some rows of a frame, with a margin of rows on either side."""

    wide: slice  # the frame's rows that the arrays cover, with the margin
    inner: slice  # the arrays' rows without the margin
    residual: Floats
    cleaned: Floats  # the residual with the intruders taken out
    shares: Floats  # rows × columns × gases: the share of each gas that cleaning leaves
    signed: Floats  # rows × columns × gases: each pixel's score, in standard deviations
    pooled: Floats  # rows × columns × gases: the pooled score, in standard deviations
    intruder: Footprint
    plume: Bools
    steady: Bools  # the pixels that hold data, and are no flicker of a faulty detector element


@dataclass(frozen=True, eq=False)
class Detector:
    """A frame, with its background model and the filters that follow from that."""

    residual: Image
    model: BackgroundModel
    targets: Targets
    pooled_filters: PooledFilters
    thresholds: Thresholds
    intruders: Intruders | None

    @classmethod
    def fit(
        cls,
        frame: Image,
        background: Background | None,
        settings: DetectorSettings,
        known_clear: Bools | None = None,
    ) -> "Detector":
        """Return the detector for a frame, against a `background` that is aligned with it, or none.

        1. The frame is reduced to a `FrameSample`, which holds some rows of pixels and a grid of
           cells.
        2. `fit_background` finds the cells that are clear. It fits the drift and the covariance Σ
           to them, and makes a matched filter, Σ⁻¹t, for each gas's signature t.
        3. `Thresholds.at` sets the thresholds, from the false-alarm rate and the frame's size.
        4. If the gases' shapes are known, whatever has changed since the reference image is sorted
           into gases and `Intruders`. The gases' spectra, as this frame shows them, join the
           targets' variants.

        `strip` then scores the pixels and outlines the plumes. `settings` must have targets.
        `known_clear` marks pixels that are known to hold no gas. Raises `NoZero` if nothing tells
        which level is free of gas.
        """
        sample = FrameSample.of(frame, background.reference if background else None)
        model, found, filters, _ = fit_background(sample, background, settings, known_clear)
        targets, thresholds = settings.targets, settings.thresholds(frame.shape)
        assert targets is not None
        assert filters is not None
        residual = model.residual(frame, background.reference if background else None).cached()
        intruders: Intruders | None = None
        if settings.shapes and found:
            changes = Changes.of(found, model)
            intruders = Intruders.among(
                settings.shapes, targets, changes, residual, model, thresholds
            )
            targets = replace(targets, variants=np.vstack([targets.variants, intruders.gases]))
            intruders = intruders if len(intruders.spectra) else None
        return cls(residual, model, targets, filters, thresholds, intruders)

    @cached_property
    def filters(self) -> MatchedFilters:
        """Return the matched filters that score single pixels, without pooling."""
        return MatchedFilters.fit(self.model.residuals, self.model.pixel, self.targets)

    @cached_property
    def intruder_covariance(self) -> IntruderCovariance | None:
        """Return the clutter that the intruders add, or None if the frame has none."""
        if self.intruders is None:
            return None
        return IntruderCovariance.of(self.intruders.moments()[1], self.model.pixel)

    def strips(self) -> Iterator[Strip]:
        """Yield the results for the whole frame, strip by strip."""
        for rows in self.residual.strips(share=2):
            yield self.strip(rows)

    def strip(self, rows: slice) -> Strip:
        """Return the scores, the plume and the intruders in these rows.

        Flickering pixels are dropped, and the intruders' likeliest part is taken out of the
        residual. Each gas's filter then reads each pixel, and a pixel that is odd in other ways too
        counts for less. Last, `outline_plumes` pools the readings and finds the regions that pass
        the thresholds.
        """
        wide, inner = self.residual.padded(rows, MARGIN_ROWS)
        cleaned = residual = self.residual.read(wide)
        # Without a reference, a lone odd pixel is as likely a small object.
        is_steady = has_data(residual) if self.model.stands_alone else steady(residual)
        if not is_steady.all():
            cleaned = np.where(is_steady[..., None], residual, np.nan)

        intruder = Footprint.none(residual.shape[:2])
        shares: Floats = np.broadcast_to(1.0, (*residual.shape[:2], len(self.targets.signatures)))
        if self.intruders and self.intruder_covariance:
            intruder = self.intruders.footprint(wide)
            cleaned, shares = self.intruder_covariance.remove_from(
                cleaned, intruder.strength, self.targets.signatures
            )
        score_weights = self.filters.score_weights(cleaned)
        if self.intruders:
            score_weights = score_weights / np.sqrt(shares)

        weights, zeros, pixel_spreads = self.pooled_filters

        readings = (project(cleaned, weights) - zeros) * score_weights
        readings[~is_steady] = 0
        judges = [
            RegionJudge(self.model, self.targets, gas_weights, cleaned, wide.start)
            for gas_weights in weights.T
        ]
        pooled, plume = outline_plumes(
            readings, pixel_spreads, self.thresholds, self.targets.two_sided, judges
        )
        pooled[~is_steady], plume[~is_steady] = np.nan, False
        signed = self.filters.signed(cleaned, score_weights)
        return Strip(
            wide, inner, residual, cleaned, shares, signed, pooled, intruder, plume, is_steady
        )
