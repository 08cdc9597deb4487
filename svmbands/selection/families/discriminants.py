"""The linear models of chemometrics, which whiten collinear spectra: shrinkage LDA and PLS-DA."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.selection.families.base import Family
from svmbands.selection.training_set import first_of_each_class
from svmbands.solver.classifier import Classifier

# From noisy pixels down to a laboratory spectrometer. Ledoit and Wolf's rule would shrink away the
# small directions in which collinear classes differ.
_SHRINKAGES = (0.5, 0.1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7)
N_SHRINKAGES = len(_SHRINKAGES)
_COMPONENTS = (1, 2, 3, 4, 6, 8, 11, 15, 20, 25)  # more hardly ever win a cross-validation
_PLS_PIXELS = 2000  # each component takes many passes over the pixels, and few directions are fit
_EXPLAINED = 1e-12  # of the products with the targets; what is left below it is rounding


@dataclass(frozen=True)
class LdaFamily(Family):
    """LDA with equally likely classes, and a covariance shrunk toward its mean variance.

    covariance = (1 − shrinkage) × pooled covariance + shrinkage × mean variance × I
    """

    def fit(
        self, X: Floats, y: Ints, only: int | None = None, group: Ints | None = None
    ) -> list[Classifier]:
        """Return an LDA classifier for each shrinkage, or for `only` one."""
        return _lda(X, y, _SHRINKAGES if only is None else (_SHRINKAGES[only],))


@dataclass(frozen=True)
class PlsFamily(Family):
    """LDA on the scores of a partial least squares fit to the classes' indicators."""

    is_pls: ClassVar[bool] = True

    def fit(
        self, X: Floats, y: Ints, only: int | None = None, group: Ints | None = None
    ) -> list[Classifier]:
        """Return a PLS-DA classifier for each number of components, or for `only` one."""
        counts = _COMPONENTS if only is None else (_COMPONENTS[only],)
        rows = first_of_each_class(y, _PLS_PIXELS)
        rotations = pls_rotations(
            X[rows], np.eye(y.max() + 1)[y[rows]], min(max(counts), len(rows) - int(y.max()) - 1)
        )
        scores, classifiers = X @ rotations, []
        spread = np.where(np.ptp(scores, axis=0) > 0, scores.std(axis=0), 1)
        for count in (min(count, len(spread)) for count in counts):
            (lda,) = _lda(scores[:, :count] / spread[:count], y, _SHRINKAGES[-1:])
            weights = (rotations / spread)[:, :count] @ lda.coefficients
            classifiers.append(replace(lda, coefficients=weights, shrinkage=None, components=count))
        return classifiers


def pls_rotations(X: Floats, targets: Floats, most: int) -> Floats:
    """Return the rotations from centred spectra to PLS scores, as bands × components.

    There are at most `most` components, and none past the rank of the spectra, where they would be
    mere rounding.

    These are the `x_rotations_` of scikit-learn's PLSRegression. Only the products of the spectra
    with the targets are deflated, and not the spectra, which is many times faster.
    """
    centred = X - X.mean(axis=0)
    count = min(most, *X.shape)
    rounding = np.vdot(centred, centred) * min(X.shape) * np.finfo(float).eps
    products = centred.T @ targets
    rotations, loadings = np.zeros((2, X.shape[1], max(count, 0)))
    first = np.linalg.norm(products)
    for component in range(count):
        if np.linalg.norm(products) <= _EXPLAINED * first:
            count = component
            break
        weights = products[:, 0]
        if products.shape[1] > 1:
            weights = products @ np.linalg.eigh(products.T @ products)[1][:, -1]
        weights = weights / np.linalg.norm(weights)
        rotation = rotations[:, component] = weights - rotations @ (weights @ loadings)
        scores = centred @ rotation
        if scores @ scores <= rounding:
            count = component
            break
        loadings[:, component] = scores @ centred / (scores @ scores)
        products -= np.outer(loadings[:, component], rotation @ products)
    return rotations[:, :count] if count > 0 else np.ones((X.shape[1], 1))


def _lda(X: Floats, y: Ints, shrinkages: tuple[float, ...]) -> list[Classifier]:
    """Return an LDA classifier for each shrinkage.

    One factorisation serves all shrinkages, where scikit-learn needs bands³ steps for each.
    """
    means = np.array([X[y == label].mean(axis=0) for label in range(y.max() + 1)])
    within = (X - means[y]) / np.sqrt(len(y))
    if len(X) < X.shape[1]:
        _, roots, rows = np.linalg.svd(within, full_matrices=False)
        variances, axes = roots**2, rows.T
    else:
        variances, axes = np.linalg.eigh(within.T @ within)
    first, second = np.triu_indices(len(means), 1)
    gaps = (means[second] - means[first]).T
    middles = (means[second] + means[first]).T / 2
    # Classes without a spread of their own still need a covariance.
    level = max(variances.sum() / X.shape[1], 1e-12 * X.var(axis=0).mean()) or 1.0
    along, classifiers = axes.T @ gaps, []
    across = gaps - axes @ along if len(X) < X.shape[1] else 0
    for shrinkage in shrinkages:
        shrunk = (1 - shrinkage) * variances.clip(0) + shrinkage * level
        weights = axes @ (along / shrunk[:, None]) + across / (shrinkage * level)
        intercepts = -(weights * middles).sum(axis=0)
        classifiers.append(Classifier(weights, intercepts, None, solvers=[], shrinkage=shrinkage))
    return classifiers
