"""The L1 and the L2 SVMs, each with its grid of settings."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import ClassVar

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.selection.families.base import Family
from svmbands.selection.training_set import first_of_each_class
from svmbands.solver.classifier import Classifier
from svmbands.solver.kernel.functions import Kernel, exponential
from svmbands.solver.linear.l1 import l1_path
from svmbands.solver.voting import class_pairs

# For bands of unit spread, from a model with hardly a band to nearly the hard margin.
_L1_C = (0.001, 0.01, 0.1, 1.0, 10.0, 100.0)
_L2_C = (0.01, 0.1, 1.0)  # above these, libsvm's linear kernel is slow and no better
_RBF_C_GAMMA = ((3, 1), (30, 0.3), (300, 0.1), (30, 2))  # along the ridge of good settings
_TUNING_PIXELS = 1000  # an L2 SVM's cost is quadratic in the pixels
_FINAL_PIXELS = 5000  # it gains little past this
_TUNING_PIXELS_A_CLASS = 125  # with many classes, the least at which the RBF SVM shows its worth
_SIDES = np.array([-1.0, 1.0])  # of a pair's earlier and later class
# libsvm is up to twice as fast on a ready kernel matrix, while that is small: 50 MB here.
_MATRIX_PIXELS = 2500
_MATRIX_BANDS = 50  # with fewer, its own linear kernel is as fast


@dataclass(frozen=True)
class SparseFamily(Family):
    """L1 SVMs in which both classes of a pair weigh the same, so that no class can be ignored."""

    drops_bands: ClassVar[bool] = True
    C: float | None = None
    solver: str = "auto"

    def fit(
        self, X: Floats, y: Ints, only: int | None = None, group: Ints | None = None
    ) -> list[Classifier]:
        """Return a one-against-one classifier of L1 SVMs for each C, or for `only` one."""
        Cs = (np.array(_L1_C) / _spread(X)).tolist() if self.C is None else [self.C]
        Cs = Cs if only is None else [Cs[only]]
        paths = []
        by_class = [X[y == label] for label in range(y.max() + 1)]
        for pair in combinations(by_class, 2):
            signs, weights = balanced_sides(len(pair[0]), len(pair[1]))
            paths.append(
                list(l1_path(np.concatenate(pair), signs, weights, Cs, solver=self.solver))
            )
        return [
            Classifier(
                coefficients=np.column_stack([solution.w for solution in solutions]),
                intercepts=np.array([solution.b for solution in solutions]),
                C=C,
                solvers=sorted({solution.solver for solution in solutions}),
                gap=max(solution.gap for solution in solutions),
            )
            for C, solutions in zip(Cs, zip(*paths, strict=True), strict=True)
        ]


@dataclass(frozen=True)
class DenseFamily(Family):
    """L2 SVMs by libsvm with balanced classes, on the first `most` pixels or so."""

    kernel: str
    most: int = _TUNING_PIXELS
    most_in_full: int = _FINAL_PIXELS

    def fit(
        self, X: Floats, y: Ints, only: int | None = None, group: Ints | None = None
    ) -> list[Classifier]:
        """Return a classifier for each setting of C and gamma, or for `only` one."""
        rows = first_of_each_class(y, self.most)
        rows = rows[np.argsort(y[rows], kind="stable")]  # the order in which libsvm reads them
        X, y, variance = X[rows], y[rows], _spread(X) ** 2
        if self.kernel == "linear":
            settings = [(C / variance, 1.0) for C in _L2_C]
        else:
            width = X.shape[1] * variance
            settings = [(C, gamma / width) for C, gamma in _RBF_C_GAMMA]
        chosen = settings if only is None else [settings[only]]
        centred, matrix = X - X.mean(axis=0), None
        if len(X) <= _MATRIX_PIXELS and self.kernel == "rbf":
            matrix = Kernel("rbf").exponents(centred, centred)
        elif len(X) <= _MATRIX_PIXELS and X.shape[1] >= _MATRIX_BANDS:
            matrix = centred @ centred.T
        return [self._fit_one(X, y, matrix, C, gamma) for C, gamma in chosen]

    def in_full(self) -> "DenseFamily":
        """Return the family with the larger number of pixels that a final model may use."""
        return replace(self, most=self.most_in_full)

    def pixels_used(self, count: int) -> int:
        """Return `count`, or `most` if that is less."""
        return min(count, self.most)

    def _fit_one(
        self, X: Floats, y: Ints, matrix: Floats | None, C: float, gamma: float
    ) -> Classifier:
        """Return libsvm's classifier for one C and gamma.

        `matrix`, if given, is the linear kernel's matrix, or the RBF kernel's exponents for a gamma
        of 1.
        """
        from sklearn import config_context
        from sklearn.svm import SVC

        centre = X.mean(axis=0)
        if matrix is None:
            given, kernel = X - centre, self.kernel
        else:
            given = exponential(matrix, gamma) if self.kernel == "rbf" else matrix
            kernel = "precomputed"
        # As `class_weight="balanced"` would, whose checks take longer than a small fit.
        weights = len(y) / ((y.max() + 1) * np.bincount(y))[y]
        with config_context(assume_finite=True, skip_parameter_validation=True):
            fitted = SVC(C=C, kernel=kernel, gamma=gamma).fit(given, y, weights)
        owners = y[fitted.support_]
        pairs = class_pairs(int(y.max()) + 1)
        coefficients = np.zeros((len(owners), len(pairs)))
        for pair, (first, second) in enumerate(pairs):
            coefficients[owners == first, pair] = fitted.dual_coef_[second - 1, owners == first]
            coefficients[owners == second, pair] = fitted.dual_coef_[first, owners == second]
        # scikit-learn's scores favour the later class when there are two, and else the earlier.
        sign = 1 if len(pairs) == 1 else -1
        coefficients = sign * coefficients
        intercepts = sign * fitted.intercept_
        if self.kernel == "linear":
            weights = (X[fitted.support_] - centre).T @ coefficients
            return Classifier(weights, intercepts - centre @ weights, C)
        return Classifier(coefficients, intercepts, C, X[fitted.support_], gamma)


def balanced_sides(n_earlier: int, n_later: int) -> tuple[Floats, Floats]:
    """Return each pixel's sign and weight, for a pair whose earlier class comes first.

    The earlier class has the sign −1. The weights give both classes the same total.
    """
    sizes = np.array([n_earlier, n_later])
    return _SIDES.repeat(sizes), (sizes.sum() / 2 / sizes).repeat(sizes)


def rbf_family(n_classes: int) -> DenseFamily:
    """Return the family of RBF SVMs, which is tuned on more pixels if there are many classes."""
    return DenseFamily("rbf", max(_TUNING_PIXELS, _TUNING_PIXELS_A_CLASS * n_classes))


def _spread(X: Floats) -> float:
    """Return the bands' typical spread, as a power of two so that all folds share one grid."""
    offsets = (X - np.ones(len(X)) @ X / len(X)).ravel("K")
    return float(2.0 ** np.round(np.log2(np.sqrt(offsets @ offsets / X.size) or 1.0)))
