"""Samples as they differ within their classes. A class that is merely tight leaves no trace."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.preprocess.scaling import Scaling

CHANCE = 1e-4  # that one test takes unrelated samples for related; a study makes dozens
ROUNDING = 1e-6  # of the spread; smaller differences are none
_COMPONENTS = (2, 4, 6, 10, 16, 32)  # repeats agree in the leading ones, and noise rules the rest
_LEADING = 16
_FEWEST_FOR_SHAPE = 5  # bands; gain and offset take two
_SAMPLE = 1000  # enough to find the components by


@dataclass(frozen=True, eq=False)
class Residuals:
    """One sample for the spectra of a class that are known to be related."""

    spectra: Floats
    label: Ints
    first: Ints  # of each sample's spectra
    sample: Ints  # of each spectrum

    @classmethod
    def of(cls, spectra: Floats, label: Ints, known: Ints) -> "Residuals":
        means, first, sample = means_by(spectra, known * (label.max() + 1) + label)
        return cls(means, label[first], first, sample)

    @cached_property
    def views(self) -> list[Floats]:
        """Return their leading whitened components, with and without each one's gain and offset."""
        scores = [self._components]
        if self._varies.sum() >= _FEWEST_FOR_SHAPE:
            scores.append(self._whitened(Scaling("pixel").apply(self.spectra[:, self._varies])))
        return [
            each[:, :count]
            for each in scores
            for count in sorted({min(n, each.shape[1]) for n in _COMPONENTS} - {0})
        ]

    @property
    def leading(self) -> Floats:
        """Return the whitened components in which drift and lots would show."""
        return self._components[:, :_LEADING]

    @cached_property
    def _spread(self) -> Floats:
        return np.asarray(self._within(self.spectra).std(axis=0))

    @property
    def _varies(self) -> Bools:
        return np.asarray(self._spread > ROUNDING**2 * np.abs(self.spectra).max())

    @cached_property
    def _components(self) -> Floats:
        spectra = self.spectra[:, self._varies] / self._spread[self._varies]
        return self._whitened(spectra) if self._varies.any() else spectra

    def _within(self, spectra: Floats) -> Floats:
        means, _, own = means_by(spectra, self.label)
        return np.asarray(spectra - means[own])

    def _whitened(self, spectra: Floats) -> Floats:
        residuals = self._within(spectra)
        # Each class to the same spread, or a tight one would pass for repeats within a loose one.
        variances, _, own = means_by((residuals**2).mean(axis=1, keepdims=True), self.label)
        residuals /= np.sqrt(variances[own]).clip(ROUNDING)
        some = residuals[:: 1 + len(residuals) // _SAMPLE]
        _, roots, axes = np.linalg.svd(some / np.sqrt(len(some)), full_matrices=False)
        # Whitening as many components as there are samples would put all equally far apart.
        rank = min(int((roots > ROUNDING).sum()), len(residuals) // 3, _COMPONENTS[-1])
        return np.asarray(residuals @ axes[:rank].T / roots[:rank])


def means_by(spectra: Floats, group: Ints) -> tuple[Floats, Ints, Ints]:
    """Each group's mean spectrum and first member, and each member's place among the groups."""
    _, first, own, sizes = np.unique(group, True, True, True)
    members = scipy.sparse.csr_array((1 / sizes[own], (own, np.arange(len(own)))))
    return members @ spectra, first, own


def components(rows: Ints, others: Ints, count: int) -> Ints:
    """A number for each of `count` samples, which is equal for those that the links connect."""
    links = scipy.sparse.coo_array((np.ones(len(rows)), (rows, others)), shape=(count, count))
    return np.asarray(scipy.sparse.csgraph.connected_components(links, directed=False)[1])
