"""What a study knows of its gases beforehand, and what follows from that over a background."""

from dataclasses import dataclass, replace

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.core.gaussian import Gaussian
from svmbands.core.pixels import BackgroundSample
from svmbands.errors import InputError
from svmbands.gas.detection import clutter
from svmbands.gas.detection.matched import Targets
from svmbands.gas.detection.shapes import GasShapes
from svmbands.gas.detection.smooth import intruder_covariance
from svmbands.gas.physics.absorber import Absorber
from svmbands.gas.physics.limits import ScoredSample, alarm_threshold, detection_limit
from svmbands.gas.physics.radiance import RadianceModel

# The ratio of the greatest amount of a default span to the least. The least is the detection limit
# with all bands.
SPAN = 10
# The amount of a gas's thickest variant, in multiples of the top of its span. A plume's core is
# often thicker than was planned for.
_THICKEST = 4
# The quantiles of brightness that stand for the darkest and the brightest background. They stop
# short of the extremes, which may be outliers.
_GROUNDS = (0.02, 0.98)
# The peak optical depths of a gas's variants, where it has no span of amounts. They are thin,
# saturating, and all but opaque.
_THIN_TO_THICK = (0.01, 1.0, 4.0)


@dataclass(frozen=True, eq=False)
class Physics:
    """The light, the gases' spectra where they have any, and the rule for an alarm."""

    radiance_model: RadianceModel
    gases: list[Absorber | None]
    interferents: list[Absorber]
    false_alarm_rate: float
    single_pixels: bool  # single pixels raise alarms, and not only clusters
    computed: bool  # the gases are put into plume-free pixels, not released

    def take(self, bands: Ints) -> "Physics":
        """Return the physics in these bands only."""
        return replace(
            self,
            radiance_model=self.radiance_model.take(bands),
            gases=[gas and gas.take(bands) for gas in self.gases],
            interferents=[each.take(bands) for each in self.interferents],
        )

    def with_spans(self, clear: list[BackgroundSample]) -> "Physics":
        """Return a copy in which each gas and interferent with a spectrum has a span of amounts.

        The default span runs from the detection limit over these pixels to `SPAN` times that. If no
        amount can be detected, a computed gas raises `InputError`, and any other gets the thickest
        span.
        """
        interferents = [self._spanned(each, clear) or _thickest(each) for each in self.interferents]
        known = replace(self, interferents=interferents)
        spanned = [gas and known._spanned(gas, clear, interferents) for gas in self.gases]
        for gas, found in zip(self.gases, spanned, strict=True):
            if gas and not found and self.computed:
                raise InputError(
                    f"library.gases.{gas.name}: no amount of it can be detected in nine of ten "
                    "pixels, even with all bands. Check that the bands in which it absorbs are not "
                    "bad or excluded, 'contrast', and that no interferent has the same spectrum."
                )
        pairs = zip(self.gases, spanned, strict=True)
        return replace(known, gases=[gas and (found or _thickest(gas)) for gas, found in pairs])

    def targets(self, clear: list[BackgroundSample], learned: Floats | None = None) -> Targets:
        """Return what the matched filters look for and ignore, over these plume-free pixels.

        The signatures are those `learned` from releases, or else the changes that the gases make at
        the foot of their spans. The interferents and shade are the nulls.
        """
        grounds = self._grounds(clear[0].signal)
        usual = grounds[0]

        def rows(absorbers: list[Absorber], share: float, behind: Floats) -> Floats:
            """Return the changes at this share of the way through each span, on a log scale."""
            depths = [
                a.depth(a.span[0] ** (1 - share) * a.span[1] ** share) for a in absorbers if a.span
            ]
            changes = [self.radiance_model.change(depth, behind, usual) for depth in depths]
            return np.reshape(changes, (-1, len(usual)))

        def variants(absorbers: list[Absorber]) -> Floats:
            shares = (0, 0.5, 1, 1 + np.log(_THICKEST) / np.log(SPAN))
            return np.vstack([rows(absorbers, share, grounds) for share in shares])

        gases = [gas for gas in self.gases if gas]
        signatures = rows(gases, 0, usual) if learned is None else learned
        nulls = np.vstack([SPAN * rows(self.interferents, 0, usual), self.shade()])
        gas_variants = np.vstack([signatures, variants(gases)])
        return Targets(
            signatures,
            gas_variants,
            nulls,
            variants(self.interferents),
            self.radiance_model.two_sided,
        )

    def shade(self) -> Floats:
        """Return the change that shade makes as one row, or no row if no band is logarithmic.

        A change of brightness is the same in the logarithm of every band. Light and shade differ
        by about a factor of e, so the row holds ones.
        """
        logarithmic = self.radiance_model.logarithmic
        return np.asarray(logarithmic[None][: int(logarithmic.any())], dtype=float)

    def shapes(self, clear: list[BackgroundSample], signatures: Floats, bands: Floats) -> GasShapes:
        """Return how each gas may look: as its signature, over other ground, and when thicker.

        `bands` are the logarithms of the wavelengths.
        """
        signal = clear[0].signal
        grounds = self._grounds(signal)
        thin, thick = variants_of(self.radiance_model, self.gases, signatures, grounds)
        grey = self.radiance_model.change(np.ones(len(bands)), grounds[0], grounds[0])
        scene = clutter.covariance(signal - signal.mean(axis=0))
        noise = Gaussian(clear[0].covariance).unexplained_spread
        return GasShapes(thin, thick, intruder_covariance(bands, grey, scene, noise))

    def expected(self, signal: Floats) -> dict[str, Floats]:
        """Return, by name, the changes that each gas with a spectrum makes over these pixels.

        Each gas has three rows, from thin to thick.
        """
        usual = self.radiance_model.usual(signal)
        return {
            gas.name: self.radiance_model.change(gas.at_peak_depth(_THIN_TO_THICK), usual, usual)
            for gas in self.gases
            if gas
        }

    def _grounds(self, signal: Floats) -> Floats:
        """Return the spectra of the usual background, the darkest and the brightest."""
        ordered = signal[np.argsort(signal.sum(axis=1))]
        return np.array(
            [self.radiance_model.usual(signal), *(_around(ordered, q) for q in _GROUNDS)]
        )

    def _spanned(
        self,
        absorber: Absorber,
        clear: list[BackgroundSample],
        beside: list[Absorber] | None = None,
    ) -> Absorber | None:
        """Return the absorber with a span, or None if it has none and no amount can be detected.

        A new span starts at the detection limit, with the interferents `beside` it nulled.
        """
        if absorber.span:
            return absorber
        thin = replace(absorber, span=(absorber.amounts[0], absorber.amounts[-1] / SPAN))
        targets = replace(self, gases=[thin], interferents=beside or []).targets(clear)
        scored = [ScoredSample.fit(sample, targets, self.radiance_model) for sample in clear]
        limit = detection_limit(scored, 0, absorber, alarm_threshold(scored, self.false_alarm_rate))
        if limit is None:
            return None
        return replace(absorber, span=(limit, min(SPAN * limit, absorber.amounts[-1])))


