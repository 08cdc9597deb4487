"""What filters make of the light, the gases and the plume-free pixels that the bands saw."""

from dataclasses import dataclass, replace

import numpy as np

from svmbands.core.arrays import Floats
from svmbands.core.pixels import BackgroundSample
from svmbands.gas.detection.clear import covariance_of
from svmbands.gas.detection.matched import Targets
from svmbands.gas.detection.shapes import GasShapes
from svmbands.gas.physics.absorber import Absorber
from svmbands.gas.physics.gases import Physics
from svmbands.gas.physics.radiance import RadianceModel


@dataclass(frozen=True, eq=False)
class FilteredBands:
    """Filters in front of the bands. They add radiances, even where logarithms are worked on."""

    response: Floats  # filters × bands
    before: RadianceModel  # the radiance model of the bands
    radiance: Floats  # of the usual background, in each band

    @property
    def radiance_model(self) -> RadianceModel:
        """Return the filters' radiance model. A filter is logarithmic if all its bands are."""
        air = self._mean(self.before.air, self.radiance)
        logarithmic = self.response @ ~self.before.logarithmic == 0
        contrast = self.before.contrast if air.any() else None
        return RadianceModel(air, logarithmic, contrast, self.before.air_mass)

    @property
    def slopes(self) -> Floats:
        """Return the derivative of each filter's signal in each band's, as filters × bands."""
        outputs = np.where(self.radiance_model.logarithmic, self.response @ self.radiance, 1)
        return np.asarray(self.response * self.before.gains(self.radiance) / outputs[:, None])

    def signal(self, signal: Floats) -> Floats:
        """Return the filters' signal for the bands' signal, along the last axis."""
        outputs = self.before.radiance(signal) @ self.response.T
        logarithmic = self.radiance_model.logarithmic
        outputs[..., logarithmic] = np.log(outputs[..., logarithmic])
        return outputs

    def clear(self, sample: BackgroundSample) -> BackgroundSample:
        """Return a sample of plume-free pixels as the filters see it."""
        slopes, signal = self.slopes, self.signal(sample.signal)
        residual = signal - self.signal(sample.signal - sample.residual)
        covariance: Floats = slopes @ sample.covariance @ slopes.T
        # The slopes hold only for small changes of a logarithm, and the ground's colour changes by
        # more than that. So the covariance is measured again.
        if self.before.logarithmic.any() and not sample.is_table:
            fitted = sample.is_test if sample.is_test.all() else ~sample.is_test
            covariance = covariance_of(residual[fitted], sample.stands_alone)
        intruders = None if sample.intruders is None else slopes @ sample.intruders @ slopes.T
        pooled = None if sample.pooled is None else sample.pooled @ slopes.T
        return replace(
            sample,
            residual=residual,
            signal=signal,
            covariance=covariance,
            intruders=intruders,
            pooled=pooled,
        )

    def physics(self, physics: Physics) -> Physics:
        """Return the light, the gases and the interferents as the filters see them."""
        return replace(
            physics,
            radiance_model=self.radiance_model,
            gases=[gas and self._absorber(gas) for gas in physics.gases],
            interferents=list(map(self._absorber, physics.interferents)),
        )

    def targets(self, targets: Targets) -> Targets:
        """Return the targets as the filters see them, to first order."""
        rows = targets.signatures, targets.variants, targets.nulls, targets.lookalikes
        signatures, variants, nulls, lookalikes = (each @ self.slopes.T for each in rows)
        return Targets(signatures, variants, nulls, lookalikes, self.radiance_model.two_sided)

    def shapes(self, shapes: GasShapes) -> GasShapes:
        """Return the gases' shapes as the filters see them, to first order."""
        slopes = self.slopes
        intruder = slopes @ shapes.intruder @ slopes.T
        return GasShapes(shapes.thin @ slopes.T, shapes.thick @ slopes.T, intruder)

    def _absorber(self, gas: Absorber) -> Absorber:
        """Return a gas as the filters see it.

        A filter's transmittance is the mean of its bands', each weighted by the contrast that it
        brings to the filter.
        """
        opacity = self._mean(-np.expm1(-gas.depths), self.radiance * (1 - self.before.air))
        return replace(gas, depths=-np.log1p(-opacity.clip(max=1 - 1e-12)))

    def _mean(self, values: Floats, radiance: Floats) -> Floats:
        """Return the mean over each filter's bands, weighted by its response and this radiance."""
        weights = self.response * (np.abs(radiance) + 1e-300)  # a filter's bands may all be dark
        return np.asarray(values @ weights.T / weights.sum(axis=1))
