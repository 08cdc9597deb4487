"""The L2 SVM with a linear, RBF or polynomial kernel."""

from collections.abc import Sequence
from numbers import Integral, Real

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.errors import InputError
from svmbands.estimators.one_vs_one import OneVsOneSVM
from svmbands.estimators.validation import ClassWeight, check_choice
from svmbands.solver.kernel.dual import KernelSolution, solve_kernel_dual
from svmbands.solver.kernel.functions import Kernel
from svmbands.solver.voting import class_pairs


class KernelSVM(OneVsOneSVM):
    """The L2 SVM: minimise |w|² / 2 + C Σ hinge loss, through its dual.

    Parameters
    ----------
    C : float, default=1.0
        The penalty on slack. ``inf`` is the hard margin, and raises `InputError` if the classes
        are not separable with this kernel.
    kernel : {"linear", "rbf", "poly"}, default="linear"
        x·z, exp(-gamma |x - z|²) or (x·z + 1)^degree.
    gamma : float or "scale", default="scale"
        For "rbf" only. "scale" is 1 / (n_bands × the weighted variance of X).
    degree : int, default=3
        For "poly" only.
    solver : {"smo", "interior-point"}, default="smo"
        libsvm, or a primal-dual method that holds the whole kernel matrix and refuses one that
        does not fit in memory.
    class_weight : dict, "balanced" or None, default=None

    Attributes
    ----------
    Those of `SparseSVM` but for `solver_`, with `coef_` only for the linear kernel. `margin_` is
    2 / |w|₂ in the kernel's feature space. A `ConvergenceWarning` is given if the relative duality
    gap exceeds 1e-3.
    """

    _max_gap = 1e-3
    _kernel: Kernel

    def __init__(
        self,
        C: float = 1.0,
        kernel: str = "linear",
        gamma: float | str = "scale",
        degree: int = 3,
        solver: str = "smo",
        class_weight: ClassWeight = None,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.solver = solver
        self.class_weight = class_weight

    @property
    def coef_(self) -> Floats:
        """Return the linear kernel's weights, of shape (n_pairs, n_bands)."""
        if self._kernel.name != "linear":
            raise AttributeError("coef_ exists only for kernel='linear'.")
        return np.asarray(self._coefficients.T @ self._vectors)

    def _prepare(self, X: Floats, weights: Floats) -> None:
        check_choice("kernel", self.kernel, ("linear", "rbf", "poly"))
        check_choice("solver", self.solver, ("smo", "interior-point"))
        if not isinstance(self.degree, Integral) or self.degree < 1:
            raise InputError(f"degree must be a whole number of 1 or more; got {self.degree!r}.")
        if self.gamma == "scale":
            mean = np.average(X.mean(axis=1), weights=weights)
            variance = np.average(((X - mean) ** 2).mean(axis=1), weights=weights)
            gamma = 1 / (X.shape[1] * variance) if variance else 1.0
        elif isinstance(self.gamma, Real) and 0 < float(self.gamma) < np.inf:
            gamma = float(self.gamma)
        else:
            raise InputError(f"gamma must be 'scale' or a number above 0; got {self.gamma!r}.")
        self._kernel = Kernel(self.kernel, gamma, int(self.degree))

    def _solve(self, X: Floats, signs: Floats, C: Floats) -> KernelSolution:
        return solve_kernel_dual(X, signs, C, self._kernel, self.solver)

    def _keep(self, solutions: Sequence[KernelSolution], X: Floats, codes: Ints) -> list[float]:
        alpha = np.atleast_2d(self.alpha_)
        support = alpha.any(axis=0)
        later = np.array([second for _, second in class_pairs(len(self.classes_))])
        self._vectors = X[support]
        self._coefficients = np.where(codes[support, None] == later, 1, -1) * alpha[:, support].T
        return [solution.norm for solution in solutions]

    def _pair_scores(self, X: Floats) -> Floats:
        return self._kernel.expand(X, self._vectors, self._coefficients)