def variants_of(
    radiance_model: RadianceModel, gases: list[Absorber | None], signatures: Floats, grounds: Floats
) -> tuple[Floats, Floats]:
    """Return the `thin` and `thick` of `GasShapes`. The first of the `grounds` is the usual one.

    A gas's thin variants are its signature, the thin gas over each ground, and a thicker gas over
    the usual ground. All are turned to the signature's sign.
    """
    usual = grounds[0]
    thin, thick = [], []
    for gas, signature in zip(gases, signatures, strict=True):
        if gas and gas.span:
            low, high = gas.span
            depths = gas.depth([low, np.sqrt(low * high), _THICKEST * high])
        else:  # as if the learned signature were a thin plume's, with no lines inside a band
            contrast = np.abs(radiance_model.change(np.ones(len(signature)), usual, usual))
            shape = signature * np.sign((signature**3).sum()) / (contrast + 1e-300)
            depths = np.outer(_THIN_TO_THICK, shape.clip(0) / (np.abs(shape).max() + 1e-300))
        changes = [radiance_model.change(depths[0], ground, usual) for ground in grounds]
        changes += [radiance_model.change(depth, usual, usual) for depth in depths[1:]]
        rows = np.array([signature, *changes])
        rows *= np.where(rows @ signature < 0, -1, 1)[:, None]
        thin.append(rows[:-1])
        thick.append(rows[-1])
    return np.array(thin), np.array(thick)


def _thickest(absorber: Absorber) -> Absorber:
    """Return the absorber with the span of its greatest amounts, for a gas that is hardly seen."""
    return replace(absorber, span=(absorber.amounts[-1] / SPAN, absorber.amounts[-1]))


def _around(ordered: Floats, share: float) -> Floats:
    """Return the mean of the sorted rows that lie within a hundredth of this quantile."""
    first, last = (int(len(ordered) * (share + step)) for step in (-0.01, 0.01))
    return np.asarray(ordered[first : last + 1].mean(axis=0))
