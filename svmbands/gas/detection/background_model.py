"""A frame's one background model: what its plume-free pixels look like, alone and pooled."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from svmbands.core.arrays import Bools, Floats
from svmbands.core.gaussian import Gaussian
from svmbands.core.image import Image
from svmbands.core.numerics import median
from svmbands.core.pixels import BackgroundSample
from svmbands.gas.detection import clutter
from svmbands.gas.detection.clear import covariance_of, pooled_covariance
from svmbands.gas.detection.matched import Targets
from svmbands.gas.detection.pooling import POOLED_PIXELS
from svmbands.gas.frames.alone import column_means
from svmbands.gas.frames.drift import Drift
from svmbands.gas.frames.frame_sample import FrameSample

_LEAST_KEPT = 0.4  # of a gas's signal-to-clutter ratio
_UNSEEN_SHARES = np.geomspace(1 / 64, 1, 4)


@dataclass(frozen=True, eq=False)
class BackgroundModel:
    """Fitted to some cells of a frame, which are taken to be clear."""

    sample: FrameSample
    clear: Bools
    ground: Drift | Floats  # how the reference drifted, or without one each column's mean
    cells: Floats  # their residuals
    residuals: Floats  # of some clear pixels
    signal: Floats  # the same pixels, with the background
    pixel: Gaussian  # of those residuals
    pooled: Gaussian  # of the clear cells'

    @classmethod
    def fit(
        cls, sample: FrameSample, clear: Bools, pixels: Bools | None = None
    ) -> "BackgroundModel":
        """To the sampled `pixels`, which are by default those within the clear cells."""
        chosen = sample.pixels_in(clear) if pixels is None else pixels & sample.valid_pixels
        places = np.flatnonzero(clutter.thinned(chosen, clutter.SAMPLE))
        signal = clutter.at(sample.pixels, places)
        rows, columns = np.divmod(places, chosen.shape[1])
        ground: Drift | Floats
        residuals: Floats
        if sample.reference_pixels is None:
            ground = column_means(sample.pixels, chosen)
            residuals = signal - ground[columns]
        else:
            ground = Drift.fit(sample.pixels, sample.reference_pixels, chosen, sample.step)
            before = clutter.at(sample.reference_pixels, places)
            residuals = ground.remove_at(signal, before, sample.step * rows, columns)
        if not len(places):  # a blank frame
            residuals = signal = np.zeros((1, signal.shape[1]))
        stands_alone = sample.reference_pixels is None
        cells, pixel = _cell_residuals(sample, ground), covariance_of(residuals, stands_alone)
        pooled = pooled_covariance(clutter.sample(cells, clear & sample.valid), pixel, stands_alone)
        return cls(
            sample, clear, ground, cells, residuals, signal, Gaussian(pixel), Gaussian(pooled)
        )

    def moved_to(self, ground: Drift | Floats) -> "BackgroundModel":
        """For a frame without a clear pixel. With a reference, its noise is all that it shows."""
        cells = _cell_residuals(self.sample, ground)
        model = replace(
            self, ground=ground, cells=cells, signal=self.signal - median(cells[self.clear])
        )
        if self.stands_alone:
            return model
        noise = self.sample.noise
        residuals = np.resize(self.sample.differences, self.signal.shape)
        pooled = Gaussian(noise / POOLED_PIXELS)
        return replace(model, residuals=residuals, pixel=Gaussian(noise), pooled=pooled)

    @property
    def stands_alone(self) -> bool:
        return not isinstance(self.ground, Drift)

    @cached_property
    def near(self) -> Gaussian:
        """Of the mean of 3 × 3 residuals."""
        return self.pooled.plus(self.pixel.covariance * (1 / 9 - 1 / POOLED_PIXELS))

    def pooled_filters(self, targets: Targets, unseen: Floats | float = 0) -> tuple[Floats, Floats]:
        """Bands × gases, with the spread of a single pixel's output.

        Pooling leaves signal to spare, which goes into seeing past clutter that is `unseen`.
        """
        ground = clutter.pooled_ground(self.pixel.covariance, self.pooled.covariance)
        weights = Gaussian(ground).matched_filter(targets.signatures, targets.nulls)
        enough = _LEAST_KEPT * np.abs((targets.signatures.T * weights).sum(axis=0))
        for share in _UNSEEN_SHARES if np.any(unseen) else ():
            wary = Gaussian(ground + share * unseen).matched_filter(
                targets.signatures, targets.nulls
            )
            wary /= np.sqrt((wary * (ground @ wary)).sum(axis=0)) + 1e-150
            weights = np.where(
                np.abs((targets.signatures.T * wary).sum(axis=0)) > enough, wary, weights
            )

        return weights, np.sqrt((weights * (self.pixel.covariance @ weights)).sum(axis=0)) + 1e-150

    def plume_free(self, file: int, pixels: Bools, most: int) -> BackgroundSample:
        """About `most` of these sampled pixels."""
        sample = self.sample
        chosen = clutter.thinned(pixels & sample.valid_pixels, most)
        rows, columns = np.nonzero(chosen)
        rows, signal = sample.step * rows, sample.pixels[chosen]
        if isinstance(self.ground, Drift):
            assert sample.reference_pixels is not None
            residual = self.ground.remove_at(signal, sample.reference_pixels[chosen], rows, columns)
        else:
            residual = signal - self.ground[columns]
        cells = np.where(self.clear[..., None], self.cells, np.nan)
        return BackgroundSample(
            file=file,
            residual=residual,
            signal=signal,
            row=rows,
            column=columns,
            is_test=np.zeros(len(rows), dtype=bool),
            covariance=self.pixel.covariance,
            stands_alone=self.stands_alone,
            pooled=cells[rows // sample.stride, columns // sample.stride].astype(np.float32),
        )

    def residual(self, frame: Image, reference: Image | None) -> Image:
        def read(rows: slice) -> Floats:
            if isinstance(self.ground, Drift):
                assert reference is not None
                return self.ground.remove(frame.read(rows), reference.read(rows), rows.start or 0)
            return frame.read(rows) - self.ground

        return Image(frame.shape, read)


def _cell_residuals(sample: FrameSample, ground: Drift | Floats) -> Floats:
    if not isinstance(ground, Drift):
        return sample.cells - sample.across(ground)
    assert sample.reference_cells is not None
    rows, columns = sample.stride * np.indices(sample.valid.shape) + sample.stride // 2
    return ground.remove_at(sample.cells, sample.reference_cells, rows, columns)
