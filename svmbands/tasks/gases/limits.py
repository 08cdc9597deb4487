"""Detection limits and ROC curves, on the test pixels.

The limits use a threshold that was set on the training pixels.
"""

from functools import cached_property

import numpy as np

from svmbands.analysis.dataset import Dataset
from svmbands.analysis.results import Curve
from svmbands.core.arrays import Floats
from svmbands.core.filters import Filters
from svmbands.gas.detection.clear import training_part
from svmbands.gas.physics.limits import ScoredSample, alarm_threshold, detection_limit
from svmbands.tasks.gases.data import GasData
from svmbands.tasks.gases.results import Limits

_ROC_POINTS = 60  # a smooth line over five decades


def held_out_limits(data: Dataset[GasData], curve: Curve, sets: list[Filters]) -> list[Limits]:
    """Return each set's limits, beside those of all bands and of each count on the curve."""
    chosen = [*curve.filters, Filters(data.used)]
    everything = {each.key: each for each in (*chosen, *sets)}
    trials = {key: _Trial(data, each.within(data.used)) for key, each in everything.items()}
    by_count = {len(each): trials[each.key].limits for each in chosen}
    full = trials[chosen[-1].key]
    rates = np.geomspace(1 / sum(len(sample.residual) for sample in full.clear), 1, _ROC_POINTS)
    full_roc = full.roc(rates)
    return [
        Limits(
            by_count=dict(sorted(by_count.items())),
            sensor=trials[each.key].limits,
            built=_Trial(data, each.within(data.used), with_sensor_noise=True).limits
            if data.plan.errors
            else None,
            full_count=len(data.used),
            kept_count=len(each),
            of_filters=each.response is not None,
            rates=rates,
            roc={"full": full_roc, "sensor": trials[each.key].roc(rates)},
        )
        for each in sets
    ]


class _Trial:
    """Matched filters on some channels, fitted to each test cube as `predict` fits them."""

    def __init__(
        self, data: Dataset[GasData], filters: Filters, *, with_sensor_noise: bool = False
    ) -> None:
        self.data = data
        self.linearised_filters = data.task_data.linearised_filters(filters)
        gas = data.task_data.with_filters(filters)
        if with_sensor_noise:
            gas = gas.with_noise(data.simulated_sensor.noise(filters))
        self.physics = gas.physics
        self.targets = gas.targets
        samples = gas.clear
        radiance_model = self.physics.radiance_model
        rate = self.physics.false_alarm_rate
        training = [
            ScoredSample.fit(each, self.targets, radiance_model) for each in training_part(samples)
        ]
        self.threshold = alarm_threshold(training, rate)
        self.by_file = {
            each.file: ScoredSample.fit(each, self.targets, radiance_model).take(each.is_test)
            for each in samples
            if each.is_test.any()
        }
        self.clear = list(self.by_file.values())

    @cached_property
    def limits(self) -> list[float | None]:
        """Return each gas's detection limit in the test cubes, or None if it is never reached."""
        return [
            detection_limit(
                self.clear, gas, absorber or self.targets.signatures[gas], self.threshold
            )
            for gas, absorber in enumerate(self.physics.gases)
        ]

    def roc(self, rates: Floats) -> Floats:
        """Return the ROC curves, as gases × false-alarm rates.

        Each value is the share of the gas's test pixels that score above that rate's threshold.
        """
        pixels, curves = self.data.pixels, []
        clear = np.concatenate([each.filters.scores(each.residual) for each in self.clear])
        for gas in range(clear.shape[1]):
            is_plume = self.data.is_test & (pixels.label == gas)
            scores = []
            for file in np.unique(pixels.file[is_plume]).tolist():
                filters = self.by_file.get(file, self.clear[0]).filters
                residual = self.linearised_filters.apply(
                    pixels.spectra[is_plume & (pixels.file == file)]
                )
                scores.append(filters.scores(residual)[:, gas])
            thresholds = np.quantile(clear[:, gas], 1 - rates)
            curves.append((np.concatenate(scores) > thresholds[:, None]).mean(axis=1))
        return np.array(curves)
