"""A gas model's verdict on each row of a point spectrometer's table."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from svmbands.core.arrays import Bools, Floats
from svmbands.core.gaussian import Gaussian
from svmbands.core.numerics import squared_lengths, zero_filled
from svmbands.errors import InputError
from svmbands.gas.detection.matched import MatchedFilters
from svmbands.gas.detection.naming import blind_filter
from svmbands.gas.detection.shapes import MIN_COSINE
from svmbands.gas.detection.stray_gas import row_with_gas
from svmbands.gas.physics.limits import ScoredSample
from svmbands.preprocess.quality import has_data
from svmbands.sensor.heads.base import MapStrip
from svmbands.sensor.heads.gases.fitted import FittedGases


@dataclass(frozen=True, eq=False)
class RowMap:
    """The matched filters for a table's rows.

    Rows have no neighbours to pool, and their zero is the mean of plume-free rows.
    """

    fitted: FittedGases
    zero: Floats
    clear: ScoredSample

    @classmethod
    def fit(cls, fitted: FittedGases, plume_free: Floats | None) -> "RowMap":
        """Return the map whose zero is the mean of the `plume_free` rows, or of the training rows.

        The rows hold the channels as `RadianceModel.signal` gives them.
        """
        assert fitted.training is not None
        signal = fitted.training.mean[None] if plume_free is None else plume_free
        zero = signal.mean(axis=0)
        # The mean of n rows has 1/n of a row's variance, which adds to that of each residual.
        inflation = 1 if plume_free is None else 1 + 1 / len(signal)
        filters = MatchedFilters.fit(
            None, Gaussian(inflation * fitted.training.covariance), fitted.targets
        )
        spreads = np.sqrt((filters.signed(signal - zero) ** 2).mean(axis=0)).clip(1)
        filters = replace(filters, spreads=spreads)
        return cls(
            fitted,
            zero,
            ScoredSample(
                signal - zero, signal, zero, filters, fitted.radiance_model, is_table=True
            ),
        )

    def limits(self) -> dict[str, float]:
        """Return each gas's detection limit for a single row."""
        return self.fitted.limits_over(self.clear, self.fitted.alarms.threshold_alone)

    def lacks_zero(self, signal: Floats) -> bool:
        """Return whether most rows read significantly below zero for every gas.

        The zero then does not hold for them. It is never so if a gas may read with either sign.
        """
        signed = self.clear.filters.signed(signal[has_data(signal)] - self.zero)
        below = signed < -self.fitted.alarms.threshold_alone
        return not self.fitted.targets.two_sided and bool(2 * below.all(axis=1).sum() > len(below))

    def layers(self, signal: Floats) -> MapStrip:
        """Return the verdicts on a signal of rows × channels, as a map of one column."""
        fitted, filters = self.fitted, self.clear.filters
        residual, threshold = signal - self.zero, fitted.alarms.threshold_alone
        scores, anomaly = filters.evidence(filters.signed(residual)), filters.anomaly(residual)
        weights = self._unmixing()
        present = filters.evidence(residual @ weights / filters.spreads) > threshold
        best = np.where(
            present.any(axis=1),
            np.where(present, scores, -np.inf).argmax(axis=1),
            zero_filled(scores).argmax(axis=1),
        )
        is_gas = (scores > threshold).any(axis=1) & self._point_along_gases(residual)
        present = is_gas[:, None] & (present | (best[:, None] == np.arange(len(fitted.gases))))
        classes = np.where(is_gas, 1 + best, (anomaly > threshold) * (1 + len(fitted.gases)))
        amounts = np.zeros((len(signal), len(fitted.measured)))
        for place, gas in enumerate(fitted.measured):
            absorber, gas_weights = fitted.spectra[gas], weights[:, gas]
            assert absorber is not None
            amounts[:, place] = fitted.radiance_model.amounts(
                absorber, residual @ gas_weights, gas_weights, signal, self.zero
            )
        layers = {
            "scores": np.column_stack([scores, anomaly]),
            "pooled_scores": scores,
            "amounts": amounts,
            "present": present,
        }
        return MapStrip(
            classes[:, None].astype(np.uint8),
            {key: np.asarray(each)[:, None] for key, each in layers.items()},
        )

    def _unmixing(self) -> Floats:
        """Return a filter for each gas that is blind to the other gases, as channels × gases."""
        assert self.fitted.training is not None
        targets, background = self.fitted.targets, Gaussian(self.fitted.training.covariance)
        gases = range(len(targets.signatures))
        return np.transpose([blind_filter(background, targets, gas, list(gases)) for gas in gases])

    def _point_along_gases(self, residual: Floats) -> Bools:
        """Return which residuals point along the gases' signatures, by their whitened cosine.

        A high score is not enough, since other changes leak into a matched filter too.
        """
        filters = self.clear.filters
        whitened, span = filters.background.whiten(residual), np.linalg.qr(filters.axes)[0]
        along = np.maximum(
            squared_lengths(whitened @ span), ((whitened @ filters.variants) ** 2).max(axis=1)
        )
        return np.asarray(along >= MIN_COSINE**2 * (squared_lengths(whitened) - len(span)))


def refuse_gas_in_rows(fitted: FittedGases, path: Path, signal: Floats) -> None:
    """Refuse a table of plume-free spectra in which one row, or the usual one, shows a gas."""
    training, rows = fitted.training, np.flatnonzero(has_data(signal))
    assert training is not None
    if not len(rows):
        return
    noise = Gaussian(training.covariance).unexplained_spread

    def covariance_of(others: Floats) -> Floats:
        """Return these rows' covariance plus that of training, since a table may be short."""
        return np.asarray(training.covariance + np.cov(others.T, ddof=0))

    for name, signature in zip(fitted.gases, fitted.targets.signatures, strict=True):
        if (row := row_with_gas(signal[rows], signature, noise, covariance_of)) is not None:
            raise InputError(
                f"Spectrum {rows[row] + 1} of the background {path} shows {name}, which would hide "
                "that gas. Leave out the rows near the plume."
            )
    if fitted.can_reject_other_changes and fitted.reads_as_gas(signal[rows].mean(axis=0)):
        raise InputError(
            f"The background {path} reads as gas beside the training spectra, which would hide "
            "that gas. Give spectra from outside the plume. If these are, train again on them."
        )
