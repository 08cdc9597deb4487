"""The criterion without labels: the bands should predict the spectra's principal components.

Each band is first divided by its noise, or the search would spend its bands on the noisiest. A
component then counts by the logarithm of its variance, which is the information that it holds, so
that brightness does not drown the rest. The search is that for several quantities.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from svmbands.core.arrays import Floats
from svmbands.core.filters import Filters
from svmbands.selection.criteria.base import Criterion, FilterLoss, RoughDesign
from svmbands.selection.criteria.quantity import RidgeLoss, standardized
from svmbands.selection.criteria.ridge_score import RidgeScore
from svmbands.selection.families.ridge import Ridge
from svmbands.selection.moves import Moves
from svmbands.selection.search_data import SearchData

_LEAST_NOISE = 1e-4  # of a band's spread; interpolated or computed bands seem to have none
_MOST_COMPONENTS = 40  # as many as the largest set that `auto` tries
_PENALTY = np.array([1e-9])  # of a band's variance; it only keeps copies from being singular


def band_noise(spectra: Floats) -> Floats:
    """Return each band's noise: the standard deviation of its residual on the other bands.

    A regression needs more spectra than bands. Where they are too few, each band is regressed on
    every second, third or n-th band alone.
    """
    n_spectra, n_bands = spectra.shape
    stride, X = -(-n_bands // max(1, n_spectra // 2)), standardized(spectra)
    shares = np.ones(n_bands)
    for first in range(stride):
        subset = X[:, first::stride]
        correlation = subset.T @ subset / n_spectra + _LEAST_NOISE**2 * np.eye(subset.shape[1])
        freedom = max(1, n_spectra - subset.shape[1])
        shares[first::stride] = n_spectra / freedom / np.linalg.inv(correlation).diagonal()
    return np.asarray(np.sqrt(shares) * spectra.std(axis=0))


@dataclass(eq=False)
class SpectrumCriterion(Criterion):
    """Scores bands by the weighted mean share of the components' variance left unexplained."""

    sample: SearchData

    def score(self, count: int) -> RidgeScore:
        """Return the score of a regression of the principal components on the bands."""
        components, importance = self._components
        return RidgeScore(self.sample.standardized.X, components, _PENALTY, importance)

    def most_bands(self) -> int:
        """Return (n − 1) // 2, where n is the number of spectra."""
        return (len(self.sample.measured.y) - 1) // 2

    def best_columns(self, count: int) -> list[int]:
        """Return the better set that swaps reach from forward selection and from even spacing."""
        score, candidates = self.score(count), self.sample.candidates
        moves = Moves(score, candidates, count)
        evenly = Filters.evenly_spaced(count, len(candidates.places)).support.tolist()
        starts = moves.forward([]), moves.forward(evenly)
        return moves.least([score.swapped(start, candidates) for start in starts])

    def filter_loss(self, count: int, rough_design: RoughDesign) -> FilterLoss:
        """Return the same regression's error as a loss of filters."""
        components, importance = self._components
        pixels = replace(self.sample.measured, y=components)
        loss = RidgeLoss.of(pixels.subsample(self.sample.effort.search_pixels))
        return replace(loss, penalties=_PENALTY, importance=importance)

    @cached_property
    def _components(self) -> tuple[Floats, Floats]:
        """Return the standardized scores of the components above the noise, and their weights."""
        X = self.sample.standardized.X
        noise = band_noise(X)
        found = Ridge.of(X / np.where(noise > 0, noise, 1))
        variances, scores = found.variances[::-1] / len(X), found.scores[:, ::-1]
        # By Marchenko and Pastur's law, no component of mere noise has more variance than this.
        of_noise = (1 + np.sqrt(X.shape[1] / len(X))) ** 2
        count = int(np.clip((variances > of_noise).sum(), 1, _MOST_COMPONENTS))
        information = np.log(np.maximum(variances[:count], of_noise))
        return standardized(scores[:, :count]), information / information.sum()
