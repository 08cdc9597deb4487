"""A frame's residual and plume, strip by strip."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from svmbands.core.arrays import Bools, Floats
from svmbands.core.image import Image
from svmbands.core.pixels import BackgroundSample
from svmbands.gas.detection.clear import clear_sample
from svmbands.gas.detection.detector import (
    FAINT,
    MARGIN_ROWS,
    SURE,
    Detector,
    Thresholds,
    away_from,
    fit_detector,
)
from svmbands.gas.frames.background import Background
from svmbands.preprocess.quality import blank_spikes, has_data


@dataclass(frozen=True)
class PlumeFinder:
    """A frame, with the detector that was fitted to it."""

    frame: Image
    reference: Image
    detector: Detector
    mask: Bools | None

    @classmethod
    def fit(
        cls,
        frame: Image,
        background: Background,
        *,
        signatures: Floats | None = None,
        mask: Bools | None = None,
    ) -> "PlumeFinder":
        """A `mask` takes the place of clustering."""
        frame, step = frame.cached(), frame.step
        detector = fit_detector(
            frame.view(),
            background.reference.view(),
            step=step,
            plume_free=background.plume_free,
            signatures=signatures,
            known_plume=None if mask is None else mask[::step, ::step],
        )
        return cls(frame, background.reference, detector, mask)

    def clear_sample(self, file: int, most: int) -> BackgroundSample:
        """About `most` pixels that lie away from the plume and its fringe."""
        view = self.frame.view()
        reference = self.reference.view()
        step = self.frame.step
        residual = blank_spikes(self.detector.drift.remove(view, reference, step=step))
        plume = (
            self.detector.plume(residual, FAINT) if self.mask is None else self.mask[::step, ::step]
        )
        clear = away_from(plume, has_data(residual)) & ~plume
        sample = clear_sample(file, residual, view, clear, clear, step, most)
        return replace(
            sample, covariance=self.detector.covariance, stands_alone=not reference.any()
        )

    def residual(self) -> Image:
        def read(rows: slice) -> Floats:
            frame = self.frame.read(rows)
            reference = self.reference.read(rows)
            return self.detector.drift.remove(frame, reference, rows.start or 0)

        return Image(self.frame.shape, read)

    def strips(self, thresholds: Thresholds = SURE) -> Iterator[tuple[slice, Floats, Bools]]:
        for rows in self.frame.strips():
            wide, inner = self.frame.padded(rows, MARGIN_ROWS)
            residual = blank_spikes(self.residual().read(wide))
            if self.mask is None:
                plume = self.detector.plume(residual, thresholds)[inner]
            else:
                plume = self.mask[rows] & has_data(residual[inner])
            yield rows, residual[inner], plume
