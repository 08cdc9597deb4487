"""What a dataset of gases holds beside its plume pixels, and its search for shared bands."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.core.filters import Filters
from svmbands.core.gaussian import Gaussian
from svmbands.core.pixels import BackgroundSample
from svmbands.gas.detection import clutter
from svmbands.gas.detection.clear import (
    covariance_like,
    pooled_covariance,
    training_part,
)
from svmbands.gas.detection.matched import Targets
from svmbands.gas.detection.shapes import GasShapes
from svmbands.gas.physics.channels import FilteredBands
from svmbands.gas.physics.gases import Physics
from svmbands.gas.physics.limits import gaussian_threshold
from svmbands.gas.selection.detection_score import DetectionScore
from svmbands.preprocess.quality import has_data
from svmbands.selection.holdout import block_ids

_INTRUDER_SIGMAS = 1  # in each band; this costs the limits some 3 %, and 3 would cost 20 %


@dataclass(frozen=True, eq=False)
class GasData:
    """What is known of the gases and their background, on the used bands.

    Only `clear` holds anything of the test pixels.
    """

    physics: Physics
    targets: Targets
    shapes: GasShapes
    clear: list[BackgroundSample]
    covariance: Floats  # noise and clutter in the training cubes
    block: int  # the side of the blocks that cross-validation holds out of a computed dataset

    def in_bands(self, bands: Ints) -> "GasData":
        """Return the same data on these bands alone."""
        physics = self.physics.take(bands)
        clear = [each.in_bands(bands) for each in self.clear]
        targets = self.targets.take(bands, physics.radiance_model.two_sided)
        covariance = self.covariance[np.ix_(bands, bands)]
        return GasData(physics, targets, self.shapes.take(bands), clear, covariance, self.block)

    def with_filters(self, filters: Filters) -> "GasData":
        """Return the data as a sensor with these filters measures them."""
        read = self.in_bands(filters.support)
        if filters.response is None:
            return read
        channels = self._channels(filters)
        return GasData(
            channels.physics(read.physics),
            channels.targets(read.targets),
            channels.shapes(read.shapes),
            list(map(channels.clear, read.clear)),
            self.linearised_filters(filters).covariance(self.covariance),
            self.block,
        )

    def with_noise(self, spread: Floats) -> "GasData":
        """Return the data with Gaussian noise added to the plume-free pixels.

        `spread` is the noise's standard deviation in each channel.
        """
        added, rng = np.diag(spread**2), np.random.default_rng(0)
        clear = [
            replace(
                each, residual=rng.normal(each.residual, spread), covariance=each.covariance + added
            )
            for each in self.clear
        ]
        return replace(self, clear=clear, covariance=self.covariance + added)

    def linearised_filters(self, filters: Filters) -> Filters:
        """Return the filters as they act on residuals.

        Where the residuals are logarithms, this holds to first order.
        """
        if filters.response is None:
            return filters
        return replace(filters, response=self._channels(filters).slopes)

    def _channels(self, filters: Filters) -> FilteredBands:
        assert filters.response is not None
        radiance_model = self.physics.radiance_model.take(filters.support)
        return FilteredBands(filters.response, radiance_model, self.radiance[filters.support])

    @cached_property
    def distribution(self) -> Gaussian:
        """Return the distribution of the noise and clutter in the training cubes."""
        return Gaussian(self.covariance)

    @cached_property
    def radiance(self) -> Floats:
        """Return the radiance of the usual background in the first training cube."""
        radiance_model = self.physics.radiance_model
        return radiance_model.radiance(radiance_model.usual(training_part(self.clear)[0].signal))

    def detection_score(self, files: Ints, groups: Ints, errors: Floats) -> DetectionScore:
        """Return the score of how well bands detect the gases against the training background.

        Only the background of these training files and groups counts. `errors` are the variances
        that a sensor adds to each band.
        """
        clear = training_part(self.clear)
        clear = [sample for sample in clear if (files == sample.file).any()] or clear
        covariance, cells = mean_covariance(clear), [each.pooled for each in clear]
        if self.physics.computed:
            inside = [np.isin(block_ids(s.row, s.column, self.block), groups) for s in clear]
            in_groups = [sample.take(rows) for sample, rows in zip(clear, inside, strict=True)]
            if np.concatenate(inside).mean() < 0.95:  # else the cubes' own estimates are better
                residuals = np.concatenate([each.residual for each in in_groups])
                covariance = covariance_like(clear[0], residuals)
                cells = [each.pooled for each in in_groups]
        covariance = _pooled_ground(covariance, cells, clear[0].stands_alone)
        threshold = gaussian_threshold(self.physics.false_alarm_rate, len(self.physics.gases))
        hindrance = self.targets.clutter(covariance) + mean_intruders(clear) + np.diag(errors)
        # Without a reference image, the scene's covariance already holds smooth changes.
        unseen = None if clear[0].stands_alone else _INTRUDER_SIGMAS**2 * self.shapes.intruder
        return DetectionScore(self.targets.signatures, hindrance, threshold, unseen)


def _pooled_ground(pixel: Floats, cells: list[Floats | None], stands_alone: bool) -> Floats:
    """Return the covariance of the background that a pooled score must see through.

    Bands are chosen for the pooled score, since that decides the map. Without any cells, this is
    the covariance of a single `pixel`.
    """
    known = [cube_cells[has_data(cube_cells)] for cube_cells in cells if cube_cells is not None]
    if not known:
        return pixel
    pooled = np.concatenate(known)
    pooled = pooled[:: 1 + len(pooled) // clutter.SAMPLE].astype(float)
    return clutter.pooled_ground(pixel, pooled_covariance(pooled, pixel, stands_alone))


def mean_covariance(samples: list[BackgroundSample]) -> Floats:
    """Return the mean of the cubes' covariances of noise and clutter."""
    return np.asarray(sum(sample.covariance for sample in samples) / len(samples))


def mean_intruders(samples: list[BackgroundSample]) -> Floats | float:
    """Return the mean second moment of the cubes' intruders, or 0 if no cube has one."""
    moments = [sample.intruders for sample in samples if sample.intruders is not None]
    return sum(moments) / max(1, len(moments))
