import numpy as np
import pytest
from sklearn.metrics.pairwise import pairwise_kernels

from svmbands.solver.kernel.exponential import exponentiate
from svmbands.solver.kernel.functions import Kernel


def test_the_compiled_exponential_equals_numpys():
    values = np.append(-np.geomspace(1e-12, 1e6, 3000), [0, 1e-9, -np.inf])
    found = np.empty(len(values))
    exponentiate(values, 0.5, found)
    np.testing.assert_allclose(found, np.exp(0.5 * values), rtol=1e-12, atol=1e-300)


@pytest.mark.parametrize("name", ["linear", "poly", "rbf"])
def test_expanding_in_blocks_equals_scikit_learns_matrix(name):
    rng = np.random.default_rng(0)
    X, vectors = rng.random((1100, 3)), rng.random((250, 3))
    coefficients = rng.random((250, 4)) * (np.arange(250)[:, None] // 70 == np.arange(4))
    matrix = pairwise_kernels(X, vectors, name, filter_params=True, gamma=1.0, coef0=1, degree=3)
    for table in (coefficients, coefficients[:, 1]):
        found = Kernel(name).expand(X, vectors, table)
        np.testing.assert_allclose(found, matrix @ table, rtol=1e-10, strict=True)
