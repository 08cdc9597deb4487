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
from svmbands.gas.detection.pooling import NEIGHBOURHOOD, POOLED_PIXELS
from svmbands.gas.frames.alone import column_means
from svmbands.gas.frames.drift import Drift
from svmbands.gas.frames.frame_sample import FrameSample

# The share of a gas's signal-to-clutter ratio that its filter must keep, when it is also made to
# suppress intruders that have not been seen. Pooling leaves signal to spare for that.
_LEAST_KEPT = 0.4
# The shares of those intruders' covariance that are tried, in ascending order. Each doubles their
# standard deviation, up to its full size.
_UNSEEN_SHARES = np.geomspace(1 / 64, 1, 4)


@dataclass(frozen=True, eq=False)
class BackgroundModel:
    """The drift and the covariances of a frame, fitted to the cells that are taken to be clear."""

    sample: FrameSample
    clear: Bools  # the cells to which it was fitted
    zero: Drift | Floats  # how the reference drifted, or without one each column's mean
    cells: Floats  # the residuals of all cells, as rows × columns × bands
    residuals: Floats  # pixels × bands: the residuals of some clear pixels
    signal: Floats  # the same pixels, before the background was subtracted
    pixel: Gaussian  # the distribution of those pixels' residuals
    pooled: Gaussian  # the distribution of the clear cells' residuals

    @classmethod
    def fit(
        cls, sample: FrameSample, clear: Bools, pixels: Bools | None = None
    ) -> "BackgroundModel":
        """Return the model fitted to the sampled `pixels`, by default those in the clear cells."""
        chosen = sample.pixels_in(clear) if pixels is None else pixels & sample.valid_pixels
        places = np.flatnonzero(clutter.thinned(chosen, clutter.SAMPLE))
        signal = clutter.at(sample.pixels, places)
        rows, columns = np.divmod(places, chosen.shape[1])
        zero: Drift | Floats
        residuals: Floats
        if sample.reference_pixels is None:
            zero = column_means(sample.pixels, chosen)
            residuals = signal - zero[columns]
        else:
            zero = Drift.fit(sample.pixels, sample.reference_pixels, chosen, sample.step)
            before = clutter.at(sample.reference_pixels, places)
            residuals = zero.remove_at(signal, before, sample.step * rows, columns)
        if not len(places):  # a blank frame
            residuals = signal = np.zeros((1, signal.shape[1]))
        stands_alone = sample.reference_pixels is None
        cells, pixel = _cell_residuals(sample, zero), covariance_of(residuals, stands_alone)
        pooled = pooled_covariance(clutter.sample(cells, clear & sample.valid), pixel, stands_alone)
        return cls(sample, clear, zero, cells, residuals, signal, Gaussian(pixel), Gaussian(pooled))

    def moved_to(self, zero: Drift | Floats) -> "BackgroundModel":
        """Return the model with another zero, for a frame without a clear pixel.

        With a reference image, the covariances become those of the noise alone, since that is all
        that such a frame shows of its background.
        """
        cells = _cell_residuals(self.sample, zero)
        model = replace(
            self, zero=zero, cells=cells, signal=self.signal - median(cells[self.clear])
        )
        if self.stands_alone:
            return model
        noise = self.sample.noise
        residuals = np.resize(self.sample.differences, self.signal.shape)
        pooled = Gaussian(noise / POOLED_PIXELS)
        return replace(model, residuals=residuals, pixel=Gaussian(noise), pooled=pooled)

    @property
    def stands_alone(self) -> bool:
        """Return whether the frame has no reference image."""
        return not isinstance(self.zero, Drift)

    @cached_property
    def neighbourhood(self) -> Gaussian:
        """Return the distribution of the mean of 3 × 3 clear residuals."""
        return self.pooled.plus(self.pixel.covariance * (1 / NEIGHBOURHOOD - 1 / POOLED_PIXELS))

    def pooled_filters(self, targets: Targets, unseen: Floats | float = 0) -> tuple[Floats, Floats]:
        """Return the filters for pooled scores, and the spread of a single pixel's output.

        The weights are bands × gases. Pooling leaves signal to spare, which goes into suppressing
        `unseen`, the covariance of clutter that the clear cells do not show. Each gas's filter
        allows for the largest share of it that leaves `_LEAST_KEPT` of the gas's signal.
        """
        zero = clutter.pooled_ground(self.pixel.covariance, self.pooled.covariance)
        weights = Gaussian(zero).matched_filter(targets.signatures, targets.nulls)
        enough = _LEAST_KEPT * np.abs((targets.signatures.T * weights).sum(axis=0))
        if np.any(unseen):
            for share in _UNSEEN_SHARES:
                with_unseen = Gaussian(zero + share * unseen)
                trial = with_unseen.matched_filter(targets.signatures, targets.nulls)
                trial /= np.sqrt((trial * (zero @ trial)).sum(axis=0)) + 1e-150
                keeps_enough = np.abs((targets.signatures.T * trial).sum(axis=0)) > enough
                weights = np.where(keeps_enough, trial, weights)

        return weights, np.sqrt((weights * (self.pixel.covariance @ weights)).sum(axis=0)) + 1e-150

    def plume_free(self, file: int, pixels: Bools, most: int) -> BackgroundSample:
        """Return about `most` of these sampled pixels, as the plume-free sample of a cube."""
        sample = self.sample
        chosen = clutter.thinned(pixels & sample.valid_pixels, most)
        rows, columns = np.nonzero(chosen)
        rows, signal = sample.step * rows, sample.pixels[chosen]
        if isinstance(self.zero, Drift):
            assert sample.reference_pixels is not None
            residual = self.zero.remove_at(signal, sample.reference_pixels[chosen], rows, columns)
        else:
            residual = signal - self.zero[columns]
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
        """Return the frame less its drifted reference, or without one less its columns' means."""

        def read(rows: slice) -> Floats:
            if isinstance(self.zero, Drift):
                assert reference is not None
                return self.zero.remove(frame.read(rows), reference.read(rows), rows.start or 0)
            return frame.read(rows) - self.zero

        return Image(frame.shape, read)


def _cell_residuals(sample: FrameSample, zero: Drift | Floats) -> Floats:
    if not isinstance(zero, Drift):
        return sample.cells - sample.across(zero)
    assert sample.reference_cells is not None
    rows, columns = sample.stride * np.indices(sample.valid.shape) + sample.stride // 2
    return zero.remove_at(sample.cells, sample.reference_cells, rows, columns)
